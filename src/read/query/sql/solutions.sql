-- Solutions, for benchmarks whose shapes are ranked one by one. $1 to $10 are those of bf_query_params, $11 is a
-- solution's name, $12 a shape or some of its axes, and $13 the keys of the metrics that have a reference time, between
-- bars. A shape is a workload with a variant.

-- name: solutions_named
-- The closest matches: the name itself, then in another letter case, then as a part.
SELECT to_json(ARRAY(
  SELECT solution FROM findable_solution
  WHERE (benchmark, source_id) = ($3, $2) AND strpos(unaccented(solution), unaccented($11)) > 0
  ORDER BY solution = $11 DESC, unaccented(solution) = unaccented($11) DESC FETCH FIRST 1 ROW WITH TIES))

-- name: solutions
-- A solution is judged on each GPU apart. Its newest run on a shape says whether it passes.
-- The planner takes each step for a few rows, so no two large ones are joined.
WITH ranking AS MATERIALIZED (
  SELECT g.key, g.gpu, g.workload, v.variant, (SELECT axes_of(g.workload)) AS axes, base.*
  FROM benchmark b JOIN comparison_group g ON (g.benchmark, g.source_id, g.operation) = (b.key, b.source_id, b.operation)
  CROSS JOIN LATERAL (SELECT DISTINCT variant FROM runs_with_key(g.key)) v
  LEFT JOIN LATERAL baseline_of(g.key, v.variant, b.facts -> 'baselines') base ON true
  WHERE (b.key, b.source_id) = ($3, $2) AND b.suite IS NULL AND ($5 IS NULL OR g.stack = $5) AND gpu_matches($6, g.gpu)
    AND ($12 IS NULL OR (SELECT has_axes(shape, $12) FROM shape_of(g.workload)))
), measured AS MATERIALIZED (
  SELECT g.gpu, g.workload, g.axes, g.baseline, g.baseline_ns, r.*
  FROM ranking g
  CROSS JOIN LATERAL (
    SELECT digest, coalesce(variant, '') AS variant, solution, is_baseline, solution_url, participant_id, observed_at, latency_ns,
           state, is_ranked(state, status, latency_ns) AND latency_ns > 0 AS passes,
           min(latency_ns) FILTER (WHERE is_ranked(state, status, latency_ns) AND latency_ns > 0) OVER () AS best_ns
    FROM runs_with_key(g.key)
    WHERE variant IS NOT DISTINCT FROM g.variant AND solution IS NOT NULL AND state NOT IN ('superseded', 'outdated')) r
), newest AS MATERIALIZED (
  -- Of its passing runs, one that can be compared with the baseline counts before one under other software.
  SELECT DISTINCT ON (gpu, solution, workload, variant) *
  FROM (SELECT *, first_value(passes) OVER (PARTITION BY gpu, solution, workload, variant
                                            ORDER BY state = 'live' DESC, observed_at DESC, digest) AS verdict FROM measured) m
  WHERE passes = verdict
  ORDER BY gpu, solution, workload, variant, state = 'live' DESC, baseline_ns IS NULL, observed_at DESC, digest
), timed AS MATERIALIZED (
  SELECT *, CASE WHEN passes AND EXISTS (SELECT FROM newest WHERE passes AND baseline_ns IS NULL) THEN (
              SELECT nullif(greatest(substring(body FROM '"(?:' || $13 || ')":([0-9][^,}]*)')::float8, 0), 0)
              FROM manifest WHERE digest = n.digest) END AS reference_ms
  FROM newest n
), platform AS MATERIALIZED (
  SELECT gpu, count(DISTINCT (workload, variant)) AS shapes,
         count(DISTINCT (workload, variant)) FILTER (WHERE baseline_ns IS NOT NULL) AS baseline_shapes,
         avg(ln(reference_ms) - ln(baseline_ns / 1e6)) AS baseline_lead
  FROM timed GROUP BY gpu
), summed AS (
  SELECT gpu, solution, bool_or(is_baseline) AS is_baseline,
         (array_agg(participant_id ORDER BY observed_at DESC))[1] AS participant_id,
         (array_agg(solution_url ORDER BY solution_url IS NULL, observed_at DESC))[1] AS solution_url,
         count(*) FILTER (WHERE passes) AS passed, count(*) FILTER (WHERE NOT passes AND state = 'live') AS failed,
         avg(ln(baseline_ns::float8 / latency_ns)) FILTER (WHERE passes) AS over_baseline,
         avg(ln(reference_ms) - ln(latency_ns / 1e6)) FILTER (WHERE passes) AS over_reference,
         avg(ln(latency_ns::float8 / best_ns)) FILTER (WHERE passes) AS behind_best,
         count(*) FILTER (WHERE passes AND latency_ns < baseline_ns) AS beats_baseline,
         array_agg(DISTINCT baseline) FILTER (WHERE passes AND baseline IS NOT NULL) AS baselines
  FROM timed GROUP BY gpu, solution
), placed AS MATERIALIZED (
  -- A speedup over the reference is ordered among those over the baseline by the baseline's own lead on the reference.
  SELECT *, row_number() OVER (ORDER BY passed = shapes DESC, passed::float8 / shapes DESC,
                                        coalesce(over_baseline, over_reference - coalesce(baseline_lead, 0)) DESC NULLS LAST,
                                        behind_best, solution, gpu COLLATE "C") AS place
  FROM summed JOIN platform USING (gpu)
), listed AS (
  SELECT * FROM placed WHERE ($11 IS NULL OR solution = $11) AND ($4 IS NULL OR participant_id = $4) ORDER BY place LIMIT $8
), drawn AS MATERIALIZED (
  -- On the first one's GPU: it, a baseline, and the best few.
  SELECT gpu, solution, is_baseline, place FROM placed
  WHERE gpu = (SELECT gpu FROM listed WHERE passed > 0 ORDER BY passed > 1 DESC, place LIMIT 1) AND passed > 0
  ORDER BY solution = $11 DESC, is_baseline AND row_number() OVER (PARTITION BY is_baseline ORDER BY place) = 1 DESC, place
  LIMIT 5
), shape AS MATERIALIZED (
  SELECT DISTINCT ON (workload, variant) axes FROM timed WHERE gpu = (SELECT min(gpu) FROM drawn)
), axis AS MATERIALIZED (
  -- The one with the most sizes, and how many shapes have each.
  SELECT name, jsonb_object_agg(size::text, shapes) AS shapes, max(shapes) > 1 AS is_mean
  FROM (SELECT name, size, count(*) AS shapes FROM shape, jsonb_each(axes) a (name, size)
        WHERE jsonb_typeof(size) = 'number' GROUP BY name, size) sizes
  GROUP BY name HAVING count(*) > 1 ORDER BY count(*) DESC, name COLLATE "C" LIMIT 1
), point AS MATERIALIZED (
  -- A mean over fewer shapes than the others' would not compare. Of many sizes, about 200 are drawn.
  SELECT DISTINCT ON (solution, ntile) solution, size, latency_ns
  FROM (SELECT solution, size, round(exp(avg(ln(latency_ns)))) AS latency_ns, ntile(200) OVER (PARTITION BY solution ORDER BY size)
        FROM (SELECT solution, latency_ns, axes -> (SELECT name FROM axis) AS size FROM timed
              WHERE passes AND gpu = (SELECT min(gpu) FROM drawn) AND solution = ANY (ARRAY(SELECT solution FROM drawn))) t
        GROUP BY solution, size HAVING count(*) = ((SELECT shapes FROM axis) -> size::text)::bigint) whole
  ORDER BY solution, ntile, size
)
SELECT json_build_object(
  'solutions', ARRAY(
    SELECT json_build_object(
      'solution', solution, 'gpu', gpu, 'participant_id', participant_id,
      'participant', (SELECT name FROM participant WHERE (id, source_id) = (l.participant_id, $2)),
      'is_baseline', is_baseline, 'passed', passed, 'failed', failed, 'shapes', shapes,
      'speedup', exp(coalesce(over_baseline, over_reference)),
      'speedup_over', CASE WHEN over_baseline IS NOT NULL THEN 'baseline' WHEN over_reference IS NOT NULL THEN 'reference' END,
      'baselines', coalesce(baselines, '{}'),
      'beats_baseline', CASE WHEN over_baseline IS NOT NULL THEN beats_baseline END, 'baseline_shapes', baseline_shapes,
      'behind_best', exp(behind_best), 'solution_url', solution_url)
    FROM listed l ORDER BY place),
  'across', (SELECT json_build_object(
               'axis', name, 'is_mean', is_mean, 'gpu', (SELECT min(gpu) FROM drawn),
               'lines', ARRAY(SELECT json_build_object('solution', solution, 'is_baseline', is_baseline, 'points', ARRAY(
                                SELECT json_build_object('size', size, 'latency_ns', latency_ns) FROM point
                                WHERE solution = d.solution ORDER BY size))
                              FROM drawn d ORDER BY solution = $11 DESC, place))
             FROM axis))

