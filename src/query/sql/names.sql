-- In each statement, $1 is the sources' names as a JSON array, or null for all, and $2 is what was typed.

-- name: find_benchmarks
-- This only narrows the choice; bf_text_match decides.
SELECT json_agg(json_build_object('source_id', s.id, 'source', s.name, 'key', n.key, 'name', n.name,
                                  'label', format('%s (%s of %s)', n.name, n.key, s.name))
                ORDER BY n.name COLLATE "C", s.name, n.key)
FROM (SELECT DISTINCT ON (source_id, key) source_id, key, name
      FROM (SELECT source_id, key, name, 0 AS preference FROM benchmark
            UNION ALL
            SELECT source_id, key, name, 2 - is_default::int FROM board) named
      WHERE key = $2 OR $2 ~ '[*?[]' OR strpos(lower(name COLLATE "C"), lower($2 COLLATE "C")) > 0
      ORDER BY source_id, key, name = $2 DESC, preference) n
JOIN source s ON s.id = n.source_id
WHERE $1 IS NULL OR $1::jsonb ? s.name

-- name: find_users
SELECT json_agg(json_build_object('source_id', source_id, 'source', source, 'id', id, 'name', name,
                                  'label', format('%s (id:%s of %s)', name, id, source)) ORDER BY source, id)
FROM (SELECT p.source_id, s.name AS source, p.id, p.name
      FROM participant p
      JOIN source s ON s.id = p.source_id
      CROSS JOIN LATERAL (SELECT CASE
        WHEN 'id:' || p.id = $2 THEN 1
        WHEN p.name = $2 THEN 2
        WHEN $2 = ANY (p.former_names) THEN 3
        WHEN lower(p.name) = lower($2) THEN 4
        WHEN p.former_names <> '{}' AND lower($2) IN (SELECT lower(n) FROM unnest(p.former_names) n) THEN 5
      END AS distance) d
      WHERE d.distance IS NOT NULL AND ($1 IS NULL OR $1::jsonb ? s.name)
      ORDER BY d.distance FETCH FIRST 1 ROW WITH TIES) closest

-- name: find_runs_by_external_id
SELECT json_agg(json_build_object('digest', digest_text(r.digest),
                                  'label', format('%s of %s', r.external_id, s.name)) ORDER BY s.name)
FROM source s
CROSS JOIN LATERAL (SELECT digest, external_id FROM run
                    WHERE source_id = s.id AND external_id = $2 AND state <> 'superseded' LIMIT 1) r
WHERE $1 IS NULL OR $1::jsonb ? s.name

-- name: find_runs_by_number
-- A number follows a prefix and a slash. The recursion hops through the index from one prefix to the next:
-- '0' is the character after the slash.
WITH RECURSIVE prefix (source_id, source, text) AS (
  SELECT id, name, '' COLLATE "C" FROM source s
  WHERE ($1 IS NULL OR $1::jsonb ? name)
    AND (SELECT ordinal FROM result WHERE source_id = s.id AND ordinal IS NOT NULL
         ORDER BY benchmark, ordinal LIMIT 1) IS NOT NULL
  UNION ALL
  SELECT p.source_id, p.source, split_part(following.external_id, '/', 1)
  FROM prefix p
  CROSS JOIN LATERAL (SELECT external_id FROM result
                      WHERE source_id = p.source_id AND external_id >= p.text || '0'
                      ORDER BY external_id LIMIT 1) following
)
SELECT json_agg(json_build_object('digest', digest_text(r.digest),
                                  'label', format('%s of %s', r.external_id, p.source)) ORDER BY p.source, p.text)
FROM prefix p
CROSS JOIN LATERAL (SELECT digest, external_id FROM run
                    WHERE source_id = p.source_id AND external_id = p.text || '/' || $2 AND state <> 'superseded'
                    LIMIT 1) r

-- name: find_runs_by_digest
-- $2 is up to 64 hexadecimal digits.
SELECT json_agg(json_build_object('digest', digest_text(digest),
                                  'label', format('%s (%s)', left(digest_text(digest), 23), external_id)))
FROM (SELECT digest, external_id FROM run
      WHERE digest BETWEEN decode(rpad($2, 64, '0'), 'hex') AND decode(rpad($2, 64, 'f'), 'hex')
        AND ($1 IS NULL OR source_id = ANY (ARRAY(SELECT id FROM source WHERE $1::jsonb ? name)))
      ORDER BY digest LIMIT 11) r
