-- The parameters are those of bf_query_params.

-- name: board_choices
-- Imported boards have no default, so the newest stack stands in. For a time in the past, the stack that was current
-- then comes first: one that had been read, and was the default before the next change of stack. If none had been
-- read, it is the newest that had a submission.
WITH known AS (
  SELECT d.*, coalesce((SELECT min(first_read_at) FROM board_span WHERE board_id = d.id) <= $7, false) AS was_read,
         coalesce(stack = (SELECT detail ->> 'previous_stack' FROM event
                           WHERE kind = 'stack.changed' AND (benchmark, source_id) = ($3, $2) AND detail ->> 'gpu' = d.gpu
                             AND at > $7 ORDER BY at LIMIT 1), is_default) AS was_default
  FROM board d WHERE source_id = $2 AND key = $3
), choice AS (
  SELECT id, gpu, stack,
         dense_rank() OVER (ORDER BY is_default DESC, stack_version(stack) DESC NULLS LAST) AS preference,
         dense_rank() OVER (ORDER BY was_read DESC, CASE WHEN $7 IS NOT NULL AND NOT was_read THEN
           EXISTS (SELECT FROM standing WHERE board_id = k.id AND submitted_at <= $7)
           OR EXISTS (SELECT FROM comparison_group g, runs_with_key(g.key) r
                      WHERE (g.source_id, g.benchmark, g.gpu, g.stack) = ($2, $3, k.gpu, k.stack) AND r.observed_at <= $7) END DESC,
           was_default DESC, stack_version(stack) DESC NULLS LAST) AS preference_then
  FROM known k
)
SELECT json_build_object('description', b.facts -> 'description', 'tags', b.facts -> 'tags',
                         'removed_at', instant_text(b.removed_at), 'boards', ARRAY(
  SELECT json_build_object('gpu', gpu, 'stack', nullif(stack, '')) FROM choice ORDER BY preference, gpu, stack DESC
), 'chosen', (
  SELECT json_build_object('gpu', gpu, 'stack', stack) FROM choice c
  WHERE ($5 IS NULL OR stack = $5) AND gpu_matches($6, gpu)
  ORDER BY gpu = $6 DESC, preference_then,
           $4 IS NOT NULL AND EXISTS (SELECT FROM standing WHERE board_id = c.id AND participant_id = $4) DESC,
           gpu, stack DESC
  LIMIT 1))
FROM (SELECT) one LEFT JOIN benchmark b ON (b.source_id, b.key) = ($2, $3)

