-- name: load_notes
-- The version in force at $2, else the earliest.
SELECT DISTINCT ON (scope, key) scope, key, value
FROM adapter_note WHERE source_id = $1 AND scope = ANY ($3)
ORDER BY scope, key, CASE WHEN at <= $2 THEN at END DESC NULLS LAST, at

-- name: load_cached_replies
SELECT scope, task, body_hash, content FROM reply_cache WHERE source_id = $1 AND scope = ANY ($2)

-- name: load_last_pages
SELECT benchmark, claims_start, ordinal, listed_at,
       (SELECT min(ordinal) FROM result r
        WHERE (r.benchmark, r.source_id) = (l.benchmark, $1) AND presence <> 'withdrawn' AND objection IS NULL)
FROM list_bottom l
WHERE source_id = $1 AND benchmark = ANY ($2) AND claims_start IS NOT NULL

-- name: confirm_cached_replies
-- Replies that were the same as last time. Each still counts as a reading of what it holds, unless another
-- writer has replaced the cached one meanwhile. `content` is set when only the validators changed.
WITH same AS MATERIALIZED (
  SELECT m.scope, m.task, m.defines, m.lists, c.seen_at, c.content
  FROM unnest($2, $3, $4, $5, $6) c (scope, task, body_hash, seen_at, content)
  JOIN reply_cache m ON m.source_id = $1 AND m.scope = c.scope AND m.task = c.task AND m.body_hash = c.body_hash
), benchmarks AS (
  UPDATE checked k SET
    definition_at = greatest(k.definition_at, s.definition_at), listing_at = greatest(k.listing_at, s.listing_at)
  FROM (SELECT benchmark,
               max(seen_at) FILTER (WHERE benchmark = ANY (defines)) AS definition_at,
               max(seen_at) FILTER (WHERE benchmark = lists) AS listing_at
        FROM same, unnest(defines || lists) benchmark GROUP BY 1) s
  WHERE k.source_id = $1 AND k.benchmark = s.benchmark
)
UPDATE reply_cache m SET content = s.content FROM same s
WHERE s.content IS NOT NULL AND m.source_id = $1 AND m.scope = s.scope AND m.task = s.task

-- name: confirm_cached_boards
-- A reply that was the same as last time is one more reading of the last period of each of its boards.
WITH same AS MATERIALIZED (
  SELECT p.id, m.board_id, c.seen_at
  FROM unnest($2, $3, $4, $5) c (scope, task, body_hash, seen_at)
  CROSS JOIN LATERAL (
    SELECT board_ids, board_fingerprints FROM reply_cache
    WHERE source_id = $1 AND scope = c.scope AND task = c.task AND body_hash = c.body_hash LIMIT 1) cached
  CROSS JOIN LATERAL unnest(cached.board_ids, cached.board_fingerprints) m (board_id, board_fingerprint)
  CROSS JOIN LATERAL (SELECT * FROM board_span WHERE board_id = m.board_id ORDER BY first_read_at DESC LIMIT 1) p
  WHERE p.fingerprint = m.board_fingerprint AND p.first_read_at <= c.seen_at AND NOT p.doubted
), spans AS (
  UPDATE board_span p SET (last_read_at, polled_at) =
    (SELECT greatest(p.last_read_at, max(seen_at)), greatest(p.polled_at, max(seen_at)) FROM same WHERE id = p.id)
  WHERE p.id = ANY (ARRAY(SELECT id FROM same))
)
SELECT note_board_readings(array_agg(board_id), array_agg(seen_at)) FROM same

-- name: forget_cached_replies
-- A null task stands for the whole scope.
DELETE FROM reply_cache m USING unnest($2, $3) f (scope, task)
WHERE m.source_id = $1 AND m.scope = f.scope AND (f.task IS NULL OR m.task = f.task)

-- name: save_cached_replies
-- `defines` is a JSON list of keys, and `boards` one of ids with fingerprints.
INSERT INTO reply_cache (source_id, scope, task, body_hash, defines, lists, board_ids, board_fingerprints, content)
SELECT $1, scope, task, body_hash, ARRAY(SELECT json_array_elements_text(defines::json)), lists,
       ARRAY(SELECT (b ->> 0)::integer FROM json_array_elements(boards::json) b),
       ARRAY(SELECT decode(b ->> 1, 'hex') FROM json_array_elements(boards::json) b), content
FROM unnest($2, $3, $4, $5, $6, $7, $8) n (scope, task, body_hash, defines, lists, boards, content)
ON CONFLICT (source_id, scope, task) DO UPDATE SET
  body_hash = excluded.body_hash, defines = excluded.defines, lists = excluded.lists,
  board_ids = excluded.board_ids, board_fingerprints = excluded.board_fingerprints, content = excluded.content
