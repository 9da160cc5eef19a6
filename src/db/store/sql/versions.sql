-- name: load_kept_version
-- The pieces of the newest reply that has all of the one version in $2.
SELECT p.body
FROM (SELECT version, task, seen_at FROM reply
      WHERE version = ANY ($2) AND source_id = $1 AND piece IN ('whole', 'last')
      ORDER BY seen_at DESC LIMIT 1) whole
JOIN reply p ON (p.version, p.source_id, p.task, p.seen_at) = (whole.version, $1, whole.task, whole.seen_at)
ORDER BY p.lines_before, p.id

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
