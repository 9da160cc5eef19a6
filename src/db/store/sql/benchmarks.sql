-- Where a join repeats its keys with ANY, a planner without statistics would read all the source's rows instead.

-- name: load_benchmarks
SELECT b.key, b.name, b.operation, b.suite, b.facts::text, b.from_catalog, k.definition_at, k.listing_at, b.removed_at,
       l.filled_at, to_json(l.confirmed)
FROM benchmark b
LEFT JOIN checked k ON (k.source_id, k.benchmark) = (b.source_id, b.key)
LEFT JOIN listing l ON (l.source_id, l.benchmark) = (b.source_id, b.key)
WHERE b.source_id = $1 AND b.key = ANY ($2)

-- name: load_suites
SELECT benchmark, digest, floor_ms, bound_ms, read_at FROM suite WHERE source_id = $1 AND benchmark = ANY ($2)

-- name: load_definition_periods
SELECT benchmark, name, operation, suite,
       to_json(ARRAY(SELECT (extract(epoch FROM at) * 1000000)::bigint FROM unnest(read_at) at))
FROM definition_period WHERE source_id = $1 AND benchmark = ANY ($2) ORDER BY benchmark, place

-- name: load_coverage
SELECT benchmark, from_ordinal, to_ordinal, from_at, to_at, filled_at IS NOT NULL
FROM coverage LEFT JOIN listing USING (source_id, benchmark)
WHERE source_id = $1 AND benchmark = ANY ($2) ORDER BY benchmark, to_ordinal

-- name: load_list_readings
SELECT benchmark, at, claims_start, withdraws, to_json(ordinals), lowest, lowest_listed_at, since_observed_at,
       coalesce(until_observed_at, 'infinity'), from_ordinal, to_ordinal, from_at, to_at
FROM list_reading WHERE source_id = $1 AND benchmark = ANY ($2) ORDER BY benchmark, at

-- name: load_skipped_rows
SELECT benchmark, external_id, ordinal, listed_at, observed_at, participant_id, kind, reason, seen_at, withdrawn_at
FROM skipped_row WHERE source_id = $1 AND benchmark = ANY ($2)

-- name: save_benchmarks
INSERT INTO benchmark AS b (source_id, key, name, operation, suite, facts, from_catalog)
SELECT $1, key, name, operation, suite, facts::jsonb, from_catalog
FROM unnest($2, $3, $4, $5, $6, $7) n (key, name, operation, suite, facts, from_catalog)
ON CONFLICT (source_id, key) DO UPDATE SET
  name = excluded.name, operation = excluded.operation, suite = excluded.suite, facts = excluded.facts,
  from_catalog = excluded.from_catalog
WHERE b IS DISTINCT FROM excluded

-- name: save_suites
INSERT INTO suite (source_id, benchmark, digest, floor_ms, bound_ms, read_at)
SELECT $1, * FROM unnest($2, $3, $4, $5, $6)
ON CONFLICT (source_id, benchmark, digest) DO UPDATE SET
  floor_ms = excluded.floor_ms, bound_ms = excluded.bound_ms, read_at = excluded.read_at

-- name: save_definition_periods
-- All of a benchmark's come together.
WITH n AS MATERIALIZED (
  SELECT * FROM unnest($2, $3, $4, $5, $6, $7) n (benchmark, place, name, operation, suite, read_at)
), dropped AS (
  DELETE FROM definition_period p USING (SELECT benchmark, max(place) AS place FROM n GROUP BY 1) last
  WHERE p.source_id = $1 AND p.benchmark = ANY ($2) AND p.benchmark = last.benchmark AND p.place > last.place
)
INSERT INTO definition_period AS p (source_id, benchmark, place, name, operation, suite, read_at)
SELECT $1, benchmark, place, name, operation, suite,
       ARRAY(SELECT 'epoch'::timestamptz + at * interval '1 microsecond' FROM unnest(read_at::bigint[]) at)
