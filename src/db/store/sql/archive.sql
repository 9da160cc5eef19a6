-- What an archive has learned, in an order that does not depend on how it came to be stored.

-- name: plan_once
-- Planning the statements that load a board takes longer than running them.
SET LOCAL plan_cache_mode = force_generic_plan;

-- name: list_manifests_of_source
-- All but those of runs. A manifest has no source of its own: it belongs to those that point to it or to its
-- operation, and a project to its host. $2: whether to add those that belong to none. $3: the kinds in order.
WITH part AS MATERIALIZED (
  SELECT digest, kind,
         decode(left(split_part(body, CASE kind WHEN 'ImplementationRevision' THEN '"specDigest":"sha256:'
                                                ELSE '"operationSpecDigest":"sha256:' END, 2), 64), 'hex') AS operation,
         CASE WHEN kind = 'SoftwareProject' THEN split_part(body::json #>> '{spec,host,id}', '/', 1) END AS host
  FROM manifest WHERE kind <> 'BenchmarkRun'
), pointed_to AS MATERIALIZED (
  SELECT source_id, implementation AS digest FROM run WHERE NOT is_replaced(state, reason)
  UNION SELECT source_id, unnest(ARRAY[operation, workload, protocol, environment]) FROM comparison_group
    WHERE (source_id, benchmark, key) IN (SELECT source_id, benchmark, comparison_key FROM run WHERE NOT is_replaced(state, reason))
  UNION SELECT source_id, operation FROM benchmark
  UNION SELECT source_id, unnest(ARRAY[operation, suite]) FROM definition_period
  UNION SELECT source_id, unnest(ARRAY[digest, operation]) FROM suite JOIN part USING (digest)
), owned AS (
  SELECT source_id, digest FROM pointed_to
  UNION ALL SELECT o.source_id, p.digest FROM part p JOIN pointed_to o ON o.digest = p.operation
    -- One's own traces may share an operation with a public source, and neither gets the other's parts.
    WHERE o.source_id NOT IN (SELECT id FROM source WHERE is_own) AND NOT EXISTS (
      SELECT FROM run r JOIN comparison_group g ON (g.source_id, g.benchmark, g.key) = (r.source_id, r.benchmark, r.comparison_key)
      CROSS JOIN unnest(ARRAY[r.implementation, g.workload]) own (digest)
      WHERE r.source_id IN (SELECT id FROM source WHERE is_own) AND own.digest = p.digest)
  UNION ALL SELECT s.id, p.digest FROM part p JOIN source s ON s.name = p.host COLLATE "C"
)
SELECT digest, kind, body, metadata FROM manifest
WHERE digest IN (SELECT digest FROM part LEFT JOIN owned USING (digest)
                 WHERE source_id = $1 OR ($2 AND source_id IS NULL))
ORDER BY array_position($3, kind::text COLLATE "default"), digest

-- name: list_board_pages
-- A few periods at a time. The default stack comes first: it is judged by when the other was last read.
SELECT b.key, b.name, b.gpu, b.stack, b.is_collection, b.is_default, b.lower_wins, b.score_unit, b.bound_score,
       b.first_poll_at, max(p.until) OVER (PARTITION BY b.id),
       EXISTS (SELECT FROM standing WHERE board_id = b.id AND valid_from = b.first_poll_at AND fingerprint IN (
                 SELECT fingerprint FROM standing
                 WHERE board_id = b.id AND coalesce(valid_to, 'infinity') = b.first_poll_at)),
       p.since, p.until
FROM board b
CROSS JOIN LATERAL (
  SELECT min(first_read_at) AS since, max(last_read_at) AS until
  FROM (SELECT *, row_number() OVER (ORDER BY first_read_at) / 32 AS page FROM board_span WHERE board_id = b.id) numbered
  GROUP BY page) p
WHERE b.source_id = $1
ORDER BY b.key, b.gpu, b.is_default DESC, b.stack, p.since

-- name: fetch_keys
FETCH 400 FROM keys

-- name: close_keys
CLOSE keys

-- name: list_sources_with_data
SELECT id, name, is_own, title, url, attribution, terms, benchmark_pages FROM source s
WHERE EXISTS (SELECT FROM benchmark WHERE source_id = s.id) OR EXISTS (SELECT FROM board WHERE source_id = s.id)
   OR EXISTS (SELECT FROM result WHERE source_id = s.id) OR EXISTS (SELECT FROM skipped_row WHERE source_id = s.id)
   OR EXISTS (SELECT FROM missing_reject WHERE source_id = s.id)
   OR EXISTS (SELECT FROM unfinished_merge WHERE source_id = s.id)
ORDER BY name

-- name: list_unfinished_merges
SELECT content, file, started_at FROM unfinished_merge WHERE source_id = $1 ORDER BY content

-- name: open_participant_keys
DECLARE keys CURSOR FOR SELECT id FROM participant WHERE source_id = $1 ORDER BY id

-- name: open_definition_keys
DECLARE keys CURSOR FOR SELECT key FROM benchmark WHERE source_id = $1 ORDER BY key

-- name: open_result_keys
DECLARE keys CURSOR FOR SELECT external_id FROM result WHERE source_id = $1 ORDER BY benchmark, external_id

-- name: open_list_keys
DECLARE keys CURSOR FOR
SELECT key FROM benchmark WHERE source_id = $1 UNION SELECT benchmark FROM skipped_row WHERE source_id = $1 ORDER BY 1

-- name: list_rejected_rows
SELECT item, reason, first_seen_at, reply_at FROM missing_reject WHERE source_id = $1 ORDER BY item

-- name: list_lasting_notes
SELECT DISTINCT ON (scope, key) scope, key, value, at FROM adapter_note
WHERE source_id = $1 AND scope = ANY ($2) AND starts_with(key, 'lasting/') ORDER BY scope, key, at
