-- name: load_schedules
-- A board that is in doubt, or has contradicted a run once, needs a second reading. A past stack's does not wait for its week.
SELECT scope, hint, read_at, cost, failures, retry_at, again_from, again_at, in_flight,
       CASE WHEN doubt.is_past IS NOT TRUE THEN rare_reads END, looked_at, news_at, together_at, scouted_at, hung, unanswered_since,
       doubt.noted_at >= read_at
FROM schedule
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
