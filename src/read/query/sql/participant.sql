-- The parameters are those of bf_query_params; $10 is a part of a name.

-- name: participant
WITH recent AS (
  SELECT board_id, rank, score, valid_from, valid_to
  FROM (SELECT * FROM standing WHERE participant_id = $4 AND coalesce(valid_to, 'infinity') = 'infinity'
        UNION ALL
        (SELECT * FROM standing WHERE participant_id = $4 AND coalesce(valid_to, 'infinity') < 'infinity'
         ORDER BY coalesce(valid_to, 'infinity') DESC LIMIT 500)) t
)
SELECT json_build_object(
  'former_names', (SELECT former_names FROM participant WHERE (source_id, id) = ($2, $4)),
  'rank_history', ARRAY(
    SELECT json_build_object('board', d.name, 'board_key', d.key, 'gpu', d.gpu, 'stack', nullif(d.stack, ''),
                             'score_unit', d.score_unit, 'unread', unread_stretches(d.id),
                             'last_read_at', (SELECT instant_text(last_read_at) FROM board_span WHERE board_id = d.id
                                              ORDER BY first_read_at DESC LIMIT 1), 'ranks', ARRAY(
             SELECT json_build_object('rank', rank, 'score', score, 'from', instant_text(valid_from),
                                      'to', instant_text(valid_to))
             FROM recent WHERE board_id = d.id ORDER BY valid_from))
    FROM (SELECT * FROM (SELECT board_id, count(*), max(valid_from) FROM recent GROUP BY board_id) moves
          JOIN board d ON d.id = moves.board_id AND d.source_id = $2
          WHERE ($5 IS NULL OR d.stack = $5) AND gpu_matches($6, d.gpu) AND is_named(d.key, d.name, $10)
          ORDER BY moves.count DESC, d.is_default DESC, moves.max DESC, d.id LIMIT 5) d
    ORDER BY d.count DESC, d.is_default DESC, d.max DESC, d.id))

-- name: participant_runs
SELECT to_json(ARRAY(
  SELECT json_build_object('digest', digest_text(r.digest), 'external_id', r.external_id, 'benchmark', b.name,
                           'benchmark_key', b.key, 'gpu', g.gpu, 'stack', g.stack,
                           'latency_ns', r.latency_ns, 'score', r.score,
                           'score_unit', (SELECT score_unit FROM scoring_of($2, b.key) WHERE r.score IS NOT NULL),
                           'status', r.status, 'state', r.state, 'reason', r.reason,
                           'observed_at', instant_text(r.observed_at))
  FROM (SELECT * FROM run
        WHERE source_id = $2 AND participant_id = $4 AND state <> 'superseded'
          AND ($10 IS NULL OR benchmark IN (SELECT key FROM benchmark WHERE source_id = $2 AND is_named(key, name, $10)))
          AND ($5 IS NULL AND $6 IS NULL OR comparison_key IN (
            SELECT key FROM comparison_group WHERE source_id = $2 AND ($5 IS NULL OR stack = $5) AND gpu_matches($6, gpu)))
        ORDER BY observed_at DESC, digest LIMIT $8 OFFSET $9) r
  JOIN benchmark b ON (b.source_id, b.key) = (r.source_id, r.benchmark)
  JOIN comparison_group g ON (g.source_id, g.benchmark, g.key) = (r.source_id, r.benchmark, r.comparison_key)
  ORDER BY r.observed_at DESC, r.digest))
