-- The parameters are those of bf_query_params; $10 is a part of a name.

-- name: boards
-- With a user, the places that are closest to the next rank come first, and what they have not tried last.
-- Each part of the list is read only as far as the page reaches.
-- $11 asks for the benchmarks alone, by gain, and $12 has the metrics for collection_size(). $13 is a JSON array of
-- the {source_id, key} of the collections that the list is narrowed to.
WITH asked AS (
  SELECT array_agg(id) AS sources FROM source WHERE ($1 IS NULL OR $1::jsonb ? name) AND ($2 IS NULL OR id = $2)
), member AS MATERIALIZED (
  SELECT source_id, benchmark, collection FROM collection_member
  WHERE ($11 OR $13 IS NOT NULL) AND source_id = ANY ((SELECT sources FROM asked)::integer[])
    AND ($13 IS NULL OR $13::jsonb @> jsonb_build_array(jsonb_build_object('source_id', source_id, 'key', collection)))
), shown AS NOT MATERIALIZED (
  SELECT id, source_id, key, name, gpu, stack, is_collection, lower_wins, score_unit FROM board d
  WHERE source_id = ANY ((SELECT sources FROM asked)::integer[]) AND gpu_matches($6, gpu)
    AND NOT ($11 AND is_collection) AND is_named(key, name, $10)
    AND ($13 IS NULL OR (source_id, key) IN (SELECT source_id, benchmark FROM member))
    AND (stack = $5 OR $5 IS NULL AND (is_default OR id = (
      SELECT id FROM board WHERE (key, source_id, gpu) = (d.key, d.source_id, d.gpu)
      ORDER BY is_default DESC, stack_version(stack) DESC NULLS LAST, stack DESC LIMIT 1)))
), own AS (
  SELECT DISTINCT ON (t.board_id) t.board_id, t.rank, t.score, t.latency_ns, abs(ahead.score - t.score) AS gap_to_next
  FROM standing t
  LEFT JOIN LATERAL (SELECT score FROM standing
                     WHERE board_id = t.board_id AND coalesce(valid_to, 'infinity') = 'infinity' AND rank < t.rank
                     ORDER BY rank DESC LIMIT 1) ahead ON true
  WHERE t.participant_id = $4 AND coalesce(t.valid_to, 'infinity') = 'infinity'
  ORDER BY t.board_id, t.rank
), entered AS (
  -- The user's place on the newest stack that has one.
  SELECT DISTINCT ON (d.key, d.gpu) d.key, d.gpu, d.stack, own.rank
  FROM own JOIN board d ON d.id = own.board_id AND d.source_id = $2
  ORDER BY d.key, d.gpu, d.is_default DESC, stack_version(d.stack) DESC NULLS LAST
), unplaced AS (
  SELECT array_agg(key) AS comparison_keys FROM comparison_group
  WHERE source_id = $2 AND benchmark IN (SELECT key FROM shown
                                         WHERE id NOT IN (SELECT board_id FROM own WHERE rank IS NOT NULL))
), last_run AS MATERIALIZED (
  -- Only where the user has no place, since their runs grow without bound. Ranked and unranked runs have an index each.
  SELECT DISTINCT ON (r.benchmark, g.gpu) r.benchmark, g.gpu, g.stack, r.observed_at AS at, r.reason,
         CASE WHEN r.state = 'live' AND r.status <> 'passed' THEN r.status ELSE r.state END AS state
  FROM run r JOIN comparison_group g ON (g.source_id, g.benchmark, g.key) = (r.source_id, r.benchmark, r.comparison_key)
  WHERE r.source_id = $2 AND r.participant_id = $4 AND r.state <> 'superseded'
    AND r.comparison_key = ANY ((SELECT comparison_keys FROM unplaced)::bytea[])
    AND (is_ranked(r.state, r.status, r.latency_ns) OR NOT is_ranked(r.state, r.status, r.latency_ns))
  ORDER BY r.benchmark, g.gpu, g.stack = $5 DESC NULLS LAST, r.observed_at DESC
), left_board AS MATERIALIZED (
  -- A collection has no runs, and a kernel's may have scrolled out before they were read.
  SELECT board_id, max(valid_to) AS at
  FROM (SELECT board_id, valid_to FROM standing WHERE participant_id = $4 AND coalesce(valid_to, 'infinity') < 'infinity'
        ORDER BY coalesce(valid_to, 'infinity') DESC LIMIT 500) latest
  GROUP BY board_id
), attempted AS MATERIALIZED (
  SELECT key, gpu FROM entered
  UNION SELECT benchmark, gpu FROM last_run WHERE gpu IS NOT NULL
  UNION SELECT key, gpu FROM board WHERE source_id = $2 AND id IN (SELECT board_id FROM left_board)
  UNION SELECT key, gpu FROM board WHERE source_id = $2 AND key IN (
    SELECT benchmark FROM result WHERE source_id = $2 AND objected_participant_id = $4)
), with_board AS (
  SELECT * FROM shown WHERE (key, gpu) IN (SELECT * FROM attempted)
  UNION ALL
  (SELECT * FROM shown WHERE $4 IS NULL OR (key, gpu) NOT IN (SELECT * FROM attempted)
   ORDER BY is_collection DESC, lower(name COLLATE "C"), source_id, key, gpu
   LIMIT CASE WHEN NOT $11 THEN $8 + $9 END)
), tried AS MATERIALIZED (
  SELECT benchmark, count(*) AS runs FROM run
  WHERE source_id = $2 AND participant_id = $4 AND state <> 'superseded' GROUP BY benchmark
), catalog AS (
  SELECT * FROM with_board
  UNION ALL
  (SELECT NULL, source_id, key, name, NULL, NULL, false, NULL, NULL FROM benchmark b
   WHERE $5 IS NULL AND ($8 IS NULL OR (SELECT count(*) FROM with_board) < $8 + $9)
     AND source_id = ANY ((SELECT sources FROM asked)::integer[])
     AND is_named(key, name, $10) AND ($13 IS NULL OR (source_id, key) IN (SELECT source_id, benchmark FROM member))
     AND NOT EXISTS (SELECT FROM board WHERE (source_id, key) = (b.source_id, b.key))
     AND ($6 IS NULL OR EXISTS (SELECT FROM comparison_group
                                WHERE (source_id, benchmark) = (b.source_id, b.key) AND gpu_matches($6, gpu)))
   ORDER BY key NOT IN (SELECT benchmark FROM tried), NOT has_runs(source_id, key),
            lower(name COLLATE "C"), source_id, key LIMIT $8 + $9)
), collection AS MATERIALIZED (
  SELECT DISTINCT ON (source_id, key) source_id, key, name,
         collection_size(source_id, key, $12::jsonb ->> (SELECT name FROM source WHERE id = source_id)) AS size
  FROM board WHERE is_collection AND (source_id, key) IN (SELECT source_id, collection FROM member)
  ORDER BY source_id, key, is_default DESC, id
), gain AS (
  -- An entry that is under the bound or retracted is no target, since no honest kernel need match it.
  SELECT DISTINCT ON (c.id) c.id, k.name AS collection, target.score AS target_score,
         CASE WHEN $11 THEN round(greatest(target.score - coalesce(own.score, 0), 0)::numeric / k.size, 12) END AS gain
  FROM with_board c
  JOIN member m ON (m.source_id, m.benchmark) = (c.source_id, c.key)
  JOIN collection k ON (k.source_id, k.key) = (m.source_id, m.collection)
  LEFT JOIN own ON own.board_id = c.id
  LEFT JOIN LATERAL (
    SELECT max(score) AS score FROM standing
    WHERE $11 AND board_id = c.id AND coalesce(valid_to, 'infinity') = 'infinity' AND rank IS NOT NULL
      AND NOT is_reference AND id NOT IN (SELECT standing FROM retracted_entries(c.id))
      AND (latency_ns < (SELECT min(bound_ns) FROM board_bound
                         WHERE board_id = c.id AND valid_to = 'infinity')) IS NOT TRUE) target ON true
  ORDER BY c.id, k.size, k.key
), page AS (
  SELECT c.*, own.rank, own.score, own.latency_ns, own.gap_to_next, e.stack AS other_stack, e.rank AS other_rank,
         g.gain, g.collection, g.target_score,
         row_number() OVER (ORDER BY g.gain DESC NULLS LAST, own.rank IS NULL, e.key IS NULL, c.id IS NULL,
                                     CASE WHEN c.id IS NULL THEN c.key NOT IN (SELECT benchmark FROM tried)
                                          ELSE (c.key, c.gpu) NOT IN (SELECT * FROM attempted) END, c.is_collection DESC,
                                     CASE WHEN c.id IS NULL THEN NOT has_runs(c.source_id, c.key) END,
                                     -- Quantities of different boards compare only in proportion.
                                     own.gap_to_next / CASE WHEN c.score_unit IS NULL THEN 1
                                                            ELSE nullif(abs(own.score), 0) END,
                                     lower(c.name COLLATE "C"), c.source_id, c.key, c.gpu) AS place
  FROM catalog c LEFT JOIN own ON own.board_id = c.id LEFT JOIN gain g ON g.id = c.id
  LEFT JOIN entered e ON (e.key, e.gpu) = (c.key, c.gpu)
  ORDER BY place LIMIT $8 OFFSET $9
)
SELECT coalesce(json_agg(json_build_object(
  'source', s.name, 'board', c.name, 'board_key', c.key, 'gpu', c.gpu, 'stack', nullif(c.stack, ''),
  'lower_wins', c.lower_wins, 'score_unit', c.score_unit,
  'is_collection', c.is_collection, 'has_board', c.id IS NOT NULL,
  'gain', c.gain, 'collection', c.collection, 'target_score', c.target_score,
  'removed_at', (SELECT instant_text(removed_at) FROM benchmark WHERE (source_id, key) = (c.source_id, c.key)),
  'comparison_groups', CASE WHEN c.id IS NULL THEN (
    SELECT count(*) FROM comparison_group
    WHERE (source_id, benchmark) = (c.source_id, c.key) AND gpu_matches($6, gpu)) END,
  'runs', CASE WHEN c.id IS NULL THEN (
    SELECT count(*) FROM comparison_group g, runs_with_key(g.key) r
    WHERE (g.source_id, g.benchmark) = (c.source_id, c.key) AND gpu_matches($6, gpu) AND r.state <> 'superseded') END,
  'gpus', CASE WHEN c.id IS NULL THEN ARRAY(
    SELECT DISTINCT gpu FROM comparison_group
    WHERE (source_id, benchmark) = (c.source_id, c.key) AND gpu_matches($6, gpu) ORDER BY gpu) END,
  'own_runs', CASE WHEN c.id IS NULL THEN (SELECT runs FROM tried WHERE benchmark = c.key) END,
  'other_stack', CASE WHEN c.rank IS NULL AND c.other_rank IS NOT NULL THEN json_build_object(
    'stack', nullif(c.other_stack, ''), 'rank', c.other_rank) END,
  'last_try', CASE WHEN $4 IS NOT NULL AND c.id IS NOT NULL AND c.rank IS NULL THEN (
    SELECT json_build_object('state', state, 'reason', reason, 'stack', stack, 'at', instant_text(at))
    FROM (SELECT state, reason, stack, at FROM last_run WHERE (benchmark, gpu) = (c.key, c.gpu)
          UNION ALL
          SELECT 'skipped', reason, NULL, listed_at FROM skipped_row
          WHERE (source_id, benchmark, participant_id) = ($2, c.key, $4) AND withdrawn_at IS NULL
          UNION ALL
          SELECT 'skipped', objection, NULL, listed_at FROM result
          WHERE (source_id, benchmark, objected_participant_id) = ($2, c.key, $4)
          UNION ALL
          SELECT 'left', NULL, NULL, at FROM left_board WHERE board_id = c.id) tries
    ORDER BY state = 'left', at DESC NULLS LAST, state LIMIT 1) END,
  'doubt', warnings_of(c.source_id, c.key, ARRAY[c.id]),
  'leader', CASE WHEN top.id IS NOT NULL THEN json_build_object(
    'participant_id', top.participant_id, 'participant', coalesce(p.name, top.name), 'score', top.score,
    'latency_ns', top.latency_ns, 'submitted_at', instant_text(top.submitted_at),
    'retracted', top.id IN (SELECT standing FROM retracted_entries(c.id)),
    'under_bound', coalesce(top.latency_ns < (SELECT min(bound_ns) FROM board_bound
                                              WHERE board_id = c.id AND valid_to = 'infinity'), false)) END,
  'place', CASE WHEN c.rank IS NOT NULL THEN json_build_object(
    'rank', c.rank, 'score', c.score, 'latency_ns', c.latency_ns,
    'gap_to_next', round(c.gap_to_next::numeric, 12),
    'gap_to_leader', round(merit(top.score - c.score, c.lower_wins)::numeric, 12)) END) ORDER BY c.place), '[]')
