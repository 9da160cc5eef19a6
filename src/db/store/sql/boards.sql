-- In the statements that write periods and standings, $2 is the transaction's cursor.

-- name: load_board_periods
-- What a reading can change: from the last two that began before it, to the first after it that counts
-- whatever precedes it, as rules/board_history.c chooses them.
-- Readings with one date lie microseconds apart, so "before" is a second earlier.
SELECT w.place, p.*
FROM unnest($2, $3, $4, $5) w (place, board_id, since, until)
CROSS JOIN LATERAL (
  SELECT id, first_read_at, last_read_at, doubted, polled_at, has_unreadable, newest_submission_at, fingerprint
  FROM board_span
  WHERE board_id = w.board_id
    AND first_read_at >= coalesce((SELECT first_read_at FROM board_span
                                   WHERE board_id = w.board_id AND first_read_at < w.since - interval '1s'
                                   ORDER BY first_read_at DESC OFFSET 1 LIMIT 1), '-infinity')
    AND first_read_at <= coalesce((
      SELECT first_read_at
      FROM (SELECT first_read_at, last_read_at > first_read_at AND NOT has_unreadable AS was_read_twice,
                   count(*) FILTER (WHERE NOT doubted AND NOT has_unreadable)
                     OVER (ORDER BY first_read_at ROWS 3 PRECEDING) AS plain
            FROM board_span WHERE board_id = w.board_id AND first_read_at > w.until) later
      WHERE was_read_twice OR plain = 4 ORDER BY first_read_at LIMIT 1), 'infinity')
  OFFSET 0) p
ORDER BY w.place, p.first_read_at

-- name: load_standings
SELECT w.place, t.*
FROM unnest($2, $3, $4, $5) w (place, board_id, since, until)
CROSS JOIN LATERAL (
  SELECT name, participant_id, is_reference, rank, score, latency_ns, submission_id, submitted_at, fingerprint,
         metrics, id, valid_from, coalesce(valid_to, 'infinity')
  FROM standing WHERE board_id = w.board_id AND coalesce(valid_to, 'infinity') > w.since AND valid_from <= w.until
  OFFSET 0) t
ORDER BY w.place, t.rank, t.valid_from

-- name: load_shown_entries
SELECT w.place, e.name, e.participant_id, e.is_reference, e.rank, e.score, e.latency_ns, e.submission_id,
       e.submitted_at, e.fingerprint, e.metrics, w.span, e.is_unreadable
FROM unnest($2, $3, $4, $5) w (place, span, board_id, fingerprint)
JOIN shown_entry e ON (e.board_id, e.span_fingerprint) = (w.board_id, w.fingerprint)
ORDER BY w.place, w.span, e.place

-- name: load_read_times
-- Those from a second before the first reading up to the last, and the nearest on either side.
SELECT w.place, near.at
FROM unnest($2, $3, $4, $5) w (place, board_id, since, until)
CROSS JOIN LATERAL (
  SELECT array_agg(t) FILTER (WHERE t BETWEEN w.since - interval '1s' AND w.until)
         || max(t) FILTER (WHERE t < w.since - interval '1s') || min(t) FILTER (WHERE t > w.until) AS times
  FROM board_reading_block, unnest(read_at) t WHERE board_id = w.board_id) found
CROSS JOIN LATERAL (SELECT DISTINCT at FROM unnest(found.times) at WHERE at IS NOT NULL) near
ORDER BY w.place, near.at

-- name: load_boards
SELECT w.place, d.stack, (SELECT max(last_read_at) FROM board_span WHERE board_id = d.id),
       b.id, b.name, b.is_default, b.first_poll_at, b.unreported_since,
       (b.lower_wins, b.score_unit, b.bound_score) IS DISTINCT FROM (w.lower_wins, w.score_unit, w.bound_score)
FROM unnest($2, $3, $4, $5, $6, $7) WITH ORDINALITY w (key, gpu, stack, lower_wins, score_unit, bound_score, place)
LEFT JOIN LATERAL (
  SELECT * FROM board WHERE source_id = $1 AND key = w.key AND gpu = w.gpu AND stack = w.stack LIMIT 1) b ON true
