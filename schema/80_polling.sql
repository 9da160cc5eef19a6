-- What polling remembers from one pass to the next. A scope is a set of tasks that are scheduled together, such as
-- those of one benchmark.

-- Kept narrow, since a pass that finds nothing new still writes here.
CREATE TABLE IF NOT EXISTS benchfeed.checked (
  source_id integer NOT NULL,
  benchmark text COLLATE "C" NOT NULL,
  definition_at timestamptz,
  listing_at timestamptz,
  PRIMARY KEY (benchmark, source_id)
) WITH (fillfactor = 50);
COMMENT ON TABLE benchfeed.checked IS 'When each benchmark''s definition and list were last read.';

CREATE TABLE IF NOT EXISTS benchfeed.schedule (
  source_id integer NOT NULL,
  scope text COLLATE "C" NOT NULL,
  hint text,
  read_at timestamptz NOT NULL,
  cost bigint NOT NULL,
  failures bigint NOT NULL,
  retry_at timestamptz,
  again_from timestamptz,
  again_at timestamptz,
  in_flight bigint,
  rare_reads text,          -- JSON: when each of the scope's rare tasks was last read
  looked_at timestamptz,    -- the last reading, whole or of the list alone
  news_at timestamptz,      -- the last second reading that found a result
  together_at timestamptz,  -- scopes that have the same time here changed together, as a group
  scouted_at timestamptz,   -- when it was last read as a sample of its group
  hung boolean NOT NULL DEFAULT false,
  unanswered_since timestamptz,  -- when its hint changed, if every reply since was a cached one from before then
  PRIMARY KEY (scope, source_id)
) WITH (fillfactor = 50);
COMMENT ON TABLE benchfeed.schedule IS 'When each scope was read, and what decides when it is due again.';

CREATE TABLE IF NOT EXISTS benchfeed.absent_scope (
  source_id integer NOT NULL REFERENCES benchfeed.source,
  scope text COLLATE "C" NOT NULL,
  since timestamptz NOT NULL,
  is_confirmed boolean NOT NULL,
  PRIMARY KEY (scope, source_id)
);
COMMENT ON TABLE benchfeed.absent_scope IS
  'A scope that has left the source''s index. It counts as gone once a later reading agrees.';

-- An offset is the database's time less the source's, in microseconds.
CREATE TABLE IF NOT EXISTS benchfeed.source_clock (
  source_id integer PRIMARY KEY REFERENCES benchfeed.source,
  usual_date timestamptz,  -- the last Date header of the index that was believed
  usual_offset bigint,
  odd_date timestamptz,  -- one that did not fit: from a cache, or by a clock that has changed
  odd_offset bigint
) WITH (fillfactor = 20);
COMMENT ON TABLE benchfeed.source_clock IS 'How a source''s clock stands to the database''s.';

-- How far the polled readings lie in the future, or null if they do not, or by too little to matter.
CREATE OR REPLACE FUNCTION benchfeed.clock_skew() RETURNS interval LANGUAGE sql
AS $$ SELECT ahead FROM (SELECT max(clock_at) - clock_timestamp() FROM benchfeed.source) c (ahead)
      WHERE ahead > interval '5 seconds' $$;

CREATE TABLE IF NOT EXISTS benchfeed.adapter_note (
  source_id integer NOT NULL,
  scope text COLLATE "C" NOT NULL,
  key text COLLATE "C" NOT NULL,
  at timestamptz NOT NULL,
  value text NOT NULL,
  task text COLLATE "C",  -- these three name the reply that left the note, which must not be mapped with it
  path text,
  body_hash bytea,
  PRIMARY KEY (scope, source_id, key, at)
);
COMMENT ON TABLE benchfeed.adapter_note IS
  'What an adapter asked to remember, in versions: an old reply is mapped with the notes of its time.';

CREATE TABLE IF NOT EXISTS benchfeed.reply_cache (
  source_id integer NOT NULL,
  scope text COLLATE "C" NOT NULL,
  task text COLLATE "C" NOT NULL,
  body_hash bytea NOT NULL,
  defines text[] COLLATE "C",
  lists text COLLATE "C",
  board_ids integer[],
  board_fingerprints bytea[],
  content text NOT NULL,
  PRIMARY KEY (scope, source_id, task)
);
COMMENT ON TABLE benchfeed.reply_cache IS
  'What came of each task''s last reply, so that the same reply is not mapped again.';

CREATE TABLE IF NOT EXISTS benchfeed.aged_reply (
  source_id integer NOT NULL,
  task text COLLATE "C" NOT NULL,
  body_hash bytea NOT NULL,
  seen_at timestamptz NOT NULL,
  fetched_at timestamptz NOT NULL,  -- for the first time
  PRIMARY KEY (task, source_id)
);
COMMENT ON TABLE benchfeed.aged_reply IS
  'The last copy that an HTTP cache served for a task. Served again, it is no new reading.';

CREATE TABLE IF NOT EXISTS benchfeed.reply (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  source_id integer NOT NULL,
  seen_at timestamptz NOT NULL,
  effective_at timestamptz NOT NULL,
  stage bigint NOT NULL,
  origin text NOT NULL CHECK (origin IN ('poll', 'import', 'undated import')),
  scope text COLLATE "C" NOT NULL,
  task text COLLATE "C" NOT NULL,
  path text NOT NULL,
  context text,
  url text NOT NULL,
  body_hash bytea NOT NULL,
  body bytea NOT NULL,  -- Zstandard
  imported_at timestamptz,  -- an import is kept for `keep-replies` from this time, however old its date
  version text COLLATE "C",  -- the source's name for this content, which need not be fetched again
  piece text NOT NULL DEFAULT 'whole' CHECK (piece IN ('whole', 'more', 'last', 'too long')),
  lines_before bigint NOT NULL DEFAULT 0
);
COMMENT ON TABLE benchfeed.reply IS
  'Raw replies, for `replay`. They may hold text that must not be passed on, so no view shows them.';
CREATE INDEX IF NOT EXISTS reply_by_task ON benchfeed.reply (task, source_id, seen_at);
CREATE INDEX IF NOT EXISTS reply_by_time ON benchfeed.reply (seen_at, stage, id);
CREATE INDEX IF NOT EXISTS reply_by_version ON benchfeed.reply (version, source_id) WHERE version IS NOT NULL;
ALTER TABLE benchfeed.reply ALTER body SET STORAGE EXTERNAL;
