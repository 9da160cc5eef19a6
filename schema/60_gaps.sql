-- What is missing: the parts of a list that were never read, and what was read but gave no run.

CREATE TABLE IF NOT EXISTS benchfeed.reject (
  source_id integer NOT NULL REFERENCES benchfeed.source,
  item text COLLATE "C" NOT NULL,
  task text COLLATE "C" NOT NULL,
  is_row boolean NOT NULL,  -- the item is an external id, and stays open until that result is understood
  url text NOT NULL,
  reason text NOT NULL,
  first_seen_at timestamptz NOT NULL,
  reply_at timestamptz NOT NULL,  -- when the newest reply that has it was first seen
  reply_hash bytea NOT NULL,
  resolved_at timestamptz,
  PRIMARY KEY (item, source_id)
);
COMMENT ON TABLE benchfeed.reject IS 'A reply, or an item in one, that could not be understood, with the reason.';
CREATE INDEX IF NOT EXISTS reject_open ON benchfeed.reject (task, source_id) WHERE resolved_at IS NULL;
CREATE INDEX IF NOT EXISTS reject_by_number ON benchfeed.reject (split_part(item, '/', 2))
  WHERE is_row AND resolved_at IS NULL;

CREATE OR REPLACE VIEW benchfeed.rejects AS
SELECT s.name AS source, r.url, r.item, r.reason, r.first_seen_at, r.resolved_at
FROM benchfeed.reject r
JOIN benchfeed.source s ON s.id = r.source_id;
COMMENT ON VIEW benchfeed.rejects IS
  'What could not be understood, and why. `resolved_at` is set once it is understood.';

CREATE TABLE IF NOT EXISTS benchfeed.coverage (
  source_id integer NOT NULL,
  benchmark text COLLATE "C" NOT NULL,
  from_ordinal bigint,
  to_ordinal bigint NOT NULL,
  from_at timestamptz,
  to_at timestamptz,
  PRIMARY KEY (benchmark, source_id, to_ordinal),
  FOREIGN KEY (benchmark, source_id) REFERENCES benchfeed.benchmark
);
COMMENT ON TABLE benchfeed.coverage IS
  'A range of a list''s ordinals that was read without a break. A null start reaches the first result.';

CREATE TABLE IF NOT EXISTS benchfeed.listing (
  source_id integer NOT NULL,
  benchmark text COLLATE "C" NOT NULL,
  confirmed bigint[] NOT NULL,  -- the ordinals that were listed at checked.listing_at
  filled_at timestamptz,  -- the first reading of a full page; after it, a short page is not the whole list
  PRIMARY KEY (benchmark, source_id),
  FOREIGN KEY (benchmark, source_id) REFERENCES benchfeed.benchmark
);
COMMENT ON TABLE benchfeed.listing IS 'What is known of the newest page of a benchmark''s list of results.';

CREATE TABLE IF NOT EXISTS benchfeed.list_reading (
  source_id integer NOT NULL,
  benchmark text COLLATE "C" NOT NULL,
  at timestamptz NOT NULL,
  claims_start boolean NOT NULL,  -- it said that it was the whole list
  withdraws boolean NOT NULL,     -- it had no flaw that would explain an omission
  ordinals bigint[] NOT NULL,
  since_observed_at timestamptz,  -- the pass's filter
  until_observed_at timestamptz,
  from_ordinal bigint,  -- the range that it covers if claims_start is believed; none without to_ordinal
  to_ordinal bigint,
  from_at timestamptz,
  to_at timestamptz,
  lowest bigint,  -- where that range begins otherwise
  lowest_listed_at timestamptz,
  PRIMARY KEY (benchmark, source_id, at)
);
COMMENT ON TABLE benchfeed.list_reading IS
  'The last few readings of a list''s newest page. Withdrawals are derived from them.';

CREATE TABLE IF NOT EXISTS benchfeed.skipped_row (
  source_id integer NOT NULL,
  benchmark text COLLATE "C" NOT NULL,
  external_id text COLLATE "C" NOT NULL,
  ordinal bigint,
  listed_at timestamptz,
  observed_at timestamptz,
  participant_id text COLLATE "C",
  -- awaited: the source has yet to judge it. deferred: it could not be mapped yet. left_out: by --since or
  -- --until. ignored: it will never be a result.
  kind text NOT NULL CHECK (kind IN ('awaited', 'deferred', 'left_out', 'ignored')),
  reason text NOT NULL,  -- the adapter's word, or left_out
  seen_at timestamptz NOT NULL,
  withdrawn_at timestamptz,
  PRIMARY KEY (benchmark, source_id, external_id)
);
COMMENT ON TABLE benchfeed.skipped_row IS
  'A result that was seen, but has no verdict. A later verdict deletes the row.';
CREATE INDEX IF NOT EXISTS skipped_row_by_external_id ON benchfeed.skipped_row (external_id);
CREATE INDEX IF NOT EXISTS skipped_row_by_number ON benchfeed.skipped_row (split_part(external_id, '/', 2));