LEFT JOIN LATERAL (
  SELECT * FROM board WHERE source_id = $1 AND key = w.key AND gpu = w.gpu AND stack <> w.stack AND is_default LIMIT 1) d
  ON true

-- name: save_boards
INSERT INTO board AS b (source_id, key, gpu, stack, name, is_collection, is_default, first_poll_at, unreported_since,
                        doubted_scope, lower_wins, score_unit, bound_score, doubt_noted_at)
SELECT $1, *, CASE WHEN doubted_scope IS NOT NULL THEN clock_timestamp() END
FROM unnest($2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
  n (key, gpu, stack, name, is_collection, is_default, first_poll_at, unreported_since, doubted_scope, lower_wins,
     score_unit, bound_score)
ON CONFLICT (source_id, key, gpu, stack) DO UPDATE SET
  name = excluded.name, is_default = excluded.is_default, first_poll_at = excluded.first_poll_at,
  -- Only an archive that polls has reported anything.
  unreported_since = (SELECT excluded.unreported_since FROM source WHERE id = $1 AND first_poll_at IS NOT NULL),
  lower_wins = excluded.lower_wins, score_unit = excluded.score_unit, bound_score = excluded.bound_score,
  doubted_scope = coalesce(excluded.doubted_scope, b.doubted_scope),
  doubt_noted_at = coalesce(excluded.doubt_noted_at, b.doubt_noted_at)
RETURNING key, gpu, stack, id

-- name: clear_other_defaults
UPDATE board b SET is_default = false FROM unnest($2, $3, $4) n (key, gpu, stack)
WHERE b.id = (SELECT id FROM board WHERE key = n.key AND source_id = $1 AND gpu = n.gpu AND stack <> n.stack AND is_default)

-- name: delete_board_periods
DELETE FROM board_span WHERE id = ANY ($3)

-- name: update_board_periods
UPDATE board_span p SET
  first_read_at = n.first_read_at, last_read_at = n.last_read_at, doubted = n.doubted, polled_at = n.polled_at
FROM unnest($3, $4, $5, $6, $7) n (id, first_read_at, last_read_at, doubted, polled_at) WHERE p.id = n.id

-- name: insert_board_periods
INSERT INTO board_span (board_id, first_read_at, last_read_at, doubted, polled_at, has_unreadable,
                        newest_submission_at, fingerprint)
SELECT * FROM unnest($3, $4, $5, $6, $7, $8, $9, $10)

-- name: insert_shown_entries
INSERT INTO shown_entry (board_id, span_fingerprint, place, is_unreadable, name, participant_id, is_reference, rank,
                         score, latency_ns, submission_id, submitted_at, fingerprint, metrics)
SELECT board_id, span_fingerprint, place, is_unreadable, name, participant_id, is_reference, rank, score, latency_ns,
       submission_id, submitted_at, fingerprint, metrics::jsonb
FROM unnest($3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)
  n (board_id, span_fingerprint, place, is_unreadable, name, participant_id, is_reference, rank, score, latency_ns,
     submission_id, submitted_at, fingerprint, metrics)
WHERE NOT EXISTS (SELECT FROM shown_entry e WHERE (e.board_id, e.span_fingerprint) = (n.board_id, n.span_fingerprint))

-- name: note_read_times
SELECT note_board_readings($3, $4)

-- name: delete_standings
DELETE FROM standing WHERE id = ANY ($3)

-- name: update_standings
UPDATE standing t SET cursor = $2, valid_from = n.valid_from, valid_to = n.valid_to, name = n.name
FROM unnest($3, $4, $5, $6) n (id, valid_from, valid_to, name) WHERE t.id = n.id

-- name: insert_standings
INSERT INTO standing (cursor, board_id, valid_from, valid_to, name, participant_id, is_reference, rank, score,
                      latency_ns, submission_id, submitted_at, fingerprint, metrics)
SELECT $2, unnest($3), unnest($4), unnest($5), unnest($6), unnest($7), unnest($8), unnest($9), unnest($10),
       unnest($11), unnest($12), unnest($13), unnest($14), unnest($15)::jsonb
