-- $1 to $10 are those of bf_query_params; $10 is what was typed. All but search_words also have:
--   $11  the words, as {word, is_number, fits, passes}     $14  the stored names of the GPU that was asked for, or null
--   $12  the tsquery of passing all of them, or null       $15  whether to leave out what is not known on that GPU
--   $13  the tsquery of fitting all of them

-- name: search_words
-- Takes the names of GPUs out of what was typed, and splits the rest into words. The parameter `gpu` overrides them.
WITH RECURSIVE of_group (gpu) AS (
  -- Each hops through an index from one name to the next.
  SELECT min(gpu COLLATE "C") FROM comparison_group WHERE gpu <> ''
  UNION ALL
  SELECT (SELECT min(gpu COLLATE "C") FROM comparison_group WHERE gpu COLLATE "C" > p.gpu AND gpu <> '')
  FROM of_group p WHERE p.gpu IS NOT NULL
), of_board (gpu) AS (
  SELECT min(gpu) FROM board WHERE gpu <> ''
  UNION ALL
  SELECT (SELECT min(gpu) FROM board WHERE gpu > p.gpu AND gpu <> '') FROM of_board p WHERE p.gpu IS NOT NULL
), stored AS MATERIALIZED (
  SELECT DISTINCT p.gpu FROM (SELECT * FROM of_group UNION SELECT * FROM of_board) p, source s
  WHERE ($1 IS NULL OR $1::jsonb ? s.name)
    AND (EXISTS (SELECT FROM comparison_group WHERE (gpu COLLATE "C", source_id) = (p.gpu, s.id) AND gpu <> '' OFFSET 0)
         OR EXISTS (SELECT FROM board WHERE (gpu, source_id) = (p.gpu, s.id) AND gpu <> '' OFFSET 0))
), typed AS MATERIALIZED (
  -- Of `hidden_size=4096` the value counts, and 4096x4096 is two numbers.
  SELECT array_remove(regexp_split_to_array(regexp_replace($10, '[^\s,]*\s*=', ' ', 'g'),
           '[\s,"''\u00a0\u00ab\u00bb\u2018-\u201f]+|(?<=\m[0-9xX]*[0-9])\s*[xX\u00d7]\s*(?=[0-9][0-9xX]*\M)'), '') AS tokens
), mention AS MATERIALIZED (
  -- A model's name has a digit, and an edition may follow it, as in "H100 PCIe". The longest that fits counts.
  SELECT * FROM (
    SELECT gpu, first, last, array_to_string(tokens[first:last], ' ') AS name, max(last) OVER (PARTITION BY first) AS longest
    FROM typed, generate_subscripts(tokens, 1) first,
         generate_series(first, CASE WHEN tokens[first] ~ '[0-9]' THEN least(first + 3, cardinality(tokens)) END) last, stored
    WHERE gpu_matches(array_to_string(tokens[first:last], ' '), gpu)) m
  WHERE last = longest
)
SELECT json_build_object(
  'words', ARRAY(SELECT word FROM typed, unnest(tokens) WITH ORDINALITY t (token, place),
                                  unnest(words_of(token)) WITH ORDINALITY w (word, part)
                 WHERE NOT EXISTS (SELECT FROM mention WHERE place BETWEEN first AND last
                                      OR place < first AND word = ANY (words_of(gpu)))
                 ORDER BY place, part),
  'gpu', coalesce($6, (SELECT string_agg(DISTINCT upper(name COLLATE "C"), ' or ') FROM mention)),
  'gpus', CASE WHEN $6 IS NOT NULL THEN ARRAY(SELECT gpu FROM stored WHERE gpu_matches($6, gpu))
               ELSE (SELECT array_agg(gpu) FROM mention) END,
  'choices', ARRAY(SELECT DISTINCT ON (gpu_model(gpu)) gpu FROM stored ORDER BY gpu_model(gpu), length(gpu), gpu))