-- name: solution_history
-- Its passing runs on each shape and GPU. The shapes on which it last slowed down the most come first.
WITH own AS (
  SELECT g.gpu, g.workload, r.variant, r.digest, r.implementation, r.observed_at, r.latency_ns,
         lag(r.latency_ns) OVER (series ORDER BY r.observed_at, r.digest) AS previous_ns,
         row_number() OVER (series ORDER BY r.observed_at DESC, r.digest DESC) AS age
  FROM comparison_group g, runs_with_key(g.key) r
  WHERE (g.benchmark, g.source_id) = ($3, $2) AND ($5 IS NULL OR g.stack = $5) AND gpu_matches($6, g.gpu)
    AND ($12 IS NULL OR (SELECT has_axes(shape, $12) FROM shape_of(g.workload)))
    AND r.solution = $11 AND r.state IN ('live', 'outdated') AND r.status = 'passed' AND r.latency_ns > 0
  WINDOW series AS (PARTITION BY g.gpu, g.workload, r.variant)
), series AS (
  SELECT *, row_number() OVER (ORDER BY latency_ns::float8 / previous_ns DESC, gpu COLLATE "C", workload, variant) AS place
  FROM own WHERE age = 1 AND previous_ns IS NOT NULL
)
SELECT json_build_object(
  'version', (SELECT whole_manifest(implementation) #> '{spec,projectRevision,version}'
              FROM (SELECT implementation FROM own ORDER BY observed_at DESC, digest LIMIT 1) newest),
  'shapes_with_history', (SELECT count(*) FROM series),
  'history', ARRAY(
    SELECT json_build_object('gpu', gpu, 'shape', (SELECT shape FROM shape_of(workload)), 'runs', ARRAY(
      SELECT json_build_object('digest', digest_text(digest), 'observed_at', instant_text(observed_at),
                               'latency_ns', latency_ns, 'previous_latency_ns', previous_ns,
                               'version', whole_manifest(implementation) #> '{spec,projectRevision,version}')
      FROM own WHERE (gpu, workload) = (s.gpu, s.workload) AND variant IS NOT DISTINCT FROM s.variant AND age <= 500
      ORDER BY age DESC))
    FROM series s WHERE place <= 5 ORDER BY place))
