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

-- name: load_replaced_notes
-- Of scope $3 and of the whole source, the notes that have a version later than $2, as they were then.
SELECT DISTINCT ON (scope, key) scope, key, value
FROM adapter_note n WHERE source_id = $1 AND scope IN ($3, '')
  AND EXISTS (SELECT FROM adapter_note WHERE (scope, source_id, key) = (n.scope, $1, n.key) AND at > $2)
ORDER BY scope, key, CASE WHEN at <= $2 THEN at END DESC NULLS LAST, at
