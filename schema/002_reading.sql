-- What the commands and pages need to answer in a time that does not grow with the history.

CREATE FUNCTION benchfeed.is_ranked(state text, status text, latency_ns bigint) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT state = 'live' AND status = 'passed' AND latency_ns IS NOT NULL $$;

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

-- Each run is in one of the two, so a rank is counted without reading the table.
DROP INDEX benchfeed.run_by_latency;
CREATE INDEX run_ranked ON benchfeed.run (comparison_key, latency_ns)
  WHERE benchfeed.is_ranked(state, status, latency_ns);
CREATE INDEX run_unranked ON benchfeed.run (comparison_key, observed_at)
  WHERE NOT benchfeed.is_ranked(state, status, latency_ns);

CREATE INDEX benchmark_by_name ON benchfeed.benchmark (lower(name COLLATE "C"));
CREATE INDEX board_by_name ON benchfeed.board (is_collection DESC, lower(name COLLATE "C"));

DROP INDEX benchfeed.standing_by_board;
CREATE INDEX standing_by_board ON benchfeed.standing (board_id, (coalesce(valid_to, 'infinity')), rank, valid_from);
DROP INDEX benchfeed.standing_by_participant;
CREATE INDEX standing_by_participant ON benchfeed.standing (participant_id, (coalesce(valid_to, 'infinity')));
CREATE INDEX standing_leaders ON benchfeed.standing (board_id, valid_from) WHERE rank = 1;

CREATE INDEX event_by_benchmark ON benchfeed.event (benchmark, id);
CREATE INDEX event_by_participant ON benchfeed.event (participant_id, id) WHERE participant_id IS NOT NULL;
CREATE INDEX event_by_rival ON benchfeed.event USING gin (rival_ids) WHERE rival_ids IS NOT NULL;
CREATE INDEX event_by_time ON benchfeed.event USING brin (at);
DROP INDEX benchfeed.event_lead_changes;
CREATE INDEX event_by_kind ON benchfeed.event (kind, id) WHERE kind <> 'run.new';
