-- $2 is a list of benchmarks unless a statement says otherwise.

-- name: make_cross_check_due
INSERT INTO cross_check_due (source_id, benchmark) SELECT DISTINCT $1::integer, unnest($2) ON CONFLICT DO NOTHING

-- name: forget_entries_without_runs
DELETE FROM entry_without_run WHERE source_id = $1 AND benchmark = ANY ($2)

-- name: find_entries_without_runs
INSERT INTO entry_without_run (source_id, benchmark, ordinal, participant_id, listed_at, since)
SELECT $1, l.benchmark, t.submission_id, t.participant_id, t.submitted_at,
       CASE WHEN x.ordinal IS NOT NULL THEN t.valid_from ELSE (
         SELECT min(valid_from) FROM (SELECT board_id, valid_from FROM standing WHERE submission_id = t.submission_id OFFSET 0) s
         WHERE board_id = t.board_id) END
FROM (SELECT * FROM list_bottom WHERE source_id = $1 AND benchmark = ANY ($2) OFFSET 0) l
CROSS JOIN LATERAL (
  SELECT t.* FROM board b JOIN standing t ON t.board_id = b.id AND coalesce(t.valid_to, 'infinity') = 'infinity'
  WHERE b.key = l.benchmark AND b.source_id = $1 AND t.submission_id < l.ordinal AND t.participant_id IS NOT NULL
  OFFSET 0) t
LEFT JOIN LATERAL (
  SELECT * FROM result WHERE benchmark = l.benchmark AND source_id = $1 AND ordinal = t.submission_id LIMIT 1) x ON true
WHERE x.ordinal IS NULL
   OR ((x.objection IS NOT NULL OR x.presence = 'withdrawn') AND t.valid_from > greatest(x.verdict_at, x.absent_at))
ON CONFLICT DO NOTHING

-- name: load_runs_and_entries
-- Each run that has scrolled out, beside its participant's entry, unless the two plainly agree. The parameters are
-- those of load_open_contradictions.
SELECT x.external_id, l.benchmark, b.id, x.ordinal, r.latency_ns, r.score, e.submission_id, e.latency_ns, e.score,
       e.id IS NOT NULL, x.objection IS NULL AND x.presence <> 'withdrawn' AND x.ordinal < l.ordinal,
       EXISTS (SELECT FROM standing t WHERE t.participant_id = r.participant_id AND t.board_id = b.id)
         AND ((g.workload = l.suite) IS NOT FALSE OR EXISTS (
           SELECT FROM standing t
           JOIN result ox ON (ox.benchmark, ox.source_id, ox.ordinal) = (l.benchmark, $1, t.submission_id)
           JOIN run o ON (o.external_id, o.source_id) = (ox.external_id, $1) AND o.state <> 'superseded'
           WHERE t.board_id = b.id AND coalesce(t.valid_to, 'infinity') = 'infinity'
             AND o.comparison_key = r.comparison_key)),
       m.lower_wins, m.score_unit IS NOT NULL, x.verdict_at, b.read_at,
       (SELECT min(valid_from) FROM (SELECT valid_from FROM standing t WHERE t.participant_id = r.participant_id
                                       AND t.board_id = b.id AND t.submission_id = e.submission_id OFFSET 0) t),
       c.reason, c.entry_ordinal, c.first_read_at, c.read_again_at, coalesce(c.holds, false)
FROM (SELECT *, ARRAY(SELECT b FROM believed_board b WHERE b.key = l.benchmark AND b.source_id = $1) AS boards
      FROM list_bottom l WHERE source_id = $1 AND benchmark = ANY ($4) OFFSET 0) l
