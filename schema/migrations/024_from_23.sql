-- From schema 23 to the tables of schema 24. The files in schema/ say what each table and column means.

-- ---- Clocks ----

-- Stored times are no longer moved, and clock_at counts polls alone.

DROP FUNCTION IF EXISTS mend_clock_skew, set_back;
DROP VIEW IF EXISTS clock_column;
UPDATE source SET clock_at = CASE WHEN first_poll_at IS NOT NULL THEN coalesce(last_success_at, clock_at) END;

-- ---- Credit ----

-- Each source's credit, and each run's solution and addresses.

ALTER TABLE source ADD url text, ADD attribution text, ADD terms text, ADD benchmark_pages text;
ALTER TABLE run ADD solution text COLLATE "C", ADD is_baseline boolean NOT NULL DEFAULT false, ADD url text,
  ADD solution_url text;

-- An archive that is only read never runs an adapter, which would fill these in.
UPDATE source s SET (url, attribution, terms, benchmark_pages) = (c.url, c.attribution, c.terms, c.benchmark_pages)
FROM (VALUES
  ('sol-execbench', 'https://research.nvidia.com/benchmarks/sol-execbench',
   'NVIDIA SOL-ExecBench', 'NVIDIA''s website terms', 'https://research.nvidia.com/benchmarks/sol-execbench/'),
  ('gpu-mode', 'https://www.gpumode.com',
   'GPU MODE', 'No published terms are known', 'https://www.gpumode.com/'),
  ('flashinfer-bench', 'https://huggingface.co/datasets/flashinfer-ai/flashinfer-trace',
   'FlashInfer-Bench', 'Apache-2.0', NULL)
) c (name, url, attribution, terms, benchmark_pages)
WHERE s.name = c.name;

-- A trace's id has its solution's name. Its addresses come with a replay or the next backfill.
UPDATE run SET solution = substring(external_id FROM '^trace/(.{1,99})/[0-9a-f]{16}$') WHERE external_id LIKE 'trace/%';

-- A manifest's role is that of the first solution with its digest, so it counts only for that one.
UPDATE run r SET is_baseline = true FROM manifest m
WHERE r.solution IS NOT NULL AND m.digest = r.implementation
  AND m.metadata::json ->> 'title' = r.solution AND m.metadata::json #>> '{labels,role}' = 'baseline';

-- ---- Definitions ----

-- Definitions get their periods, and what came from a catalog gets a flag in place of a time in 1970. Stored runs keep
-- the definition that they have, unless the readings speak against it.

ALTER TABLE benchmark ADD from_catalog boolean NOT NULL DEFAULT false;
ALTER TABLE result ADD from_catalog boolean NOT NULL DEFAULT false;
ALTER TABLE run ADD definition_name text, ADD visited_at timestamptz, ADD finished_at timestamptz, ALTER basis DROP NOT NULL;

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

-- The adapter's notes have the first reading of each definition. A file without a date is no reading.
CREATE TEMP TABLE noted ON COMMIT DROP AS
SELECT source_id, scope AS benchmark, at, decode(substr(value::json ->> 'suite', 8), 'hex') AS suite
FROM adapter_note WHERE key = 'definition' AND value::json ->> 'suite' IS NOT NULL;
CREATE INDEX ON noted (benchmark, source_id, at);

-- Each suite has the time of its last reading. Schema 2 knew only the present suite's, which the others then got too.
-- So the time may be too late, and is a reading only where the notes agree.
CREATE TEMP TABLE last_read ON COMMIT DROP AS
SELECT s.source_id, s.benchmark, s.digest AS suite, known.at,
       s.digest = b.suite OR (s.read_at < present.read_at AND s.digest = coalesce(
         (SELECT suite FROM noted n WHERE (n.source_id, n.benchmark) = (s.source_id, s.benchmark) AND n.at <= known.at
            AND EXISTS (SELECT FROM noted WHERE (source_id, benchmark, suite) = (s.source_id, s.benchmark, s.digest))
          ORDER BY n.at DESC LIMIT 1), s.digest)) AS is_reading
FROM suite s
JOIN benchmark b ON (b.source_id, b.key) = (s.source_id, s.benchmark) AND NOT b.from_catalog
LEFT JOIN checked k ON (k.source_id, k.benchmark) = (s.source_id, s.benchmark)
CROSS JOIN LATERAL (SELECT greatest(max(read_at), k.definition_at) AS read_at FROM suite
                    WHERE (source_id, benchmark, digest) = (b.source_id, b.key, b.suite)) present
