-- name: load_notes_for_reply
-- The notes of scope $2 for the reply to task $3, at path $4, as of $5: the version in force, else the earliest.
-- Of the task's own notes only earlier ones count; those that this very reply left are marked.
SELECT DISTINCT ON (key, is_own) key, is_own, value
FROM adapter_note, coalesce((task, path, at) = ($3, $4, $5), false) is_own
WHERE source_id = $1 AND scope = $2 AND (at <= $5 OR task IS DISTINCT FROM $3)
ORDER BY key, is_own, CASE WHEN at <= $5 THEN at END DESC NULLS LAST, at

-- name: save_notes
-- Of two different replies to one address with one date, always the same one wins.
INSERT INTO adapter_note AS o (source_id, scope, key, at, value, task, path, body_hash)
SELECT DISTINCT ON (scope, key, at) $1, scope, key, at, value, task, path, body_hash
FROM unnest($2, $3, $4, $5, $6, $7, $8) WITH ORDINALITY n (scope, key, at, value, task, path, body_hash, place)
ORDER BY scope, key, at, place DESC
ON CONFLICT (source_id, scope, key, at) DO UPDATE SET
  value = excluded.value, task = excluded.task, path = excluded.path, body_hash = excluded.body_hash
WHERE (o.path = excluded.path AND o.body_hash <> excluded.body_hash AND o.value COLLATE "C" > excluded.value)
  IS NOT TRUE

-- name: load_replaced_notes
-- Of scope $3 and of the whole source, the notes that have a version later than $2, as they were then.
SELECT DISTINCT ON (scope, key) scope, key, value
FROM adapter_note n WHERE source_id = $1 AND scope IN ($3, '')
  AND EXISTS (SELECT FROM adapter_note WHERE (scope, source_id, key) = (n.scope, $1, n.key) AND at > $2)
ORDER BY scope, key, CASE WHEN at <= $2 THEN at END DESC NULLS LAST, at
