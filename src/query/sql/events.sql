-- name: event_page
-- Each may be null: $1 the sources, $2 the benchmarks and $3 the user, as names.h resolves them; $4 kinds
-- between commas; $5 since and $6 until; $7 after and $8 before an id; $9 the limit. With $7 the oldest
-- come first, else the newest. The planner sees the values, and so drops whatever is not asked for.
SELECT json_build_object('next', greatest((SELECT cursor FROM counter), $7), 'events', ARRAY(
  SELECT json_build_object('id', id, 'at', instant_text(at),
                           'source', (SELECT name FROM source WHERE id = e.source_id), 'kind', kind,
                           'subject', subject, 'benchmark_key', benchmark, 'detail', detail)
  FROM event e
  WHERE ($1 IS NULL OR source_id = ANY (ARRAY(SELECT id FROM source WHERE $1::jsonb ? name)))
    AND ($2 IS NULL OR benchmark = ANY (members($2::jsonb, 'key'))
                       AND $2::jsonb @> jsonb_build_array(jsonb_build_object('source_id', source_id, 'key', benchmark)))
    AND ($3 IS NULL OR source_id = ($3::jsonb ->> 'source_id')::integer
                       AND (participant_id = $3::jsonb ->> 'id' OR rival_ids @> ARRAY[$3::jsonb ->> 'id']))
    AND ($4 IS NULL OR kind = ANY (string_to_array($4, ',')))
    AND ($5 IS NULL OR at >= $5) AND ($6 IS NULL OR at < $6)
    AND ($7 IS NULL OR id > $7) AND ($8 IS NULL OR id < $8)
  ORDER BY CASE WHEN $7 IS NOT NULL THEN id END, CASE WHEN $7 IS NULL THEN id END DESC
  LIMIT $9))

-- name: plan_with_values
SET LOCAL plan_cache_mode = force_custom_plan;
SET LOCAL max_parallel_workers_per_gather = 0
