-- name: load_waiting_runs
SELECT external_id, manifests, gpu, stack, is_newest, fingerprint, measurement, participant_id, latency_ms, score,
       first_seen_at, visited_at, origin, variant, solution, is_baseline, url, solution_url
FROM waiting_run WHERE source_id = $1 AND external_id = ANY ($2)

-- name: delete_waiting_runs
DELETE FROM waiting_run WHERE source_id = $1 AND external_id = ANY ($2)

-- name: insert_waiting_runs
INSERT INTO waiting_run (source_id, external_id, benchmark, observed_at, manifests, gpu, stack, is_newest, fingerprint,
                         measurement, participant_id, latency_ms, score, first_seen_at, visited_at, origin, variant,
                         solution, is_baseline, url, solution_url)
SELECT $1, * FROM unnest($2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21)

-- name: find_results_to_place
-- Those that wait, if their benchmark is among $2, is gone, or has been read since. And of each benchmark in $2, those
-- with a run that was first seen after the time in $3.
SELECT w.external_id FROM waiting_run w
WHERE w.source_id = $1 AND (w.benchmark = ANY ($2) OR EXISTS (
  SELECT FROM benchmark b JOIN checked k ON (k.benchmark, k.source_id) = (b.key, b.source_id)
  WHERE (b.key, b.source_id) = (w.benchmark, $1)
    AND (b.removed_at IS NOT NULL OR k.definition_at >= least(w.observed_at, w.visited_at, w.first_seen_at))))
UNION
SELECT r.external_id FROM unnest($2, $3) m (benchmark, after)
JOIN comparison_group g ON g.source_id = $1 AND g.benchmark = m.benchmark AND m.after IS DISTINCT FROM 'infinity'
CROSS JOIN LATERAL (SELECT * FROM runs_with_key(g.key) OFFSET 0) r
WHERE r.source_id = $1 AND r.benchmark = m.benchmark AND r.definition_name IS NOT NULL
  AND r.first_seen_at > coalesce(m.after, '-infinity')

-- name: load_manifests
SELECT kind, body, metadata FROM manifest WHERE digest = ANY ($2) AND $1 IS NOT NULL
