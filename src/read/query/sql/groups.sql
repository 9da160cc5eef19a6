-- name: comparison_groups
-- $1 to $10 are those of bf_query_params; the page is one of each group's runs, and $10 is the start of a
-- comparison key. The sections after $11 and up to $12 are wanted, $13 is a shape or some of its axes, and
-- $14 a solution.
-- Each variant is a group of its own. A section has the groups of one shape, or of one suite on one platform.
WITH shaped AS (
  SELECT g.*, g AS whole_group, g.workload = b.suite AS is_current_suite, b.facts -> 'baselines' AS baselines, s.shape, s.sizes
  FROM comparison_group g
  JOIN benchmark b ON (b.source_id, b.key) = (g.source_id, g.benchmark)
  CROSS JOIN shape_of(CASE WHEN b.suite IS NULL THEN g.workload END) s
  WHERE g.source_id = $2 AND g.benchmark = $3 AND ($5 IS NULL OR g.stack = $5) AND gpu_matches($6, g.gpu)
), placed AS (
  SELECT g.*, v.variant, d.id AS board_id, d.score_unit,
         EXISTS (SELECT FROM run WHERE comparison_key = g.key AND is_ranked(state, status, latency_ns)
                   AND variant IS NOT DISTINCT FROM v.variant OFFSET 0) AS has_ranking,
         dense_rank() OVER (ORDER BY g.sizes, g.shape, suite.is_default DESC NULLS LAST,
                                     stack_version(suite.stack) DESC NULLS LAST, suite.stack, g.is_current_suite DESC,
                                     suite.gpu COLLATE "C") AS section
  FROM shaped g
  CROSS JOIN LATERAL (SELECT DISTINCT variant FROM run WHERE comparison_key = g.key AND variant IS NOT NULL
                      UNION ALL
                      (SELECT NULL FROM runs_with_key(g.key) WHERE variant IS NULL LIMIT 1)) v
  LEFT JOIN board d ON (d.source_id, d.key, d.gpu, d.stack) = (g.source_id, g.benchmark, g.gpu, coalesce(g.stack, ''))
  LEFT JOIN LATERAL (SELECT d.is_default, g.stack, g.gpu WHERE g.shape IS NULL) suite ON true
  WHERE ($13 IS NULL OR has_axes(g.shape, $13))
    AND ($10 IS NULL OR starts_with(digest_text(g.key), $10) OR starts_with(encode(g.key, 'hex'), $10))
    -- Look through the group, and not through all of the participant's runs.
    AND ($4 IS NULL OR $4 IN (SELECT participant_id FROM runs_with_key(g.key)
                              WHERE state <> 'superseded' AND variant IS NOT DISTINCT FROM v.variant))
    AND ($14 IS NULL OR $14 IN (SELECT solution FROM runs_with_key(g.key)
                                WHERE state NOT IN ('superseded', 'outdated') AND variant IS NOT DISTINCT FROM v.variant))
), chosen AS (
  -- A run without a timing has a key of its own. Its group follows the ranking that it would have been in.
  SELECT *, count(*) OVER (PARTITION BY section) > 1 AS has_neighbours,
         bool_or(has_ranking) OVER (PARTITION BY section, workload, environment, protocol, variant) AS joins_ranking
  FROM placed WHERE section > $11 AND section <= $12
)
SELECT json_build_object(
'more', EXISTS (SELECT FROM placed WHERE section > $12),
'shapes', ARRAY(SELECT shape FROM shaped WHERE shape IS NOT NULL GROUP BY shape, sizes ORDER BY sizes, shape),
'groups', coalesce(json_agg(json_build_object(
  'comparison_key', digest_text(g.key), 'variant', g.variant,
  'gpu', g.gpu, 'stack', g.stack, 'is_current_suite', g.is_current_suite,
  'axes', CASE WHEN g.is_current_suite IS NULL THEN axes_of(g.workload) END,
  'shape', g.shape, 'section', g.section,
  'conditions', CASE WHEN g.has_neighbours THEN conditions_of(g.whole_group, g.variant) END,
  'faster_entry', CASE WHEN g.board_id IS NOT NULL AND g.is_current_suite IS NOT FALSE
                        AND (g.has_ranking OR NOT g.joins_ranking) THEN faster_entry(g.board_id, peers.best) END,
  'bound_ms', (SELECT bound_ms FROM suite WHERE (source_id, benchmark, digest) = ($2, $3, g.workload)),
  'score_unit', CASE WHEN g.board_id IS NULL THEN (SELECT score_unit FROM scoring_of($2, $3)) ELSE g.score_unit END,
  'ranked_runs', peers.count, 'best_latency_ns', peers.best, 'baseline', base.baseline, 'baseline_ns', base.baseline_ns,
  'unranked_runs', (SELECT count(*) FROM run
                    WHERE comparison_key = g.key AND NOT is_ranked(state, status, latency_ns)
                      AND state NOT IN ('superseded', 'outdated') AND variant IS NOT DISTINCT FROM g.variant),
  -- Only where one shape is shown. A board has those of its scored runs.
  'records', CASE WHEN g.shape IS NOT NULL AND $14 IS NULL AND (SELECT max(section) FROM placed) = 1 THEN ARRAY(
    SELECT record_json(r, NULL) FROM (
      SELECT r, r.set_at FROM best_result r
      WHERE r.source_id = $2 AND r.benchmark = $3 AND r.comparison_key = g.key AND r.variant IS NOT DISTINCT FROM g.variant
      ORDER BY r.set_at DESC LIMIT 500) latest ORDER BY set_at) END,
  'runs', ARRAY(
    SELECT to_json(listed) FROM (
      SELECT r.latency_rank,
             (SELECT min(rank) FROM standing
              WHERE board_id = g.board_id AND coalesce(valid_to, 'infinity') = 'infinity'
                AND submission_id = x.ordinal AND r.state <> 'retracted') AS official_rank,
             digest_text(r.digest) AS digest, r.external_id, r.participant_id,
             coalesce(p.name, x.participant_name) AS participant,
             CASE WHEN x.ordinal IS NULL THEN
               (SELECT metadata::json ->> 'name' FROM manifest WHERE digest = r.implementation)
             END AS implementation,
             r.solution, r.is_baseline,
             (SELECT json_build_object('digest', digest_text(digest), 'latency_ns', latency_ns, 'score', score, 'status', status)
              FROM run o
              WHERE (external_id, source_id) = (r.external_id, r.source_id) AND nullif(state <> 'superseded', false) IS NULL
                AND (latency_ns, score, status) IS DISTINCT FROM (r.latency_ns, r.score, r.status)
              ORDER BY first_seen_at DESC LIMIT 1) AS earlier,
             r.latency_ns, r.score, r.status, r.state, r.reason, instant_text(r.observed_at) AS observed_at
      FROM ((SELECT * FROM (SELECT dense_rank() OVER (ORDER BY latency_ns) AS latency_rank, *
                            FROM run WHERE comparison_key = g.key AND is_ranked(state, status, latency_ns)
                              AND variant IS NOT DISTINCT FROM g.variant) ranked
             WHERE ($4 IS NULL OR participant_id = $4) AND ($14 IS NULL OR solution = $14)
             ORDER BY latency_ns, observed_at, digest LIMIT $8 + $9)
            UNION ALL
            (SELECT NULL, * FROM run
             WHERE comparison_key = g.key AND NOT is_ranked(state, status, latency_ns)
               AND state NOT IN ('superseded', 'outdated') AND variant IS NOT DISTINCT FROM g.variant
               AND ($4 IS NULL OR participant_id = $4) AND ($14 IS NULL OR solution = $14)
             ORDER BY observed_at, digest LIMIT $8 + $9)
            ORDER BY latency_rank, observed_at, digest LIMIT $8 OFFSET $9) r
      LEFT JOIN LATERAL (SELECT ordinal, participant_name FROM result
                         WHERE (source_id, external_id) = (r.source_id, r.external_id) LIMIT 1) x ON true
      LEFT JOIN participant p ON (p.source_id, p.id) = (r.source_id, r.participant_id)
      ORDER BY r.latency_rank, r.observed_at, r.digest) listed))
  ORDER BY g.section, g.joins_ranking DESC, g.gpu COLLATE "C", stack_version(g.stack) DESC NULLS LAST, g.workload,
           g.variant, g.environment, g.protocol, g.has_ranking DESC, g.key), '[]'))
