-- name: read_clock
SELECT coalesce((extract(epoch FROM clock_skew()) * 1e6)::bigint, 0), clock_timestamp()

-- name: load_source_clock
SELECT usual_date, usual_offset, odd_date, odd_offset FROM source_clock WHERE source_id = $1

-- name: save_source_clock
INSERT INTO source_clock (source_id, usual_date, usual_offset, odd_date, odd_offset) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (source_id) DO UPDATE SET (usual_date, usual_offset, odd_date, odd_offset) =
  (coalesce($2, source_clock.usual_date), coalesce($3, source_clock.usual_offset), $4, $5)

-- name: load_clock_doubt
SELECT (SELECT clock_offset FROM waiting_reply WHERE source_id = $1 ORDER BY id DESC LIMIT 1),
       (SELECT replay_from FROM source_clock WHERE source_id = $1),
       EXISTS (SELECT FROM source_clock WHERE source_id <> $1
               AND usual_date + usual_offset * interval '1 microsecond'
                   BETWEEN now() - interval '1 hour' AND now() + interval '1 minute')

-- name: date_waiting_replies
-- Moves them to `reply`, and returns from when to replay. If the offset $2 is not the one that they were read with,
-- one clock has been set since. A long pause could hide that ours was, so our time stands only if it has moved on by
-- under a tenth of the jump. Otherwise the source's counts, less a second since both offsets are rounded.
-- What the poller noted meanwhile is forgotten, so it reads those scopes again.
WITH taken AS (
  DELETE FROM waiting_reply WHERE source_id = $1 RETURNING *, ($2 - clock_offset) * interval '1 microsecond' AS jump
), waited AS MATERIALIZED (
  SELECT t.*, least(now(), CASE WHEN size <= '3 seconds' OR passed BETWEEN '0' AND size / 10 THEN seen_at
                                ELSE seen_at + jump - interval '1 second' END) AS at
  FROM (SELECT *, greatest(jump, -jump) AS size, now() - max(seen_at) OVER (PARTITION BY clock_offset) AS passed
        FROM taken) t
), kept AS (
  INSERT INTO reply (source_id, seen_at, effective_at, stage, origin, scope, task, path, context, url, body_hash, body,
                     version, piece, lines_before)
  SELECT $1, at, at, stage, 'poll', scope, task, path, context, url, body_hash, body, version, piece, lines_before
  FROM waited ORDER BY id
), forgotten AS (
  DELETE FROM schedule WHERE source_id = $1 AND (scope IN (SELECT scope FROM waited) OR read_at > now())
), began AS (
  UPDATE source SET
    first_poll_at = least(first_poll_at, (SELECT min(at) FROM waited)), clock_at = greatest(clock_at, now()),
    swept_until = CASE WHEN swept_until > now() THEN now() ELSE swept_until END
  WHERE id = $1)
INSERT INTO source_clock AS c (source_id, replay_from) SELECT $1, min(at) FROM waited
ON CONFLICT (source_id) DO UPDATE SET replay_from = least(c.replay_from, excluded.replay_from)
RETURNING replay_from

-- name: end_replay_of_waiting_replies
UPDATE source_clock SET replay_from = NULL WHERE source_id = $1 AND replay_from = $2
