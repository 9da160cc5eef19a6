-- name: warnings
-- $1 is a source's name, and $2 a benchmark's key. A GPU, $3, and a stack, $4, narrow it to one board.
SELECT warnings_of(s.id, $2, CASE WHEN $3 IS NOT NULL THEN ARRAY(
         SELECT id FROM board WHERE (source_id, key, gpu, stack) = (s.id, $2, $3, coalesce($4, ''))) END)
       || CASE WHEN f.stale THEN jsonb_build_object(
                 CASE WHEN f.fed_by IS NULL THEN 'not_polled' ELSE 'stale' END,
                 jsonb_strip_nulls(jsonb_build_object('at', instant_text(s.last_success_at))))
               ELSE '{}' END
FROM source s JOIN freshness f ON f.source_id = s.id WHERE s.name = $1