FROM chosen g
LEFT JOIN LATERAL (SELECT * FROM baseline_of(g.key, g.variant, g.baselines) WHERE g.shape IS NOT NULL) base ON true
CROSS JOIN LATERAL (SELECT count(*), min(latency_ns) AS best FROM run
                    WHERE comparison_key = g.key AND is_ranked(state, status, latency_ns)
                      AND variant IS NOT DISTINCT FROM g.variant) peers

-- name: boards_of_groups
-- The parameters are those of bf_query_params. A board with stored runs has its faster entry in their group.
SELECT coalesce(json_agg(json_build_object(
  'gpu', gpu, 'stack', nullif(stack, ''),
  'faster_entry', CASE WHEN NOT EXISTS (
    SELECT FROM comparison_group g JOIN benchmark b ON (b.source_id, b.key) = (g.source_id, g.benchmark)
    WHERE (g.benchmark, g.source_id, g.gpu, coalesce(g.stack, '')) = (d.key, d.source_id, d.gpu, d.stack)
      AND g.workload = coalesce(b.suite, g.workload)) THEN faster_entry(id, NULL) END)
  ORDER BY is_default DESC, stack_version(stack) DESC, gpu), '[]')
FROM board d WHERE (source_id, key) = ($2, $3) AND ($5 IS NULL OR stack = $5) AND gpu_matches($6, gpu)

-- name: page_at_source
-- The parameters are those of bf_query_params.
SELECT json_build_object('source_title', title, 'url', coalesce(page_url(benchmark_pages, $3), url)) FROM source WHERE id = $2