-- name: board_standings
WITH chosen AS (
  SELECT d.id, d.is_collection, d.lower_wins, d.score_unit,
         min(n.first_read_at) AS first_read_at, max(n.last_read_at) AS last_read_at
  FROM board d LEFT JOIN board_span n ON n.board_id = d.id
  WHERE (d.source_id, d.key, d.stack, d.gpu) = ($2, $3, $5, $6)
  GROUP BY d.id
), bound AS (
  SELECT min(bound_ms) AS bound_ms, min(bound_ns) AS bound_ns FROM board_bound
  WHERE board_id = (SELECT id FROM chosen) AND ($7 IS NULL AND valid_to = 'infinity' OR valid_to > $7 AND valid_from <= $7)
), entry AS (
  SELECT t.*, CASE WHEN NOT is_reference AND latency_ns IS NOT NULL
                   THEN dense_rank() OVER (PARTITION BY is_reference ORDER BY latency_ns) END AS latency_rank
  FROM standing t
  WHERE board_id = (SELECT id FROM chosen)
    AND ($7 IS NULL AND coalesce(valid_to, 'infinity') = 'infinity'
         OR coalesce(valid_to, 'infinity') > $7 AND valid_from <= $7)
), retracted AS MATERIALIZED (
  SELECT standing AS id, min(reason) AS reason FROM retracted_entries((SELECT id FROM chosen)) GROUP BY standing
), placed AS (
  SELECT *, retracted.id IS NOT NULL AS retracted,
         row_number() OVER (ORDER BY is_reference, rank, merit(score, (SELECT lower_wins FROM chosen)) DESC, id) AS place
  FROM entry LEFT JOIN retracted USING (id)
), own AS (
  SELECT min(place) AS place, min(rank) AS rank FROM placed WHERE participant_id = $4
), ahead AS (
  -- Those whom the user has to beat.
  SELECT t.place, json_build_object('rank', t.rank, 'score', t.score, 'participant_id', t.participant_id, 'participant',
           coalesce((SELECT name FROM participant WHERE (source_id, id) = ($2, t.participant_id)), t.name)) AS entry
  FROM placed t WHERE t.rank < (SELECT rank FROM own) AND NOT t.is_reference AND NOT t.retracted
), listed AS (
  SELECT t.place, t.rank, t.latency_rank, t.participant_id, coalesce(p.name, t.name) AS participant,
         t.is_reference, t.score, t.latency_ns, t.metrics, t.submission_id, t.retracted, t.reason,
         instant_text(t.submitted_at) AS submitted_at,
         -- One submission may have run on several GPUs.
         (SELECT digest_text(r.digest) FROM result x
          CROSS JOIN LATERAL (SELECT digest, comparison_key FROM run
                              WHERE (source_id, external_id) = (x.source_id, x.external_id)
                                AND state <> 'superseded' LIMIT 1) r
          WHERE (x.source_id, x.benchmark, x.ordinal) = ($2, $3, t.submission_id)
            AND $6 = (SELECT gpu FROM comparison_group WHERE (source_id, benchmark, key) = ($2, $3, r.comparison_key))
          LIMIT 1) AS run,
         coalesce(NOT t.is_reference AND t.latency_ns < (SELECT bound_ns FROM bound), false) AS under_bound
  FROM placed t LEFT JOIN participant p ON (p.source_id, p.id) = ($2, t.participant_id)
  WHERE t.place > $9 AND ($8 IS NULL OR t.place <= $8 + $9) OR t.place = (SELECT place FROM own)
)
SELECT to_json(document) FROM (
  SELECT $6 AS gpu, nullif($5, '') AS stack, c.is_collection, c.lower_wins, c.score_unit, instant_text($7) AS at,
         instant_text(c.first_read_at) AS first_read_at, instant_text(c.last_read_at) AS last_read_at,
         instant_text(c.last_read_at) AS confirmed_at,
         c.first_read_at IS NULL OR coalesce($7 < c.first_read_at, false) AS before_first_poll,
         unread_stretches(c.id) AS unread, (SELECT bound_ms FROM bound),
         (SELECT count(*) FROM entry WHERE NOT is_reference) AS entrants,
         ARRAY(SELECT to_json(listed) FROM listed WHERE place > $9 ORDER BY place LIMIT $8) AS standings,
         (SELECT to_json(listed) FROM listed JOIN own USING (place)) AS own_standing,
         (SELECT entry FROM ahead ORDER BY place DESC LIMIT 1) AS next_entry,
         (SELECT entry FROM ahead ORDER BY place LIMIT 1) AS top_entry,
         ARRAY(SELECT json_build_object('name', name, 'score', score)
               FROM entry WHERE is_reference AND score IS NOT NULL
               ORDER BY merit(score, c.lower_wins) DESC LIMIT 4) AS "references",
         ARRAY(SELECT json_build_object('participant_id', t.participant_id, 'participant', coalesce(p.name, t.name),
                                        'score', t.score, 'from', instant_text(t.valid_from),
                                        'to', instant_text(t.valid_to))
               FROM (SELECT * FROM standing
                     WHERE board_id = c.id AND rank = 1 AND NOT is_reference AND ($7 IS NULL OR valid_from <= $7)
                     ORDER BY valid_from DESC LIMIT 500) t
               LEFT JOIN participant p ON (p.source_id, p.id) = ($2, t.participant_id)
               ORDER BY t.valid_from, t.id) AS leaders,
         CASE WHEN $4 IS NOT NULL THEN ARRAY(
           SELECT json_build_object('rank', rank, 'score', score, 'from', instant_text(valid_from),
                                    'to', instant_text(valid_to))
           FROM (SELECT * FROM standing WHERE board_id = c.id AND participant_id = $4 AND ($7 IS NULL OR valid_from <= $7)
                 ORDER BY valid_from DESC LIMIT 500) t
           ORDER BY valid_from) END AS rank_history
  FROM chosen c) document

-- name: board_at
-- The readings on either side of the time, and the best that is known to have come between the first of them and it.
WITH chosen AS (
  SELECT id, lower_wins FROM board WHERE (source_id, key, stack, gpu) = ($2, $3, $5, $6)
), around AS (
  SELECT max(read_at) FILTER (WHERE read_at <= $7) AS before, min(read_at) FILTER (WHERE read_at > $7) AS after
  FROM board_reading WHERE board_id = (SELECT id FROM chosen)
), submitted AS (
  SELECT participant_id, name, score, submitted_at AS at FROM standing
  WHERE board_id = (SELECT id FROM chosen) AND valid_from = (SELECT after FROM around) AND NOT is_reference
  UNION ALL
  SELECT r.participant_id, NULL, r.score, r.observed_at
  FROM comparison_group g JOIN run r ON r.comparison_key = g.key AND is_ranked(r.state, r.status, r.latency_ns)
  WHERE (g.source_id, g.benchmark, g.gpu, coalesce(g.stack, '')) = ($2, $3, $6, $5)
), better AS (
  SELECT json_build_object('participant_id', t.participant_id, 'participant', coalesce(p.name, t.name),
                           'score', t.score, 'from', instant_text(t.at)) AS entry
  FROM submitted t CROSS JOIN chosen c
  LEFT JOIN participant p ON (p.source_id, p.id) = ($2, t.participant_id)
  WHERE t.at <= $7 AND t.score IS NOT NULL AND $7 > (SELECT before FROM around)
    AND merit(t.score, c.lower_wins) > ALL (
      SELECT merit(score, c.lower_wins) FROM standing
      WHERE board_id = c.id AND NOT is_reference AND score IS NOT NULL
        AND valid_from <= $7 AND coalesce(valid_to, 'infinity') > $7)
  ORDER BY merit(t.score, c.lower_wins) DESC, t.at LIMIT 1
)
SELECT json_build_object('confirmed_at', instant_text(before), 'not_read', CASE
  WHEN before < $7 AND (coalesce(after, $7) - before > long_unread() OR EXISTS (SELECT FROM better))
  THEN json_build_object('from', instant_text(before), 'to', instant_text(after), 'better', (SELECT entry FROM better),
                         'changed', EXISTS (SELECT FROM board_span
                                            WHERE board_id = (SELECT id FROM chosen) AND first_read_at = after)) END)
FROM around
