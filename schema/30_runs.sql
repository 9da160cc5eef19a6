-- Participants, their results, and the runs that hold each result's figures.

CREATE TABLE IF NOT EXISTS benchfeed.participant (
  source_id integer NOT NULL REFERENCES benchfeed.source,
  id text COLLATE "C" NOT NULL,
  name text NOT NULL,
  former_names text[] NOT NULL,
  cursor bigint NOT NULL,
  PRIMARY KEY (id, source_id)
);
COMMENT ON TABLE benchfeed.participant IS
  'A person, team or model that has results. Its names are derived from participant_name.';

CREATE TABLE IF NOT EXISTS benchfeed.participant_name (
  source_id integer NOT NULL,
  id text COLLATE "C" NOT NULL,
  name text NOT NULL,
  name_hash bytea NOT NULL,  -- a name may be too long for an index
  first_at timestamptz NOT NULL,
  last_at timestamptz NOT NULL,
  top_ordinal bigint,  -- the newest result that had the name, and when it did
  top_first_at timestamptz NOT NULL,
  top_last_at timestamptz NOT NULL,
  took_over boolean NOT NULL,  -- a result changed to this name
  gave_way boolean NOT NULL,   -- a result changed from this name
  PRIMARY KEY (id, source_id, name_hash)
) WITH (fillfactor = 70);
COMMENT ON TABLE benchfeed.participant_name IS 'Each name that a participant has had, and when it was seen.';

CREATE OR REPLACE VIEW benchfeed.participants AS
SELECT s.name AS source, p.id AS participant_id, p.name AS participant, p.former_names
FROM benchfeed.participant p
JOIN benchfeed.source s ON s.id = p.source_id;
COMMENT ON VIEW benchfeed.participants IS 'Every participant, with the present name and the former ones.';

CREATE TABLE IF NOT EXISTS benchfeed.result (
  source_id integer NOT NULL,
  external_id text COLLATE "C" NOT NULL,
  benchmark text COLLATE "C" NOT NULL,
  ordinal bigint,  -- its place in the source's list
  objection text,  -- why the source does not accept it
  presence text NOT NULL CHECK (presence IN ('listed', 'doubted', 'withdrawn')),
  override text CHECK (override IN ('retracted', 'reinstated')),
  override_reason text,
  participant_name text,  -- as the result last gave it
  verdict_at timestamptz NOT NULL,
  figures_at timestamptz,  -- null if only a catalog has given figures
  listed_at timestamptz,  -- the time that the list is ordered by; null if last read under schema 2
  absent_at timestamptz,  -- of the reading that found it missing
  task text COLLATE "C",  -- the last task that had it
  slot bytea,  -- a failed result can take the place of a passed one with the same slot
  last_revision bytea,  -- the last revision of the source that had it
  objected_participant_id text COLLATE "C",  -- whose it is, while the source objects to it
  from_catalog boolean NOT NULL DEFAULT false,  -- its verdict is a catalog's; any reading of the source outranks that
  PRIMARY KEY (external_id, source_id)
);
COMMENT ON TABLE benchfeed.result IS
  'What a source reports under one id: the facts that decide its current run''s state.';
CREATE INDEX IF NOT EXISTS result_by_ordinal ON benchfeed.result (benchmark, source_id, ordinal)
  WHERE ordinal IS NOT NULL;
CREATE INDEX IF NOT EXISTS result_doubted ON benchfeed.result (source_id) WHERE presence = 'doubted';
CREATE INDEX IF NOT EXISTS result_by_slot ON benchfeed.result (benchmark, source_id, slot) WHERE slot IS NOT NULL;
CREATE INDEX IF NOT EXISTS result_objected ON benchfeed.result (objected_participant_id, benchmark)
  WHERE objected_participant_id IS NOT NULL;

CREATE OR REPLACE FUNCTION benchfeed.is_ranked(state text, status text, latency_ns bigint) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT state = 'live' AND status = 'passed' AND latency_ns IS NOT NULL $$;

