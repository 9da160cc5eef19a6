-- name: event_page
-- Each may be null: $1 the sources, $2 the benchmarks and $3 the user, as names.c resolves them; $4 kinds
-- between commas; $5 since and $6 until; $7 after and $8 before an id; $9 the limit. With $7 the oldest
-- come first, else the newest. $10 leaves historic runs out; with $5, a run counts by when it ran
-- instead. With $11 the newest are those by time, and not by id.
-- $12 is an array of ids, and $13 the id of the only source in $1. The planner sees the values, and so drops whatever
-- is not asked for.
SELECT json_build_object('next', greatest((SELECT cursor FROM counter), $7), 'events', ARRAY(
  SELECT json_build_object('id', id, 'at', instant_text(at),
                           'source', (SELECT name FROM source WHERE id = e.source_id), 'kind', kind,
                           'subject', subject, 'benchmark_key', benchmark, 'detail', detail,
                           'lower_wins', s.lower_wins, 'score_unit', s.score_unit,
                           'changed_metrics', changed_metrics(detail ->> 'previous_run', detail ->> 'run'))
  FROM (SELECT * FROM event e
  WHERE ($1 IS NULL OR source_id = ANY (ARRAY(SELECT id FROM source WHERE $1::jsonb ? name)))
    AND ($13 IS NULL OR source_id = $13)
    AND CASE WHEN $2 IS NULL THEN true
             -- For a single benchmark the index is in the right order.
             WHEN jsonb_array_length($2::jsonb) = 1
             THEN (benchmark, source_id) = ($2::jsonb -> 0 ->> 'key', ($2::jsonb -> 0 ->> 'source_id')::integer)
             ELSE benchmark = ANY (members($2::jsonb, 'key'))
                  AND is_chosen(NULL, $2::jsonb, NULL, source_id, benchmark) END
    AND ($3 IS NULL OR source_id = ($3::jsonb ->> 'source_id')::integer
                       AND (participant_id = $3::jsonb ->> 'id' OR rival_ids @> ARRAY[$3::jsonb ->> 'id']))
    AND ($4 IS NULL OR kind = ANY (string_to_array($4, ','))) AND (NOT $11 OR kind = 'leader.changed')
    AND ($5 IS NULL OR at >= $5) AND ($7 IS NULL OR id > $7)
    AND CASE WHEN $10 AND $5 IS NOT NULL
             THEN tstzrange($5, greatest($5, coalesce($6, 'infinity'))) @> CASE
                    WHEN kind = 'run.new' THEN coalesce((detail ->> 'observed_at')::timestamptz, at) ELSE at END
             ELSE ($6 IS NULL OR at < $6) AND (NOT $10 OR NOT is_historic(detail)) END
    AND ($12 IS NULL OR id = ANY ($12::bigint[]))
    AND ($8 IS NULL OR CASE WHEN $11 THEN (at, id) < (coalesce((SELECT at FROM event WHERE id = $8), 'infinity'), $8)
                            ELSE id < $8 END)
  ORDER BY CASE WHEN $11 THEN at END DESC, CASE WHEN $7 IS NOT NULL THEN id END, CASE WHEN $7 IS NULL THEN id END DESC
  LIMIT $9) e
  LEFT JOIN LATERAL (SELECT * FROM scoring_of(e.source_id, e.benchmark) WHERE e.detail ->> 'score' IS NOT NULL) s ON true
  ORDER BY CASE WHEN $11 THEN at END DESC, CASE WHEN $7 IS NOT NULL THEN id END, id DESC))

-- name: only_source
-- The id of the source, if $1 names just one. With it the planner can tell a quiet source from a busy one, and does
-- not look for its events among all the others'.
SELECT id::bigint FROM source WHERE $1::jsonb = jsonb_build_array(name)

-- name: plan_with_values
-- A page is a short range of an index, and should be planned as one.
SET LOCAL plan_cache_mode = force_custom_plan;
SET LOCAL random_page_cost = 1.1;
SET LOCAL max_parallel_workers_per_gather = 0
