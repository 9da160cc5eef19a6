-- The parameters are those of bf_query_params. Anybody may see these answers, so they hold no error's text, which
-- can name hosts and paths.

-- name: source_health
SELECT to_json(ARRAY(
  SELECT json_build_object(
    'source', name, 'title', title, 'last_success_at', instant_text(last_success_at),
    'failing', coalesce(last_error_at > coalesce(last_success_at, '-infinity'), false),
    'stale', f.stale, 'fed_by', f.fed_by,
    'open_rejects', (SELECT count(*) FROM reject WHERE source_id = s.id AND resolved_at IS NULL),
    'doubts', (SELECT coalesce(json_object_agg(kind, benchmarks), '{}')
               FROM (SELECT kind, count(DISTINCT key) AS benchmarks FROM doubt
                     WHERE source_id = s.id AND kind <> 'removed' GROUP BY kind) d))
  FROM source s JOIN freshness f ON f.source_id = s.id WHERE $1 IS NULL OR $1::jsonb ? name ORDER BY id))

-- name: benchmarks_with_warnings
-- What cannot be read now comes before what was missed long ago.
SELECT to_json(ARRAY(
  SELECT json_build_object('source', s.name, 'benchmark_key', d.key, 'benchmark', n.name, 'doubt', d.doubt)
  FROM (SELECT source_id, key, bool_or(kind = 'failing') AS fails,
               json_object_agg(kind, json_strip_nulls(json_build_object('at', instant_text(at), 'count', count))) AS doubt
        FROM (SELECT DISTINCT ON (source_id, key, kind) * FROM doubt WHERE kind <> 'removed'
              ORDER BY source_id, key, kind, at DESC) latest
        GROUP BY source_id, key) d
  JOIN source s ON s.id = d.source_id
  CROSS JOIN LATERAL (SELECT coalesce((SELECT name FROM benchmark WHERE (source_id, key) = (s.id, d.key)),
                                      (SELECT min(name) FROM board WHERE (source_id, key) = (s.id, d.key)))) n (name)
  WHERE $1 IS NULL OR $1::jsonb ? s.name
  ORDER BY d.fails DESC, s.id, lower(n.name COLLATE "C"), d.key LIMIT $8 OFFSET $9))
