-- The parameters are those of bf_inquiry_fetch; $10 is a part of a name.

-- name: boards
-- With a user, the places that are closest to the next rank come first, and what they have not tried last.
WITH shown AS (
  SELECT DISTINCT ON (source_id, key, gpu) * FROM board
  WHERE ($5 IS NULL OR stack = $5) AND ($6 IS NULL OR gpu = $6)
  ORDER BY source_id, key, gpu, is_default DESC, stack_version(stack) DESC NULLS LAST, stack DESC
), catalog AS (
  SELECT source_id, key, name, gpu, stack, is_collection, id FROM shown
  UNION ALL
  SELECT source_id, key, name, NULL, NULL, false, NULL FROM benchmark b
  WHERE $5 IS NULL AND $6 IS NULL AND NOT EXISTS (SELECT FROM board WHERE (source_id, key) = (b.source_id, b.key))
), own AS (
  SELECT DISTINCT ON (t.board_id) t.board_id, t.rank, t.score, t.latency_ns, ahead.score - t.score AS gap_to_next
  FROM standing t
  LEFT JOIN LATERAL (SELECT score FROM standing
                     WHERE board_id = t.board_id AND coalesce(valid_to, 'infinity') = 'infinity' AND rank < t.rank
                     ORDER BY rank DESC LIMIT 1) ahead ON true
  WHERE t.participant_id = $4 AND t.valid_to IS NULL
  ORDER BY t.board_id, t.rank
), tried AS MATERIALIZED (
  SELECT benchmark, count(*) AS runs FROM run
  WHERE source_id = $2 AND participant_id = $4 AND state <> 'superseded' GROUP BY benchmark
), page AS (
  SELECT c.*, s.name AS source, own.rank, own.score, own.latency_ns, own.gap_to_next,
         row_number() OVER (ORDER BY own.rank IS NULL, c.id IS NULL, NOT c.is_collection, own.gap_to_next,
                                     s.name, c.name COLLATE "C", c.key, c.gpu) AS place
  FROM catalog c
  JOIN source s ON s.id = c.source_id
  LEFT JOIN own ON own.board_id = c.id
  WHERE ($1 IS NULL OR $1::jsonb ? s.name) AND ($2 IS NULL OR s.id = $2)
    AND ($10 IS NULL OR c.key = $10 OR strpos(lower(c.name), lower($10)) > 0)
  ORDER BY place LIMIT $8 OFFSET $9
)
SELECT coalesce(json_agg(json_build_object(
  'source', c.source, 'board', c.name, 'board_key', c.key, 'gpu', c.gpu, 'stack', c.stack,
  'is_collection', c.is_collection, 'has_board', c.id IS NOT NULL,
  'comparison_groups', CASE WHEN c.id IS NULL THEN (
    SELECT count(*) FROM comparison_group WHERE (source_id, benchmark) = (c.source_id, c.key)) END,
  'own_runs', CASE WHEN c.id IS NULL THEN (SELECT runs FROM tried WHERE benchmark = c.key) END,
  'leader', CASE WHEN top.id IS NOT NULL THEN json_build_object(
    'participant_id', top.participant_id, 'participant', coalesce(p.name, top.name), 'score', top.score,
    'latency_ns', top.latency_ns, 'submitted_at', instant_text(top.submitted_at),
    'under_bound', coalesce(top.latency_ns < CASE WHEN u.digest IS NOT NULL THEN u.bound_ms * 1e6 ELSE (
      SELECT min(latency_ns) FROM standing
      WHERE board_id = c.id AND coalesce(valid_to, 'infinity') = 'infinity' AND rank IS NULL AND score >= 1) END,
      false)) END,
  'place', CASE WHEN c.rank IS NOT NULL THEN json_build_object(
    'rank', c.rank, 'score', c.score, 'latency_ns', c.latency_ns,
    'gap_to_next', round(c.gap_to_next::numeric, 12),
    'gap_to_leader', round((top.score - c.score)::numeric, 12)) END) ORDER BY c.place), '[]')
FROM page c
LEFT JOIN LATERAL (SELECT * FROM standing
                   WHERE board_id = c.id AND coalesce(valid_to, 'infinity') = 'infinity' AND rank IS NOT NULL
                     AND NOT is_reference
                   ORDER BY rank, valid_from LIMIT 1) top ON true
LEFT JOIN participant p ON (p.source_id, p.id) = (c.source_id, top.participant_id)
LEFT JOIN benchmark b ON (b.source_id, b.key) = (c.source_id, c.key)
LEFT JOIN suite u ON (u.source_id, u.benchmark, u.digest) = (b.source_id, b.key, b.suite)

-- name: overview
SELECT json_build_object(
  'sources', ARRAY(
    SELECT json_build_object('source', name, 'title', title, 'last_success_at', instant_text(last_success_at),
                             'failing', coalesce(last_error_at > coalesce(last_success_at, '-infinity'), false))
    FROM source WHERE $1 IS NULL OR $1::jsonb ? name ORDER BY id),
  'participants', ARRAY(
    SELECT json_build_object('source', s.name, 'participant_id', p.id, 'participant', p.name)
    FROM participant p JOIN source s ON s.id = p.source_id
    WHERE $10 IS NOT NULL AND ($1 IS NULL OR $1::jsonb ? s.name)
      AND ('id:' || p.id = $10 OR strpos(lower(array_to_string(p.name || p.former_names, E'\n')), lower($10)) > 0)
    ORDER BY length(p.name), p.name, p.id LIMIT 25))

-- name: participant
SELECT json_build_object(
  'former_names', (SELECT former_names FROM participant WHERE (source_id, id) = ($2, $4)),
  'rank_history', ARRAY(
    SELECT json_build_object('board', name, 'board_key', key, 'gpu', gpu, 'stack', stack, 'ranks',
             json_agg(json_build_object('rank', rank, 'score', score, 'from', instant_text(valid_from),
                                        'to', instant_text(valid_to))
                      ORDER BY valid_from))
    FROM (SELECT d.name, d.key, d.gpu, d.stack, t.rank, t.score, t.valid_from, t.valid_to
          FROM standing t JOIN board d ON d.id = t.board_id
          WHERE t.participant_id = $4 AND d.source_id = $2 ORDER BY t.valid_from DESC LIMIT 1000) recent
    GROUP BY name, key, gpu, stack ORDER BY count(*) DESC, max(valid_from) DESC, name LIMIT 5),
  'runs', ARRAY(
    SELECT json_build_object('digest', digest_text(r.digest), 'external_id', r.external_id, 'benchmark', b.name,
                             'benchmark_key', b.key, 'latency_ns', r.latency_ns, 'score', r.score,
                             'status', r.status, 'state', r.state, 'observed_at', instant_text(r.observed_at))
    FROM (SELECT * FROM run WHERE source_id = $2 AND participant_id = $4 AND state <> 'superseded'
          ORDER BY observed_at DESC LIMIT 10) r
    JOIN benchmark b ON (b.source_id, b.key) = (r.source_id, r.benchmark)
    ORDER BY r.observed_at DESC))