-- name: find_kernels
-- A key finds its benchmark alone. Those that are known on the GPU and stack come first, and then those whose names fit.
WITH wanted AS MATERIALIZED (
  SELECT word, is_number, fits::tsquery, place
  FROM ROWS FROM (jsonb_to_recordset($11::jsonb) AS (word text, is_number boolean, fits text)) WITH ORDINALITY
       w (word, is_number, fits, place)
), asked AS MATERIALIZED (
  SELECT ARRAY(SELECT jsonb_array_elements_text($14::jsonb)) AS gpus, $13::tsquery AS fits,
         ARRAY(SELECT upper(word COLLATE "C") FROM wanted) || replace(unaccented($10), ' ', '') AS names,
         -- Several numbers, as in 4096x4096, in the order in which they were typed.
         (SELECT '(^|\D)' || string_agg(word, '\D(.*\D)?' ORDER BY place) || '($|\D)' FROM wanted WHERE is_number
          HAVING count(*) BETWEEN 2 AND 4) AS sizes
), keyed AS MATERIALIZED (
  SELECT * FROM findable_benchmark WHERE key = btrim($10)
), matching AS (
  SELECT b.*, ($5 IS NULL AND $14 IS NULL) OR EXISTS (
           SELECT FROM (SELECT source_id, benchmark, gpu, stack FROM comparison_group
                        UNION ALL SELECT source_id, key, gpu, stack FROM board) p
           WHERE (p.source_id, p.benchmark) = (b.source_id, b.key)
             AND ($14 IS NULL OR p.gpu COLLATE "C" = ANY (a.gpus)) AND ($5 IS NULL OR p.stack = $5)) AS is_known_there
  FROM asked a, (SELECT * FROM keyed
                 UNION ALL
                 SELECT * FROM findable_benchmark
                 WHERE (terms @@ $12::tsquery OR $12 IS NULL AND $14 IS NOT NULL) AND NOT EXISTS (SELECT FROM keyed)) b
  WHERE $1 IS NULL OR b.source_id = ANY (ARRAY(SELECT id FROM source WHERE $1::jsonb ? name))
), found AS (
  SELECT f.*, s.name AS source, b.operation, b.suite, b.facts -> 'tags' AS tags
  FROM (SELECT source_id, key, name, is_known_there, NOT terms @@ a.fits AS states_no_dtype,
               row_number() OVER (ORDER BY is_known_there DESC, replace(unaccented(name), ' ', '') = ANY (a.names) DESC,
                                           terms @@ a.fits DESC,
                                           -- The word itself counts for more than a synonym.
                                           (SELECT coalesce(sum(2 + sign(strpos(lower(name COLLATE "C"), word))), 0)
                                            FROM wanted WHERE name_terms @@ fits) DESC,
                                           name ~ a.sizes DESC, lower(name COLLATE "C"), source_id, key) AS place
        FROM matching, asked a WHERE is_known_there OR NOT $15
        ORDER BY place LIMIT $8 OFFSET $9) f
  JOIN source s ON s.id = f.source_id
  LEFT JOIN LATERAL (SELECT * FROM benchmark WHERE (source_id, key) = (f.source_id, f.key) OFFSET 0) b ON true
), ranking AS (
  -- The fastest run of each comparison key and variant. Shapes with the numbers asked for come first.
  SELECT b.place, g.gpu, g.stack, g.key, g AS whole_group, v.variant, r.*, shape.axes,
         coalesce(g.workload = b.suite, g.operation = b.operation) IS FALSE AS is_outdated,
         (SELECT count(*) FROM wanted WHERE is_number AND shape.axes::text ~ (': ' || word || '[,}]')) AS fit,
         r.latency_ns < (SELECT bound_ms * 1e6 FROM suite
                         WHERE (source_id, benchmark, digest) = (b.source_id, b.key, g.workload)) AS under_bound
  FROM found b
  JOIN comparison_group g ON (g.source_id, g.benchmark) = (b.source_id, b.key)
  LEFT JOIN LATERAL (SELECT axes_of(g.workload) AS axes WHERE b.suite IS NULL OFFSET 0) shape ON true
  CROSS JOIN LATERAL (SELECT DISTINCT variant FROM run WHERE comparison_key = g.key AND variant IS NOT NULL
                      UNION ALL SELECT NULL) v
  CROSS JOIN LATERAL (SELECT digest, external_id, participant_id, solution, latency_ns FROM run
                      WHERE comparison_key = g.key AND is_ranked(state, status, latency_ns)
                        AND variant IS NOT DISTINCT FROM v.variant
                      ORDER BY latency_ns, observed_at, digest LIMIT 1) r
  WHERE ($14 IS NULL OR $14::jsonb ? g.gpu) AND ($5 IS NULL OR g.stack = $5)
), shown AS (
  SELECT *, count(*) OVER platform AS rankings, count(*) OVER (PARTITION BY place, gpu, stack, axes::text) AS of_its_shape,
         dense_rank() OVER (PARTITION BY place ORDER BY gpu, stack, axes::text) AS section,
         row_number() OVER (platform ORDER BY fit DESC, (SELECT array_agg(value ORDER BY key COLLATE "C") FROM jsonb_each(axes)),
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
  WHERE ($14 IS NULL OR $14::jsonb ? d.gpu) AND ($5 IS NULL OR d.stack = $5)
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
    'is_outdated', is_outdated, 'rankings', rankings, 'solution', solution, 'section', section,
    'conditions', CASE WHEN of_its_shape > 1 THEN conditions_of(whole_group, variant) END)
  FROM shown s
  WHERE turn <= 3 AND (rankings > 1 OR NOT EXISTS (
    SELECT FROM entry e WHERE (e.place, gpu_model(e.gpu)) = (s.place, gpu_model(s.gpu))
                          AND e.stack IS NOT DISTINCT FROM s.stack))
)
SELECT coalesce(json_agg(json_build_object(
  'source', source, 'benchmark', name, 'benchmark_key', key, 'tags', coalesce(tags, '[]'),
  'is_known_there', is_known_there, 'states_no_dtype', coalesce(states_no_dtype, false),
  'results', ARRAY(SELECT result FROM best WHERE place = b.place
                   ORDER BY gpu COLLATE "C", stack_version(stack) DESC NULLS LAST, stack, turn)) ORDER BY place), '[]')
FROM found b

