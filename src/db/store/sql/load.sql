-- A lateral subquery with LIMIT or OFFSET stays one index probe per wanted row, whatever the statistics say.

-- name: load_benchmarks
SELECT b.key, b.name, b.operation, b.suite, k.definition_at, k.listing_at, b.removed_at, l.filled_at,
       to_json(l.confirmed), b.facts::text
FROM benchmark b
LEFT JOIN checked k ON (k.source_id, k.benchmark) = (b.source_id, b.key)
LEFT JOIN listing l ON (l.source_id, l.benchmark) = (b.source_id, b.key)
WHERE b.source_id = $1 AND b.key = ANY ($2)

-- name: load_suites
SELECT benchmark, digest, floor_ms, bound_ms, read_at FROM suite WHERE source_id = $1 AND benchmark = ANY ($2)

-- name: load_coverage
SELECT benchmark, from_ordinal, to_ordinal, from_at, to_at, filled_at IS NOT NULL
FROM coverage LEFT JOIN listing USING (source_id, benchmark)
WHERE source_id = $1 AND benchmark = ANY ($2) ORDER BY benchmark, to_ordinal

-- name: find_listed_results
SELECT r.external_id FROM unnest($2, $3) l (benchmark, lowest)
CROSS JOIN LATERAL (
  SELECT external_id FROM result WHERE source_id = $1 AND benchmark = l.benchmark AND ordinal >= l.lowest OFFSET 0) r

-- name: find_results_of_participants
SELECT r.external_id FROM unnest($2, $3) h (benchmark, participant_id)
CROSS JOIN LATERAL (
  SELECT external_id, benchmark FROM run WHERE participant_id = h.participant_id AND source_id = $1 OFFSET 0) r
WHERE r.benchmark = h.benchmark

-- name: find_results_to_judge
-- Those with a run on the wrong side of its suite's floor.
SELECT r.external_id FROM unnest($2, $3, $4) s (benchmark, suite, floor_ms)
JOIN comparison_group g ON g.source_id = $1 AND g.benchmark = s.benchmark AND g.workload = s.suite
CROSS JOIN LATERAL (SELECT * FROM runs_with_key(g.key) OFFSET 0) r
WHERE r.source_id = $1 AND r.benchmark = s.benchmark AND r.under_floor <> coalesce(r.latency_ms < s.floor_ms, false)

-- name: load_results
-- One line per run, and one for a result that has none.
SELECT x.external_id, x.benchmark, x.ordinal, x.listed_at, x.absent_at, x.objection, x.presence, x.override,
       x.override_reason,
       x.participant_name, x.verdict_at, x.figures_at, x.task, x.slot, x.last_revision, x.objected_participant_id, r.*
FROM unnest($2) wanted (external_id)
CROSS JOIN LATERAL (SELECT * FROM result WHERE source_id = $1 AND external_id = wanted.external_id LIMIT 1) x
LEFT JOIN LATERAL (
  SELECT digest, fingerprint, basis, measurement, revision, implementation, comparison_key,
         g.operation, g.workload, g.protocol, g.environment,
         participant_id, latency_ns, latency_ms, score, observed_at, first_seen_at, under_floor, state, reason, origin,
         variant
  FROM run CROSS JOIN LATERAL (
    SELECT operation, workload, protocol, environment FROM comparison_group c
    WHERE (c.source_id, c.benchmark, c.key) = (run.source_id, run.benchmark, run.comparison_key) LIMIT 1) g
  WHERE source_id = $1 AND external_id = x.external_id OFFSET 0) r ON true

-- name: find_run_digests
SELECT digest FROM run WHERE digest = ANY ($2)
