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

-- name: load_tasks_with_rejects
-- Those of polls alone: an imported file was never in the index.
SELECT DISTINCT task FROM reject r
WHERE source_id = $1 AND resolved_at IS NULL AND reply_at < $2
  AND EXISTS (SELECT FROM reply WHERE (task, source_id, body_hash, origin) = (r.task, $1, r.reply_hash, 'poll'))

-- name: close_rejects_of_tasks
-- Without a schedule, a scope that comes back as it was is read, and its rejects open again.
WITH schedules AS (
  DELETE FROM schedule WHERE source_id = $1 AND scope IN (SELECT scope FROM reply WHERE source_id = $1 AND task = ANY ($3))
)
UPDATE reject SET resolved_at = $2 WHERE source_id = $1 AND task = ANY ($3) AND resolved_at IS NULL AND reply_at < $2
