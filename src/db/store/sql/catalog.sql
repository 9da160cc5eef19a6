-- name: count_catalog_keys
SELECT count(*) FROM benchmark WHERE source_id = $1 AND key > 'catalog/' AND key < 'catalog0'

-- name: match_catalog_keys
-- Returns each catalog key with the real one. A shared result is better evidence than a shared name.
WITH key_use AS MATERIALIZED (
  SELECT key COLLATE "C", name, external_id COLLATE "C", ordinal, starts_with(key, 'catalog/') AS is_catalogs
  FROM unnest($2, $3, $4, $5) m (key, name, external_id, ordinal)
), unplaced AS (
  SELECT DISTINCT key, substr(key, length('catalog/') + 1) COLLATE "default" AS name FROM key_use WHERE is_catalogs
), pair (catalog_key, key, precedence) AS (
  SELECT k.catalog_key, k.key, 0 FROM unplaced u JOIN catalog_key k ON (k.catalog_key, k.source_id) = (u.key, $1)
  UNION ALL
  SELECT CASE WHEN is_catalogs THEN m.key ELSE x.benchmark END, CASE WHEN is_catalogs THEN x.benchmark ELSE m.key END, 1
  FROM key_use m
  CROSS JOIN LATERAL (SELECT benchmark FROM result WHERE external_id = m.external_id AND source_id = $1 LIMIT 1) x
  WHERE is_catalogs <> starts_with(x.benchmark, 'catalog/')
  UNION ALL
  SELECT x.benchmark, m.key, 1 FROM key_use m JOIN result x USING (ordinal)
  WHERE NOT is_catalogs AND x.benchmark > 'catalog/' AND x.benchmark < 'catalog0' AND x.source_id = $1
  UNION ALL
  SELECT m.key, shown.key, 1 FROM key_use m
  CROSS JOIN LATERAL (SELECT b.key FROM standing t JOIN board b ON b.id = t.board_id
                      WHERE t.submission_id = m.ordinal AND b.source_id = $1 AND NOT b.is_collection LIMIT 1) shown
  WHERE is_catalogs
  UNION ALL
  SELECT b.key, m.key, 2 FROM key_use m JOIN benchmark b ON (b.key, b.source_id) = ('catalog/' || m.name COLLATE "C", $1)
  WHERE NOT is_catalogs
  UNION ALL
  SELECT u.key, b.key, CASE WHEN b.removed_at IS NULL THEN 2 ELSE 4 END
  FROM unplaced u JOIN benchmark b ON b.name = u.name AND b.source_id = $1 AND b.key <> u.key
  UNION ALL
  SELECT u.key, b.key, 3 FROM unplaced u JOIN board b ON b.name = u.name AND b.source_id = $1 AND NOT b.is_collection
)
SELECT DISTINCT ON (catalog_key) catalog_key, key FROM pair ORDER BY catalog_key, precedence, key

-- name: move_to_real_keys
-- One statement, so that constraints see only the end. What the real key already has stays. A moved run is
-- exported again.
WITH pair AS MATERIALIZED (
  SELECT catalog_key COLLATE "C", key COLLATE "C" FROM unnest($2, $3) p (catalog_key, key)
), remembered AS (
  INSERT INTO catalog_key SELECT $1, * FROM pair ON CONFLICT DO NOTHING
), old_benchmark AS (
  DELETE FROM benchmark b USING pair p WHERE (b.key, b.source_id) = (p.catalog_key, $1)
  RETURNING p.key, name, operation, suite, facts, from_catalog
), new_benchmark AS (
  INSERT INTO benchmark (source_id, key, name, operation, suite, facts, from_catalog) SELECT $1, * FROM old_benchmark
  ON CONFLICT DO NOTHING
), old_checked AS (
  DELETE FROM checked k USING pair p WHERE (k.benchmark, k.source_id) = (p.catalog_key, $1) RETURNING p.key, definition_at
), new_checked AS (
  INSERT INTO checked (source_id, benchmark, definition_at) SELECT $1, * FROM old_checked ON CONFLICT DO NOTHING
), old_suite AS (
  DELETE FROM suite s USING pair p WHERE (s.benchmark, s.source_id) = (p.catalog_key, $1) RETURNING p.key, digest, read_at
), new_suite AS (
  INSERT INTO suite (source_id, benchmark, digest, read_at) SELECT $1, * FROM old_suite ON CONFLICT DO NOTHING
), old_group AS (
  DELETE FROM comparison_group g USING pair p WHERE (g.benchmark, g.source_id) = (p.catalog_key, $1)
  RETURNING p.key AS benchmark, g.key, operation, workload, protocol, environment, gpu, stack
), new_group AS (
  INSERT INTO comparison_group (source_id, benchmark, key, operation, workload, protocol, environment, gpu, stack)
  SELECT $1, * FROM old_group ON CONFLICT DO NOTHING
), old_due AS (
  DELETE FROM cross_check_due d USING pair p WHERE (d.benchmark, d.source_id) = (p.catalog_key, $1) RETURNING p.key
), new_due AS (
  INSERT INTO cross_check_due (source_id, benchmark) SELECT $1, * FROM old_due ON CONFLICT DO NOTHING
), forgotten AS (
  DELETE FROM reply_cache WHERE source_id = $1 AND scope IN (SELECT key FROM old_benchmark)
), events AS (
  UPDATE event e SET benchmark = p.key FROM pair p WHERE (e.benchmark, e.source_id) = (p.catalog_key, $1)
), results AS (
  UPDATE result x SET benchmark = p.key FROM pair p
  WHERE (x.benchmark, x.source_id) = (p.catalog_key, $1) AND ordinal IS NOT NULL
  RETURNING external_id, p.key
), advanced AS (
  UPDATE counter SET cursor = highest_id_given(cursor, place) + 1, place = counter_place()
  WHERE EXISTS (SELECT FROM results) RETURNING cursor
)
UPDATE run r SET benchmark = x.key, cursor = a.cursor FROM results x, advanced a
WHERE (r.external_id, r.source_id) = (x.external_id, $1)

-- name: find_catalog_runs_to_complete
-- A catalog's runs without a participant id, of the benchmarks in $2: those that a board has shown with one,
-- and those that came under a floor by a move. The first condition spares a dataset, none of whose runs has an id.
SELECT r.external_id, e.participant_id
FROM run r
CROSS JOIN LATERAL (SELECT * FROM result WHERE external_id = r.external_id AND source_id = $1 LIMIT 1) x
LEFT JOIN LATERAL (
  SELECT t.participant_id FROM board b JOIN standing t ON t.board_id = b.id
  WHERE b.key = r.benchmark AND b.source_id = $1 AND t.submission_id = x.ordinal AND t.participant_id IS NOT NULL
  ORDER BY t.valid_from DESC LIMIT 1) e ON true
WHERE (EXISTS (SELECT FROM board WHERE source_id = $1) OR EXISTS (SELECT FROM catalog_key WHERE source_id = $1))
  AND r.participant_id IS NULL AND r.source_id = $1 AND r.benchmark = ANY ($2) AND x.figures_at IS NULL
  AND (e.participant_id IS NOT NULL OR NOT r.under_floor AND EXISTS (
    SELECT FROM comparison_group g JOIN suite s ON (s.benchmark, s.source_id, s.digest) = (g.benchmark, $1, g.workload)
    WHERE (g.benchmark, g.source_id, g.key) = (r.benchmark, $1, r.comparison_key) AND r.latency_ms < s.floor_ms))
