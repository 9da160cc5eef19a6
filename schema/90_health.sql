-- How polling went, and the warnings that tell a reader how far to trust what is stored.

CREATE TABLE IF NOT EXISTS benchfeed.pass (
  cycle bigint NOT NULL,
  started_at timestamptz NOT NULL,
  ended_at timestamptz NOT NULL,
  overdue_at timestamptz,  -- when the next poll counts as overdue; null unless this pass was a poll
  requests bigint NOT NULL,
  new bigint NOT NULL,
  failed bigint NOT NULL,
  source_id integer NOT NULL,
  ended_early boolean NOT NULL,
  kind text COLLATE "C" NOT NULL CHECK (kind IN ('tick', 'backfill', 'import', 'replay')),
  error text,
  PRIMARY KEY (cycle, source_id)
);
COMMENT ON TABLE benchfeed.pass IS 'One round over a source: a poll, an import or a replay.';

CREATE OR REPLACE VIEW benchfeed.passes AS
SELECT s.name AS source, p.cycle, p.started_at,
       (extract(epoch FROM p.ended_at - p.started_at) * 1000)::bigint AS duration_ms,
       p.requests, p.new, p.failed, p.error, p.kind
FROM benchfeed.pass p JOIN benchfeed.source s ON s.id = p.source_id;
COMMENT ON VIEW benchfeed.passes IS 'Each recent round over a source, with its duration, counts and error.';

CREATE TABLE IF NOT EXISTS benchfeed.database_outage (
  source_id integer NOT NULL,
  started_at timestamptz NOT NULL,
  ended_at timestamptz NOT NULL,
  error text NOT NULL,
  PRIMARY KEY (started_at, source_id)
);
COMMENT ON TABLE benchfeed.database_outage IS
  'A period in which a daemon could not reach the database, written afterwards.';

-- The period of benchfeed-backfill.timer.
CREATE OR REPLACE FUNCTION benchfeed.timer_interval() RETURNS interval LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT interval '6 hours' $$;

-- After the clock has gone back, the age is unknown.
CREATE OR REPLACE VIEW benchfeed.freshness AS
SELECT s.id AS source_id, f.fed_by, a.max_age, a.age, coalesce(a.age > a.max_age, true) AS stale
FROM benchfeed.source s
CROSS JOIN LATERAL (SELECT CASE WHEN s.lease_until > now() OR s.last_poll_was_tick THEN 'daemon'
                                WHEN s.first_poll_at IS NOT NULL THEN 'timer' END) f (fed_by)
CROSS JOIN LATERAL (SELECT 3 * CASE f.fed_by WHEN 'daemon' THEN s.poll_interval ELSE benchfeed.timer_interval() END,
                           CASE WHEN (SELECT benchfeed.clock_skew()) IS NULL THEN now() - s.last_success_at END)
  a (max_age, age);
COMMENT ON VIEW benchfeed.freshness IS 'Private. What polls each source, and whether that has stopped.';

CREATE OR REPLACE VIEW benchfeed.outage AS
WITH poll AS NOT MATERIALIZED (
  SELECT *, lead(started_at) OVER polls AS next_started_at,
         count(*) FILTER (WHERE NOT ended_early) OVER polls AS successes
  FROM benchfeed.pass WHERE overdue_at IS NOT NULL
  WINDOW polls AS (PARTITION BY source_id ORDER BY cycle))
SELECT source_id, 'database' AS kind, started_at, ended_at, error FROM benchfeed.database_outage
UNION ALL
SELECT source_id, 'source', min(started_at), (array_agg(next_started_at ORDER BY cycle DESC))[1],
       (array_agg(error ORDER BY cycle DESC))[1]
FROM poll WHERE ended_early GROUP BY source_id, successes
UNION ALL
SELECT p.source_id, 'not_polled', p.ended_at, p.next_started_at, NULL
FROM poll p JOIN benchfeed.source s ON s.id = p.source_id
WHERE coalesce(p.next_started_at, now()) > p.overdue_at
  -- A long pass is under way while its daemon renews the lease.
  AND NOT (p.next_started_at IS NULL AND s.cycle > p.cycle AND coalesce(s.lease_until > now(), false))
  AND NOT EXISTS (SELECT FROM benchfeed.database_outage d
                  WHERE d.source_id = p.source_id AND d.started_at <= p.overdue_at
                    AND d.ended_at + (p.overdue_at - p.ended_at) >= coalesce(p.next_started_at, now()));