CROSS JOIN LATERAL (SELECT CASE WHEN s.digest = b.suite THEN present.read_at ELSE s.read_at END AS at) known
WHERE known.at IS NOT NULL;

-- A reading has the name that the next change left behind. A suite that only a merge brought has its last run's.
INSERT INTO definition_period
WITH reading AS (
  SELECT DISTINCT ON (t.source_id, t.benchmark, t.at) t.*,
         decode(substr(m.body::json #>> '{spec,operationSpecDigest}', 8), 'hex') AS operation,
         coalesce((SELECT e.detail ->> 'previous_name' FROM event e
                   WHERE (e.source_id, e.benchmark, e.kind) = (t.source_id, t.benchmark, 'benchmark.changed')
                     AND e.at > t.at AND e.detail ->> 'previous_suite' = 'sha256:' || encode(t.suite, 'hex')
                   ORDER BY e.at, e.id LIMIT 1),
                  (SELECT named.body::json #>> '{spec,sourceNative,benchmark}' FROM manifest named
                   WHERE t.suite IS DISTINCT FROM b.suite AND named.digest = (
                     SELECT r.digest FROM comparison_group g
                     JOIN run r ON (r.source_id, r.benchmark, r.comparison_key) = (g.source_id, g.benchmark, g.key)
                     WHERE (g.source_id, g.benchmark, g.workload) = (t.source_id, t.benchmark, t.suite)
                     ORDER BY r.observed_at DESC LIMIT 1)), b.name) AS name
  FROM (SELECT source_id, benchmark, at, suite FROM last_read WHERE is_reading
        UNION
        SELECT * FROM noted n WHERE NOT EXISTS (
          SELECT FROM reply WHERE (source_id, scope, effective_at, origin) = (n.source_id, n.benchmark, n.at, 'undated import'))) t
  JOIN benchmark b ON (b.source_id, b.key) = (t.source_id, t.benchmark) AND NOT b.from_catalog
  JOIN manifest m ON m.digest = t.suite
  ORDER BY t.source_id, t.benchmark, t.at, t.suite = b.suite DESC, t.suite
), compared AS (
  SELECT *, (name, suite) IS DISTINCT FROM (lag(name) OVER in_time, lag(suite) OVER in_time) AS begins
  FROM reading WHERE operation IN (SELECT digest FROM manifest)
  WINDOW in_time AS (PARTITION BY source_id, benchmark ORDER BY at)
)
SELECT source_id, benchmark, place, name, operation, suite, array_agg(at ORDER BY at)
FROM (SELECT *, count(*) FILTER (WHERE begins) OVER (PARTITION BY source_id, benchmark ORDER BY at) - 1 AS place
      FROM compared) numbered
GROUP BY source_id, benchmark, place, name, operation, suite;

-- A run got the definition that had been read last, even if that was before it finished, or long after. Such a run
-- becomes provisional, and the next pass puts it right. Changed figures count as finished when the poll that found them
-- began. A catalog's run has its suite for a basis.
UPDATE run r SET definition_name = m.body::json #>> '{spec,sourceNative,benchmark}', visited_at = later.visited_at
FROM comparison_group g, last_read l, manifest m, run same
LEFT JOIN LATERAL (
  SELECT (SELECT started_at FROM pass p WHERE p.source_id = same.source_id AND p.kind IN ('tick', 'backfill')
            AND same.origin = 'poll' AND same.first_seen_at BETWEEN p.started_at AND p.ended_at
          ORDER BY started_at LIMIT 1) AS visited_at, true AS is_later
  FROM run first WHERE (first.source_id, first.external_id) = (same.source_id, same.external_id)
    AND first.first_seen_at < same.first_seen_at AND first.latency_ms <> same.latency_ms LIMIT 1) later ON true
WHERE same.digest = r.digest AND m.digest = r.digest AND r.basis <> g.workload
  AND (r.state <> 'superseded' OR r.reason IS NULL)
  AND (g.source_id, g.benchmark, g.key) = (r.source_id, r.benchmark, r.comparison_key)
  AND (l.source_id, l.benchmark, l.suite) = (g.source_id, g.benchmark, g.workload)
  AND (l.at < coalesce(later.visited_at, least(r.observed_at, r.first_seen_at)) OR later.is_later IS NULL AND EXISTS (
    SELECT FROM definition_period p WHERE (p.source_id, p.benchmark) = (r.source_id, r.benchmark) AND p.suite <> g.workload
      AND least(r.observed_at, r.first_seen_at) BETWEEN p.read_at[1] AND p.read_at[cardinality(p.read_at)]));

DELETE FROM adapter_note WHERE key = 'objected';

-- The commit that first had a dataset's file becomes part of the archive.
INSERT INTO adapter_note (source_id, scope, key, at, value, task, path, body_hash)
SELECT source_id, scope, 'lasting/' || key, at, (value::json -> 'commit')::text, task, path, body_hash
FROM adapter_note WHERE starts_with(key, 'sha256:') AND value::json -> 'commit' IS NOT NULL;

-- ---- Figures ----

-- Earlier releases stored figures of any size, and arithmetic on those overflows. A run's manifest keeps its own.

UPDATE run SET score = NULL WHERE score <> 0 AND abs(score) NOT BETWEEN 1e-30 AND 1e30;
UPDATE standing SET score = NULL WHERE score <> 0 AND abs(score) NOT BETWEEN 1e-30 AND 1e30;
UPDATE shown_entry SET score = NULL WHERE score <> 0 AND abs(score) NOT BETWEEN 1e-30 AND 1e30;
UPDATE suite SET floor_ms = NULL WHERE floor_ms <> 0 AND abs(floor_ms) NOT BETWEEN 1e-30 AND 9e9;
UPDATE suite SET bound_ms = NULL WHERE bound_ms <> 0 AND abs(bound_ms) NOT BETWEEN 1e-30 AND 9e9;

WITH cases AS (
  SELECT source_id, key, position, figures,
         jsonb_path_exists(figures, '$.* ? (@ != 0 && (@.abs() < 1e-30 || @.abs() > 9e9))') AS is_extreme
  FROM benchmark, jsonb_array_elements(facts -> 'cases') WITH ORDINALITY c (figures, position)
  WHERE jsonb_typeof(facts -> 'cases') = 'array'
), mended AS (
  UPDATE benchmark b SET facts = jsonb_set(facts, '{cases}', n.cases)
  FROM (SELECT source_id, key, jsonb_agg(CASE WHEN is_extreme THEN '{}' ELSE figures END ORDER BY position) AS cases
        FROM cases GROUP BY source_id, key HAVING bool_or(is_extreme)) n
  WHERE (b.source_id, b.key) = (n.source_id, n.key)
  RETURNING b.source_id, b.key, b.suite)
UPDATE suite u SET bound_ms = NULL FROM mended m WHERE (u.source_id, u.benchmark, u.digest) = (m.source_id, m.key, m.suite);

-- ---- Rows from schema 2 ----

-- Gives rows from schema 2 the form of later ones. A database at schema 23 may still hold such rows.

-- Schema 2 did not say whether the previous leader had left the board. The higher score always won then, so one with a
-- better score than the new leader's had left, and any other came second.
UPDATE event SET detail = detail || CASE
  WHEN (detail #>> '{previous_leader,score}')::float8 > (detail ->> 'score')::float8 THEN '{"previous_leader_left": true}'
  WHEN detail ? 'previous_leader' THEN jsonb_build_object('previous_leader_left', false, 'second', detail -> 'previous_leader')
  ELSE '{"previous_leader_left": false}' END
WHERE kind = 'leader.changed' AND NOT detail ? 'previous_leader_left';

-- Schema 2 kept the time of an absence in verdict_at. The microsecond keeps it apart from the list's reading of that
-- time, which would be judged again.
UPDATE result SET absent_at = verdict_at + interval '1 microsecond' WHERE presence <> 'listed' AND absent_at IS NULL;

-- The upgrade from schema 2 marks every long list as once full, also where the source has no pages.
UPDATE listing l SET filled_at = NULL
WHERE filled_at = 'epoch' AND EXISTS (SELECT FROM list_reading r WHERE (r.source_id, r.benchmark) = (l.source_id, l.benchmark)
                                      AND r.lowest_listed_at = 'epoch');

-- ---- Other columns ----

ALTER TABLE board ADD unreported_since timestamptz;
ALTER TABLE counter ADD place text;  -- unknown: this database may itself have just been restored
ALTER TABLE source ADD is_own boolean NOT NULL DEFAULT false;
ALTER TABLE target ADD gone_url_hash text;
ALTER TABLE run DROP CONSTRAINT run_state_check,
  ADD CONSTRAINT run_state_check CHECK (state IN ('live', 'held', 'retracted', 'superseded', 'outdated'));
DROP FUNCTION IF EXISTS solution_name;