CREATE OR REPLACE VIEW benchfeed.waiting_row AS
SELECT x.source_id, x.benchmark, x.external_id, x.ordinal, x.listed_at, w.observed_at, w.participant_id,
       'deferred' AS kind, 'no_definition' AS reason, x.verdict_at AS seen_at,
       CASE WHEN x.presence = 'withdrawn' THEN x.absent_at END AS withdrawn_at
FROM benchfeed.waiting_run w JOIN benchfeed.result x USING (external_id, source_id)
WHERE w.is_newest AND x.objection IS NULL;
COMMENT ON VIEW benchfeed.waiting_row IS
  'Private. Results whose newest figures wait for their definition, in the form of skipped_row.';

CREATE OR REPLACE VIEW benchfeed.missing_row AS
SELECT r.*, coalesce(r.ordinal = ANY (newest.ordinals), false) AS is_listed
FROM (SELECT * FROM benchfeed.skipped_row UNION ALL SELECT * FROM benchfeed.waiting_row) r
LEFT JOIN LATERAL (SELECT ordinals FROM benchfeed.list_reading l
                   WHERE (l.benchmark, l.source_id) = (r.benchmark, r.source_id) ORDER BY at DESC LIMIT 1) newest ON true
WHERE r.kind <> 'ignored' AND r.withdrawn_at IS NULL
  AND (r.kind <> 'awaited' OR (r.ordinal = ANY (newest.ordinals)) IS NOT TRUE);
COMMENT ON VIEW benchfeed.missing_row IS
  'Private. Skipped results that may be lost: all but those still listed as awaited.';

CREATE OR REPLACE VIEW benchfeed.unresolved_row AS
SELECT source_id, benchmark, external_id, ordinal, listed_at, participant_id, reason, seen_at, observed_at
FROM benchfeed.missing_row WHERE NOT is_listed;
COMMENT ON VIEW benchfeed.unresolved_row IS
  'Private. Missing results that the list''s newest page does not have any more.';

CREATE OR REPLACE VIEW benchfeed.missing_reject AS
SELECT source_id, item, reason, first_seen_at, reply_at FROM benchfeed.reject r
WHERE is_row AND resolved_at IS NULL
  AND NOT EXISTS (SELECT FROM benchfeed.result WHERE (external_id, source_id) = (r.item, r.source_id) AND verdict_at > r.reply_at)
  AND NOT EXISTS (SELECT FROM benchfeed.skipped_row
                  WHERE (external_id, source_id) = (r.item, r.source_id) AND seen_at > r.reply_at
                    AND kind IN ('awaited', 'ignored'));
COMMENT ON VIEW benchfeed.missing_reject IS
  'Private. Rejected results that no later reading has understood. Snapshots carry them.';

CREATE OR REPLACE VIEW benchfeed.gaps AS
SELECT s.name AS source, coalesce(b.name, g.benchmark COLLATE "default") AS benchmark, g.after_id, g.after_at,
       g.before_id, g.before_at, g.reason, g.external_id
FROM (SELECT source_id, benchmark, lag(to_ordinal) OVER ranges AS after_id, lag(to_at) OVER ranges AS after_at,
             from_ordinal AS before_id, from_at AS before_at, 'unread' AS reason, NULL AS external_id
      FROM benchfeed.coverage
      WINDOW ranges AS (PARTITION BY source_id, benchmark ORDER BY to_ordinal)
      UNION ALL
      SELECT source_id, benchmark, ordinal - 1, listed_at, ordinal + 1, listed_at, reason, external_id
      FROM benchfeed.missing_row WHERE kind <> 'left_out'
      UNION ALL
      -- One gap for all that a filter left out, unless they lie in an unread range already.
      SELECT r.source_id, r.benchmark,
             CASE WHEN bool_or(c.is_read) THEN min(ordinal) - 1 END,
             CASE WHEN bool_or(c.is_read) THEN min(listed_at) END,
             max(ordinal) + 1, max(listed_at), 'left_out', NULL
      FROM benchfeed.missing_row r
      CROSS JOIN LATERAL (SELECT count(*) > 0 AS is_read,
                                 bool_or(r.ordinal BETWEEN coalesce(from_ordinal, r.ordinal) AND to_ordinal) AS inside,
                                 bool_or(from_ordinal > r.ordinal) AS below
                          FROM benchfeed.coverage WHERE (source_id, benchmark) = (r.source_id, r.benchmark)) c
      WHERE r.kind = 'left_out' AND (c.inside OR c.below IS NOT TRUE)
      GROUP BY r.source_id, r.benchmark) g
LEFT JOIN benchfeed.benchmark b ON (b.source_id, b.key) = (g.source_id, g.benchmark)
JOIN benchfeed.source s ON s.id = g.source_id
WHERE g.before_id IS NOT NULL;
COMMENT ON VIEW benchfeed.gaps IS
  'Where results may be missing: strictly between two ids, or before `before_id` if `after_id` is null.';
