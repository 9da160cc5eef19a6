-- Boards and their history. What was read, and when, is stored; the standings are derived from that.

CREATE TABLE IF NOT EXISTS benchfeed.board (
  id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  source_id integer NOT NULL REFERENCES benchfeed.source,
  key text COLLATE "C" NOT NULL,  -- a benchmark's key, or a collection's
  gpu text COLLATE "C" NOT NULL,
  stack text COLLATE "C" NOT NULL,
  name text NOT NULL,
  is_collection boolean NOT NULL,
  is_default boolean NOT NULL,  -- the stack that the source shows unless asked for another
  first_poll_at timestamptz,
  doubted_scope text COLLATE "C",  -- set when a poll lacks most entries, so that the daemon reads that scope again
  doubt_noted_at timestamptz,
  lower_wins boolean NOT NULL DEFAULT false,
  score_unit text,
  bound_score double precision,  -- a reference entry that scores this well is the bound
  unreported_since timestamptz,  -- a merge added readings after this one, and the next poll raises their events
  UNIQUE (key, source_id, gpu, stack)
);
COMMENT ON TABLE benchfeed.board IS
  'A source''s ranking of one benchmark or collection, for one GPU and software stack.';
CREATE INDEX IF NOT EXISTS board_by_name ON benchfeed.board (is_collection DESC, lower(name COLLATE "C"));

CREATE TABLE IF NOT EXISTS benchfeed.board_span (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  board_id integer NOT NULL REFERENCES benchfeed.board,
  first_read_at timestamptz NOT NULL,
  last_read_at timestamptz NOT NULL,
  newest_submission_at timestamptz,
  fingerprint bytea NOT NULL,
  doubted boolean NOT NULL DEFAULT false,  -- it lacks so many entries that their absence is not believed
  has_unreadable boolean NOT NULL DEFAULT false,
  polled_at timestamptz  -- its last reading straight from the source
) WITH (fillfactor = 50);
COMMENT ON TABLE benchfeed.board_span IS 'A period in which every reading showed a board unchanged.';
CREATE INDEX IF NOT EXISTS board_span_by_time ON benchfeed.board_span (board_id, first_read_at);
CREATE INDEX IF NOT EXISTS board_span_doubted ON benchfeed.board_span (board_id) WHERE doubted;

CREATE TABLE IF NOT EXISTS benchfeed.shown_entry (
  board_id integer NOT NULL REFERENCES benchfeed.board,
  span_fingerprint bytea NOT NULL,
  place bigint NOT NULL,
  is_unreadable boolean NOT NULL,
  is_reference boolean NOT NULL,
  rank bigint,
  score double precision,
  latency_ns bigint,
  submission_id bigint,
  submitted_at timestamptz,
  participant_id text COLLATE "C",
  name text,
  metrics jsonb NOT NULL,
  fingerprint bytea NOT NULL,
  PRIMARY KEY (board_id, span_fingerprint, place)
);
COMMENT ON TABLE benchfeed.shown_entry IS
  'The entries of a period that the standings do not follow: it is not believed, or is partly unreadable.';

-- Blocks keep the row that a reading rewrites small.
CREATE TABLE IF NOT EXISTS benchfeed.board_reading_block (
  board_id integer NOT NULL,
  block integer NOT NULL,
  read_at timestamptz[] NOT NULL,
  PRIMARY KEY (board_id, block)
) WITH (fillfactor = 50);
COMMENT ON TABLE benchfeed.board_reading_block IS 'Every time at which a board was read, in no order.';

CREATE OR REPLACE FUNCTION benchfeed.note_board_readings(board_ids bigint[], times timestamptz[]) RETURNS void
LANGUAGE sql
AS $$ INSERT INTO benchfeed.board_reading_block AS b
      SELECT n.board_id,
             coalesce((SELECT block + (cardinality(read_at) >= 100)::integer FROM benchfeed.board_reading_block
                       WHERE board_id = n.board_id ORDER BY block DESC LIMIT 1), 0),
             array_agg(n.at)
      FROM unnest(board_ids, times) n (board_id, at) GROUP BY n.board_id
      ON CONFLICT (board_id, block) DO UPDATE SET read_at = b.read_at || excluded.read_at $$;

CREATE OR REPLACE VIEW benchfeed.board_reading AS
SELECT DISTINCT board_id, at AS read_at FROM benchfeed.board_reading_block, unnest(read_at) at;
COMMENT ON VIEW benchfeed.board_reading IS 'Private. One row for each time at which a board was read.';

