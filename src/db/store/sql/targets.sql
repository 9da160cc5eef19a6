-- $1 is a target's name, and $2 the sender.

-- name: add_targets
-- $1: names between commas.
INSERT INTO target (name, delivered_to)
SELECT name, cursor FROM counter, unnest(string_to_array($1, ',')) configured (name)
WHERE NOT EXISTS (SELECT FROM target t WHERE t.name = configured.name COLLATE "C")
ORDER BY name
ON CONFLICT DO NOTHING

-- name: resume_target
UPDATE target SET gone_url_hash = NULL WHERE name = $1

-- name: skip_for_target
-- No event up to the id $2 is for it.
UPDATE target SET delivered_to = $2, failures = 0, last_error = NULL WHERE name = $1 AND delivered_to < $2

-- name: lease_target
-- Only if the cursor is still at $3. $4: the lease's length in microseconds. $5: the URL's hash.
UPDATE target SET sender = $2, sender_until = clock_timestamp() + $4 * interval '1 microsecond'
WHERE name = $1 AND delivered_to = $3 AND (sender IS NULL OR sender = $2 OR sender_until <= clock_timestamp())
  AND (not_before IS NULL OR not_before <= clock_timestamp()) AND (gone_url_hash = $5) IS NOT TRUE

-- name: release_target
-- With an error $4, and $5 microseconds to keep away; or with the new cursor $3; or with neither. $6: the
-- URL's hash, if it is gone.
UPDATE target SET
  sender = NULL, sender_until = NULL, gone_url_hash = $6,
  delivered_to = greatest(delivered_to, $3),
  delivered_at = CASE WHEN $3 IS NULL THEN delivered_at ELSE now() END,
  failures = CASE WHEN $4 IS NOT NULL THEN failures + 1 WHEN $3 IS NULL THEN failures ELSE 0 END,
  last_error = CASE WHEN $3 IS NULL THEN coalesce($4, last_error) END,
  not_before = clock_timestamp() + nullif($5, 0) * interval '1 microsecond'
WHERE name = $1 AND sender = $2