CROSS JOIN LATERAL (
  -- Most runs are plainly behind their participant's entry, and cost no more than this look.
  SELECT r.external_id
  FROM (SELECT b.gpu, b.stack, s.lower_wins, s.scores FROM unnest(l.boards) b CROSS JOIN LATERAL (
          SELECT lower_wins, (SELECT jsonb_object_agg(participant_id, score ORDER BY rank DESC) FROM standing
                              WHERE board_id = b.id AND coalesce(valid_to, 'infinity') = 'infinity'
                                AND participant_id IS NOT NULL AND score IS NOT NULL) AS scores
          FROM board WHERE id = b.id LIMIT 1) s OFFSET 0) b
  CROSS JOIN LATERAL (
    SELECT key FROM comparison_group
    WHERE (benchmark, source_id, gpu, coalesce(stack, '')) = (l.benchmark, $1, b.gpu, b.stack) OFFSET 0) g
  CROSS JOIN LATERAL (
    SELECT external_id, participant_id, score FROM run WHERE comparison_key = g.key AND is_ranked(state, status, latency_ns)
    UNION ALL
    SELECT external_id, participant_id, score FROM run
    WHERE comparison_key = g.key AND NOT is_ranked(state, status, latency_ns) OFFSET 0) r
  WHERE (merit(r.score, b.lower_wins) <= merit((b.scores -> r.participant_id)::double precision, b.lower_wins))
        IS NOT TRUE
  UNION
  SELECT x.external_id FROM unnest(l.boards) b
  CROSS JOIN LATERAL (SELECT submission_id FROM standing WHERE board_id = b.id AND submission_id < l.ordinal
                        AND coalesce(valid_to, 'infinity') = 'infinity' OFFSET 0) t
  CROSS JOIN LATERAL (SELECT external_id FROM result
                      WHERE (benchmark, source_id, ordinal) = (l.benchmark, $1, t.submission_id) OFFSET 0) x
  UNION
  SELECT external_id FROM contradiction WHERE benchmark = l.benchmark AND source_id = $1) suspect
CROSS JOIN LATERAL (SELECT * FROM result WHERE (external_id, source_id) = (suspect.external_id, $1) LIMIT 1) x
CROSS JOIN LATERAL (
  SELECT * FROM run WHERE external_id = x.external_id AND source_id = $1 AND state <> 'superseded' LIMIT 1) r
CROSS JOIN LATERAL (
  SELECT * FROM comparison_group WHERE (benchmark, source_id, key) = (l.benchmark, $1, r.comparison_key) LIMIT 1) g
CROSS JOIN LATERAL (SELECT * FROM unnest(l.boards) WHERE (gpu, stack) = (g.gpu, coalesce(g.stack, '')) LIMIT 1) b
LEFT JOIN LATERAL (
  SELECT * FROM (SELECT id, participant_id, submission_id, score, latency_ns FROM standing
                 WHERE board_id = b.id AND coalesce(valid_to, 'infinity') = 'infinity' ORDER BY rank OFFSET 0) t
  WHERE participant_id = r.participant_id LIMIT 1) e ON true
CROSS JOIN LATERAL (SELECT lower_wins, score_unit FROM board WHERE id = b.id LIMIT 1) m
LEFT JOIN LATERAL (
  SELECT * FROM contradiction WHERE (benchmark, source_id, external_id) = (l.benchmark, $1, x.external_id) LIMIT 1) c ON true
WHERE x.benchmark = l.benchmark AND (x.ordinal < l.ordinal OR c.external_id IS NOT NULL)
  AND r.observed_at >= coalesce($2, '-infinity') AND r.observed_at < $3 AND r.status = 'passed'
  AND r.score IS NOT NULL AND r.participant_id IS NOT NULL
  AND NOT r.participant_id = ANY (b.unread_participants) AND (e.id IS NOT NULL OR b.names_everyone)
  AND (c.external_id IS NOT NULL
       OR (e.submission_id, e.score, e.latency_ns) IS DISTINCT FROM (x.ordinal, r.score, r.latency_ns))

-- name: save_contradictions
-- One without a reason is deleted.
WITH n AS MATERIALIZED (
  SELECT * FROM unnest($2, $3, $4, $5, $6, $7, $8, $9)
    n (benchmark, external_id, board_id, reason, entry_ordinal, first_read_at, read_again_at, holds)
), agreed AS (
  DELETE FROM contradiction c USING n
  WHERE n.reason IS NULL AND (c.benchmark, c.source_id, c.external_id) = (n.benchmark, $1, n.external_id)
)
INSERT INTO contradiction (source_id, noted_at, benchmark, external_id, board_id, reason, entry_ordinal, first_read_at,
                           read_again_at, holds)
