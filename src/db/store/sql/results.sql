-- A lateral subquery with LIMIT or OFFSET stays one index probe per row, whatever the statistics say.
-- Where runs are written, $2 is the cursor. The source is locked, so no other writer comes in between.

-- name: load_results
-- One line per run, and one for a result that has none.
SELECT x.external_id, x.benchmark, x.ordinal, x.listed_at, x.absent_at, x.objection, x.presence, x.override,
       x.override_reason, x.participant_name, x.verdict_at, x.figures_at, x.task, x.slot, x.last_revision,
       x.objected_participant_id, x.from_catalog, r.*
FROM unnest($2) wanted (external_id)
CROSS JOIN LATERAL (SELECT * FROM result WHERE source_id = $1 AND external_id = wanted.external_id LIMIT 1) x
LEFT JOIN LATERAL (
  SELECT digest, participant_id, under_floor, state, reason, first_seen_at, basis, revision, origin, variant,
         solution, is_baseline, url, solution_url, definition_name, visited_at, finished_at,
         comparison_key, implementation, latency_ns, latency_ms, score, observed_at, fingerprint, measurement, g.*
  FROM run CROSS JOIN LATERAL (
    SELECT operation, workload, protocol, environment FROM comparison_group c
    WHERE (c.source_id, c.benchmark, c.key) = (run.source_id, run.benchmark, run.comparison_key) LIMIT 1) g
  WHERE source_id = $1 AND external_id = x.external_id OFFSET 0) r ON true

-- name: load_holds
SELECT external_id, reason, first_read_at FROM contradiction WHERE source_id = $1 AND benchmark = ANY ($2) AND holds

-- name: find_run_digests
SELECT digest FROM run WHERE digest = ANY ($2)

-- name: load_whole_runs
SELECT r.external_id, r.digest, m.body, m.metadata, r.status, g.gpu, g.stack
FROM unnest($2) wanted (digest)
CROSS JOIN LATERAL (SELECT * FROM run WHERE digest = wanted.digest AND source_id = $1 LIMIT 1) r
CROSS JOIN LATERAL (SELECT body, metadata FROM manifest WHERE digest = r.digest LIMIT 1) m
CROSS JOIN LATERAL (
  SELECT gpu, stack FROM comparison_group WHERE (benchmark, source_id, key) = (r.benchmark, $1, r.comparison_key) LIMIT 1) g

-- name: insert_groups
INSERT INTO comparison_group (source_id, benchmark, key, operation, workload, protocol, environment, gpu, stack)
SELECT $1, * FROM unnest($2, $3, $4, $5, $6, $7, $8, $9)
ON CONFLICT DO NOTHING

-- name: update_runs
UPDATE run r SET
  cursor = $2, participant_id = n.participant_id, under_floor = n.under_floor, state = n.state, reason = n.reason,
  first_seen_at = n.first_seen_at, basis = n.basis, revision = n.revision, origin = n.origin, variant = n.variant,
  solution = n.solution, is_baseline = n.is_baseline, url = n.url, solution_url = n.solution_url,
  definition_name = n.definition_name, visited_at = n.visited_at, finished_at = n.finished_at
FROM unnest($3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19)
  n (digest, participant_id, under_floor, state, reason, first_seen_at, basis, revision, origin, variant,
     solution, is_baseline, url, solution_url, definition_name, visited_at, finished_at)
WHERE r.digest = n.digest

-- name: insert_runs
INSERT INTO run (source_id, cursor, external_id, benchmark, status, digest, participant_id, under_floor, state, reason,
                 first_seen_at, basis, revision, origin, variant, solution, is_baseline, url, solution_url,
                 definition_name, visited_at, finished_at, comparison_key, implementation, latency_ns, latency_ms, score,
                 observed_at, fingerprint, measurement)
SELECT $1, $2, unnest($3), unnest($4), unnest($5), unnest($6), unnest($7), unnest($8), unnest($9), unnest($10),
       unnest($11), unnest($12), unnest($13), unnest($14), unnest($15), unnest($16), unnest($17), unnest($18),
       unnest($19), unnest($20), unnest($21), unnest($22), unnest($23), unnest($24), unnest($25), unnest($26),
       unnest($27), unnest($28), unnest($29), unnest($30)

-- name: update_results
UPDATE result r SET
  ordinal = n.ordinal, listed_at = n.listed_at, absent_at = n.absent_at,
  objection = n.objection, presence = n.presence, override = n.override,
  override_reason = n.override_reason, participant_name = n.participant_name, verdict_at = n.verdict_at,
  figures_at = n.figures_at, task = n.task, slot = n.slot, last_revision = n.last_revision,
  objected_participant_id = n.objected_participant_id, from_catalog = n.from_catalog
FROM unnest($2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)
  n (external_id, benchmark, ordinal, listed_at, absent_at, objection, presence, override, override_reason,
     participant_name, verdict_at, figures_at, task, slot, last_revision, objected_participant_id, from_catalog)
WHERE r.source_id = $1 AND r.external_id = n.external_id

-- name: insert_results
INSERT INTO result (source_id, external_id, benchmark, ordinal, listed_at, absent_at, objection, presence, override,
                    override_reason, participant_name, verdict_at, figures_at, task, slot, last_revision,
                    objected_participant_id, from_catalog)
SELECT $1, unnest($2), unnest($3), unnest($4), unnest($5), unnest($6), unnest($7), unnest($8), unnest($9), unnest($10),
       unnest($11), unnest($12), unnest($13), unnest($14), unnest($15), unnest($16), unnest($17), unnest($18)
