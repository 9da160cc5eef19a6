-- name: warnings
-- $1 is a source's name, and $2 a benchmark's key. A GPU, $3, and a stack, $4, narrow it to one board.
WITH asked AS (
  SELECT s.id, s.last_success_at, f.stale, f.fed_by FROM source s JOIN freshness f ON f.source_id = s.id WHERE s.name = $1
), own_board AS (
  SELECT id FROM board
  WHERE (source_id, key) = ((SELECT id FROM asked), $2) AND ($3 IS NULL OR (gpu, stack) = ($3, coalesce($4, '')))
), own AS (
  SELECT kind, at, count FROM doubt
  WHERE source_id = (SELECT id FROM asked) AND key = $2 AND (board_id IS NULL OR board_id IN (SELECT id FROM own_board))
), found AS (
  SELECT CASE WHEN fed_by IS NULL THEN 'not_polled' ELSE 'stale' END AS kind, last_success_at AS at, NULL::bigint AS count
  FROM asked WHERE stale
  UNION ALL
  SELECT 'stale', read_at, NULL FROM unread_benchmark
  WHERE source_id = (SELECT id FROM asked) AND key = $2 AND NOT (SELECT stale FROM asked)
  UNION ALL
  (SELECT DISTINCT ON (kind) * FROM own ORDER BY kind, at DESC)
)
SELECT coalesce(json_object_agg(kind, json_strip_nulls(json_build_object('at', instant_text(at), 'count', count))), '{}')
FROM found