SELECT $1, clock_timestamp(), * FROM n WHERE reason IS NOT NULL
ON CONFLICT (benchmark, source_id, external_id) DO UPDATE SET
  board_id = excluded.board_id, noted_at = excluded.noted_at, reason = excluded.reason, holds = excluded.holds,
  entry_ordinal = excluded.entry_ordinal, first_read_at = excluded.first_read_at, read_again_at = excluded.read_again_at

-- name: end_cross_check
WITH done AS (DELETE FROM cross_check_due WHERE source_id = $1 AND benchmark = ANY ($2))
SELECT EXISTS (SELECT FROM contradiction WHERE source_id = $1 AND benchmark = ANY ($2))

-- name: load_refetches
-- $3: whether to fetch the benchmark's board entries too. Each filter is tried once per reason to fetch a row, and
-- again while it finds the row still awaited, or a cache answers from before that reason.
WITH wanted AS (
  SELECT benchmark, ordinal, coalesce(listed_at, observed_at) AS listed_at, participant_id, observed_at,
         first_read_at AS since, false AS is_entry, false AS is_awaited
  FROM contradicted_run WHERE source_id = $1 AND benchmark = ANY ($2)
  UNION ALL
  SELECT benchmark, ordinal, listed_at, participant_id, observed_at, seen_at, false, kind = 'awaited'
  FROM missing_row m WHERE source_id = $1 AND benchmark = ANY ($2) AND NOT is_listed AND ordinal IS NOT NULL
    -- A row that waits for its definition is at hand.
    AND (kind <> 'deferred' OR NOT EXISTS (SELECT FROM waiting_run w WHERE (w.external_id, w.source_id) = (m.external_id, $1)))
  UNION ALL
  SELECT benchmark, ordinal, listed_at, participant_id, listed_at, since, true, false
  FROM entry_without_run
  WHERE source_id = $1 AND benchmark = ANY (ARRAY(SELECT key FROM unnest($2, $3) b (key, wanted) WHERE wanted))
), open AS (
  SELECT w.*, listed_at IS NOT NULL AND NOT is_entry AND NOT 'date' = ANY (a.filters) AS by_date,
         participant_id IS NOT NULL AND NOT 'participant' = ANY (a.filters) AS by_participant
  FROM wanted w
  CROSS JOIN LATERAL (
    SELECT coalesce(array_agg(filter), '{}') AS filters, bool_or(answer <> 'out of reach') AS is_answered
    FROM asked_row
    WHERE (benchmark, source_id, ordinal) = (w.benchmark, $1, w.ordinal) AND asked_at >= w.since
      AND NOT (w.is_awaited AND answer = 'found')) a
  WHERE a.is_answered IS NOT TRUE
)
SELECT DISTINCT ON (benchmark, ordinal)
       benchmark, ordinal, listed_at, participant_id, is_entry, by_date, by_participant, observed_at
FROM open WHERE by_date OR by_participant ORDER BY benchmark, ordinal DESC, is_entry

-- name: load_cross_checks_due
-- A board that was the same as before makes nothing due, and yet is another reading of a contradiction.
SELECT benchmark FROM cross_check_due WHERE source_id = $1 AND benchmark = ANY ($2)
UNION SELECT benchmark FROM contradiction WHERE source_id = $1 AND benchmark = ANY ($2)

-- name: save_answers
INSERT INTO asked_row AS a (source_id, benchmark, ordinal, filter, answer, asked_at)
SELECT $1, * FROM unnest($2, $3, $4, $5, $6)
ON CONFLICT (benchmark, source_id, ordinal, filter) DO UPDATE SET answer = excluded.answer, asked_at = excluded.asked_at
WHERE a.asked_at < excluded.asked_at

-- name: load_open_contradictions
-- $2 to $3: the period, and $4: the benchmarks. Returns the contradictions that may change their run now.
SELECT * FROM (
  SELECT external_id, benchmark, board_id, reason, entry_ordinal, first_read_at, read_again_at, holds, ordinal,
         (SELECT max(asked_at) FROM asked_row a
          WHERE (a.benchmark, a.source_id, a.ordinal) = (c.benchmark, $1, c.ordinal)
            AND answer = 'absent' AND asked_at > c.first_read_at) AS absent_at
  FROM contradicted_run c
  WHERE source_id = $1 AND benchmark = ANY ($4) AND observed_at >= coalesce($2, '-infinity') AND observed_at < $3) c
WHERE absent_at IS NOT NULL OR NOT holds
