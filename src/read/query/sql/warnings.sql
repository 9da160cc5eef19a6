-- name: warnings
-- $1 is an array of [source, benchmark key, GPU, stack], where a GPU narrows it to one board. Each gets its warnings.
-- One statement serves a whole list, since planning takes longer than answering.
SELECT coalesce(jsonb_agg(warnings_of(s.id, a ->> 1, CASE WHEN a ->> 2 IS NOT NULL THEN ARRAY(
         SELECT id FROM board WHERE (source_id, key, gpu, stack) = (s.id, a ->> 1, a ->> 2, coalesce(a ->> 3, ''))) END)
       || CASE WHEN f.stale THEN jsonb_build_object(
                 CASE WHEN f.fed_by IS NULL THEN 'not_polled' ELSE 'stale' END,
                 jsonb_strip_nulls(jsonb_build_object('at', instant_text(s.last_success_at))))
               ELSE '{}' END ORDER BY place), '[]')
FROM jsonb_array_elements($1::jsonb) WITH ORDINALITY asked (a, place)
LEFT JOIN (source s JOIN freshness f ON f.source_id = s.id) ON s.name = a ->> 0
