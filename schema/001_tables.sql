-- The tables are private; the views are the interface.
-- A column named `cursor` holds the event cursor of the transaction that last wrote the row.
-- No key starts with source_id: a planner without statistics would take that column alone for selective.

-- The last event id handed out. A sequence would commit out of order, and a follower would skip an event.
CREATE TABLE benchfeed.counter (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  cursor bigint NOT NULL,
  manifests bigint NOT NULL  -- so that verify misses none, not even one that nothing points to
);
INSERT INTO benchfeed.counter (cursor, manifests) VALUES (0, 0);

-- Every writer locks its source's row first.
CREATE TABLE benchfeed.source (
  id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  name text COLLATE "C" NOT NULL UNIQUE,
  title text NOT NULL,
  cycle bigint NOT NULL DEFAULT 0,
  first_poll_at timestamptz,
  first_pass_done boolean NOT NULL DEFAULT false,
  last_success_at timestamptz,
  last_error text,
  last_error_at timestamptz,
  next_attempt_at timestamptz,
  not_before timestamptz,  -- from Retry-After
  swept_until timestamptz,
  poll_interval interval,  -- the polling daemon's
  budget bigint,
  budget_day date,
  budget_used bigint NOT NULL DEFAULT 0,
  lease_owner text,
  lease_backend integer,
  lease_until timestamptz
) WITH (fillfactor = 20);

-- What was seen ------------------------------------------------------------------------------------------

CREATE TABLE benchfeed.manifest (
  digest bytea PRIMARY KEY,
  cursor bigint NOT NULL,
  kind text COLLATE "C" NOT NULL,
  body text NOT NULL,  -- the hashed RFC 8785 text; jsonb would rewrite it
  metadata text NOT NULL,
  CONSTRAINT digest_matches_body CHECK (digest = sha256(convert_to(body, 'UTF8')))
);
CREATE INDEX manifest_by_cursor ON benchfeed.manifest USING brin (cursor);

CREATE TABLE benchfeed.benchmark (
  source_id integer NOT NULL REFERENCES benchfeed.source,
  key text COLLATE "C" NOT NULL,  -- such as kernel/4
  name text NOT NULL,
  operation bytea REFERENCES benchfeed.manifest,
  suite bytea REFERENCES benchfeed.manifest,  -- null where runs point to single cases
  facts jsonb,  -- the adapter's, for display: tags, description
  PRIMARY KEY (key, source_id)
);
CREATE INDEX benchmark_by_name ON benchfeed.benchmark (lower(name COLLATE "C"));

CREATE TABLE benchfeed.suite (
  source_id integer NOT NULL,
  benchmark text COLLATE "C" NOT NULL,
  digest bytea NOT NULL REFERENCES benchfeed.manifest,
  floor_ms double precision,  -- a run under it is held
  bound_ms double precision,  -- the speed-of-light bound, comparable with a run's latency
  PRIMARY KEY (benchmark, source_id, digest),
  FOREIGN KEY (benchmark, source_id) REFERENCES benchfeed.benchmark
);

