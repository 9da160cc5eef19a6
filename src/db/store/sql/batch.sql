-- name: find_listed_results
SELECT r.external_id FROM unnest($2, $3) l (benchmark, lowest)
CROSS JOIN LATERAL (
  SELECT external_id FROM result WHERE source_id = $1 AND benchmark = l.benchmark AND ordinal >= l.lowest OFFSET 0) r

-- name: find_results_to_judge
-- Those with a run on the wrong side of its suite's floor.
SELECT r.external_id FROM unnest($2, $3, $4) s (benchmark, suite, floor_ms)
JOIN comparison_group g ON g.source_id = $1 AND g.benchmark = s.benchmark AND g.workload = s.suite
CROSS JOIN LATERAL (SELECT * FROM runs_with_key(g.key) OFFSET 0) r
WHERE r.source_id = $1 AND r.benchmark = s.benchmark AND r.under_floor <> coalesce(r.latency_ms < s.floor_ms, false)

-- name: find_results_of_participants
SELECT r.external_id FROM unnest($2, $3) h (benchmark, participant_id)
CROSS JOIN LATERAL (
  SELECT external_id, benchmark FROM run WHERE participant_id = h.participant_id AND source_id = $1 OFFSET 0) r
WHERE r.benchmark = h.benchmark
UNION
SELECT external_id FROM waiting_run WHERE source_id = $1 AND benchmark = ANY ($2)
