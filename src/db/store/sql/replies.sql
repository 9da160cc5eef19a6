-- name: keep_replies
-- Not one that is the same as the task's previous, unless it is an import with another date, or has a version to stand for.
-- One that was too large to keep comes without a body.
INSERT INTO reply (source_id, imported_at, seen_at, effective_at, stage, origin, scope, task, path, context, url,
                   body_hash, body, version, piece, lines_before)
SELECT $1, CASE WHEN origin <> 'poll' THEN now() END, n.*
FROM unnest($2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
  n (seen_at, effective_at, stage, origin, scope, task, path, context, url, body_hash, body, version, piece, lines_before)
WHERE n.body <> '' AND (n.version IS NOT NULL OR NOT EXISTS (
  SELECT FROM reply p
  WHERE p.task = n.task AND p.source_id = $1 AND (p.body_hash, p.path, p.origin) = (n.body_hash, n.path, n.origin)
    AND (p.piece, p.lines_before) = (n.piece, n.lines_before)
    AND p.seen_at = (SELECT max(seen_at) FROM reply WHERE task = n.task AND source_id = $1 AND seen_at <= n.seen_at)
    AND (n.origin <> 'import' OR p.seen_at = n.seen_at)
  OFFSET 0))

-- name: count_replies
SELECT count(*) FROM reply WHERE source_id = $1

-- name: load_next_reply
-- The one after ($2, $3, $4), in the order in which they were first mapped.
SELECT seen_at, stage, id, effective_at, origin, scope, task, path, context, url, body, piece, lines_before
FROM reply WHERE source_id = $1 AND (seen_at, stage, id) > (coalesce($2, '-infinity'), $3, $4)
ORDER BY seen_at, stage, id LIMIT 1
