-- name: load_schedules
SELECT scope, hint, read_at, cost, failures, retry_at, again_from, again_at, in_flight
FROM schedule WHERE source_id = $1

-- name: save_schedules
INSERT INTO schedule AS s (source_id, scope, hint, read_at, cost, failures, retry_at, again_from, again_at, in_flight)
SELECT $1, * FROM unnest($2, $3, $4, $5, $6, $7, $8, $9, $10)
ON CONFLICT (source_id, scope) DO UPDATE SET
  hint = excluded.hint, read_at = excluded.read_at, cost = excluded.cost, failures = excluded.failures,
  retry_at = excluded.retry_at, again_from = excluded.again_from, again_at = excluded.again_at,
  in_flight = excluded.in_flight
WHERE s.read_at <= excluded.read_at

-- name: load_notes
-- The version in force at $2, else the earliest.
SELECT DISTINCT ON (scope, key) scope, key, value
FROM adapter_note WHERE source_id = $1 AND scope = ANY ($3)
ORDER BY scope, key, CASE WHEN at <= $2 THEN at END DESC NULLS LAST, at

-- name: save_notes
INSERT INTO adapter_note (source_id, scope, key, at, value)
SELECT DISTINCT ON (scope, key, at) $1, scope, key, at, value
FROM unnest($2, $3, $4, $5) WITH ORDINALITY n (scope, key, at, value, place)
ORDER BY scope, key, at, place DESC
ON CONFLICT (source_id, scope, key, at) DO UPDATE SET value = excluded.value

-- name: load_memos
SELECT scope, task, body_hash, content FROM memo WHERE source_id = $1 AND scope = ANY ($2)

-- name: forget_memos
-- A null task stands for the whole scope.
DELETE FROM memo m USING unnest($2, $3) f (scope, task)
WHERE m.source_id = $1 AND m.scope = f.scope AND (f.task IS NULL OR m.task = f.task)

-- name: save_memos
INSERT INTO memo (source_id, scope, task, body_hash, defines, lists, board_id, board_fingerprint, content)
SELECT $1, * FROM unnest($2, $3, $4, $5, $6, $7, $8, $9)
ON CONFLICT (source_id, scope, task) DO UPDATE SET
  body_hash = excluded.body_hash, defines = excluded.defines, lists = excluded.lists,
  board_id = excluded.board_id, board_fingerprint = excluded.board_fingerprint, content = excluded.content

-- name: confirm_memos
-- Replies that were the same as last time. Each still counts as a reading of what it holds, unless another
-- writer has replaced the memo meanwhile. `content` is set when only the validators changed.
WITH same AS MATERIALIZED (
  SELECT m.scope, m.task, m.defines, m.lists, m.board_id, m.board_fingerprint, c.seen_at, c.content
  FROM unnest($2, $3, $4, $5, $6) c (scope, task, body_hash, seen_at, content)
  JOIN memo m ON m.source_id = $1 AND m.scope = c.scope AND m.task = c.task AND m.body_hash = c.body_hash
), benchmarks AS (
  UPDATE checked k SET
    definition_at = greatest(k.definition_at, s.definition_at), listing_at = greatest(k.listing_at, s.listing_at)
  FROM (SELECT coalesce(defines, lists) AS benchmark,
               max(seen_at) FILTER (WHERE defines IS NOT NULL) AS definition_at,
               max(seen_at) FILTER (WHERE lists IS NOT NULL) AS listing_at
        FROM same GROUP BY 1) s
  WHERE k.source_id = $1 AND k.benchmark = s.benchmark
), boards AS (
  UPDATE board_span p SET last_read_at = greatest(p.last_read_at, s.seen_at)
  FROM same s
  WHERE p.id = (SELECT id FROM board_span WHERE board_id = s.board_id ORDER BY first_read_at DESC LIMIT 1)
    AND p.fingerprint = s.board_fingerprint
)
UPDATE memo m SET content = s.content FROM same s
WHERE s.content IS NOT NULL AND m.source_id = $1 AND m.scope = s.scope AND m.task = s.task

-- name: keep_replies
-- Not one that is the same as the task's previous.
INSERT INTO reply (source_id, seen_at, effective_at, stage, origin, scope, task, path, context, url, body_hash, body)
SELECT $1, n.* FROM unnest($2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
  n (seen_at, effective_at, stage, origin, scope, task, path, context, url, body_hash, body)
WHERE NOT EXISTS (
  SELECT FROM reply p
  WHERE p.task = n.task AND p.source_id = $1 AND (p.body_hash, p.path, p.origin) = (n.body_hash, n.path, n.origin)
    AND p.seen_at = (SELECT max(seen_at) FROM reply WHERE task = n.task AND source_id = $1 AND seen_at <= n.seen_at)
  OFFSET 0)

-- name: count_replies
SELECT count(*) FROM reply WHERE source_id = $1

-- name: load_next_reply
-- The one after ($2, $3, $4), in the order in which they were first mapped.
SELECT seen_at, stage, id, effective_at, origin, scope, task, path, context, url, body
FROM reply WHERE source_id = $1 AND (seen_at, stage, id) > (coalesce($2, '-infinity'), $3, $4)
ORDER BY seen_at, stage, id LIMIT 1

-- name: save_rejects
-- Returns the items that were not open before. A row that a newer reply has already mended starts resolved.
WITH seen AS (
  SELECT DISTINCT ON (item) * FROM unnest($2, $3, $4, $5, $6, $7, $8) n (item, task, is_row, url, reason, at, hash)
  ORDER BY item, at DESC
), saved AS (
  INSERT INTO reject AS r (source_id, item, task, is_row, url, reason, first_seen_at, reply_at, reply_hash, resolved_at)
  SELECT $1, item, task, is_row, url, reason, at, at, hash,
         (SELECT verdict_at FROM result
          WHERE is_row AND source_id = $1 AND external_id = item AND figures_at > at)
  FROM seen
  ON CONFLICT (source_id, item) DO UPDATE SET
    task = excluded.task, url = excluded.url, reason = excluded.reason, reply_hash = excluded.reply_hash,
    reply_at = CASE WHEN r.reply_hash = excluded.reply_hash AND r.resolved_at IS NULL THEN r.reply_at
                    ELSE excluded.reply_at END,
    resolved_at = NULL
  WHERE excluded.reply_at >= r.reply_at AND (r.resolved_at IS NULL OR excluded.reply_at > r.resolved_at)
    AND (r.reply_hash, r.reason, r.resolved_at) IS DISTINCT FROM (excluded.reply_hash, excluded.reason, NULL)
  RETURNING item, resolved_at
)
SELECT item FROM saved
WHERE resolved_at IS NULL
  AND NOT EXISTS (SELECT FROM reject WHERE source_id = $1 AND reject.item = saved.item AND resolved_at IS NULL)

-- name: resolve_rows
UPDATE reject r SET resolved_at = greatest(u.at, r.reply_at)
FROM unnest($2, $3) u (item, at)
WHERE r.source_id = $1 AND r.item = u.item AND r.is_row AND r.resolved_at IS NULL AND r.reply_at <= u.at

-- name: resolve_tasks
-- `items` lists what the task's reply still has.
UPDATE reject r SET resolved_at = greatest(u.at, r.reply_at)
FROM unnest($2, $3, $4) u (task, at, items)
WHERE r.source_id = $1 AND r.task = u.task AND NOT r.is_row AND r.resolved_at IS NULL AND r.reply_at <= u.at
  AND NOT u.items::jsonb ? r.item
