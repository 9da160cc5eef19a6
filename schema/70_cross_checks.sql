-- Lists and boards check each other, and the source is asked for the results on which they disagree.

CREATE TABLE IF NOT EXISTS benchfeed.cross_check_due (
  source_id integer NOT NULL,
  benchmark text COLLATE "C" NOT NULL,
  PRIMARY KEY (benchmark, source_id)
);
COMMENT ON TABLE benchfeed.cross_check_due IS
  'Benchmarks whose results or boards have changed since they were last compared.';

-- A verdict on the result that is later than `first_read_at` settles the matter.
CREATE TABLE IF NOT EXISTS benchfeed.contradiction (
  source_id integer NOT NULL,
  benchmark text COLLATE "C" NOT NULL,
  external_id text COLLATE "C" NOT NULL,
  board_id integer NOT NULL,
  reason text NOT NULL,
  entry_ordinal bigint,       -- the row that the board has for the run's participant
  first_read_at timestamptz,  -- of the boards that were read after the row's verdict; null if none was yet
  read_again_at timestamptz,  -- a later one that said the same, if that is ground to hold the run
  noted_at timestamptz NOT NULL,  -- the daemon reads the board once more after this
  holds boolean NOT NULL DEFAULT false,
  PRIMARY KEY (benchmark, source_id, external_id)
);
COMMENT ON TABLE benchfeed.contradiction IS
  'A run that has scrolled out of its list, and that its board disagrees with.';

CREATE TABLE IF NOT EXISTS benchfeed.entry_without_run (
  source_id integer NOT NULL,
  benchmark text COLLATE "C" NOT NULL,
  ordinal bigint NOT NULL,
  participant_id text COLLATE "C" NOT NULL,
  listed_at timestamptz,
  since timestamptz NOT NULL,  -- when the board first showed it, or showed it again after its retraction
  PRIMARY KEY (benchmark, source_id, ordinal)
);
COMMENT ON TABLE benchfeed.entry_without_run IS
  'A present board entry whose result is neither listed, nor stored as the board has it.';

CREATE TABLE IF NOT EXISTS benchfeed.asked_row (
  source_id integer NOT NULL,
  benchmark text COLLATE "C" NOT NULL,
  ordinal bigint NOT NULL,
  filter text NOT NULL CHECK (filter IN ('date', 'participant')),
  answer text NOT NULL CHECK (answer IN ('found', 'absent', 'out of reach')),
  asked_at timestamptz NOT NULL,  -- less the answer's `Age`
  PRIMARY KEY (benchmark, source_id, ordinal, filter)
);
COMMENT ON TABLE benchfeed.asked_row IS 'The last answer that each of the source''s filters gave about a result.';

CREATE OR REPLACE VIEW benchfeed.contradicted_run AS
SELECT c.*, x.ordinal, x.listed_at, x.override, r.participant_id, r.observed_at
FROM benchfeed.contradiction c
JOIN benchfeed.result x ON (x.external_id, x.source_id) = (c.external_id, c.source_id)
JOIN benchfeed.run r ON (r.external_id, r.source_id) = (c.external_id, c.source_id) AND r.state <> 'superseded'
WHERE x.verdict_at < c.first_read_at AND x.objection IS NULL AND x.presence <> 'withdrawn';
COMMENT ON VIEW benchfeed.contradicted_run IS 'Private. The contradictions that no later verdict has settled.';

CREATE OR REPLACE VIEW benchfeed.list_bottom AS
SELECT b.source_id, b.key AS benchmark, b.suite, l.claims_start, l.lowest_listed_at AS listed_at,
       coalesce(l.lowest, (SELECT min(o) FROM benchfeed.listing g, unnest(g.confirmed) o
                           WHERE (g.benchmark, g.source_id) = (b.key, b.source_id))) AS ordinal
FROM benchfeed.benchmark b
LEFT JOIN LATERAL (SELECT * FROM benchfeed.list_reading r WHERE (r.benchmark, r.source_id) = (b.key, b.source_id)
                   ORDER BY at DESC LIMIT 1) l ON true;
COMMENT ON VIEW benchfeed.list_bottom IS
  'Private. The lowest result on each list''s newest page. Those below have scrolled out.';

CREATE OR REPLACE VIEW benchfeed.believed_board AS
SELECT b.id, b.source_id, b.key, b.gpu, b.stack, p.polled_at AS read_at,
       -- Participants whose entry could not be read, or who may be behind an entry without a name.
       ARRAY(SELECT participant_id FROM benchfeed.shown_entry e
             WHERE p.has_unreadable AND (e.board_id, e.span_fingerprint) = (b.id, p.fingerprint)
               AND e.is_unreadable AND participant_id IS NOT NULL
             UNION
             SELECT participant_id FROM benchfeed.standing t
             WHERE p.has_unreadable AND t.board_id = b.id AND coalesce(t.valid_to, 'infinity') = 'infinity'
               AND participant_id IS NOT NULL
               AND NOT EXISTS (SELECT FROM benchfeed.shown_entry e
                               WHERE (e.board_id, e.span_fingerprint, e.participant_id) = (b.id, p.fingerprint, t.participant_id))
            ) AS unread_participants,
       NOT EXISTS (SELECT FROM benchfeed.standing t
                   WHERE t.board_id = b.id AND coalesce(t.valid_to, 'infinity') = 'infinity'
                     AND t.participant_id IS NULL AND NOT t.is_reference) AS names_everyone
FROM benchfeed.board b
CROSS JOIN LATERAL (SELECT * FROM benchfeed.board_span WHERE board_id = b.id ORDER BY first_read_at DESC LIMIT 1) p
WHERE p.polled_at IS NOT NULL AND NOT p.doubted;
COMMENT ON VIEW benchfeed.believed_board IS
  'Private. Boards that can contradict a run: their newest state was polled and believed.';
