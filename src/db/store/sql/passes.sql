-- name: read_source
SELECT cycle + 1, least(first_poll_at, merged_since), first_pass_done, swept_until, 0
FROM source WHERE id = $1

-- name: begin_pass
-- $2: whether the pass polls. The first poll is the first that stores a reply, since the source has then confirmed
-- the time.
UPDATE source SET
  cycle = cycle + 1,
  first_poll_at = CASE WHEN $2 AND (first_poll_at IS NULL OR clock_at IS NULL) THEN now() ELSE first_poll_at END,
  budget_used = CASE WHEN budget_day = current_date THEN budget_used ELSE 0 END,
  budget_day = current_date
WHERE id = $1
RETURNING cycle, least(first_poll_at, merged_since), first_pass_done, swept_until, budget_used

-- name: prune_replies
-- A reply with an open reject is what a replay needs most, so it stays.
DELETE FROM reply p
WHERE source_id = $1 AND seen_at < $2 AND (imported_at IS NULL OR imported_at < $2)
  AND NOT EXISTS (SELECT FROM reject r WHERE r.source_id = $1 AND r.task = p.task AND r.resolved_at IS NULL
                    AND r.reply_hash = p.body_hash)

-- name: end_pass
-- Also records the pass: $8 its cycle, $9 its kind, $10 its microseconds, $11 to $13 its counts. A timer's pass may
-- start half an hour late. Only now and then does a daemon's pass look for history to prune.
WITH recorded AS (
  INSERT INTO pass (source_id, cycle, kind, started_at, ended_at, requests, new, failed, error, ended_early, overdue_at)
  SELECT id, $8, $9, now() - $10 * interval '1 microsecond', now(), $11, $12, $13, $4, $14,
         CASE $9 WHEN 'tick' THEN $5 + greatest(2 * poll_interval, interval '2 seconds')
                 WHEN 'backfill' THEN now() + timer_interval() + interval '1 hour' END
  FROM source WHERE id = $1
  ON CONFLICT DO NOTHING
), old_passes AS (
  DELETE FROM pass WHERE NOT $14 AND ($9 <> 'tick' OR $8 % 100 = 0) AND source_id = $1 AND cycle < $8
    AND (cycle <= $8 - 10000 OR ended_at < now() - interval '90 days')
), old_outages AS (
  DELETE FROM database_outage WHERE NOT $14 AND source_id = $1 AND started_at < now() - interval '90 days')
UPDATE source SET
  last_poll_was_tick = CASE WHEN $9 IN ('tick', 'backfill') THEN $9 = 'tick' ELSE last_poll_was_tick END,
  last_success_at = CASE WHEN $2 THEN now() ELSE last_success_at END,
  first_pass_done = first_pass_done OR $3,
  last_error = coalesce($4, last_error),
  last_error_scope = CASE WHEN $4 IS NULL THEN last_error_scope ELSE $7 END,
  last_error_at = CASE WHEN $4 IS NULL THEN last_error_at ELSE now() END,
  next_attempt_at = coalesce($5, next_attempt_at),
  not_before = coalesce($6, not_before)
WHERE id = $1
RETURNING (SELECT count(*) FROM reject WHERE source_id = $1 AND resolved_at IS NULL),
          (SELECT count(*) - count(DISTINCT benchmark) FROM coverage WHERE source_id = $1),
          (SELECT count(*) FROM (SELECT benchmark FROM coverage WHERE source_id = $1 AND from_ordinal IS NOT NULL
                                 UNION SELECT benchmark FROM missing_row WHERE source_id = $1) incomplete),
          (SELECT count(*) FROM missing_row WHERE source_id = $1 AND kind <> 'left_out'),
          last_success_at

-- name: record_outage
-- It began $2 and ended $3 microseconds ago. A standby, or a second try, may have recorded it already.
WITH recorded AS (
  INSERT INTO database_outage (source_id, started_at, ended_at, error)
  SELECT $1, o.*, $4
  FROM (SELECT now() - $2 * interval '1 microsecond', now() - $3 * interval '1 microsecond') o (started_at, ended_at)
  WHERE NOT EXISTS (SELECT FROM database_outage d
                    WHERE d.source_id = $1 AND d.started_at <= o.ended_at AND d.ended_at >= o.started_at)
  ON CONFLICT DO NOTHING
  RETURNING started_at)
