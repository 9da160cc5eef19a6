-- The views with plural names are the interface. Those with singular names, and the functions, are private.

CREATE FUNCTION benchfeed.digest_text(digest bytea) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT 'sha256:' || pg_catalog.encode(digest, 'hex') $$;

CREATE FUNCTION benchfeed.instant_text(at timestamptz) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT pg_catalog.to_char(at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"') $$;

-- Sorts v1.10 after v1.9. Null for a stack without a number.
CREATE FUNCTION benchfeed.stack_version(stack text) RETURNS integer[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT string_to_array(substring(stack FROM '[0-9]{1,9}(?:[.][0-9]{1,9})*'), '.')::integer[] $$;

-- One member of each object in a JSON array. The planner evaluates this, and so can choose an index.
CREATE FUNCTION benchfeed.members(objects jsonb, name text) RETURNS text[]
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
AS $$ SELECT ARRAY(SELECT object ->> name FROM jsonb_array_elements(objects) object) $$;

CREATE FUNCTION benchfeed.whole_manifest(wanted bytea) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT body::jsonb || jsonb_build_object('metadata', metadata::jsonb)
      FROM benchfeed.manifest WHERE digest = wanted $$;

-- Through both of the indexes that share a comparison key's runs between them.
CREATE FUNCTION benchfeed.runs_with_key(wanted bytea) RETURNS SETOF benchfeed.run
LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT * FROM benchfeed.run WHERE comparison_key = wanted AND benchfeed.is_ranked(state, status, latency_ns)
      UNION ALL
      SELECT * FROM benchfeed.run WHERE comparison_key = wanted AND NOT benchfeed.is_ranked(state, status, latency_ns) $$;

-- Views --------------------------------------------------------------------------------------------------

CREATE VIEW benchfeed.manifests AS
SELECT benchfeed.digest_text(digest) AS digest, kind,
       body::jsonb || jsonb_build_object('metadata', metadata::jsonb) AS manifest
FROM benchfeed.manifest;

CREATE VIEW benchfeed.run_record AS
SELECT r.*, s.name AS source, b.name AS benchmark_name, coalesce(p.name, x.participant_name) AS participant,
       p.cursor AS participant_cursor, g.gpu, g.stack,
       benchfeed.is_ranked(r.state, r.status, r.latency_ns) AS is_ranked,
       (SELECT coalesce(m.body::jsonb #> '{spec,sourceNative,metrics}', '{}')
        FROM benchfeed.manifest m WHERE m.digest = r.digest) AS metrics
FROM benchfeed.run r
JOIN benchfeed.source s ON s.id = r.source_id
LEFT JOIN benchfeed.benchmark b ON (b.source_id, b.key) = (r.source_id, r.benchmark)
LEFT JOIN benchfeed.comparison_group g
  ON (g.source_id, g.benchmark, g.key) = (r.source_id, r.benchmark, r.comparison_key)
LEFT JOIN benchfeed.result x ON (x.source_id, x.external_id) = (r.source_id, r.external_id)
LEFT JOIN benchfeed.participant p ON (p.source_id, p.id) = (r.source_id, r.participant_id);

-- The rank is a subquery so that asking for one run does not rank all of them.
CREATE VIEW benchfeed.runs AS
SELECT benchfeed.digest_text(digest) AS digest, source, external_id, benchmark_name AS benchmark,
       participant_id, participant, gpu, stack, benchfeed.digest_text(comparison_key) AS comparison_key,
       status, state,
       CASE WHEN is_ranked THEN (
         SELECT count(DISTINCT o.latency_ns) + 1 FROM benchfeed.run o
         WHERE o.comparison_key = r.comparison_key AND o.latency_ns < r.latency_ns
           AND benchfeed.is_ranked(o.state, o.status, o.latency_ns))
       END AS latency_rank,
       latency_ns, score, metrics, observed_at, first_seen_at, reason, benchmark AS benchmark_key
FROM benchfeed.run_record r;

CREATE VIEW benchfeed.standing_record AS
SELECT t.*, b.source_id, s.name AS source, b.key AS board_key, b.name AS board, b.gpu, b.stack,
       coalesce(p.name, t.name) AS participant, p.cursor AS participant_cursor
FROM benchfeed.standing t
JOIN benchfeed.board b ON b.id = t.board_id
JOIN benchfeed.source s ON s.id = b.source_id
LEFT JOIN benchfeed.participant p ON (p.source_id, p.id) = (b.source_id, t.participant_id);

CREATE VIEW benchfeed.standings AS
SELECT source, board, gpu, stack, participant_id, participant, is_reference, rank, score, latency_ns, metrics,
       submission_id, submitted_at, valid_from, valid_to, board_key
FROM benchfeed.standing_record;

CREATE VIEW benchfeed.boards AS
SELECT s.name AS source, b.name AS board, b.key AS board_key, b.gpu, b.stack, b.is_collection, read.*
FROM benchfeed.board b
JOIN benchfeed.source s ON s.id = b.source_id
CROSS JOIN LATERAL (SELECT min(first_read_at) AS first_read_at, max(last_read_at) AS last_read_at
                    FROM benchfeed.board_span WHERE board_id = b.id) read;

CREATE VIEW benchfeed.events AS
SELECT e.id, e.at, s.name AS source, e.kind, e.subject, e.detail
FROM benchfeed.event e
JOIN benchfeed.source s ON s.id = e.source_id;

CREATE VIEW benchfeed.rejects AS
SELECT s.name AS source, r.url, r.item, r.reason, r.first_seen_at, r.resolved_at
FROM benchfeed.reject r
JOIN benchfeed.source s ON s.id = r.source_id;

CREATE VIEW benchfeed.participants AS
SELECT s.name AS source, p.id AS participant_id, p.name AS participant, p.former_names
FROM benchfeed.participant p
JOIN benchfeed.source s ON s.id = p.source_id;

-- Where rows may be missing: strictly between two ids, or before the oldest one read if `after_id` is null.
CREATE VIEW benchfeed.gaps AS
SELECT s.name AS source, b.name AS benchmark, c.after_id, c.after_at, c.before_id, c.before_at
FROM (SELECT source_id, benchmark, lag(to_ordinal) OVER ranges AS after_id, lag(to_at) OVER ranges AS after_at,
             from_ordinal AS before_id, from_at AS before_at
      FROM benchfeed.coverage
      WINDOW ranges AS (PARTITION BY source_id, benchmark ORDER BY to_ordinal)) c
JOIN benchfeed.benchmark b ON (b.source_id, b.key) = (c.source_id, c.benchmark)
JOIN benchfeed.source s ON s.id = c.source_id
WHERE c.before_id IS NOT NULL;

-- Filters that the exports share. A null argument lets everything through ---------------------------------

CREATE FUNCTION benchfeed.is_chosen(sources jsonb, benchmarks jsonb, source text, source_id integer, key text)
RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT (sources IS NULL OR sources ? source)
         AND (benchmarks IS NULL OR benchmarks @> jsonb_build_array(jsonb_build_object('source_id', source_id, 'key', key))) $$;

CREATE FUNCTION benchfeed.chosen_runs(sources jsonb, benchmarks jsonb, who jsonb, since timestamptz, until timestamptz,
                                      after bigint)
RETURNS SETOF benchfeed.run_record LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT * FROM benchfeed.run_record r
      WHERE benchfeed.is_chosen(sources, benchmarks, r.source, r.source_id, r.benchmark)
        AND (who IS NULL OR (r.source_id, r.participant_id) = ((who ->> 'source_id')::integer, who ->> 'id'))
        AND (since IS NULL OR r.observed_at >= since) AND (until IS NULL OR r.observed_at < until)
        AND (after IS NULL OR r.cursor > after OR r.participant_cursor > after) $$;
