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

-- name: find_contradictions
-- Compares each run that has scrolled out with its participant's entry, and returns the held runs that their
-- board now agrees with. Scores that differ by rounding are equal: plain ones past six decimals, and quantities past
-- six digits. The parameters are those of settle_contradictions.
WITH compared AS MATERIALIZED (
  SELECT l.benchmark, x.external_id, x.verdict_at, b.read_at, e.submission_id AS entry_ordinal,
         c.first_read_at, c.entry_ordinal AS known_entry_ordinal, c.external_id IS NOT NULL AS is_known,
         CASE WHEN x.objection IS NOT NULL OR x.presence = 'withdrawn' OR x.ordinal >= l.ordinal THEN NULL
              WHEN e.id IS NULL THEN 'its participant is no longer on the board'
              WHEN m.lead > m.rounding THEN 'it beats its participant''s entry on the board'
              WHEN e.submission_id = x.ordinal AND m.lead < -m.rounding THEN 'the board gives it a better score'
         END AS reason,
         -- A better row that came later hides the run, and so says nothing about it.
         x.objection IS NULL AND x.presence <> 'withdrawn' AND x.ordinal < l.ordinal AND x.verdict_at < c.first_read_at
           AND e.submission_id <> x.ordinal AND m.lead < -m.rounding
           AND NOT EXISTS (SELECT FROM standing t WHERE t.participant_id = r.participant_id AND t.board_id = b.id
                             AND t.submission_id = e.submission_id AND t.valid_from < c.first_read_at) AS is_hidden,
         b.id AS board_id, r.participant_id, r.comparison_key, (g.workload = l.suite) IS NOT FALSE AS has_current_suite,
         m.lead < 0 AS is_understated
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
    WHERE (merit(r.score - (b.scores -> r.participant_id)::double precision, b.lower_wins) <= 0) IS NOT TRUE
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
    SELECT * FROM (SELECT id, participant_id, submission_id, score FROM standing
                   WHERE board_id = b.id AND coalesce(valid_to, 'infinity') = 'infinity' ORDER BY rank OFFSET 0) t
    WHERE participant_id = r.participant_id LIMIT 1) e ON true
  CROSS JOIN LATERAL (
    SELECT merit(r.score - e.score, lower_wins) AS lead,
           CASE WHEN score_unit IS NULL THEN 6e-7 ELSE 6e-7 * abs(r.score) END AS rounding
    FROM board WHERE id = b.id LIMIT 1) m
  LEFT JOIN LATERAL (
    SELECT * FROM contradiction WHERE (benchmark, source_id, external_id) = (l.benchmark, $1, x.external_id) LIMIT 1) c ON true
  WHERE x.benchmark = l.benchmark AND (x.ordinal < l.ordinal OR c.external_id IS NOT NULL)
    AND r.observed_at >= coalesce($2, '-infinity') AND r.observed_at < $3 AND r.status = 'passed'
    AND r.score IS NOT NULL AND r.participant_id IS NOT NULL
    AND NOT r.participant_id = ANY (b.unread_participants) AND (e.id IS NOT NULL OR b.names_everyone)
), agreed AS (
  DELETE FROM contradiction c USING compared n
  WHERE n.is_known AND n.reason IS NULL AND n.is_hidden IS NOT TRUE
    AND (c.benchmark, c.source_id, c.external_id) = (n.benchmark, $1, n.external_id)
  RETURNING c.external_id, c.holds
), contradicted AS (
  -- It stays open until the row has a later verdict. That settles it for as long as the entry is the same.
  SELECT *, CASE WHEN verdict_at < first_read_at THEN first_read_at
                 WHEN first_read_at IS NOT NULL AND entry_ordinal IS NOT DISTINCT FROM known_entry_ordinal THEN first_read_at
                 WHEN verdict_at < read_at THEN read_at END AS since
  FROM compared WHERE reason IS NOT NULL
), noted AS (
  INSERT INTO contradiction AS c (source_id, benchmark, external_id, board_id, reason, entry_ordinal, noted_at,
                                  first_read_at, read_again_at)
  SELECT $1, benchmark, external_id, board_id, reason, entry_ordinal, clock_timestamp(), since,
         -- A board may never have ranked the participant, or no longer rank the run's suite.
         CASE WHEN read_at > since AND is_understated IS NOT TRUE
               AND EXISTS (SELECT FROM standing t WHERE t.participant_id = n.participant_id AND t.board_id = n.board_id)
               AND (has_current_suite OR EXISTS (
                 SELECT FROM standing t
                 JOIN result x ON (x.benchmark, x.source_id, x.ordinal) = (n.benchmark, $1, t.submission_id)
                 JOIN run r ON (r.external_id, r.source_id) = (x.external_id, $1) AND r.state <> 'superseded'
                 WHERE t.board_id = n.board_id AND coalesce(t.valid_to, 'infinity') = 'infinity'
                   AND r.comparison_key = n.comparison_key))
              THEN read_at END
  FROM contradicted n
  ON CONFLICT (benchmark, source_id, external_id) DO UPDATE SET
    reason = CASE WHEN c.holds THEN c.reason ELSE excluded.reason END,
    board_id = excluded.board_id, noted_at = excluded.noted_at,
    entry_ordinal = excluded.entry_ordinal, first_read_at = excluded.first_read_at,
    read_again_at = CASE WHEN c.first_read_at = excluded.first_read_at THEN coalesce(c.read_again_at, excluded.read_again_at) END,
    holds = c.holds AND c.first_read_at IS NOT DISTINCT FROM excluded.first_read_at
  WHERE (c.entry_ordinal, c.first_read_at) IS DISTINCT FROM (excluded.entry_ordinal, excluded.first_read_at)
     OR (c.read_again_at IS NULL AND excluded.read_again_at IS NOT NULL)
)
SELECT external_id, NULL::text, NULL::timestamptz, NULL::timestamptz FROM agreed WHERE holds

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
  FROM missing_row WHERE source_id = $1 AND benchmark = ANY ($2) AND NOT is_listed AND ordinal IS NOT NULL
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

-- name: settle_contradictions
-- $2 to $3: the period, and $4: the benchmarks. Returns the runs to hold or withdraw.
WITH found AS MATERIALIZED (
  SELECT c.*, (SELECT max(asked_at) FROM asked_row a
               WHERE (a.benchmark, a.source_id, a.ordinal) = (c.benchmark, $1, c.ordinal)
                 AND answer = 'absent' AND asked_at > c.first_read_at) AS absent_at
  FROM contradicted_run c
  WHERE source_id = $1 AND benchmark = ANY ($4) AND observed_at >= coalesce($2, '-infinity') AND observed_at < $3
), held AS (
  UPDATE contradiction c SET holds = true FROM found f
  WHERE (c.benchmark, c.source_id, c.external_id) = (f.benchmark, $1, f.external_id)
    AND NOT f.holds AND f.read_again_at IS NOT NULL
)
SELECT external_id, CASE WHEN read_again_at IS NOT NULL THEN reason END, first_read_at, absent_at
FROM found WHERE absent_at IS NOT NULL OR (NOT holds AND read_again_at IS NOT NULL)
