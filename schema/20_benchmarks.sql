-- Manifests, and the benchmarks that they define.

CREATE TABLE IF NOT EXISTS benchfeed.manifest (
  digest bytea PRIMARY KEY,
  cursor bigint NOT NULL,
  kind text COLLATE "C" NOT NULL,
  body text NOT NULL,  -- the hashed RFC 8785 text; jsonb would rewrite it
  metadata text NOT NULL,
  CONSTRAINT digest_matches_body CHECK (digest = sha256(convert_to(body, 'UTF8')))
);
COMMENT ON TABLE benchfeed.manifest IS 'Every manifest, stored once under the SHA-256 digest of its text.';
CREATE INDEX IF NOT EXISTS manifest_by_cursor ON benchfeed.manifest USING brin (cursor);

CREATE OR REPLACE FUNCTION benchfeed.whole_manifest(wanted bytea) RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT body::jsonb || jsonb_build_object('metadata', metadata::jsonb)
      FROM benchfeed.manifest WHERE digest = wanted $$;

CREATE OR REPLACE VIEW benchfeed.manifests AS
SELECT benchfeed.digest_text(digest) AS digest, kind,
       body::jsonb || jsonb_build_object('metadata', metadata::jsonb) AS manifest
FROM benchfeed.manifest;
COMMENT ON VIEW benchfeed.manifests IS 'Every manifest as JSON, with its digest and kind.';

CREATE TABLE IF NOT EXISTS benchfeed.benchmark (
  source_id integer NOT NULL REFERENCES benchfeed.source,
  key text COLLATE "C" NOT NULL,  -- such as kernel/4
  name text NOT NULL,
  operation bytea REFERENCES benchfeed.manifest,
  suite bytea REFERENCES benchfeed.manifest,  -- null where runs point to single cases
  facts jsonb,  -- from the adapter, for display: tags, description
  removed_at timestamptz,  -- when the source stopped listing it
  from_catalog boolean NOT NULL DEFAULT false,  -- only a catalog has defined it; any reading of the source outranks that
  PRIMARY KEY (key, source_id)
);
COMMENT ON TABLE benchfeed.benchmark IS 'One problem of a source, with its present definition.';
CREATE INDEX IF NOT EXISTS benchmark_by_name ON benchfeed.benchmark (lower(name COLLATE "C"));

CREATE TABLE IF NOT EXISTS benchfeed.suite (
  source_id integer NOT NULL,
  benchmark text COLLATE "C" NOT NULL,
  digest bytea NOT NULL REFERENCES benchfeed.manifest,
  floor_ms double precision,  -- a run under it is held
  bound_ms double precision,  -- the speed-of-light bound, comparable with a run's latency
  read_at timestamptz,  -- the newest reading of the bounds; for the present suite, checked.definition_at may be later
  PRIMARY KEY (benchmark, source_id, digest),
  FOREIGN KEY (benchmark, source_id) REFERENCES benchfeed.benchmark
);
COMMENT ON TABLE benchfeed.suite IS 'Each set of workloads that a benchmark has had, with its limits on latency.';

CREATE TABLE IF NOT EXISTS benchfeed.definition_period (
  source_id integer NOT NULL,
  benchmark text COLLATE "C" NOT NULL,
  place integer NOT NULL,  -- from 0, the oldest
  name text NOT NULL,
  operation bytea NOT NULL REFERENCES benchfeed.manifest,
  suite bytea NOT NULL REFERENCES benchfeed.manifest,
  read_at timestamptz[] NOT NULL,  -- ascending; for the present definition, checked.definition_at may be later
  PRIMARY KEY (benchmark, source_id, place),
  FOREIGN KEY (benchmark, source_id) REFERENCES benchfeed.benchmark
);
COMMENT ON TABLE benchfeed.definition_period IS
  'Readings in a row that gave one definition of a benchmark. A run belongs to the first at or after its finish.';

CREATE TABLE IF NOT EXISTS benchfeed.comparison_group (
  source_id integer NOT NULL,
  benchmark text COLLATE "C" NOT NULL,
  key bytea NOT NULL,
  operation bytea NOT NULL REFERENCES benchfeed.manifest,
  workload bytea NOT NULL REFERENCES benchfeed.manifest,
  protocol bytea NOT NULL REFERENCES benchfeed.manifest,
  environment bytea NOT NULL REFERENCES benchfeed.manifest,
  gpu text NOT NULL,
  stack text,
  PRIMARY KEY (benchmark, source_id, key),
  FOREIGN KEY (benchmark, source_id) REFERENCES benchfeed.benchmark
);
COMMENT ON TABLE benchfeed.comparison_group IS
  'What comparable runs share: operation, workload, protocol and environment.';