-- name: find_solutions
-- A word must fit the solution's own name. The others may fit its benchmark.
WITH named AS MATERIALIZED (
  SELECT f.source_id, f.benchmark, f.solution, b.name, f.terms @@ $13::tsquery AS fits_alone
  FROM findable_solution f
  CROSS JOIN LATERAL (SELECT name, terms FROM findable_benchmark WHERE (key, source_id) = (f.benchmark, f.source_id) OFFSET 0) b
  WHERE f.terms @@ (SELECT string_agg('(' || fits || ')', '|')::tsquery
                    FROM jsonb_to_recordset($11::jsonb) w (is_number boolean, fits text) WHERE NOT is_number)
    AND (f.terms || b.terms) @@ $12::tsquery
)
SELECT to_json(ARRAY(
  SELECT json_build_object('source', s.name, 'benchmark', n.name, 'benchmark_key', n.benchmark, 'solution', n.solution)
  FROM named n JOIN source s ON s.id = n.source_id
  WHERE ($1 IS NULL OR $1::jsonb ? s.name) AND ($14 IS NULL AND $5 IS NULL OR (n.source_id, n.benchmark, n.solution) IN (
    SELECT g.source_id, g.benchmark, r.solution FROM comparison_group g, runs_with_key(g.key) r
    WHERE (g.source_id, g.benchmark) IN (SELECT source_id, benchmark FROM named)
      AND ($14 IS NULL OR $14::jsonb ? g.gpu) AND ($5 IS NULL OR g.stack = $5)))
  ORDER BY unaccented(n.solution) = unaccented($10) DESC, n.fits_alone DESC, n.solution, lower(n.name COLLATE "C"), s.id, n.benchmark
  LIMIT $8 OFFSET $9))

-- name: failed_words
-- For a search that found nothing: the words that fit nothing at all, or else those without which something is found.
-- A GPU's name that filtered counts as a word.
WITH wanted AS MATERIALIZED (
  SELECT * FROM ROWS FROM (jsonb_to_recordset($11::jsonb) AS (word text, passes text)) WITH ORDINALITY w (word, passes, place)
), tried AS (
  SELECT word, place, passes::tsquery AS alone,
         (SELECT string_agg('(' || passes || ')', '&')::tsquery FROM wanted o WHERE o.word <> w.word) AS others
  FROM wanted w
), shown AS MATERIALIZED (
  SELECT array_agg(id) AS sources FROM source WHERE $1 IS NULL OR $1::jsonb ? name
), judged AS (
  SELECT word, min(place) AS place,
         bool_and(NOT EXISTS (SELECT FROM findable_benchmark WHERE terms @@ alone AND source_id = ANY (sources))
                  AND NOT EXISTS (SELECT FROM findable_solution WHERE terms @@ alone AND source_id = ANY (sources))) AS fits_nothing,
         bool_and(EXISTS (SELECT FROM findable_benchmark WHERE terms @@ others AND source_id = ANY (sources))) AS others_fit
  FROM tried, shown GROUP BY word
)
SELECT CASE WHEN $15 AND EXISTS (SELECT FROM findable_benchmark, shown WHERE terms @@ $12::tsquery AND source_id = ANY (sources))
  THEN json_build_array(json_build_object('word', $6, 'is_gpu', true, 'fits_nothing', false))
  ELSE to_json(ARRAY(SELECT json_build_object('word', word, 'is_gpu', false, 'fits_nothing', fits_nothing) FROM judged
                     WHERE fits_nothing OR others_fit AND NOT (SELECT bool_or(fits_nothing) FROM judged) ORDER BY place)) END

-- name: find_collections
SELECT coalesce(json_agg(json_build_object('source', source, 'benchmark', name, 'benchmark_key', key)
                         ORDER BY name, source), '[]')
FROM (SELECT DISTINCT s.name AS source, b.name, b.key FROM board b JOIN source s ON s.id = b.source_id
      WHERE b.is_collection AND $9 = 0 AND ($1 IS NULL OR $1::jsonb ? s.name)
        AND (b.key = btrim($10) OR strpos(unaccented(b.name), nullif(unaccented(btrim($10, ' "''“”‘’')), '')) > 0)) c

-- name: find_participants
SELECT to_json(ARRAY(
  SELECT json_build_object('source', s.name, 'participant_id', p.id, 'participant', p.name,
                           'former_name', CASE WHEN NOT m.by_name THEN m.former END)
  FROM participant p JOIN source s ON s.id = p.source_id
  CROSS JOIN (SELECT nullif(unaccented(btrim($10, ' "''“”‘’')), '')) w (part)
  CROSS JOIN LATERAL (SELECT 'id:' || p.id = btrim($10) OR strpos(unaccented(p.name), part) > 0,
                             (SELECT min(n) FROM unnest(p.former_names) n WHERE strpos(unaccented(n), part) > 0))
    m (by_name, former)
  WHERE ($1 IS NULL OR $1::jsonb ? s.name) AND (m.by_name OR m.former IS NOT NULL)
  ORDER BY m.by_name DESC, length(p.name), p.name, s.id, p.id LIMIT $8 OFFSET $9))