FROM n
ON CONFLICT (benchmark, source_id, place) DO UPDATE SET
  name = excluded.name, operation = excluded.operation, suite = excluded.suite, read_at = excluded.read_at
WHERE p IS DISTINCT FROM excluded

-- name: save_checked
INSERT INTO checked (source_id, benchmark, definition_at, listing_at)
SELECT $1, * FROM unnest($2, $3, $4)
ON CONFLICT (source_id, benchmark) DO UPDATE SET definition_at = excluded.definition_at, listing_at = excluded.listing_at

-- name: save_listings
INSERT INTO listing AS l (source_id, benchmark, filled_at, confirmed)
SELECT $1, benchmark, filled_at, confirmed::bigint[] FROM unnest($2, $3, $4) n (benchmark, filled_at, confirmed)
ON CONFLICT (source_id, benchmark) DO UPDATE SET filled_at = excluded.filled_at, confirmed = excluded.confirmed
WHERE l IS DISTINCT FROM excluded

-- name: clear_coverage
DELETE FROM coverage WHERE source_id = $1 AND benchmark = ANY ($2)

-- name: insert_coverage
INSERT INTO coverage (source_id, benchmark, from_ordinal, to_ordinal, from_at, to_at)
SELECT $1, * FROM unnest($2, $3, $4, $5, $6)

-- name: save_list_readings
-- Each comes with the time of the oldest reading that its benchmark still keeps.
WITH n AS MATERIALIZED (
  SELECT * FROM unnest($2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
    n (benchmark, oldest, at, claims_start, withdraws, ordinals, lowest, lowest_at, since, until, from_ordinal,
       to_ordinal, from_at, to_at)
), dropped AS (
  DELETE FROM list_reading l USING n
  WHERE l.source_id = $1 AND l.benchmark = ANY ($2) AND l.benchmark = n.benchmark AND l.at < n.oldest
)
INSERT INTO list_reading AS l (source_id, benchmark, at, claims_start, withdraws, ordinals, lowest, lowest_listed_at,
                               since_observed_at, until_observed_at, from_ordinal, to_ordinal, from_at, to_at)
SELECT $1, benchmark, at, claims_start, withdraws, ordinals::bigint[], lowest, lowest_at, since,
       nullif(until, 'infinity'), from_ordinal, to_ordinal, from_at, to_at
FROM n
ON CONFLICT (benchmark, source_id, at) DO UPDATE SET
  claims_start = excluded.claims_start, withdraws = excluded.withdraws, ordinals = excluded.ordinals,
  lowest = excluded.lowest, lowest_listed_at = excluded.lowest_listed_at,
  since_observed_at = excluded.since_observed_at, until_observed_at = excluded.until_observed_at,
  from_ordinal = excluded.from_ordinal, to_ordinal = excluded.to_ordinal, from_at = excluded.from_at,
  to_at = excluded.to_at
WHERE l IS DISTINCT FROM excluded

-- name: save_skipped_rows
INSERT INTO skipped_row AS r (source_id, benchmark, external_id, ordinal, listed_at, observed_at, participant_id, kind,
                              reason, seen_at, withdrawn_at)
SELECT $1, * FROM unnest($2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
ON CONFLICT (benchmark, source_id, external_id) DO UPDATE SET
  ordinal = excluded.ordinal, listed_at = excluded.listed_at, observed_at = excluded.observed_at,
  participant_id = excluded.participant_id, kind = excluded.kind, reason = excluded.reason,
  seen_at = excluded.seen_at, withdrawn_at = excluded.withdrawn_at
WHERE r IS DISTINCT FROM excluded

-- name: delete_skipped_rows
DELETE FROM skipped_row r USING unnest($2, $3) n (benchmark, external_id)
WHERE r.source_id = $1 AND r.benchmark = n.benchmark AND r.external_id = n.external_id