CREATE TABLE IF NOT EXISTS benchfeed.standing (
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
COMMENT ON TABLE benchfeed.standing IS 'One entry of a board, for the period in which it did not change.';
CREATE INDEX IF NOT EXISTS standing_by_board
  ON benchfeed.standing (board_id, (coalesce(valid_to, 'infinity')), rank, valid_from);
CREATE INDEX IF NOT EXISTS standing_by_participant
  ON benchfeed.standing (participant_id, (coalesce(valid_to, 'infinity')));
CREATE INDEX IF NOT EXISTS standing_leaders ON benchfeed.standing (board_id, valid_from) WHERE rank = 1;
CREATE INDEX IF NOT EXISTS standing_references ON benchfeed.standing (board_id, (coalesce(valid_to, 'infinity')))
  WHERE is_reference;
CREATE INDEX IF NOT EXISTS standing_by_submission ON benchfeed.standing (submission_id) WHERE submission_id IS NOT NULL;

-- A board's bound is its benchmark's. Where no definition is stored, as for a collection, its reference entries give
-- it, and the least of those in force counts.
CREATE OR REPLACE VIEW benchfeed.board_bound AS
SELECT d.id AS board_id, u.bound_ms, u.bound_ms * 1e6 AS bound_ns,
       '-infinity'::timestamptz AS valid_from, 'infinity'::timestamptz AS valid_to
FROM benchfeed.board d
JOIN benchfeed.benchmark b ON (b.source_id, b.key) = (d.source_id, d.key)
JOIN benchfeed.suite u ON (u.source_id, u.benchmark, u.digest) = (b.source_id, b.key, b.suite)
UNION ALL
SELECT d.id, t.latency_ns::double precision / 1e6, t.latency_ns::double precision, t.valid_from,
       coalesce(t.valid_to, 'infinity')
FROM benchfeed.board d
JOIN benchfeed.standing t ON t.board_id = d.id AND t.is_reference
WHERE CASE WHEN d.lower_wins THEN t.score <= d.bound_score ELSE t.score >= d.bound_score END
  AND (SELECT suite FROM benchfeed.benchmark WHERE (source_id, key) = (d.source_id, d.key)) IS NULL;
COMMENT ON VIEW benchfeed.board_bound IS 'Private. The speed-of-light bound of each board, and when it applied.';

-- A board without a stack is stored with an empty one. A standing is compared with the bound of its last moment.
CREATE OR REPLACE VIEW benchfeed.standing_record AS
SELECT t.*, b.source_id, s.name AS source, b.key AS board_key, b.name AS board, b.gpu, nullif(b.stack, '') AS stack,
       coalesce(p.name, t.name) AS participant, p.cursor AS participant_cursor,
       -- The joins spare most rows a subquery.
       coalesce(NOT t.is_reference AND t.latency_ns < CASE
         WHEN u.digest IS NOT NULL THEN u.bound_ms * 1e6
         WHEN b.bound_score IS NOT NULL THEN (
           SELECT min(bound_ns) FROM benchfeed.board_bound e
           WHERE e.board_id = t.board_id AND e.valid_from < coalesce(t.valid_to, 'infinity')
             AND e.valid_to >= coalesce(t.valid_to, 'infinity')) END, false) AS under_bound
FROM benchfeed.standing t
JOIN benchfeed.board b ON b.id = t.board_id
JOIN benchfeed.source s ON s.id = b.source_id
LEFT JOIN benchfeed.benchmark k ON (k.source_id, k.key) = (b.source_id, b.key)
LEFT JOIN benchfeed.suite u ON (u.source_id, u.benchmark, u.digest) = (k.source_id, k.key, k.suite)
LEFT JOIN benchfeed.participant p ON (p.source_id, p.id) = (b.source_id, t.participant_id);
COMMENT ON VIEW benchfeed.standing_record IS 'Private. Each standing with the names that belong to it.';

CREATE OR REPLACE VIEW benchfeed.standings AS
SELECT source, board, gpu, stack, participant_id, participant, is_reference, rank, score, latency_ns, metrics,
       submission_id, submitted_at, valid_from, valid_to, board_key, under_bound
FROM benchfeed.standing_record;
COMMENT ON VIEW benchfeed.standings IS 'Every entry that a board has had. `valid_to` is null for the present ones.';

CREATE OR REPLACE VIEW benchfeed.boards AS
SELECT s.name AS source, b.name AS board, b.key AS board_key, b.gpu, nullif(b.stack, '') AS stack, b.is_collection,
       read.*, b.lower_wins, b.score_unit, coalesce(benchfeed.page_url(s.benchmark_pages, b.key), s.url) AS url
FROM benchfeed.board b
JOIN benchfeed.source s ON s.id = b.source_id
CROSS JOIN LATERAL (SELECT min(first_read_at) AS first_read_at, max(last_read_at) AS last_read_at
                    FROM benchfeed.board_span WHERE board_id = b.id) read;
COMMENT ON VIEW benchfeed.boards IS 'Every board, with its first and last reading and the direction of its score.';

CREATE OR REPLACE VIEW benchfeed.doubted_board AS
SELECT b.source_id, b.id AS board_id, b.key, b.name, b.gpu, b.stack, b.doubted_scope, b.doubt_noted_at,
       p.first_read_at AS read_at,
       (SELECT count(*) FROM benchfeed.shown_entry e
        WHERE (e.board_id, e.span_fingerprint) = (b.id, p.fingerprint) AND NOT e.is_reference) AS entrants_shown,
       (SELECT count(*) FROM benchfeed.standing t
        WHERE t.board_id = b.id AND coalesce(t.valid_to, 'infinity') = 'infinity' AND NOT t.is_reference) AS entrants_kept
FROM benchfeed.board_span p
JOIN benchfeed.board b ON b.id = p.board_id
WHERE p.doubted
  AND NOT EXISTS (SELECT FROM benchfeed.board_span WHERE board_id = b.id AND first_read_at > p.first_read_at);
COMMENT ON VIEW benchfeed.doubted_board IS
  'Private. Boards whose newest reading lacks most entries, and waits for a second one.';

-- They are those tagged with its name, whatever the letter case and the punctuation.
CREATE OR REPLACE VIEW benchfeed.collection_member AS
SELECT DISTINCT b.source_id, b.key AS benchmark, c.key AS collection
FROM benchfeed.benchmark b
CROSS JOIN jsonb_array_elements_text(b.facts -> 'tags') tag
JOIN benchfeed.board c ON c.source_id = b.source_id AND c.is_collection
 AND translate(lower(c.name COLLATE "C"), '-_ ', '') = translate(lower(tag COLLATE "C"), '-_ ', '')
WHERE b.removed_at IS NULL AND jsonb_typeof(b.facts -> 'tags') = 'array';
COMMENT ON VIEW benchfeed.collection_member IS 'Private. The benchmarks of each collection.';

-- Only some of a collection's benchmarks may be stored, so the source's own count comes first. `metric` is the member
-- of an entry's metrics that has it.
CREATE OR REPLACE FUNCTION benchfeed.collection_size(source bigint, collection text, metric text) RETURNS numeric
LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT coalesce(
  (SELECT nullif((t.metrics ->> $3)::numeric, 0) FROM benchfeed.board d JOIN benchfeed.standing t ON t.board_id = d.id
   WHERE (d.source_id, d.key) = ($1, $2) AND coalesce(t.valid_to, 'infinity') = 'infinity' AND t.metrics ->> $3 IS NOT NULL
   ORDER BY d.is_default DESC, t.valid_from DESC, t.rank LIMIT 1),
  (SELECT count(*) FROM benchfeed.collection_member m WHERE (m.source_id, m.collection) = ($1, $2))) $$;

-- A score turned so that more is better.
CREATE OR REPLACE FUNCTION benchfeed.merit(score double precision, lower_wins boolean) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT CASE WHEN lower_wins THEN -score ELSE score END $$;

-- How a benchmark's runs are scored: as on its boards, or while it has none, as on its source's. At most one row.
CREATE OR REPLACE FUNCTION benchfeed.scoring_of(source bigint, benchmark text)
RETURNS TABLE (lower_wins boolean, score_unit text) LANGUAGE sql STABLE PARALLEL SAFE
AS $$ (SELECT lower_wins, score_unit FROM benchfeed.board WHERE (source_id, key) = ($1, $2) LIMIT 1)
      UNION ALL
      (SELECT lower_wins, score_unit FROM benchfeed.board WHERE source_id = $1 AND NOT is_collection LIMIT 1)
      LIMIT 1 $$;

-- The fastest of a board's present entries that beat a latency, or any if that is null, and have no stored run. `count`
-- is how many there are. An entry without a submission id is known by its latency.
CREATE OR REPLACE FUNCTION benchfeed.faster_entry(wanted integer, than_ns bigint) RETURNS json
LANGUAGE sql STABLE PARALLEL SAFE
AS $$
  SELECT json_build_object('participant_id', t.participant_id, 'participant', coalesce(p.name, t.name), 'rank', t.rank,
                           'latency_ns', t.latency_ns, 'submission_id', t.submission_id, 'count', t.count)
  FROM benchfeed.board d
  CROSS JOIN LATERAL (
    SELECT *, count(*) OVER () FROM benchfeed.standing t
    WHERE board_id = d.id AND coalesce(valid_to, 'infinity') = 'infinity' AND NOT is_reference
      AND latency_ns < coalesce(than_ns, latency_ns + 1)
      AND CASE WHEN submission_id IS NULL THEN NOT EXISTS (
            SELECT FROM benchfeed.comparison_group g, benchfeed.runs_with_key(g.key) r
            WHERE (g.benchmark, g.source_id, g.gpu) = (d.key, d.source_id, d.gpu) AND r.latency_ns = t.latency_ns)
          ELSE NOT EXISTS (
            SELECT FROM benchfeed.result x
            JOIN benchfeed.run r USING (external_id, source_id)
            JOIN benchfeed.comparison_group g
              ON (g.benchmark, g.source_id, g.key) = (r.benchmark, r.source_id, r.comparison_key)
            WHERE (x.benchmark, x.source_id, x.ordinal, g.gpu) = (d.key, d.source_id, t.submission_id, d.gpu)) END
    ORDER BY latency_ns, rank LIMIT 1) t
  LEFT JOIN benchfeed.participant p ON (p.source_id, p.id) = (d.source_id, t.participant_id)
  WHERE d.id = wanted $$;
