-- name: find_results_to_assign
-- Those that wait or are provisional, if their benchmark is among $2, has been read since, or is gone while they wait.
-- And of each benchmark in $2, those with a run that was first seen after the time in $3.
SELECT w.external_id
FROM (SELECT external_id, benchmark, observed_at, visited_at, first_seen_at, true AS waits FROM waiting_run
      WHERE source_id = $1
      UNION ALL
      SELECT external_id, benchmark, observed_at, visited_at, first_seen_at, false FROM run
      WHERE source_id = $1 AND num_nonnulls(definition_name, basis) = 2) w
WHERE w.benchmark = ANY ($2) OR EXISTS (
  SELECT FROM benchmark b JOIN checked k ON (k.benchmark, k.source_id) = (b.key, b.source_id)
  WHERE (b.key, b.source_id) = (w.benchmark, $1)
    AND (w.waits AND b.removed_at IS NOT NULL OR k.definition_at >= least(w.observed_at, w.visited_at, w.first_seen_at)))
UNION
SELECT r.external_id FROM unnest($2, $3) m (benchmark, after)
JOIN comparison_group g ON g.source_id = $1 AND g.benchmark = m.benchmark AND m.after IS DISTINCT FROM 'infinity'
CROSS JOIN LATERAL (SELECT * FROM runs_with_key(g.key) OFFSET 0) r
WHERE r.source_id = $1 AND r.benchmark = m.benchmark AND r.first_seen_at > coalesce(m.after, '-infinity')

-- name: load_manifests
SELECT kind, body, metadata FROM manifest WHERE digest = ANY ($2) AND $1 IS NOT NULL
