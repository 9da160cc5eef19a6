-- Any of the filters may be null.
--   $1  a JSON array of source names          $4, $5  since and until
--   $2  a JSON array of {source_id, key}      $6      the cursor to start after
--   $3  a user, as {source_id, id}

-- name: export_cursor
SELECT cursor FROM counter

-- name: export_manifests
-- $7 lists the kinds so that each comes after those it points to. With a filter, the manifests are those that
-- the chosen runs need, and their operations' cases. The body is not parsed here: jsonb would rewrite it.
WITH chosen AS (
  SELECT r.digest, r.implementation, g.operation, g.workload, g.protocol, g.environment
  FROM chosen_runs($1::jsonb, $2::jsonb, $3::jsonb, $4, $5, $6) r
  JOIN comparison_group g ON (g.source_id, g.benchmark, g.key) = (r.source_id, r.benchmark, r.comparison_key)
), wanted AS (
  SELECT digest, kind, body, metadata FROM manifest
  WHERE num_nonnulls($1, $2, $3, $4, $5) = 0 AND ($6 IS NULL OR cursor > $6)
  UNION ALL
  SELECT digest, kind, body, metadata FROM manifest
  WHERE num_nonnulls($1, $2, $3, $4, $5) > 0 AND digest IN (
    SELECT unnest(ARRAY[digest, implementation, operation, workload, protocol, environment]) FROM chosen
    UNION
    SELECT digest FROM manifest
    WHERE kind = 'WorkloadCase' AND left(split_part(body, '"operationSpecDigest":"', 2), 71)
                                    IN (SELECT digest_text(operation) FROM chosen))
)
SELECT format('{"digest":"%s","manifest":%s,"metadata":%s}}', digest_text(digest), left(body, -1), metadata)
FROM wanted ORDER BY array_position($7, kind::text COLLATE "default"), digest

-- name: export_runs
-- Only one who follows the export may hold a run that has been replaced, and has to hear of it.
WITH chosen AS (SELECT * FROM chosen_runs($1::jsonb, $2::jsonb, $3::jsonb, $4, $5, $6)
                WHERE $6 IS NOT NULL OR NOT is_replaced(state, reason)),
ranked AS (
  SELECT digest, dense_rank() OVER (PARTITION BY comparison_key, variant ORDER BY latency_ns) AS latency_rank
  FROM run_record WHERE is_ranked AND comparison_key IN (SELECT comparison_key FROM chosen)
)
SELECT json_build_object(
  'digest', digest_text(digest), 'source', source, 'external_id', external_id, 'benchmark', benchmark_name,
  'participant_id', participant_id, 'participant', participant, 'gpu', gpu, 'stack', stack,
  'comparison_key', digest_text(comparison_key), 'status', status, 'state', state, 'latency_rank', latency_rank,
  'latency_ns', latency_ns, 'score', score, 'metrics', metrics, 'observed_at', instant_text(observed_at),
  'first_seen_at', instant_text(first_seen_at), 'reason', reason, 'benchmark_key', benchmark,
  'origin', origin, 'under_bound', under_bound, 'variant', variant, 'solution', solution, 'is_baseline', is_baseline,
  'url', url, 'solution_url', solution_url, 'shape', shape)
FROM chosen LEFT JOIN ranked USING (digest)
ORDER BY source, observed_at, external_id, digest

-- name: export_standings
SELECT json_build_object(
  'source', source, 'board', board, 'gpu', gpu, 'stack', stack, 'participant_id', participant_id,
  'participant', participant, 'is_reference', is_reference, 'rank', rank, 'score', score, 'latency_ns', latency_ns,
  'metrics', metrics, 'submission_id', submission_id, 'submitted_at', instant_text(submitted_at),
  'valid_from', instant_text(valid_from), 'valid_to', instant_text(valid_to), 'board_key', board_key,
  'under_bound', under_bound)
FROM standing_record
WHERE is_chosen($1::jsonb, $2::jsonb, source, source_id, board_key)
  AND ($3 IS NULL OR (source_id, participant_id) = (($3::jsonb ->> 'source_id')::integer, $3::jsonb ->> 'id'))
  AND ($4 IS NULL OR valid_to IS NULL OR valid_to > $4) AND ($5 IS NULL OR valid_from < $5)
  AND ($6 IS NULL OR cursor > $6 OR participant_cursor > $6)
ORDER BY source, board_key, gpu, stack, valid_from, rank, participant_id, name COLLATE "C", id

-- name: export_events
SELECT json_build_object('id', e.id, 'at', instant_text(at), 'source', s.name, 'kind', kind, 'subject', subject,
                         'detail', detail)
FROM event e JOIN source s ON s.id = e.source_id
WHERE is_chosen($1::jsonb, $2::jsonb, s.name, source_id, benchmark)
  AND ($3 IS NULL OR (source_id = ($3::jsonb ->> 'source_id')::integer
                      AND $3::jsonb ->> 'id' = ANY (rival_ids || participant_id)))
  AND ($4 IS NULL OR at >= $4) AND ($5 IS NULL OR at < $5) AND ($6 IS NULL OR e.id > $6)
ORDER BY e.id

-- name: export_benchmarks
-- Benchmarks and workloads are few and have no cursor, so one who follows them gets them all.
SELECT json_build_object(
  'source', source, 'benchmark', benchmark, 'benchmark_key', benchmark_key, 'collection', collection, 'tags', tags,
  'bound_ns', bound_ns, 'removed_at', instant_text(removed_at), 'suite', suite)
FROM benchmarks v JOIN source s ON s.name = v.source
WHERE is_chosen($1::jsonb, $2::jsonb, source, s.id, benchmark_key)
  AND (num_nonnulls($3, $4, $5) = 0
       OR (s.id, benchmark_key) IN (SELECT source_id, benchmark FROM chosen_runs($1::jsonb, $2::jsonb, $3::jsonb, $4, $5, NULL)))
ORDER BY source, benchmark_key

-- name: export_workloads
SELECT json_build_object(
  'source', source, 'benchmark', benchmark, 'suite', suite, 'position', position, 'axes', axes,
  'baseline_ns', baseline_ns, 'bound_ns', bound_ns, 'benchmark_key', benchmark_key)
FROM workloads v JOIN source s ON s.name = v.source
WHERE is_chosen($1::jsonb, $2::jsonb, source, s.id, benchmark_key)
  AND (num_nonnulls($3, $4, $5) = 0
       OR (s.id, benchmark_key) IN (SELECT source_id, benchmark FROM chosen_runs($1::jsonb, $2::jsonb, $3::jsonb, $4, $5, NULL)))
ORDER BY source, benchmark_key, suite COLLATE "C", position, axes