COMMENT ON VIEW benchfeed.outage IS
  'Private. Periods in which a source was not read: the database was away, passes ended early, or none began.';

-- No board goes this long without a reading while it is current and its source is polled as usual.
CREATE OR REPLACE FUNCTION benchfeed.long_unread() RETURNS interval LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT interval '24 hours' $$;

-- A past stack's board is read less often, so it counts only where there is no default one.
CREATE OR REPLACE VIEW benchfeed.unread_benchmark AS
SELECT * FROM (
  SELECT b.source_id, b.key, coalesce(max(p.last_read_at) FILTER (WHERE b.is_default), max(p.last_read_at)) AS read_at
  FROM benchfeed.board b
  CROSS JOIN LATERAL (SELECT last_read_at FROM benchfeed.board_span WHERE board_id = b.id
                      ORDER BY first_read_at DESC LIMIT 1) p
  GROUP BY b.source_id, b.key) b
WHERE read_at < now() - benchfeed.long_unread()
  AND NOT EXISTS (SELECT FROM benchfeed.benchmark WHERE (source_id, key) = (b.source_id, b.key) AND removed_at IS NOT NULL)
  AND NOT EXISTS (SELECT FROM benchfeed.absent_scope WHERE (source_id, scope) = (b.source_id, b.key));
COMMENT ON VIEW benchfeed.unread_benchmark IS
  'Private. Benchmarks whose boards are not polled: after an outage, filtered out, over budget, or only imported.';

CREATE TABLE IF NOT EXISTS benchfeed.indexed_scope (
  source_id integer NOT NULL,
  scope text COLLATE "C" NOT NULL,
  task text COLLATE "C" NOT NULL,  -- the part of the index that lists it
  name text,
  since timestamptz NOT NULL,
  PRIMARY KEY (scope, source_id)
);
COMMENT ON TABLE benchfeed.indexed_scope IS 'What a source''s index lists now, whether or not it has been read.';

CREATE INDEX IF NOT EXISTS event_gaps ON benchfeed.event (benchmark, at) WHERE kind = 'coverage.gap';
CREATE INDEX IF NOT EXISTS standing_anonymous ON benchfeed.standing (board_id)
  WHERE participant_id IS NULL AND submission_id IS NOT NULL AND valid_to IS NULL;

-- One that lies in a gap, or whose row was skipped, has a warning of that kind already.
CREATE OR REPLACE VIEW benchfeed.board_only_entry AS
SELECT e.*
FROM (SELECT source_id, benchmark, ordinal, listed_at, since FROM benchfeed.entry_without_run w
      WHERE EXISTS (SELECT FROM benchfeed.coverage c WHERE (c.source_id, c.benchmark) = (w.source_id, w.benchmark)
                      AND w.ordinal BETWEEN coalesce(c.from_ordinal, w.ordinal) AND c.to_ordinal)
      UNION ALL
      SELECT d.source_id, d.key, t.submission_id, t.submitted_at, t.valid_from
      FROM benchfeed.board d JOIN benchfeed.standing t ON t.board_id = d.id
      WHERE NOT d.is_collection AND t.participant_id IS NULL AND t.submission_id IS NOT NULL AND t.valid_to IS NULL) e
WHERE NOT EXISTS (SELECT FROM benchfeed.result x
                  WHERE (x.benchmark, x.source_id, x.ordinal) = (e.benchmark, e.source_id, e.ordinal)
                    AND x.objection IS NULL AND x.presence <> 'withdrawn' OFFSET 0)
  AND NOT EXISTS (SELECT FROM benchfeed.missing_row r
                  WHERE (r.benchmark, r.source_id, r.ordinal) = (e.benchmark, e.source_id, e.ordinal) OFFSET 0);
COMMENT ON VIEW benchfeed.board_only_entry IS 'Private. Present entries of a board whose result no list has shown.';

-- Every warning that a page, a command or `status --strict` gives is a row here. src/read/view/warnings.c words them.
--   key            a benchmark's or a collection's; null for the whole source
--   board_id       set if it is about one board alone
--   missing_since  when the last of it went missing: infinity while that goes on, and null if before the first poll
--   detail         more members for its sentence
CREATE OR REPLACE VIEW benchfeed.doubt AS
SELECT source_id, key, NULL::integer AS board_id, 'removed' AS kind, removed_at AS at, NULL::bigint AS count,
       NULL::timestamptz AS missing_since, NULL::jsonb AS detail
