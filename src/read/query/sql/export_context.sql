-- The exports that say where results are from and what to make of them. The parameters are those of export.sql. Their
-- rows can change or go without a cursor, so one who follows them gets them all.

-- name: export_sources
SELECT to_json(v) FROM sources v JOIN source s ON s.name = v.source
WHERE ($1 IS NULL OR $1::jsonb ? s.name) AND ($2 IS NULL OR s.id::text = ANY (members($2::jsonb, 'source_id')))
  AND ($3 IS NULL OR s.id = ($3::jsonb ->> 'source_id')::integer)
ORDER BY source

-- name: export_boards
SELECT json_build_object(
  'source', source, 'board', board, 'board_key', board_key, 'gpu', gpu, 'stack', stack, 'is_collection', is_collection,
  'first_read_at', instant_text(first_read_at), 'last_read_at', instant_text(last_read_at), 'lower_wins', lower_wins,
  'score_unit', score_unit, 'url', v.url)
FROM boards v JOIN source s ON s.name = v.source
WHERE is_chosen($1::jsonb, $2::jsonb, source, s.id, board_key)
  AND ($3 IS NULL OR (s.id, board_key, gpu, coalesce(stack, '')) IN (
    SELECT d.source_id, d.key, d.gpu, d.stack FROM standing t JOIN board d ON d.id = t.board_id
    WHERE (d.source_id, t.participant_id) = (($3::jsonb ->> 'source_id')::integer, $3::jsonb ->> 'id')))
  AND ($4 IS NULL OR last_read_at >= $4) AND ($5 IS NULL OR first_read_at < $5)
ORDER BY source, board_key, gpu, stack

-- name: export_participants
-- A benchmark or a period chooses those who have a run or an entry in it.
SELECT to_json(v) FROM participants v JOIN source s ON s.name = v.source
WHERE ($1 IS NULL OR $1::jsonb ? source)
  AND ($3 IS NULL OR (s.id, participant_id) = (($3::jsonb ->> 'source_id')::integer, $3::jsonb ->> 'id'))
  AND (num_nonnulls($2, $4, $5) = 0 OR (s.id, participant_id) IN (
    SELECT source_id, participant_id FROM chosen_runs($1::jsonb, $2::jsonb, $3::jsonb, $4, $5, NULL)
    UNION
    SELECT source_id, participant_id FROM standing_record
    WHERE is_chosen($1::jsonb, $2::jsonb, source, source_id, board_key)
      AND ($4 IS NULL OR submitted_at >= $4) AND ($5 IS NULL OR submitted_at < $5)))
ORDER BY source, participant_id

-- name: export_gaps
-- Anyone's results may lie in a gap, so a user chooses all of their source's.
SELECT json_build_object(
  'source', source, 'benchmark', benchmark, 'after_id', after_id, 'after_at', instant_text(after_at), 'before_id', before_id,
  'before_at', instant_text(before_at), 'reason', reason, 'external_id', external_id)
FROM gaps v JOIN source s ON s.name = v.source
WHERE ($1 IS NULL OR $1::jsonb ? source)
  AND ($2 IS NULL OR $2::jsonb @> jsonb_build_array(jsonb_build_object('source_id', s.id, 'name', benchmark)))
  AND ($3 IS NULL OR s.id = ($3::jsonb ->> 'source_id')::integer)
  AND (before_at < $4) IS NOT TRUE AND (after_at >= $5) IS NOT TRUE
ORDER BY source, benchmark COLLATE "C", before_id, after_id, external_id

-- name: export_records
-- A period chooses the records that stood in it.
SELECT json_build_object(
  'source', source, 'benchmark', benchmark, 'benchmark_key', benchmark_key, 'gpu', gpu, 'stack', stack,
  'participant_id', participant_id, 'participant', participant, 'score', score, 'latency_ns', latency_ns,
  'set_at', instant_text(set_at), 'beaten_at', instant_text(beaten_at), 'run', run, 'submission_id', submission_id,
  'solution', solution, 'comparison_key', comparison_key, 'variant', variant, 'axes', axes)
FROM records v JOIN source s ON s.name = v.source
WHERE is_chosen($1::jsonb, $2::jsonb, source, s.id, benchmark_key)
  AND ($2 IS NULL OR benchmark_key = ANY (members($2::jsonb, 'key')))
  AND ($3 IS NULL OR (s.id, participant_id) = (($3::jsonb ->> 'source_id')::integer, $3::jsonb ->> 'id'))
  AND (beaten_at <= $4) IS NOT TRUE AND ($5 IS NULL OR set_at < $5)
ORDER BY source, benchmark_key, gpu, stack, comparison_key COLLATE "C", variant, set_at