CREATE TABLE benchfeed.comparison_group (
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

CREATE TABLE benchfeed.participant (
  source_id integer NOT NULL REFERENCES benchfeed.source,
  id text COLLATE "C" NOT NULL,
  name text NOT NULL,
  former_names text[] NOT NULL,
  named_at timestamptz NOT NULL,
  named_by_ordinal bigint,
  cursor bigint NOT NULL,
  PRIMARY KEY (id, source_id)
);

-- One per external id: the facts from which its current run's state is derived.
CREATE TABLE benchfeed.result (
  source_id integer NOT NULL,
  external_id text COLLATE "C" NOT NULL,
  benchmark text COLLATE "C" NOT NULL,
  ordinal bigint,  -- its place in the source's listing
  objection text,  -- why the source does not accept it
  presence text NOT NULL CHECK (presence IN ('listed', 'doubted', 'withdrawn')),
  override text CHECK (override IN ('retracted', 'reinstated')),
  override_reason text,
  participant_name text,  -- as the row last gave it
  verdict_at timestamptz NOT NULL,
  figures_at timestamptz,
  PRIMARY KEY (external_id, source_id)
);
CREATE INDEX result_by_ordinal ON benchfeed.result (benchmark, source_id, ordinal) WHERE ordinal IS NOT NULL;
CREATE INDEX result_doubted ON benchfeed.result (source_id) WHERE presence = 'doubted';

CREATE FUNCTION benchfeed.is_ranked(state text, status text, latency_ns bigint) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT state = 'live' AND status = 'passed' AND latency_ns IS NOT NULL $$;

CREATE TABLE benchfeed.run (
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
  state text NOT NULL CHECK (state IN ('live', 'held', 'retracted', 'superseded')),
  reason text,  -- why it is held or retracted
  fingerprint bytea NOT NULL,  -- of the row's own facts
  basis bytea NOT NULL,        -- of the definition that it was mapped with
  FOREIGN KEY (benchmark, source_id, comparison_key) REFERENCES benchfeed.comparison_group
);
-- Superseded runs index as null, so an external id has many of those and one other at most.
CREATE UNIQUE INDEX run_by_external_id
  ON benchfeed.run (external_id, source_id, (nullif(state <> 'superseded', false)));
-- Each run is in one of the two, so a rank is counted without reading the table.
CREATE INDEX run_ranked ON benchfeed.run (comparison_key, latency_ns)
  WHERE benchfeed.is_ranked(state, status, latency_ns);
CREATE INDEX run_unranked ON benchfeed.run (comparison_key, observed_at)
  WHERE NOT benchfeed.is_ranked(state, status, latency_ns);
CREATE INDEX run_by_participant ON benchfeed.run (participant_id, source_id, observed_at);

CREATE TABLE benchfeed.note (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  run bytea NOT NULL REFERENCES benchfeed.run,
  at timestamptz NOT NULL DEFAULT now(),
  author text NOT NULL,
  text text NOT NULL
);
CREATE INDEX note_by_run ON benchfeed.note (run);

CREATE TABLE benchfeed.board (
  id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  source_id integer NOT NULL REFERENCES benchfeed.source,
  key text COLLATE "C" NOT NULL,  -- a benchmark's key, or a collection's
  gpu text COLLATE "C" NOT NULL,
  stack text COLLATE "C" NOT NULL,
  name text NOT NULL,
  is_collection boolean NOT NULL,
  is_default boolean NOT NULL,  -- the stack that the source shows unless asked for another
  first_poll_at timestamptz,
  UNIQUE (key, source_id, gpu, stack)
);
CREATE INDEX board_by_name ON benchfeed.board (is_collection DESC, lower(name COLLATE "C"));

-- A stretch of readings that showed a board unchanged.
CREATE TABLE benchfeed.board_span (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  board_id integer NOT NULL REFERENCES benchfeed.board,
  first_read_at timestamptz NOT NULL,
  last_read_at timestamptz NOT NULL,
  newest_submission_at timestamptz,
  fingerprint bytea NOT NULL
) WITH (fillfactor = 50);
CREATE INDEX board_span_by_time ON benchfeed.board_span (board_id, first_read_at);

CREATE TABLE benchfeed.standing (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  board_id integer NOT NULL REFERENCES benchfeed.board,
  is_reference boolean NOT NULL,
  cursor bigint NOT NULL,
  rank bigint,
  score double precision,
  latency_ns bigint,
  submission_id bigint,
  submitted_at timestamptz,
  valid_from timestamptz NOT NULL,
  valid_to timestamptz CHECK (valid_to > valid_from),
  participant_id text COLLATE "C",
  name text NOT NULL,  -- as the board last gave it
  metrics jsonb NOT NULL,
  fingerprint bytea NOT NULL
);
CREATE INDEX standing_by_board ON benchfeed.standing (board_id, (coalesce(valid_to, 'infinity')), rank, valid_from);
CREATE INDEX standing_by_participant ON benchfeed.standing (participant_id, (coalesce(valid_to, 'infinity')));
CREATE INDEX standing_leaders ON benchfeed.standing (board_id, valid_from) WHERE rank = 1;

CREATE TABLE benchfeed.event (
  id bigint PRIMARY KEY,
  at timestamptz NOT NULL,
  source_id integer NOT NULL,
  kind text COLLATE "C" NOT NULL,
  subject text COLLATE "C" NOT NULL,
  benchmark text COLLATE "C",  -- a benchmark's or a board's key
  participant_id text COLLATE "C",
  rival_ids text[] COLLATE "C",  -- the other side of an overtake
  detail jsonb NOT NULL
);
CREATE INDEX event_by_subject ON benchfeed.event (subject, id) WHERE kind <> 'run.new';
CREATE INDEX event_by_benchmark ON benchfeed.event (benchmark, id);
CREATE INDEX event_by_participant ON benchfeed.event (participant_id, id) WHERE participant_id IS NOT NULL;
CREATE INDEX event_by_rival ON benchfeed.event USING gin (rival_ids) WHERE rival_ids IS NOT NULL;
CREATE INDEX event_by_time ON benchfeed.event USING brin (at);
CREATE INDEX event_by_kind ON benchfeed.event (kind, id) WHERE kind <> 'run.new';

-- What is missing ----------------------------------------------------------------------------------------

CREATE TABLE benchfeed.reject (
  source_id integer NOT NULL REFERENCES benchfeed.source,
  item text COLLATE "C" NOT NULL,
  task text COLLATE "C" NOT NULL,
  is_row boolean NOT NULL,  -- the item is an external id, and stays open until that row is understood
  url text NOT NULL,
  reason text NOT NULL,
  first_seen_at timestamptz NOT NULL,
  reply_at timestamptz NOT NULL,  -- when the newest reply that has it was first seen
  reply_hash bytea NOT NULL,
  resolved_at timestamptz,
  PRIMARY KEY (item, source_id)
);
CREATE INDEX reject_open ON benchfeed.reject (task, source_id) WHERE resolved_at IS NULL;

-- A range of a listing's ordinals that was read without a break. A null start reaches the very first row.
CREATE TABLE benchfeed.coverage (
  source_id integer NOT NULL,
  benchmark text COLLATE "C" NOT NULL,
  from_ordinal bigint,
  to_ordinal bigint NOT NULL,
  from_at timestamptz,
  to_at timestamptz,
  PRIMARY KEY (benchmark, source_id, to_ordinal),
  FOREIGN KEY (benchmark, source_id) REFERENCES benchfeed.benchmark
);

-- The poller's memory ------------------------------------------------------------------------------------

-- A benchmark's newest page, as last read.
CREATE TABLE benchfeed.listing (
  source_id integer NOT NULL,
  benchmark text COLLATE "C" NOT NULL,
  size bigint NOT NULL,
  confirmed bigint[] NOT NULL,  -- the ordinals that it vouches for as of checked.listing_at
  missed bigint[] NOT NULL,     -- due and omitted once
  PRIMARY KEY (benchmark, source_id),
  FOREIGN KEY (benchmark, source_id) REFERENCES benchfeed.benchmark
);

-- Kept narrow, since a pass that finds nothing new still writes here.
CREATE TABLE benchfeed.checked (
  source_id integer NOT NULL,
  benchmark text COLLATE "C" NOT NULL,
  definition_at timestamptz,
  listing_at timestamptz,
  PRIMARY KEY (benchmark, source_id)
) WITH (fillfactor = 50);

CREATE TABLE benchfeed.schedule (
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
  PRIMARY KEY (scope, source_id)
) WITH (fillfactor = 50);

-- What an adapter asked to remember, in versions, so that an old reply is mapped with the notes of its time.
CREATE TABLE benchfeed.adapter_note (
  source_id integer NOT NULL,
  scope text COLLATE "C" NOT NULL,
  key text COLLATE "C" NOT NULL,
  at timestamptz NOT NULL,
  value text NOT NULL,
  PRIMARY KEY (scope, source_id, key, at)
);

-- What came of a task's last reply, so that the same reply need not be mapped again.
CREATE TABLE benchfeed.memo (
  source_id integer NOT NULL,
  scope text COLLATE "C" NOT NULL,
  task text COLLATE "C" NOT NULL,
  body_hash bytea NOT NULL,
  defines text COLLATE "C",
  lists text COLLATE "C",
  board_id integer,
  board_fingerprint bytea,
  content text NOT NULL,
  PRIMARY KEY (scope, source_id, task)
);

-- Raw replies for `replay`. They may hold text that must not be passed on: no view shows them.
CREATE TABLE benchfeed.reply (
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
  body bytea NOT NULL  -- Zstandard
);
ALTER TABLE benchfeed.reply ALTER body SET STORAGE EXTERNAL;
CREATE INDEX reply_by_task ON benchfeed.reply (task, source_id, seen_at);
CREATE INDEX reply_by_time ON benchfeed.reply (seen_at, stage, id);