UPDATE source SET last_error = 'database outage: ' || $4, last_error_at = r.started_at, last_error_scope = NULL
FROM recorded r WHERE id = $1 AND (last_error_at IS NULL OR last_error_at < r.started_at)

-- name: take_lease
-- $2: the owner. $3: the lease's length and $4: the poll interval, in microseconds. A holder whose connection
-- is gone need not be waited for. Returns whether $2 holds it, and the microseconds until it ends.
WITH taken AS (
  UPDATE source SET
    lease_owner = $2, lease_backend = own_backend(), lease_until = clock_timestamp() + $3 * interval '1 microsecond',
    poll_interval = $4 * interval '1 microsecond', budget = $5
  WHERE id = $1 AND (lease_owner IS NULL OR lease_owner = $2 OR lease_until <= clock_timestamp()
                     OR NOT EXISTS (SELECT FROM pg_stat_get_activity(lease_backend)))
  RETURNING 1)
SELECT EXISTS (SELECT FROM taken), (extract(epoch FROM lease_until - clock_timestamp()) * 1e6)::bigint, not_before
FROM source WHERE id = $1

-- name: release_lease
UPDATE source SET lease_owner = NULL, lease_backend = NULL, lease_until = NULL, next_attempt_at = NULL
WHERE id = $1 AND lease_owner = $2

-- name: note_pace
-- $2: whether the index lacks hints. $3: whether the budget turned a reading down. Returns whether it had before.
WITH before AS (
  SELECT coalesce(budget_spent_on = current_date AND budget_spent_limit = budget, false) AS spent
  FROM source WHERE id = $1
), noted AS (
  UPDATE source SET
    lacks_hints = $2,
    budget_spent_on = CASE WHEN $3 THEN current_date ELSE budget_spent_on END,
    budget_spent_limit = CASE WHEN $3 THEN budget ELSE budget_spent_limit END
  WHERE id = $1 AND (lacks_hints <> $2 OR $3 AND NOT (SELECT spent FROM before)))
SELECT spent FROM before

-- name: load_schedules
-- A board that is in doubt, or has contradicted a run once, needs a second reading.
-- That holds for an old stack's board too, which is otherwise read only once a week.
-- A row that waits for its definition is a change that no reply has answered yet.
SELECT scope, hint, read_at, cost, failures, retry_at, again_from, again_at, in_flight,
       CASE WHEN doubt.is_past IS NOT TRUE THEN rare_reads END, looked_at, news_at, together_at, scouted_at, hung,
       least(unanswered_since, waiting.since), doubt.noted_at >= read_at
FROM schedule
LEFT JOIN (SELECT benchmark, min(first_seen_at) AS since FROM waiting_run WHERE source_id = $1 GROUP BY 1) waiting
  ON waiting.benchmark = scope
LEFT JOIN (SELECT d.doubted_scope, max(d.doubt_noted_at) AS noted_at, bool_or(NOT b.is_default) AS is_past
           FROM (SELECT source_id, board_id, doubted_scope, doubt_noted_at FROM doubted_board
                 UNION ALL
                 SELECT source_id, board_id, benchmark, noted_at FROM contradicted_run WHERE read_again_at IS NULL) d
           JOIN board b ON b.id = d.board_id WHERE d.source_id = $1 GROUP BY 1) doubt
  ON doubt.doubted_scope = scope AND doubt.noted_at >= read_at
WHERE source_id = $1

-- name: save_schedules
INSERT INTO schedule AS s (source_id, scope, hint, read_at, cost, failures, retry_at, again_from, again_at, in_flight,
                           rare_reads, looked_at, news_at, together_at, scouted_at, hung, unanswered_since)
SELECT $1, * FROM unnest($2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17)
ON CONFLICT (source_id, scope) DO UPDATE SET
  hint = excluded.hint, read_at = excluded.read_at, cost = excluded.cost, failures = excluded.failures,
  retry_at = excluded.retry_at, again_from = excluded.again_from, again_at = excluded.again_at,
  in_flight = excluded.in_flight, rare_reads = excluded.rare_reads, looked_at = excluded.looked_at,
  news_at = excluded.news_at, together_at = excluded.together_at, scouted_at = excluded.scouted_at,
  hung = excluded.hung, unanswered_since = excluded.unanswered_since
WHERE s.read_at <= excluded.read_at