FROM benchfeed.benchmark WHERE removed_at IS NOT NULL
UNION ALL
-- Of a stale source that is said once, and not for each of its boards.
SELECT source_id, key, NULL::integer, 'stale', read_at, NULL::bigint, 'infinity'::timestamptz, NULL::jsonb
FROM benchfeed.unread_benchmark u WHERE NOT (SELECT stale FROM benchfeed.freshness WHERE source_id = u.source_id)
UNION ALL
SELECT source_id, scope, NULL::integer, 'unread', since, NULL::bigint, since, NULL::jsonb FROM benchfeed.indexed_scope i
WHERE NOT EXISTS (SELECT FROM benchfeed.schedule WHERE (scope, source_id) = (i.scope, i.source_id))
UNION ALL
SELECT source_id, scope, NULL::integer, 'unindexed', since, NULL::bigint, since, NULL::jsonb
FROM benchfeed.absent_scope WHERE NOT is_confirmed
UNION ALL
SELECT source_id, scope, NULL::integer, 'failing', read_at, failures, 'infinity'::timestamptz, NULL::jsonb
FROM benchfeed.schedule WHERE failures > 0
UNION ALL
SELECT source_id, scope, NULL::integer, 'unanswered', unanswered_since, NULL::bigint, 'infinity'::timestamptz, NULL::jsonb
FROM benchfeed.schedule WHERE unanswered_since IS NOT NULL
UNION ALL
SELECT source_id, key, board_id, 'doubted_board', read_at, entrants_shown, read_at, NULL::jsonb FROM benchfeed.doubted_board
UNION ALL
-- Every range but one that reaches the first row has a gap before it. A gap between two ranges is dated by its
-- event, and any other by the first row after it.
SELECT source_id, benchmark, NULL::integer, 'incomplete', max(from_at), count(from_ordinal),
       coalesce(CASE WHEN count(*) > 1 THEN (SELECT max(at) FROM benchfeed.event
                                             WHERE kind = 'coverage.gap' AND (benchmark, source_id) = (c.benchmark, c.source_id)) END,
                CASE WHEN max(from_at) > (SELECT first_poll_at FROM benchfeed.source WHERE id = c.source_id) THEN max(from_at) END),
       NULL::jsonb
FROM benchfeed.coverage c GROUP BY source_id, benchmark HAVING count(from_ordinal) > 0
UNION ALL
SELECT source_id, benchmark, NULL::integer, 'missing_rows', NULL::timestamptz, count(*), max(seen_at), NULL::jsonb
FROM benchfeed.missing_row GROUP BY source_id, benchmark
UNION ALL
-- What the first reading of a board showed was missing since it was submitted.
SELECT source_id, benchmark, NULL::integer, 'board_only', NULL::timestamptz, count(DISTINCT ordinal),
       CASE WHEN EXISTS (SELECT FROM benchfeed.board d JOIN benchfeed.board_span p ON p.board_id = d.id
                         WHERE (d.key, d.source_id) = (e.benchmark, e.source_id) AND p.last_read_at < max(e.since) AND d.is_default)
            THEN max(since) ELSE max(listed_at) END, NULL::jsonb
FROM benchfeed.board_only_entry e GROUP BY source_id, benchmark
UNION ALL
SELECT source_id, benchmark, NULL::integer, 'vanished', NULL::timestamptz, count(*), max(coalesce(absent_at, verdict_at)), NULL::jsonb
FROM benchfeed.result WHERE presence = 'doubted' AND override IS NULL GROUP BY source_id, benchmark
UNION ALL
-- The newest of them is the example.
SELECT c.source_id, c.benchmark, NULL::integer, CASE WHEN c.holds THEN 'held' ELSE 'contradicted' END, NULL::timestamptz, count(*),
       max(c.first_read_at),
       (array_agg(jsonb_build_object('external_id', c.external_id, 'reason', c.reason) || coalesce((
          SELECT jsonb_build_object('latency_ns', r.latency_ns, 'board_latency_ns', t.latency_ns)
          FROM benchfeed.run r, benchfeed.standing t
          WHERE (r.external_id, r.source_id) = (c.external_id, c.source_id) AND r.state <> 'superseded'
            AND (t.board_id, t.submission_id) = (c.board_id, c.ordinal) AND t.valid_to IS NULL
            AND abs(t.latency_ns - r.latency_ns) > r.latency_ns / 100 LIMIT 1), '{}') ORDER BY c.ordinal DESC))[1]