FROM page c
JOIN source s ON s.id = c.source_id
LEFT JOIN LATERAL (SELECT * FROM standing
                   WHERE board_id = c.id AND coalesce(valid_to, 'infinity') = 'infinity' AND rank IS NOT NULL
                     AND NOT is_reference
                   ORDER BY rank, valid_from LIMIT 1) top ON true
LEFT JOIN participant p ON (p.source_id, p.id) = (c.source_id, top.participant_id)

-- name: collections
-- Those of the sources in $1, and whether $10 is their key or name. Letter case and separators do not count.
SELECT to_json(ARRAY(
  SELECT json_build_object('source_id', source_id, 'key', key, 'name', min(name), 'is_named', key = $10 OR bool_or(
           translate(lower(name COLLATE "C"), '-_ ', '') = translate(lower($10 COLLATE "C"), '-_ ', '')))
  FROM board
  WHERE is_collection AND source_id IN (SELECT id FROM source WHERE $1 IS NULL OR $1::jsonb ? name)
  GROUP BY source_id, key ORDER BY source_id, key))

-- name: board_list_context
-- What a list of boards can be narrowed to, and the sources in it that are no longer read as they should be.
WITH asked AS (
  SELECT * FROM source WHERE ($1 IS NULL OR $1::jsonb ? name) AND ($2 IS NULL OR id = $2)
), platform AS (
  SELECT DISTINCT gpu, stack FROM board WHERE source_id IN (SELECT id FROM asked)
)
SELECT json_build_object(
  'source_names', ARRAY(SELECT name FROM asked ORDER BY id),
  'stacks', ARRAY(SELECT stack FROM platform WHERE stack <> ''
                  GROUP BY stack ORDER BY stack_version(stack) DESC NULLS LAST, stack DESC),
  'collection_names', ARRAY(SELECT DISTINCT name FROM board WHERE is_collection AND source_id IN (SELECT id FROM asked)
                            ORDER BY name),
  'gpus', ARRAY(SELECT DISTINCT gpu FROM platform ORDER BY gpu),
  'stale_sources', ARRAY(SELECT json_build_object('source', s.name, 'at', instant_text(s.last_success_at))
                         FROM asked s JOIN freshness f ON f.source_id = s.id
                         WHERE f.stale AND f.fed_by IS NOT NULL ORDER BY s.id))

-- name: source_names
SELECT to_json(ARRAY(SELECT name FROM source ORDER BY id))
