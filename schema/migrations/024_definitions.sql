-- Definitions get their periods, and what came from a catalog gets a flag in place of a time in 1970. Stored runs keep
-- the definition that they have.

ALTER TABLE benchmark ADD from_catalog boolean NOT NULL DEFAULT false;
ALTER TABLE result ADD from_catalog boolean NOT NULL DEFAULT false;
ALTER TABLE run ADD definition_name text, ADD visited_at timestamptz, ALTER basis DROP NOT NULL;

-- A catalog's times were divided by 1,000, which put the years 2020 to 2100 between these two days.
CREATE FUNCTION pg_temp.published_at(at timestamptz) RETURNS timestamptz LANGUAGE sql
AS $$ SELECT to_timestamp(extract(epoch FROM at) * 1000) WHERE at > '1970-01-19Z' AND at < '1970-02-18Z' $$;

UPDATE benchmark b SET from_catalog = true FROM checked k
WHERE (k.source_id, k.benchmark) = (b.source_id, b.key) AND pg_temp.published_at(k.definition_at) IS NOT NULL;
UPDATE checked SET definition_at = pg_temp.published_at(definition_at)
WHERE pg_temp.published_at(definition_at) IS NOT NULL;
UPDATE suite SET read_at = NULL WHERE pg_temp.published_at(read_at) IS NOT NULL;
UPDATE result SET from_catalog = true, verdict_at = pg_temp.published_at(verdict_at)
WHERE verdict_at < '1971-01-01Z' AND pg_temp.published_at(verdict_at) IS NOT NULL;
UPDATE result SET figures_at = NULL WHERE figures_at < '1971-01-01Z' AND pg_temp.published_at(figures_at) IS NOT NULL;
DROP FUNCTION pg_temp.published_at;

CREATE TABLE definition_period (
  source_id integer NOT NULL,
  benchmark text COLLATE "C" NOT NULL,
  place integer NOT NULL,
  name text NOT NULL,
  operation bytea NOT NULL REFERENCES manifest,
  suite bytea NOT NULL REFERENCES manifest,
  read_at timestamptz[] NOT NULL,
  PRIMARY KEY (benchmark, source_id, place),
  FOREIGN KEY (benchmark, source_id) REFERENCES benchmark
);

-- The last reading of each suite is known, and that is the one that decides. An earlier suite has the name that its
-- last run gives.
INSERT INTO definition_period
SELECT source_id, benchmark, row_number() OVER (PARTITION BY source_id, benchmark ORDER BY at, digest) - 1, name, operation,
       digest, ARRAY[at]
FROM (SELECT s.source_id, s.benchmark, s.digest,
             decode(substr(m.body::json #>> '{spec,operationSpecDigest}', 8), 'hex') AS operation,
             CASE WHEN s.digest = b.suite THEN present.last_at
                  WHEN s.read_at < present.first_at THEN s.read_at
                  -- Schema 2 knew only the present suite's time, which the others then got too. The adapter's note
                  -- has a reading of each.
                  ELSE (SELECT max(n.at) FROM adapter_note n
                        WHERE (n.source_id, n.scope, n.key) = (s.source_id, s.benchmark, 'definition')
                          AND n.value::json ->> 'suite' = 'sha256:' || encode(s.digest, 'hex')
                          AND s.read_at IS NOT NULL AND n.at < present.first_at) END AS at,
             coalesce((SELECT named.body::json #>> '{spec,sourceNative,benchmark}' FROM manifest named
                       WHERE s.digest IS DISTINCT FROM b.suite AND named.digest = (
                         SELECT r.digest FROM comparison_group g
                         JOIN run r ON (r.source_id, r.benchmark, r.comparison_key) = (g.source_id, g.benchmark, g.key)
                         WHERE (g.source_id, g.benchmark, g.workload) = (s.source_id, s.benchmark, s.digest)
                         ORDER BY r.observed_at DESC LIMIT 1)), b.name) AS name
      FROM suite s
      JOIN benchmark b ON (b.source_id, b.key) = (s.source_id, s.benchmark)
      JOIN manifest m ON m.digest = s.digest
      LEFT JOIN checked k ON (k.source_id, k.benchmark) = (s.source_id, s.benchmark)
      CROSS JOIN LATERAL (SELECT min(at) AS first_at, max(at) AS last_at
                          FROM (SELECT k.definition_at UNION ALL SELECT read_at FROM suite
                                WHERE (source_id, benchmark, digest) = (b.source_id, b.key, b.suite)) times (at)) present
      WHERE NOT b.from_catalog) known
WHERE at IS NOT NULL AND operation IN (SELECT digest FROM manifest);

DELETE FROM adapter_note WHERE key = 'objected';

-- The commit that first had a dataset's file becomes part of the archive.
INSERT INTO adapter_note (source_id, scope, key, at, value, task, path, body_hash)
SELECT source_id, scope, 'lasting/' || key, at, (value::json -> 'commit')::text, task, path, body_hash
FROM adapter_note WHERE starts_with(key, 'sha256:') AND value::json -> 'commit' IS NOT NULL;
