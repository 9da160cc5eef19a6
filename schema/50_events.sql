-- The log of what changed, and how far each notification target has got in it.

-- Whether an event is of a run that was found long after it ran. After a first backfill, nearly all are.
CREATE OR REPLACE FUNCTION benchfeed.is_historic(detail jsonb) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT detail @> '{"historic": true}' $$;

CREATE TABLE IF NOT EXISTS benchfeed.event (
  id bigint PRIMARY KEY,
  at timestamptz NOT NULL,
  source_id integer NOT NULL,
  kind text COLLATE "C" NOT NULL,
  subject text COLLATE "C" NOT NULL,
  benchmark text COLLATE "C",  -- a benchmark's or a board's key
  participant_id text COLLATE "C",
  rival_ids text[] COLLATE "C",  -- the other side of an overtake
  detail jsonb NOT NULL,
  found_in bigint  -- the poll that found it, or 0 for an operator's act; null for old news, which notifies nobody
);
COMMENT ON TABLE benchfeed.event IS 'Something that changed. Ids rise in the order of the commits.';
CREATE INDEX IF NOT EXISTS event_by_subject ON benchfeed.event (subject, id) WHERE kind <> 'run.new';
CREATE INDEX IF NOT EXISTS event_by_benchmark ON benchfeed.event (benchmark, id);
CREATE INDEX IF NOT EXISTS event_by_participant ON benchfeed.event (participant_id, id)
  WHERE participant_id IS NOT NULL;
CREATE INDEX IF NOT EXISTS event_by_rival ON benchfeed.event USING gin (rival_ids) WHERE rival_ids IS NOT NULL;
CREATE INDEX IF NOT EXISTS event_by_time ON benchfeed.event USING brin (at);
CREATE INDEX IF NOT EXISTS event_by_kind ON benchfeed.event (kind, id) WHERE kind <> 'run.new';
CREATE INDEX IF NOT EXISTS event_not_historic ON benchfeed.event (id) WHERE NOT benchfeed.is_historic(detail);
CREATE INDEX IF NOT EXISTS event_not_historic_by_source ON benchfeed.event (source_id, id)
  WHERE NOT benchfeed.is_historic(detail);
CREATE INDEX IF NOT EXISTS event_lead_changes ON benchfeed.event (at, id) WHERE kind = 'leader.changed';

CREATE OR REPLACE VIEW benchfeed.events AS
SELECT e.id, e.at, s.name AS source, e.kind, e.subject, e.detail
FROM benchfeed.event e
JOIN benchfeed.source s ON s.id = e.source_id;
COMMENT ON VIEW benchfeed.events IS 'Everything that changed, in the order of `id`.';

CREATE TABLE IF NOT EXISTS benchfeed.target (
  name text COLLATE "C" PRIMARY KEY,
  delivered_to bigint NOT NULL,  -- an event id
  delivered_at timestamptz,
  sender text,                   -- who is posting to it now
  sender_until timestamptz,
  not_before timestamptz,        -- from Retry-After
  failures bigint NOT NULL DEFAULT 0,  -- in a row
  last_error text,
  gone_url_hash text             -- the receiver said that this URL is gone, so nothing is posted to it
);
COMMENT ON TABLE benchfeed.target IS 'How far each [notify NAME] section has been served. Its URL is never stored.';

CREATE TABLE IF NOT EXISTS benchfeed.unfinished_merge (
  source_id integer NOT NULL REFERENCES benchfeed.source,
  content bytea NOT NULL,  -- the snapshot's digest, as its last line has it
  file text NOT NULL,      -- without its folder
  started_at timestamptz NOT NULL,
  PRIMARY KEY (content, source_id)
);
COMMENT ON TABLE benchfeed.unfinished_merge IS 'A snapshot of which only a part is stored, until it is merged to its end.';

CREATE TABLE IF NOT EXISTS benchfeed.finished_merge (
  source_id integer NOT NULL REFERENCES benchfeed.source,
  content bytea NOT NULL,
  PRIMARY KEY (content, source_id)
);
COMMENT ON TABLE benchfeed.finished_merge IS 'A snapshot that is stored whole, whatever another archive lacks of it.';
