-- name: why
-- $1: the sources' names as a JSON array, or null for all. $2: what was typed. $3: the number in it, if any.
-- $4: the run that it names, if it names just one.
-- An id with a number is a prefix, the number and perhaps a GPU, with slashes between them.
WITH RECURSIVE prefix (text) AS (
  -- Hops through the index from one prefix to the next: '0' is the character after the slash.
  SELECT split_part(min(external_id), '/', 1) FROM result
  UNION ALL
  SELECT (SELECT split_part(min(external_id), '/', 1) FROM result WHERE external_id >= p.text || '0')
  FROM prefix p WHERE p.text IS NOT NULL
), typed AS (
  SELECT $3 IS NOT NULL AND strpos($2, '/') = 0 AS is_number, split_part($2, '/', 1) AS prefix,
         nullif(split_part($2, '/', 3), '') AS gpu
), chosen AS (
  SELECT id, name, title, last_success_at FROM source WHERE $1 IS NULL OR $1::jsonb ? name
), known AS (
  SELECT x.* FROM (SELECT $2 AS id UNION SELECT text || '/' || $2 FROM prefix, typed WHERE is_number) wanted
  JOIN result x ON x.external_id >= wanted.id AND x.external_id < wanted.id || '0'
  WHERE x.external_id = wanted.id OR $3 IS NOT NULL AND starts_with(x.external_id, wanted.id || '/')
), sighting AS (
  SELECT 1 AS strength, r.source_id, r.external_id, r.benchmark,
         jsonb_build_object('verdict', 'stored', 'digest', digest_text(r.digest), 'state', r.state, 'status', r.status,
                            'reason', r.reason, 'seen_at', r.first_seen_at,
                            'override', (SELECT override FROM result WHERE (external_id, source_id) = (r.external_id, r.source_id)),
                            'contradicted', (SELECT reason FROM contradicted_run c
                                             WHERE (c.benchmark, c.source_id, c.external_id) = (r.benchmark, r.source_id, r.external_id)
                                               AND r.state = 'live'),
                            'vanished', EXISTS (SELECT FROM result x WHERE (x.external_id, x.source_id) = (r.external_id, r.source_id)
                                                  AND presence = 'doubted' AND r.state = 'live'),
                            'rejected', (SELECT reason FROM reject j WHERE (j.item, j.source_id) = (r.external_id, r.source_id)
                                           AND resolved_at IS NULL)) AS facts
  FROM run r
  WHERE r.digest = ANY ($4 || ARRAY(SELECT digest FROM run JOIN known USING (external_id, source_id)
                                    WHERE state <> 'superseded'))
  UNION ALL
  SELECT 2, source_id, item, NULL, jsonb_build_object('verdict', 'rejected', 'reason', reason, 'seen_at', first_seen_at,
                                                     'is_merged', task = '')
  FROM reject
  WHERE resolved_at IS NULL
    AND (item = $2 OR is_row AND $3 IS NOT NULL AND (split_part(item, '/', 2) = $2 OR item >= $2 || '/' AND item < $2 || '0'))
  UNION ALL
  -- A verdict deletes it, so it is newer than any objection.
  SELECT 3, source_id, external_id, benchmark,
         jsonb_build_object('verdict', 'skipped', 'kind', kind, 'reason', reason, 'seen_at', seen_at, 'withdrawn_at', withdrawn_at,
                            'is_missing', EXISTS (SELECT FROM unresolved_row u WHERE (u.benchmark, u.source_id, u.external_id)
                                                                                   = (k.benchmark, k.source_id, k.external_id)))
  FROM (SELECT * FROM skipped_row UNION ALL SELECT * FROM waiting_row) k
  WHERE external_id = $2
     OR $3 IS NOT NULL AND (split_part(external_id, '/', 2) = $2 OR external_id >= $2 || '/' AND external_id < $2 || '0')
  UNION ALL
  SELECT 4, source_id, external_id, benchmark,
         jsonb_build_object('verdict', 'skipped', 'kind', 'objected', 'reason', objection, 'seen_at', verdict_at)
  FROM known WHERE objection IS NOT NULL
), seen AS (
  SELECT DISTINCT ON (source_id, external_id) g.* FROM sighting g JOIN chosen s ON s.id = g.source_id
  ORDER BY source_id, external_id, strength
), numbered AS (
  -- The sources that have no such row, and whose ids may look like that.
  SELECT s.* FROM chosen s, typed
  WHERE $3 IS NOT NULL AND s.id NOT IN (SELECT source_id FROM seen)
    AND (is_number OR coalesce((SELECT starts_with(external_id, prefix || '/') AND (gpu IS NULL OR external_id LIKE '%/%/%')
                                FROM benchmark b,
                                     LATERAL (SELECT external_id FROM result
                                              WHERE (benchmark, source_id) = (b.key, b.source_id) AND ordinal IS NOT NULL
                                              ORDER BY ordinal LIMIT 1) x
                                WHERE b.source_id = s.id LIMIT 1), true))
), on_board AS (
  SELECT DISTINCT ON (b.source_id) 5 AS strength, b.source_id, NULL AS external_id, b.key AS benchmark,
         jsonb_build_object('verdict', 'board_only', 'benchmark', b.name, 'gpu', b.gpu, 'rank', t.rank, 'participant', t.name,
                            'seen_at', t.valid_from, 'until', t.valid_to) AS facts
  FROM standing t JOIN board b ON b.id = t.board_id JOIN numbered s ON s.id = b.source_id, typed
  WHERE t.submission_id = $3 AND b.gpu = coalesce(typed.gpu, b.gpu) AND EXISTS (SELECT FROM numbered)
  ORDER BY b.source_id, b.is_collection, t.valid_to DESC, b.key
), found AS (
  SELECT * FROM seen UNION ALL SELECT * FROM on_board
), gap AS (
  -- The unread stretches of the view `gaps`, which would also go through every skipped row.
  SELECT s.name AS source, b.name AS benchmark, c.after_id, c.before_id
  FROM (SELECT source_id, benchmark, from_ordinal AS before_id,
               lag(to_ordinal) OVER (PARTITION BY source_id, benchmark ORDER BY to_ordinal) AS after_id FROM coverage) c
  JOIN numbered s ON s.id = c.source_id
  JOIN benchmark b ON (b.source_id, b.key) = (c.source_id, c.benchmark)
  WHERE $3 < before_id AND $3 > coalesce(after_id, -1)
    AND NOT EXISTS (SELECT FROM found)
)
SELECT json_build_object(
  'run', $2,
  'results', ARRAY(SELECT jsonb_build_object('source', s.name, 'source_title', s.title, 'external_id', f.external_id,
                                             'benchmark_key', b.key,
                                             'benchmark', coalesce(b.name, f.benchmark COLLATE "default"),
                                             'back_on_board', EXISTS (
                                               SELECT FROM result x JOIN entry_without_run e USING (benchmark, source_id, ordinal)
                                               WHERE (x.external_id, x.source_id) = (f.external_id, f.source_id)
                                                 AND e.since > greatest(x.verdict_at, x.absent_at))) || f.facts
                   FROM found f JOIN chosen s ON s.id = f.source_id
                   LEFT JOIN benchmark b ON (b.source_id, b.key) = (f.source_id, f.benchmark)
                   ORDER BY f.strength, s.name, f.external_id),
  'gap_count', (SELECT count(*) FROM gap),
  -- The narrowest first.
  'gaps', ARRAY(SELECT to_json(gap) FROM gap ORDER BY before_id - after_id, before_id, benchmark LIMIT 3),
  -- Sources whose lists have not come that far.
  'ahead_of', ARRAY(SELECT json_build_object('source', name, 'source_title', title, 'highest_id', highest,
                                             'polled_at', last_success_at)
                    FROM numbered s, LATERAL (SELECT max(to_ordinal) AS highest FROM coverage WHERE source_id = s.id) c
                    WHERE $3 > highest AND NOT EXISTS (SELECT FROM found) ORDER BY name))
