-- The parameters are those of bf_query_params; $10 is what was typed.

-- name: find_kernels
-- Every word must fit the name, a tag, the family, a dtype or an axis value. Manifests are searched as the
-- canonical text that they are, which spares parsing them. Kernels that are known on the GPU and stack come first.
WITH wanted AS MATERIALIZED (
  SELECT text, is_number,
         CASE WHEN is_number THEN '"value":' || text || '[,}]'
              WHEN text ~ '^[A-Z0-9]+$'
              THEN '"(dtype|family)":"([a-z0-9]*[_-])?' || replace(replace(lower(text), 'bfloat', 'bf'), 'float', 'fp')
         END AS in_operation,
         CASE WHEN is_number THEN '"axes":[{][^}]*:' || text || '[,}]' END AS in_workload
  -- Of `hidden_size=4096` the value counts.
  FROM regexp_split_to_table(folded(regexp_replace($10, '[^\s,]*=', ' ', 'g')), '[ ,]+') text
  CROSS JOIN LATERAL (SELECT text ~ '^[0-9]+$') kind (is_number)
  WHERE text <> ''
), named AS MATERIALIZED (
  SELECT b.*, s.name AS source, replace(folded(b.name), ' ', '') AS letters
  FROM (SELECT source_id, key, name, operation, suite, facts -> 'tags' AS tags FROM benchmark
        UNION ALL
        -- A saved board may be all that is known of a kernel.
        SELECT source_id, key, min(name), NULL, NULL, NULL FROM board d
        WHERE NOT is_collection AND NOT EXISTS (SELECT FROM benchmark WHERE (source_id, key) = (d.source_id, d.key))
        GROUP BY source_id, key) b
  JOIN source s ON s.id = b.source_id
  WHERE ($1 IS NULL OR $1::jsonb ? s.name) AND EXISTS (SELECT FROM wanted)
), found AS (
  SELECT *, row_number() OVER (ORDER BY ($5 IS NULL AND $6 IS NULL) OR EXISTS (
                                          SELECT FROM (SELECT source_id, benchmark, gpu, stack FROM comparison_group
                                                       UNION ALL SELECT source_id, key, gpu, stack FROM board) p
                                          WHERE (p.source_id, p.benchmark) = (b.source_id, b.key)
                                            AND gpu_matches($6, p.gpu) AND ($5 IS NULL OR p.stack = $5)) DESC,
                                        letters = replace(folded($10), ' ', '') DESC,
                                        (SELECT count(*) FROM wanted WHERE strpos(letters, text) > 0) DESC,
                                        lower(name COLLATE "C"), source_id, key) AS place
  FROM named b
  WHERE key = btrim($10) OR NOT EXISTS (
    SELECT FROM wanted w WHERE CASE
      WHEN CASE WHEN w.is_number THEN b.name ~ ('(^|[^0-9])0*' || w.text || '($|[^0-9])')
                ELSE strpos(b.letters, w.text) > 0
                     OR strpos(translate(folded(b.tags::text), '"[] ', ''), w.text) > 0 END THEN false
      WHEN (SELECT body ~ w.in_operation FROM manifest WHERE digest = b.operation) THEN false
      WHEN NOT w.is_number THEN true
      WHEN b.suite IS NOT NULL THEN (SELECT body !~ w.in_workload FROM manifest WHERE digest = b.suite)
      ELSE NOT EXISTS (SELECT FROM comparison_group g JOIN manifest m ON m.digest = g.workload
                       WHERE (g.source_id, g.benchmark) = (b.source_id, b.key) AND m.body ~ w.in_workload) END)
  ORDER BY place LIMIT $8 OFFSET $9
), ranking AS (
  -- The fastest run of each comparison key and variant. Shapes with the numbers asked for come first.
  SELECT b.place, g.gpu, g.stack, g.key, v.variant, r.*, shape.axes,
         coalesce(g.workload = b.suite, g.operation = b.operation) IS FALSE AS is_outdated,
         (SELECT count(*) FROM wanted WHERE shape.body ~ in_workload) AS fit,
         r.latency_ns < (SELECT bound_ms * 1e6 FROM suite
                         WHERE (source_id, benchmark, digest) = (b.source_id, b.key, g.workload)) AS under_bound
  FROM found b
  JOIN comparison_group g ON (g.source_id, g.benchmark) = (b.source_id, b.key)
  LEFT JOIN LATERAL (SELECT body, body::json #> '{spec,axes}' AS axes FROM manifest
                     WHERE digest = g.workload AND b.suite IS NULL) shape ON true
  CROSS JOIN LATERAL (SELECT DISTINCT variant FROM run WHERE comparison_key = g.key AND variant IS NOT NULL
                      UNION ALL SELECT NULL) v
  CROSS JOIN LATERAL (SELECT digest, external_id, participant_id, latency_ns FROM run
                      WHERE comparison_key = g.key AND is_ranked(state, status, latency_ns)
                        AND variant IS NOT DISTINCT FROM v.variant
                      ORDER BY latency_ns, observed_at, digest LIMIT 1) r
  WHERE gpu_matches($6, g.gpu) AND ($5 IS NULL OR g.stack = $5)
), shown AS (
  SELECT *, count(*) OVER platform AS rankings,
         row_number() OVER (platform ORDER BY fit DESC, (SELECT array_agg(value::jsonb) FROM json_each(axes)),
                                              key, variant) AS turn
  FROM (SELECT *, rank() OVER (PARTITION BY place, gpu, stack ORDER BY is_outdated) AS age FROM ranking) r
  WHERE age = 1 WINDOW platform AS (PARTITION BY place, gpu, stack)
), entry AS (
  -- A board's fastest entry whose run is not stored. One whose run is stored counts as that run does.
  SELECT b.place, d.gpu, nullif(d.stack, '') AS stack, t.*
  FROM found b
  JOIN board d ON (d.source_id, d.key) = (b.source_id, b.key)
  CROSS JOIN LATERAL (
    SELECT id, latency_ns
    FROM (SELECT id, latency_ns, rank, submission_id FROM standing
          WHERE board_id = d.id AND coalesce(valid_to, 'infinity') = 'infinity' AND rank IS NOT NULL AND NOT is_reference
          ORDER BY latency_ns, rank OFFSET 0) t
    WHERE NOT EXISTS (SELECT FROM result x JOIN run r USING (source_id, external_id)
                      JOIN comparison_group g ON (g.source_id, g.benchmark, g.key) = (r.source_id, r.benchmark, r.comparison_key)
                      WHERE (x.source_id, x.benchmark, x.ordinal) = (b.source_id, b.key, t.submission_id)
                        AND gpu_model(g.gpu) = gpu_model(d.gpu) OFFSET 0)
      AND (SELECT min(latency_ns) IS NULL OR max(latency_ns) > t.latency_ns FROM shown s
           WHERE (s.place, gpu_model(s.gpu), coalesce(s.stack, '')) = (b.place, gpu_model(d.gpu), d.stack)
             AND NOT s.is_outdated)
    ORDER BY latency_ns, rank LIMIT 1) t
  WHERE gpu_matches($6, d.gpu) AND ($5 IS NULL OR d.stack = $5)
), best AS (
  SELECT e.place, e.gpu, e.stack, 0 AS turn, json_build_object(
    'from', 'board', 'gpu', e.gpu, 'stack', e.stack, 'latency_ns', e.latency_ns, 'score', t.score,
    'score_unit', (SELECT score_unit FROM board WHERE id = t.board_id), 'submission_id', t.submission_id,
    'participant_id', t.participant_id, 'participant', t.participant, 'under_bound', t.under_bound) AS result
  FROM entry e CROSS JOIN LATERAL (SELECT * FROM standing_record WHERE id = e.id OFFSET 0) t
  UNION ALL
  SELECT place, gpu, stack, turn, json_build_object(
    'from', 'run', 'gpu', gpu, 'stack', stack, 'latency_ns', latency_ns, 'digest', digest_text(digest),
    'external_id', external_id, 'participant_id', participant_id,
    'participant', (SELECT participant FROM run_record WHERE digest = s.digest),
    'under_bound', coalesce(under_bound, false), 'comparison_key', digest_text(key), 'variant', variant, 'axes', axes,
    'is_outdated', is_outdated, 'rankings', rankings)
  FROM shown s
  WHERE turn <= 3 AND (rankings > 1 OR NOT EXISTS (
    SELECT FROM entry e WHERE (e.place, gpu_model(e.gpu)) = (s.place, gpu_model(s.gpu))
                          AND e.stack IS NOT DISTINCT FROM s.stack))
)
SELECT coalesce(json_agg(json_build_object(
  'source', source, 'benchmark', name, 'benchmark_key', key, 'tags', coalesce(tags, '[]'),
  'results', ARRAY(SELECT result FROM best WHERE place = b.place
                   ORDER BY gpu COLLATE "C", stack_version(stack) DESC NULLS LAST, stack, turn)) ORDER BY place), '[]')