-- The run gave way to the same figures under the definition that they were measured with. Whether there is such a run
-- depends on the order of the readings, so users are not shown it.
CREATE OR REPLACE FUNCTION benchfeed.is_replaced(state text, reason text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT state = 'superseded' AND reason IS NOT NULL $$;

CREATE TABLE IF NOT EXISTS benchfeed.run (
  digest bytea PRIMARY KEY REFERENCES benchfeed.manifest,
  source_id integer NOT NULL,
  under_floor boolean NOT NULL,
  cursor bigint NOT NULL,
  latency_ns bigint,
  latency_ms double precision,  -- unrounded, for the floor
  score double precision,
  observed_at timestamptz NOT NULL,
  first_seen_at timestamptz NOT NULL,
  external_id text COLLATE "C" NOT NULL,
  benchmark text COLLATE "C" NOT NULL,
  participant_id text COLLATE "C",
  comparison_key bytea NOT NULL,
  implementation bytea NOT NULL,
  status text NOT NULL,
  state text NOT NULL CHECK (state IN ('live', 'held', 'retracted', 'superseded', 'outdated')),
  reason text,  -- why it is held or retracted
  fingerprint bytea NOT NULL,  -- of the result's own facts
  basis bytea,  -- of the definition that it came with and keeps; beside a definition_name, until that is read again
  measurement bytea,  -- of what was measured; if null, the latency and the environment tell
  revision bytea,     -- of the source's revision in which it was first seen, if it has revisions
  variant text COLLATE "C",  -- runs with one comparison key are ranked only within their variant
  -- How it came to be known. Of several ways, the first in this list counts.
  origin text NOT NULL DEFAULT 'poll' CHECK (origin IN ('poll', 'import', 'catalog', 'snapshot')),
  solution text COLLATE "C",  -- its name; a submission has none
  is_baseline boolean NOT NULL DEFAULT false,
  url text,  -- of the page that shows it; if null, its benchmark's does
  solution_url text,  -- of the solution's code
  definition_name text,  -- set if it belongs to the definition_period in which it finished
  visited_at timestamptz,  -- when the poll that first saw it began to read its benchmark
  finished_at timestamptz,  -- observed_at by our clock, if the source's was off then
  FOREIGN KEY (benchmark, source_id, comparison_key) REFERENCES benchfeed.comparison_group
);
COMMENT ON TABLE benchfeed.run IS
  'One version of a result''s figures. A result has one run at most that is not superseded.';
-- Superseded runs index as null, so a result has any number of those and at most one other run.
CREATE UNIQUE INDEX IF NOT EXISTS run_by_external_id
  ON benchfeed.run (external_id, source_id, (nullif(state <> 'superseded', false)));
-- Each run is in one of the next two, so a rank is counted without reading the table.
CREATE INDEX IF NOT EXISTS run_ranked ON benchfeed.run (comparison_key, latency_ns) INCLUDE (variant)
  WHERE benchfeed.is_ranked(state, status, latency_ns);
CREATE INDEX IF NOT EXISTS run_unranked ON benchfeed.run (comparison_key, observed_at)
  WHERE NOT benchfeed.is_ranked(state, status, latency_ns);
CREATE INDEX IF NOT EXISTS run_by_participant ON benchfeed.run (participant_id, source_id, observed_at);
CREATE INDEX IF NOT EXISTS run_by_variant ON benchfeed.run (comparison_key, variant) WHERE variant IS NOT NULL;
CREATE INDEX IF NOT EXISTS run_provisional ON benchfeed.run (source_id) WHERE num_nonnulls(definition_name, basis) = 2;

CREATE TABLE IF NOT EXISTS benchfeed.waiting_run (
  source_id integer NOT NULL,
  external_id text COLLATE "C" NOT NULL,
  benchmark text COLLATE "C" NOT NULL,
  observed_at timestamptz NOT NULL,
  manifests text NOT NULL,  -- JSON: the run's and then its parts, each as [kind, body, metadata]
  gpu text NOT NULL,
  stack text,
  is_newest boolean NOT NULL,  -- it is to be its result's current run
  -- The rest is as in the table run.
  fingerprint bytea NOT NULL,
  measurement bytea,
  participant_id text COLLATE "C",
  latency_ms double precision,
  score double precision,
  first_seen_at timestamptz NOT NULL,
  visited_at timestamptz,
  finished_at timestamptz,
  origin text NOT NULL,
  variant text COLLATE "C",
  solution text COLLATE "C",
  is_baseline boolean NOT NULL,
  url text,
  solution_url text
);
COMMENT ON TABLE benchfeed.waiting_run IS
  'Figures that finished after their benchmark''s definition was last read. The next reading makes them a run.';
CREATE INDEX IF NOT EXISTS waiting_run_by_result ON benchfeed.waiting_run (external_id, source_id);

CREATE TABLE IF NOT EXISTS benchfeed.note (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  run bytea NOT NULL REFERENCES benchfeed.run,
  at timestamptz NOT NULL DEFAULT now(),
  author text NOT NULL,
  text text NOT NULL
);
COMMENT ON TABLE benchfeed.note IS 'What an operator wrote about a run.';
CREATE INDEX IF NOT EXISTS note_by_run ON benchfeed.note (run);

-- All runs with a comparison key, found through run_ranked and run_unranked.
CREATE OR REPLACE FUNCTION benchfeed.runs_with_key(wanted bytea) RETURNS SETOF benchfeed.run
LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT * FROM benchfeed.run WHERE comparison_key = wanted AND benchfeed.is_ranked(state, status, latency_ns)
      UNION ALL
      SELECT * FROM benchfeed.run WHERE comparison_key = wanted AND NOT benchfeed.is_ranked(state, status, latency_ns) $$;

CREATE OR REPLACE VIEW benchfeed.run_record AS
SELECT r.digest, r.source_id, r.under_floor, r.cursor, r.latency_ns, r.latency_ms, r.score, r.observed_at,
       r.first_seen_at, r.external_id, r.benchmark, r.participant_id, r.comparison_key, r.implementation, r.status,
       r.state, r.reason, r.fingerprint, r.basis,
       s.name AS source, b.name AS benchmark_name, coalesce(p.name, x.participant_name) AS participant,
       p.cursor AS participant_cursor, g.gpu, g.stack,
       benchfeed.is_ranked(r.state, r.status, r.latency_ns) AS is_ranked,
       (SELECT coalesce(m.body::jsonb #> '{spec,sourceNative,metrics}', '{}')
        FROM benchfeed.manifest m WHERE m.digest = r.digest) AS metrics,
       r.origin,
       coalesce(r.latency_ns < u.bound_ms * 1e6, false) AS under_bound,
       r.variant, r.solution, r.is_baseline,
       coalesce(r.url, benchfeed.page_url(s.benchmark_pages, r.benchmark), s.url) AS url, r.solution_url,
       -- As shape_of(), which a role that may read only the views cannot call.
       (SELECT string_agg(a.key || '=' || a.value, ',' ORDER BY a.key COLLATE "C")
        FROM benchfeed.manifest m CROSS JOIN jsonb_each_text(benchfeed.axes_in(m.body, m.metadata)) a
        WHERE m.digest = g.workload AND b.suite IS NULL) AS shape
FROM benchfeed.run r
JOIN benchfeed.source s ON s.id = r.source_id
LEFT JOIN benchfeed.benchmark b ON (b.source_id, b.key) = (r.source_id, r.benchmark)
LEFT JOIN benchfeed.comparison_group g
  ON (g.source_id, g.benchmark, g.key) = (r.source_id, r.benchmark, r.comparison_key)
LEFT JOIN benchfeed.suite u ON (u.source_id, u.benchmark, u.digest) = (r.source_id, r.benchmark, g.workload)
LEFT JOIN benchfeed.result x ON (x.source_id, x.external_id) = (r.source_id, r.external_id)
LEFT JOIN benchfeed.participant p ON (p.source_id, p.id) = (r.source_id, r.participant_id);
COMMENT ON VIEW benchfeed.run_record IS 'Private. Each run with the names and metrics that belong to it.';

-- The rank is a subquery so that asking for one run does not rank all of them.
CREATE OR REPLACE VIEW benchfeed.runs AS
SELECT benchfeed.digest_text(digest) AS digest, source, external_id, benchmark_name AS benchmark,
       participant_id, participant, gpu, stack, benchfeed.digest_text(comparison_key) AS comparison_key,
       status, state,
       CASE WHEN is_ranked THEN (
         SELECT count(DISTINCT o.latency_ns) + 1 FROM benchfeed.run o
         WHERE o.comparison_key = r.comparison_key AND o.latency_ns < r.latency_ns
           AND o.variant IS NOT DISTINCT FROM r.variant AND benchfeed.is_ranked(o.state, o.status, o.latency_ns))
       END AS latency_rank,
       latency_ns, score, metrics, observed_at, first_seen_at, reason, benchmark AS benchmark_key,
       origin, under_bound, variant, solution, is_baseline, url, solution_url, shape
FROM benchfeed.run_record r
WHERE NOT benchfeed.is_replaced(state, reason);
COMMENT ON VIEW benchfeed.runs IS 'Every run, with its state and its rank among comparable runs.';

-- The source's own metrics in which two runs differ, as {name: [old, new]}. Null if there are none.
CREATE OR REPLACE FUNCTION benchfeed.changed_metrics(old_run text, new_run text) RETURNS json
LANGUAGE sql STABLE STRICT PARALLEL SAFE
AS $$ SELECT json_object_agg(key, json_build_array(old.value, new.value))
      FROM jsonb_each(benchfeed.whole_manifest(decode(substr(old_run, 8), 'hex')) #> '{spec,sourceNative,metrics}') old
      FULL JOIN jsonb_each(benchfeed.whole_manifest(decode(substr(new_run, 8), 'hex')) #> '{spec,sourceNative,metrics}') new
        USING (key)
      WHERE old.value IS DISTINCT FROM new.value $$;

-- The filters that the exports share. A null argument lets everything through.
CREATE OR REPLACE FUNCTION benchfeed.is_chosen(sources jsonb, benchmarks jsonb, source text, source_id integer, key text)
RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT (sources IS NULL OR sources ? source)
         AND (benchmarks IS NULL OR benchmarks @> jsonb_build_array(jsonb_build_object('source_id', source_id, 'key', key))) $$;

CREATE OR REPLACE FUNCTION benchfeed.chosen_runs(sources jsonb, benchmarks jsonb, who jsonb, since timestamptz, until timestamptz,
                                      after bigint)
RETURNS SETOF benchfeed.run_record LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT * FROM benchfeed.run_record r
      WHERE benchfeed.is_chosen(sources, benchmarks, r.source, r.source_id, r.benchmark)
        AND (who IS NULL OR (r.source_id, r.participant_id) = ((who ->> 'source_id')::integer, who ->> 'id'))
        AND (since IS NULL OR r.observed_at >= since) AND (until IS NULL OR r.observed_at < until)
        AND (after IS NULL OR r.cursor > after OR r.participant_cursor > after) $$;
