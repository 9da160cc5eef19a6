-- name: contest
-- The parameters are those of bf_query_params, with a benchmark's name as $10. $11 is the source's name, and $12 the
-- metrics for collection_size().
WITH named AS (
  SELECT b.* FROM benchmark b
  WHERE source_id = (SELECT id FROM source WHERE name = $11) AND lower(name COLLATE "C") = lower($10 COLLATE "C")
  ORDER BY name = $10 DESC, removed_at IS NULL DESC, facts -> 'cases' IS NOT NULL DESC FETCH FIRST 1 ROW WITH TIES
), platform AS (
  SELECT id, gpu, stack, is_default FROM board WHERE (source_id, key) IN (SELECT source_id, key FROM named)
  UNION ALL
  SELECT NULL, gpu, NULL, false FROM comparison_group WHERE (source_id, benchmark) IN (SELECT source_id, key FROM named)
), chosen AS (
  SELECT * FROM platform WHERE $6 IS NULL OR gpu_matches(gpu, $6)
  ORDER BY id IS NULL, is_default DESC, stack_version(stack) DESC NULLS LAST, gpu LIMIT 1
)
SELECT json_build_object(
  'source', $11, 'benchmark', b.name, 'benchmark_key', b.key, 'namesakes', (SELECT count(*) FROM named),
  'removed_at', instant_text(b.removed_at),
  'axes', whole_manifest(b.operation) #> '{spec,axes}', 'cases', whole_manifest(b.suite) #> '{spec,cases}',
  'case_bounds', b.facts -> 'cases',
  'bound_ms', (SELECT bound_ms FROM suite WHERE (source_id, benchmark, digest) = (b.source_id, b.key, b.suite)),
  'gpus', ARRAY(SELECT DISTINCT gpu FROM platform ORDER BY gpu), 'gpu', c.gpu, 'stack', nullif(c.stack, ''),
  'has_board', c.id IS NOT NULL,
  'standings', ARRAY(
    SELECT json_build_object('rank', t.rank, 'participant_id', t.participant_id,
                             'participant', coalesce(p.name, t.name), 'score', t.score,
                             'is_own', t.participant_id = $4,
                             'retracted', t.id IN (SELECT standing FROM retracted_entries(c.id)),
                             'under_bound', coalesce(t.latency_ns < u.bound_ns, false))
    FROM standing t LEFT JOIN participant p ON (p.source_id, p.id) = (b.source_id, t.participant_id)
    WHERE t.board_id = c.id AND coalesce(t.valid_to, 'infinity') = 'infinity' AND NOT t.is_reference
      AND t.score IS NOT NULL
    ORDER BY t.score DESC, t.rank),
  'collection', (
    SELECT json_build_object('name', d.name, 'size', collection_size(d.source_id, d.key, $12::jsonb ->> $11), 'own_score', (
             SELECT max(score) FROM standing
             WHERE board_id = d.id AND participant_id = $4 AND coalesce(valid_to, 'infinity') = 'infinity'))
    FROM collection_member m JOIN board d ON (d.source_id, d.key) = (m.source_id, m.collection)
    WHERE $4 IS NOT NULL AND (m.source_id, m.benchmark) = (b.source_id, b.key) AND d.gpu = c.gpu AND d.stack = c.stack
    ORDER BY d.key LIMIT 1))
FROM named b
LEFT JOIN chosen c ON true
CROSS JOIN LATERAL (SELECT min(bound_ns) AS bound_ns FROM board_bound WHERE board_id = c.id AND valid_to = 'infinity') u
LIMIT 1

-- name: benchmark_cases
-- The parameters are those of bf_query_params.
SELECT json_build_object(
  'cases', whole_manifest(b.suite) #> '{spec,cases}', 'case_bounds', b.facts -> 'cases',
  'bound_ms', (SELECT bound_ms FROM suite WHERE (source_id, benchmark, digest) = (b.source_id, b.key, b.suite)),
  'has_board', EXISTS (SELECT FROM board WHERE (source_id, key) = ($2, $3)))
FROM (SELECT) one LEFT JOIN benchmark b ON (b.source_id, b.key) = ($2, $3)
