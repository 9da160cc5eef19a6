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

-- `key` is a benchmark's or a collection's. A row with `board_id` is about that board alone.
CREATE OR REPLACE VIEW benchfeed.doubt AS
SELECT source_id, key, NULL::integer AS board_id, 'removed' AS kind, removed_at AS at, NULL::bigint AS count
FROM benchfeed.benchmark WHERE removed_at IS NOT NULL
UNION ALL
SELECT source_id, scope, NULL, 'unindexed', since, NULL FROM benchfeed.absent_scope WHERE NOT is_confirmed
UNION ALL
SELECT source_id, scope, NULL, 'failing', read_at, failures FROM benchfeed.schedule WHERE failures > 0
UNION ALL
SELECT source_id, scope, NULL, 'unanswered', unanswered_since, NULL
FROM benchfeed.schedule WHERE unanswered_since IS NOT NULL
UNION ALL
SELECT source_id, key, board_id, 'doubted_board', read_at, entrants_shown FROM benchfeed.doubted_board
UNION ALL
-- Every range but one that reaches the first row has a gap before it.
SELECT source_id, benchmark, NULL, 'incomplete', max(from_at), count(*)
FROM benchfeed.coverage WHERE from_ordinal IS NOT NULL GROUP BY source_id, benchmark
UNION ALL
SELECT source_id, benchmark, NULL, 'missing_rows', NULL, count(*) FROM benchfeed.missing_row GROUP BY source_id, benchmark
UNION ALL
SELECT source_id, benchmark, NULL, 'vanished', NULL, count(*)
FROM benchfeed.result WHERE presence = 'doubted' AND override IS NULL GROUP BY source_id, benchmark
UNION ALL
SELECT source_id, benchmark, NULL, 'contradicted', NULL, count(*)
FROM benchfeed.contradicted_run WHERE override IS NULL AND NOT holds GROUP BY source_id, benchmark;
COMMENT ON VIEW benchfeed.doubt IS
  'Private. Warnings: why what is stored of a benchmark may be out of date or incomplete.';

-- No board goes this long without a reading while it is current and its source is polled as usual.
CREATE OR REPLACE FUNCTION benchfeed.long_unread() RETURNS interval LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT interval '24 hours' $$;

CREATE OR REPLACE VIEW benchfeed.unread_benchmark AS
SELECT b.source_id, b.key, max(p.last_read_at) AS read_at
FROM benchfeed.board b
CROSS JOIN LATERAL (SELECT last_read_at FROM benchfeed.board_span WHERE board_id = b.id
                    ORDER BY first_read_at DESC LIMIT 1) p
WHERE NOT EXISTS (SELECT FROM benchfeed.benchmark WHERE (source_id, key) = (b.source_id, b.key) AND removed_at IS NOT NULL)
GROUP BY b.source_id, b.key HAVING max(p.last_read_at) < now() - benchfeed.long_unread();
COMMENT ON VIEW benchfeed.unread_benchmark IS
  'Private. Benchmarks whose boards are not polled: filtered out, over budget, or only imported.';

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