FROM benchfeed.contradicted_run c WHERE override IS NULL GROUP BY c.source_id, c.benchmark, c.holds
UNION ALL
SELECT source_id, NULL::text COLLATE "C", NULL::integer, 'unfinished_merge', started_at, 1::bigint, 'infinity'::timestamptz,
       NULL::jsonb FROM benchfeed.unfinished_merge
UNION ALL
SELECT source_id, NULL::text COLLATE "C", NULL::integer, 'rejects', NULL::timestamptz, count(*), max(first_seen_at), NULL::jsonb
FROM benchfeed.reject WHERE resolved_at IS NULL GROUP BY source_id;
COMMENT ON VIEW benchfeed.doubt IS 'Private. Warnings: why what is stored may be out of date or incomplete.';

-- A benchmark's warnings as {kind: {at, count, ...}}. `boards` narrows them to those boards, unless it is null.
CREATE OR REPLACE FUNCTION benchfeed.warnings_of(source bigint, benchmark text, boards integer[]) RETURNS jsonb
LANGUAGE sql STABLE
AS $$ SELECT coalesce(jsonb_object_agg(kind, jsonb_strip_nulls(
               jsonb_build_object('at', benchfeed.instant_text(at), 'count', count) || coalesce(detail, '{}')) ORDER BY at), '{}')
      FROM benchfeed.doubt
      WHERE source_id = $1 AND key = $2 COLLATE "C" AND (board_id IS NULL OR $3 IS NULL OR board_id = ANY ($3)) $$;

-- What users call a benchmark or a collection. `is_stored` says whether it has a page.
CREATE OR REPLACE FUNCTION benchfeed.name_of(source bigint, benchmark text) RETURNS TABLE (name text, is_stored boolean)
LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT coalesce(stored, (SELECT name FROM benchfeed.indexed_scope WHERE (scope, source_id) = ($2, $1)), $2 COLLATE "default"),
             stored IS NOT NULL
      FROM (SELECT coalesce((SELECT name FROM benchfeed.benchmark WHERE (key, source_id) = ($2, $1)),
                            (SELECT min(name) FROM benchfeed.board WHERE (key, source_id) = ($2, $1))) OFFSET 0) n (stored) $$;

-- A source's warnings, one for each kind, with the benchmarks that last had something go missing: at most `most`, or
-- all if that is null. `is_new` says whether something went missing from `since` on; without a `since`, each is new.
CREATE OR REPLACE FUNCTION benchfeed.source_warnings(source bigint, most integer, since timestamptz) RETURNS json
LANGUAGE sql STABLE
AS $$ SELECT coalesce(json_agg(json_build_object(
        'kind', kind, 'benchmarks', cardinality(keys), 'count', count, 'at', benchfeed.instant_text(at),
        'is_new', $3 IS NULL OR coalesce(missing_since >= $3, false),
        'named', ARRAY(SELECT json_build_object('benchmark', n.name, 'benchmark_key', k.key, 'is_stored', n.is_stored)
                       FROM unnest(keys[:coalesce($2, cardinality(keys))]) WITH ORDINALITY k (key, place),
                            benchfeed.name_of($1, k.key) n ORDER BY place)) ORDER BY kind), '[]')
      FROM (SELECT kind, sum(count) AS count, min(at) AS at, max(missing_since) AS missing_since,
                   array_remove(array_agg(key ORDER BY missing_since DESC NULLS LAST, length(key), key), NULL) AS keys
            FROM (SELECT kind, key, sum(count) AS count, max(at) AS at, max(missing_since) AS missing_since
                  FROM benchfeed.doubt WHERE source_id = $1 AND kind <> 'removed' GROUP BY kind, key) benchmarks
            GROUP BY kind) kinds $$;

-- The latest periods between two readings of a board that are longer than that, as [{from, to}]. None fits into one
-- bin, so only each bin's ends are sorted.
CREATE OR REPLACE FUNCTION benchfeed.unread_stretches(board integer) RETURNS json[] LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT ARRAY(
        SELECT json_build_object('from', benchfeed.instant_text(since), 'to', benchfeed.instant_text(until))
        FROM (SELECT * FROM (SELECT lag(max(at)) OVER (ORDER BY min(at)) AS since, min(at) AS until
                             FROM benchfeed.board_reading_block, unnest(read_at) at WHERE board_id = $1
                             GROUP BY floor(date_part('epoch', at) / date_part('epoch', benchfeed.long_unread()))) bins
              WHERE until - since > benchfeed.long_unread() ORDER BY since DESC LIMIT 500) latest
        ORDER BY since) $$;
