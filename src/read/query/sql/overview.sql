-- The parameters are those of bf_query_params. Anybody may see these answers, so they hold no error's text, which
-- can name hosts and paths.

-- name: source_health
SELECT to_json(ARRAY(
  SELECT json_build_object(
    'source', name, 'title', title, 'last_success_at', instant_text(last_success_at),
    -- A file that could not be imported says nothing of the source, and no poll might ever follow it.
    'failing', coalesce(last_error_at > coalesce(last_success_at, '-infinity'), false) AND (
      SELECT bool_or(kind IN ('tick', 'backfill')) IS NOT FALSE FROM pass
      WHERE source_id = s.id AND error IS NOT NULL AND ended_at > coalesce(s.last_success_at, '-infinity')),
    'stale', f.stale, 'fed_by', f.fed_by,
    'runs', (SELECT coalesce(sum(count), 0) FROM run_count WHERE source_id = s.id AND state NOT IN ('superseded', 'replaced')),
    'benchmarks', (SELECT count(*) FROM benchmark WHERE source_id = s.id),
    'open_rejects', (SELECT count(*) FROM reject WHERE source_id = s.id AND resolved_at IS NULL),
    'warnings', w.warnings,
    'doubts', (SELECT coalesce(json_object_agg(each ->> 'kind', each -> 'benchmarks'), '{}')
               FROM json_array_elements(w.warnings) each WHERE each ->> 'benchmarks' <> '0'))
  FROM source s JOIN freshness f ON f.source_id = s.id CROSS JOIN source_warnings(s.id, 3, NULL) w (warnings)
  WHERE $1 IS NULL OR $1::jsonb ? name ORDER BY id))

-- name: benchmarks_with_warnings
-- What cannot be read now comes first, and what was missed long ago last.
SELECT to_json(ARRAY(
  SELECT json_build_object('source', source, 'benchmark_key', key, 'benchmark', name, 'is_stored', is_stored,
                           'doubt', warnings_of(source_id, key, NULL))
  FROM (SELECT s.name AS source, d.source_id, d.key, n.*
        FROM (SELECT source_id, key, bool_or(kind = 'failing') AS fails, bool_and(kind = 'incomplete') AS is_old
              FROM doubt WHERE kind <> 'removed' AND key IS NOT NULL GROUP BY source_id, key) d
        JOIN source s ON s.id = d.source_id
        CROSS JOIN name_of(s.id, d.key) n
        WHERE $1 IS NULL OR $1::jsonb ? s.name
        ORDER BY d.fails DESC, d.is_old, s.id, lower(n.name COLLATE "C"), d.key LIMIT $8 OFFSET $9) page))
