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

-- name: load_kept_version
-- The pieces of the newest reply that has all of the one version in $2.
SELECT p.body
FROM (SELECT version, task, seen_at FROM reply
      WHERE version = ANY ($2) AND source_id = $1 AND piece IN ('whole', 'last')
      ORDER BY seen_at DESC LIMIT 1) whole
JOIN reply p ON (p.version, p.source_id, p.task, p.seen_at) = (whole.version, $1, whole.task, whole.seen_at)
ORDER BY p.lines_before, p.id

-- name: date_aged_replies
-- An equal body that dates from before it was first fetched is the same copy. So is one that dates from about
-- the time of its original, which a cache passes on without an Age.
INSERT INTO aged_reply AS a (source_id, task, body_hash, seen_at, fetched_at)
SELECT DISTINCT ON (task) $1, task, body_hash, coalesce(original.seen_at, n.seen_at), fetched_at
FROM unnest($2, $3, $4, $5) n (task, body_hash, seen_at, fetched_at)
CROSS JOIN LATERAL (
  SELECT min(seen_at) AS seen_at FROM reply r
  WHERE (r.task, r.source_id, r.body_hash, r.origin) = (n.task, $1, n.body_hash, 'poll')
    AND r.seen_at BETWEEN n.seen_at - interval '1 second' AND n.seen_at + interval '5 seconds') original
ORDER BY task, fetched_at DESC
ON CONFLICT (task, source_id) DO UPDATE SET
  (body_hash, seen_at, fetched_at) = (excluded.body_hash, excluded.seen_at, excluded.fetched_at)
WHERE a.body_hash <> excluded.body_hash OR a.fetched_at < excluded.seen_at

-- name: load_aged_replies
SELECT task, body_hash, seen_at FROM aged_reply WHERE source_id = $1 AND task = ANY ($2)
