-- $2 is the transaction's cursor. The source's row and the counter are locked, so no other writer can add
-- a row between a check and an insert.

-- name: insert_manifests
INSERT INTO manifest (cursor, digest, kind, body, metadata)
SELECT $2, n.* FROM unnest($3, $4, $5, $6) n (digest, kind, body, metadata)
WHERE NOT EXISTS (SELECT FROM manifest m WHERE m.digest = n.digest)

-- name: save_benchmarks
INSERT INTO benchmark AS b (source_id, key, name, operation, suite, facts)
SELECT $1, key, name, operation, suite, facts::jsonb FROM unnest($3, $4, $5, $6, $7) n (key, name, operation, suite, facts)
ON CONFLICT (source_id, key) DO UPDATE SET
  name = excluded.name, operation = excluded.operation, suite = excluded.suite, facts = excluded.facts
WHERE b IS DISTINCT FROM excluded

-- name: save_suites
INSERT INTO suite (source_id, benchmark, digest, floor_ms, bound_ms, read_at)
SELECT $1, * FROM unnest($3, $4, $5, $6, $7)
ON CONFLICT (source_id, benchmark, digest) DO UPDATE SET
  floor_ms = excluded.floor_ms, bound_ms = excluded.bound_ms, read_at = excluded.read_at

-- name: save_checked
INSERT INTO checked (source_id, benchmark, definition_at, listing_at)
SELECT $1, * FROM unnest($3, $4, $5)
ON CONFLICT (source_id, benchmark) DO UPDATE SET definition_at = excluded.definition_at, listing_at = excluded.listing_at

-- name: save_listings
INSERT INTO listing AS l (source_id, benchmark, filled_at, confirmed)
SELECT $1, benchmark, filled_at, confirmed::bigint[] FROM unnest($3, $4, $5) n (benchmark, filled_at, confirmed)
ON CONFLICT (source_id, benchmark) DO UPDATE SET filled_at = excluded.filled_at, confirmed = excluded.confirmed
WHERE l IS DISTINCT FROM excluded

-- name: clear_coverage
DELETE FROM coverage WHERE source_id = $1 AND benchmark = ANY ($3)

-- name: insert_coverage
INSERT INTO coverage (source_id, benchmark, from_ordinal, to_ordinal, from_at, to_at)
SELECT $1, * FROM unnest($3, $4, $5, $6, $7)

-- name: insert_groups
INSERT INTO comparison_group (source_id, benchmark, key, operation, workload, protocol, environment, gpu, stack)
SELECT $1, * FROM unnest($3, $4, $5, $6, $7, $8, $9, $10)
ON CONFLICT DO NOTHING

-- name: insert_results
INSERT INTO result (source_id, external_id, benchmark, ordinal, listed_at, absent_at, objection, presence, override,
                    override_reason, participant_name, verdict_at, figures_at, task, slot, last_revision,
                    objected_participant_id)
SELECT $1, * FROM unnest($3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)

-- name: update_results
UPDATE result r SET
  ordinal = n.ordinal, listed_at = n.listed_at, absent_at = n.absent_at,
  objection = n.objection, presence = n.presence, override = n.override,
  override_reason = n.override_reason, participant_name = n.participant_name, verdict_at = n.verdict_at,
  figures_at = n.figures_at, task = n.task, slot = n.slot, last_revision = n.last_revision,
  objected_participant_id = n.objected_participant_id
FROM unnest($3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)
  n (external_id, benchmark, ordinal, listed_at, absent_at, objection, presence, override, override_reason,
     participant_name, verdict_at, figures_at, task, slot, last_revision, objected_participant_id)
WHERE r.source_id = $1 AND r.external_id = n.external_id

-- name: update_runs
UPDATE run r SET
  cursor = $2, participant_id = n.participant_id, under_floor = n.under_floor, state = n.state, reason = n.reason,
  first_seen_at = n.first_seen_at, basis = n.basis, revision = n.revision, origin = n.origin, variant = n.variant
FROM unnest($3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
  n (digest, participant_id, under_floor, state, reason, first_seen_at, basis, revision, origin, variant)
WHERE r.digest = n.digest

-- name: insert_runs
INSERT INTO run (source_id, cursor, digest, participant_id, under_floor, state, reason, first_seen_at, basis, revision,
                 origin, variant, external_id, benchmark, comparison_key, implementation, status, latency_ns,
                 latency_ms, score, observed_at, fingerprint, measurement)
SELECT $1, $2, * FROM unnest($3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21,
                             $22, $23)

-- name: insert_events
-- $3: the pass, if it can find news. A source's first poll finds none. Later, a run is news if it was observed since
-- about the last poll, or is newer than all that earlier passes found on its benchmark, as a late upload is.
WITH n AS NOT MATERIALIZED (
  SELECT * FROM unnest($4, $5, $6, $7, $8, $9, $10, $11)
    n (id, at, kind, subject, benchmark, participant_id, rival_ids, detail)
), known AS MATERIALIZED (
  SELECT benchmark, coalesce(
    (SELECT max((e.detail ->> 'observed_at')::timestamptz) FROM event e
     WHERE e.benchmark = b.benchmark COLLATE "C" AND e.source_id = $1 AND e.at <= s.last_success_at),
    -- Only an empty board shows that there was nothing to find.
    (SELECT '-infinity'::timestamptz FROM board o
     WHERE o.key = b.benchmark COLLATE "C" AND o.source_id = $1 AND o.first_poll_at <= s.last_success_at
     HAVING bool_and(NOT EXISTS (SELECT FROM standing WHERE board_id = o.id AND NOT is_reference
                                   AND valid_from <= s.last_success_at)))) AS newest
  FROM (SELECT DISTINCT benchmark FROM n) b, source s WHERE s.id = $1)
INSERT INTO event (source_id, id, at, kind, subject, benchmark, participant_id, rival_ids, detail, found_in)
SELECT $1, n.id, at, kind, subject, benchmark, participant_id,
       CASE WHEN rival_ids IS NOT NULL THEN ARRAY(SELECT json_array_elements_text(rival_ids::json)) END, detail::jsonb,
       CASE WHEN $3 IS NULL OR $3 = 0 THEN $3
            WHEN s.last_success_at IS NULL THEN NULL
            WHEN coalesce((detail::jsonb ->> 'observed_at')::timestamptz, 'infinity')
                 >= greatest(s.first_poll_at, s.last_success_at - interval '1 day') THEN $3
            WHEN NOT s.first_pass_done THEN NULL
            WHEN (detail::jsonb ->> 'observed_at')::timestamptz
                 > (SELECT newest FROM known WHERE known.benchmark = n.benchmark) THEN $3 END
FROM n, source s WHERE s.id = $1