FROM found b

-- name: find_collections
SELECT coalesce(json_agg(json_build_object('source', source, 'benchmark', name, 'benchmark_key', key)
                         ORDER BY name, source), '[]')
FROM (SELECT DISTINCT s.name AS source, b.name, b.key FROM board b JOIN source s ON s.id = b.source_id
      WHERE b.is_collection AND $9 = 0 AND ($1 IS NULL OR $1::jsonb ? s.name)
        AND (b.key = btrim($10) OR strpos(folded(b.name), nullif(folded($10), '')) > 0)) c

-- name: find_participants
SELECT to_json(ARRAY(
  SELECT json_build_object('source', s.name, 'participant_id', p.id, 'participant', p.name,
                           'former_name', CASE WHEN NOT m.by_name THEN m.former END)
  FROM participant p JOIN source s ON s.id = p.source_id
  CROSS JOIN (SELECT nullif(folded($10), '')) w (part)
  CROSS JOIN LATERAL (SELECT 'id:' || p.id = btrim($10) OR strpos(folded(p.name), part) > 0,
                             (SELECT min(n) FROM unnest(p.former_names) n WHERE strpos(folded(n), part) > 0))
    m (by_name, former)
  WHERE ($1 IS NULL OR $1::jsonb ? s.name) AND (m.by_name OR m.former IS NOT NULL)
  ORDER BY m.by_name DESC, length(p.name), p.name, s.id, p.id LIMIT $8 OFFSET $9))