-- Until the source gives the key, such a benchmark is stored under catalog/NAME. The source may change the name later.
CREATE TABLE IF NOT EXISTS benchfeed.catalog_key (
  source_id integer NOT NULL REFERENCES benchfeed.source,
  catalog_key text COLLATE "C" NOT NULL,
  key text COLLATE "C" NOT NULL,
  PRIMARY KEY (catalog_key, source_id)
);
COMMENT ON TABLE benchfeed.catalog_key IS 'The source''s key for a benchmark that a catalog knew by name alone.';

CREATE OR REPLACE VIEW benchfeed.benchmarks AS
SELECT s.name AS source, b.name AS benchmark, b.key AS benchmark_key, b.facts ->> 'collection' AS collection,
       ARRAY(SELECT jsonb_array_elements_text(b.facts -> 'tags')) AS tags,
       (u.bound_ms::numeric * 1e6)::double precision AS bound_ns, b.removed_at, benchfeed.digest_text(b.suite) AS suite
FROM benchfeed.benchmark b
JOIN benchfeed.source s ON s.id = b.source_id
LEFT JOIN benchfeed.suite u ON (u.source_id, u.benchmark, u.digest) = (b.source_id, b.key, b.suite);
COMMENT ON VIEW benchfeed.benchmarks IS 'Every benchmark, with its collection, tags and speed-of-light bound.';

-- A single case's axes, with those values of its shape that are not integers. Null for a suite.
CREATE OR REPLACE FUNCTION benchfeed.axes_in(body text, metadata text) RETURNS jsonb LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT body::jsonb #> '{spec,axes}' || coalesce(metadata::jsonb -> 'labels', '{}') $$;

-- The same by digest. Not for views: it reads the table with the caller's rights, and a role may have only the views.
CREATE OR REPLACE FUNCTION benchfeed.axes_of(workload bytea) RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT benchfeed.axes_in(body, metadata) FROM benchfeed.manifest WHERE digest = workload $$;

-- Where runs point to single cases, the workloads are those that have a run.
CREATE OR REPLACE VIEW benchfeed.workloads AS
SELECT s.name AS source, b.name AS benchmark, benchfeed.digest_text(w.suite) AS suite, w.position, w.axes,
       ((w.figures ->> 'baseline_latency_ms')::numeric * 1e6)::double precision AS baseline_ns,
       ((w.figures ->> 'bound_ms')::numeric * 1e6)::double precision AS bound_ns, b.key AS benchmark_key
FROM benchfeed.benchmark b
JOIN benchfeed.source s ON s.id = b.source_id
CROSS JOIN LATERAL (
  SELECT u.digest AS suite, c.position::integer, c.workload -> 'axes' AS axes,
         CASE WHEN u.digest = b.suite THEN b.facts -> 'cases' -> (c.position::integer - 1) END AS figures
  FROM benchfeed.suite u
  JOIN benchfeed.manifest m ON m.digest = u.digest
  CROSS JOIN jsonb_array_elements(m.body::jsonb #> '{spec,cases}') WITH ORDINALITY c (workload, position)
  WHERE (u.source_id, u.benchmark) = (b.source_id, b.key)
  UNION ALL
  SELECT NULL, NULL, benchfeed.axes_in(m.body, m.metadata), NULL
  FROM benchfeed.manifest m
  WHERE m.kind = 'WorkloadCase'
    AND m.digest IN (SELECT workload FROM benchfeed.comparison_group WHERE (source_id, benchmark) = (b.source_id, b.key))) w;
COMMENT ON VIEW benchfeed.workloads IS
  'The cases of each benchmark. Only those of the present suite have a baseline and a bound.';

-- A single case's axes as batch=8,length=1024, and their sizes in that order. Null for a suite.
CREATE OR REPLACE FUNCTION benchfeed.shape_of(workload bytea) RETURNS TABLE (shape text, sizes numeric[])
LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT string_agg(key || '=' || (value #>> '{}'), ',' ORDER BY key COLLATE "C"),
             array_agg(CASE WHEN jsonb_typeof(value) = 'number' THEN value::numeric END ORDER BY key COLLATE "C")
      FROM jsonb_each(benchfeed.axes_of(workload)) $$;
