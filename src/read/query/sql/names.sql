-- In each statement, $1 is the sources' names as a JSON array, or null for all, and $2 is what was typed.

-- name: find_benchmarks
-- For a glob this gives all, and bf_text_match decides. Only without an exact match are all names read.
WITH named AS NOT MATERIALIZED (
  SELECT n.*, s.name AS source
  FROM (SELECT source_id, key, name, false AS is_collection, 0 AS preference FROM benchmark
        UNION ALL
        SELECT source_id, key, name, is_collection, 2 - is_default::int FROM board) n
  JOIN source s ON s.id = n.source_id
  WHERE $1 IS NULL OR $1::jsonb ? s.name
), exact AS (
  -- Both values of is_collection are named because the index of the boards' names starts with it.
  SELECT * FROM named
  WHERE key = $2 OR is_collection IN (true, false) AND lower(name COLLATE "C") = lower($2 COLLATE "C")
  ORDER BY $2 IN (key, name COLLATE "C") DESC FETCH FIRST 1 ROW WITH TIES
)
SELECT json_agg(json_build_object('source_id', source_id, 'source', source, 'key', key, 'name', name, 'exact_name', key,
                                  'is_same', key = btrim($2) OR folded(name) = folded($2),
                                  'label', format('%s (%s of %s)', name, key, source))
                ORDER BY name COLLATE "C", source, key)
FROM (SELECT DISTINCT ON (source_id, key) *
      FROM (SELECT * FROM exact
            UNION ALL
            SELECT * FROM named
            WHERE NOT EXISTS (SELECT FROM exact)
              AND ($2 ~ '[*?[]' OR key = btrim($2) OR strpos(unaccented(name), nullif(unaccented($2), '')) > 0)) matching
      ORDER BY source_id, key, preference) candidate

-- name: find_similar_benchmarks
-- For a name that matches none: those that have the most of its trigrams, and at least two in five.
WITH trigram AS MATERIALIZED (
  SELECT DISTINCT substr(typed, start, 3) AS letters
  FROM array_to_string(words_of(left($2, 200)), '') typed, generate_series(1, length(typed) - 2) start
), named AS MATERIALIZED (
  SELECT s.name AS source, n.key, n.name, array_to_string(words_of(n.name), '') AS plain
  FROM (SELECT source_id, key, name FROM findable_benchmark UNION SELECT source_id, key, name FROM board WHERE is_collection) n
  JOIN source s ON s.id = n.source_id
  WHERE $1 IS NULL OR $1::jsonb ? s.name
)
SELECT json_agg(json_build_object('source', source, 'exact_name', key, 'label', format('%s (%s of %s)', name, key, source))
                ORDER BY length(name), name COLLATE "C", source, key)
FROM (SELECT source, key, name FROM named JOIN trigram ON strpos(plain, letters) > 0
      GROUP BY source, key, name HAVING count(*) >= 0.4 * (SELECT count(*) FROM trigram)
      ORDER BY count(*) DESC FETCH FIRST 1 ROW WITH TIES) closest

-- name: find_users
-- From id:5 or a name. A present name wins over a former one, and the same letter case over another.
SELECT json_agg(json_build_object('source_id', source_id, 'source', source, 'id', id, 'name', name, 'exact_name', 'id:' || id,
                                  'label', format('%s (id:%s of %s)', name, id, source)) ORDER BY source, id)
FROM (SELECT p.source_id, s.name AS source, p.id, p.name
      FROM participant p
      JOIN source s ON s.id = p.source_id
      CROSS JOIN LATERAL (SELECT CASE
        WHEN 'id:' || p.id = btrim($2) THEN 1
        WHEN p.name = $2 THEN 2
        WHEN $2 = ANY (p.former_names) THEN 3
        WHEN p.name = btrim($2) THEN 4
        WHEN folded(p.name) = folded($2) THEN 5
        WHEN p.former_names <> '{}' AND folded($2) IN (SELECT folded(n) FROM unnest(p.former_names) n) THEN 6
        WHEN unaccented(p.name) = unaccented($2) THEN 7
      END AS distance) d
      WHERE d.distance IS NOT NULL AND (NOT starts_with($2, 'id:') OR p.id = btrim(substr($2, 4)))
        AND ($1 IS NULL OR $1::jsonb ? s.name)
      ORDER BY d.distance FETCH FIRST 1 ROW WITH TIES) closest

-- name: find_runs_by_external_id
-- Without an exact match, the last parts of an id may have been left out.
SELECT json_agg(json_build_object('digest', digest_text(r.digest), 'exact_name', digest_text(r.digest),
                                  'label', format('%s of %s', r.external_id, s.name)) ORDER BY s.name)
FROM (SELECT *, external_id = $2 AS is_exact
      FROM (SELECT digest, external_id, source_id FROM run
            WHERE external_id >= $2 AND external_id < $2 || '0' AND starts_with(external_id || '/', $2 || '/')
              AND state <> 'superseded'
              AND ($1 IS NULL OR source_id = ANY (ARRAY(SELECT id FROM source WHERE $1::jsonb ? name)))
            ORDER BY external_id LIMIT 11) near
      ORDER BY is_exact DESC FETCH FIRST 1 ROW WITH TIES) r
JOIN source s ON s.id = r.source_id

-- name: find_runs_by_number
-- A number follows a prefix and a slash, and more may follow another. The recursion hops through the index from
-- one prefix to the next: '0' is the character after the slash.
WITH RECURSIVE prefix (text) AS (
  SELECT split_part(min(external_id), '/', 1) FROM result
  UNION ALL
  SELECT (SELECT split_part(min(external_id), '/', 1) FROM result WHERE external_id >= p.text || '0')
  FROM prefix p WHERE p.text IS NOT NULL
)
SELECT json_agg(json_build_object('digest', digest_text(r.digest), 'exact_name', digest_text(r.digest),
                                  'label', format('%s of %s', r.external_id, s.name)) ORDER BY s.name, r.external_id)
FROM (SELECT text || '/' || $2 AS id FROM prefix) p
CROSS JOIN LATERAL (SELECT digest, external_id, source_id FROM run
                    WHERE external_id >= p.id AND external_id < p.id || '0' AND state <> 'superseded' OFFSET 0) r
JOIN source s ON s.id = r.source_id
WHERE starts_with(r.external_id || '/', p.id || '/') AND ($1 IS NULL OR $1::jsonb ? s.name)

-- name: find_runs_by_digest
-- $2 is up to 64 hexadecimal digits.
SELECT json_agg(json_build_object('digest', digest_text(digest), 'exact_name', digest_text(digest),
                                  'label', format('%s (%s)', left(digest_text(digest), 23), external_id)))
FROM (SELECT digest, external_id FROM run
      WHERE digest BETWEEN decode(rpad($2, 64, '0'), 'hex') AND decode(rpad($2, 64, 'f'), 'hex')
        AND ($1 IS NULL OR source_id = ANY (ARRAY(SELECT id FROM source WHERE $1::jsonb ? name)))
      ORDER BY digest LIMIT 11) r
