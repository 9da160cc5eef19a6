-- name: board_records
-- The parameters are those of bf_query_params.
WITH known AS MATERIALIZED (
  SELECT r, r.run, r.set_at FROM best_result r
  WHERE r.source_id = $2 AND r.benchmark = $3 AND r.gpu = $6 AND coalesce(r.stack, '') = $5 AND r.comparison_key IS NULL
    AND ($7 IS NULL OR r.set_at <= $7)
), latest AS (
  SELECT record_json(r, $7) AS record, set_at FROM (SELECT * FROM known ORDER BY set_at DESC LIMIT 500) r
), first_reading AS (
  SELECT min(n.first_read_at) AS at FROM board d JOIN board_span n ON n.board_id = d.id
  WHERE (d.source_id, d.key, d.stack, d.gpu) = ($2, $3, $5, $6)
), unlisted AS (
  SELECT lag(to_at) OVER (ORDER BY to_ordinal) AS since, from_at AS until, from_ordinal
  FROM coverage WHERE (benchmark, source_id) = ($3, $2)
  UNION ALL
  SELECT min(listed_at), max(listed_at), 0 FROM missing_row WHERE (benchmark, source_id) = ($3, $2) HAVING count(*) > 0
  UNION ALL
  -- No list was read, and a board shows only each participant's best.
  SELECT NULL, NULL, 0
  WHERE NOT EXISTS (SELECT FROM coverage WHERE (benchmark, source_id) = ($3, $2))
    AND EXISTS (SELECT FROM known k
                WHERE k.run IS NULL OR (SELECT origin FROM run WHERE digest = k.run) IN ('import', 'catalog'))
)
SELECT json_build_object(
  'records', ARRAY(SELECT record FROM latest ORDER BY set_at),
  'lower_bound', ARRAY(SELECT json_build_object('participant_id', record -> 'participant_id', 'participant', record -> 'participant',
                                                'score', record -> 'score', 'from', record -> 'set_at')
                       FROM latest WHERE set_at < least((SELECT at FROM first_reading), $7, 'infinity') ORDER BY set_at),
  'records_missing', ARRAY(SELECT json_build_object('from', instant_text(since), 'to', instant_text(until)) FROM unlisted
                           WHERE from_ordinal IS NOT NULL AND (since > $7) IS NOT TRUE ORDER BY since NULLS FIRST))
