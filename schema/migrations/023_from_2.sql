-- From schema 2 to the tables of schema 23. The files in schema/ say what each table and column means.

DROP TABLE memo;  -- a cache
DROP INDEX run_ranked;
ALTER TABLE source ADD recent_commits bigint[] NOT NULL DEFAULT '{}', ADD budget_spent_on date,
  ADD budget_spent_limit bigint, ADD lacks_hints boolean NOT NULL DEFAULT false, ADD indexed_at timestamptz,
  ADD last_error_scope text COLLATE "C", ADD clock_at timestamptz, ADD last_poll_was_tick boolean,
  ADD merged_since timestamptz;
ALTER TABLE result ADD listed_at timestamptz, ADD absent_at timestamptz, ADD task text COLLATE "C", ADD slot bytea,
  ADD last_revision bytea, ADD objected_participant_id text COLLATE "C";
ALTER TABLE listing ADD filled_at timestamptz;
ALTER TABLE run ADD measurement bytea, ADD revision bytea, ADD variant text COLLATE "C",
  ADD origin text NOT NULL DEFAULT 'poll' CHECK (origin IN ('poll', 'import', 'catalog', 'snapshot'));
ALTER TABLE suite ADD read_at timestamptz;
ALTER TABLE adapter_note ADD task text COLLATE "C", ADD path text, ADD body_hash bytea;
ALTER TABLE reply ADD imported_at timestamptz, ADD version text COLLATE "C",
  ADD piece text NOT NULL DEFAULT 'whole' CHECK (piece IN ('whole', 'more', 'last', 'too long')),
  ADD lines_before bigint NOT NULL DEFAULT 0;
ALTER TABLE board_span ADD doubted boolean NOT NULL DEFAULT false, ADD has_unreadable boolean NOT NULL DEFAULT false,
  ADD polled_at timestamptz;
ALTER TABLE board ADD doubted_scope text COLLATE "C", ADD doubt_noted_at timestamptz,
  ADD lower_wins boolean NOT NULL DEFAULT false, ADD score_unit text, ADD bound_score double precision;
ALTER TABLE schedule ADD rare_reads text, ADD looked_at timestamptz, ADD news_at timestamptz,
  ADD together_at timestamptz, ADD scouted_at timestamptz, ADD hung boolean NOT NULL DEFAULT false,
  ADD unanswered_since timestamptz;
ALTER TABLE benchmark ADD removed_at timestamptz;
ALTER TABLE event ADD found_in bigint;

CREATE TABLE reply_cache (source_id integer NOT NULL, scope text COLLATE "C" NOT NULL, task text COLLATE "C" NOT NULL,
  body_hash bytea NOT NULL, defines text[] COLLATE "C", lists text COLLATE "C", board_ids integer[],
  board_fingerprints bytea[], content text NOT NULL, PRIMARY KEY (scope, source_id, task));
CREATE TABLE list_reading (source_id integer NOT NULL, benchmark text COLLATE "C" NOT NULL, at timestamptz NOT NULL,
  claims_start boolean NOT NULL, withdraws boolean NOT NULL, ordinals bigint[] NOT NULL, since_observed_at timestamptz,
  until_observed_at timestamptz, from_ordinal bigint, to_ordinal bigint, from_at timestamptz, to_at timestamptz,
  lowest bigint, lowest_listed_at timestamptz, PRIMARY KEY (benchmark, source_id, at));
CREATE TABLE skipped_row (source_id integer NOT NULL, benchmark text COLLATE "C" NOT NULL,
  external_id text COLLATE "C" NOT NULL, ordinal bigint, listed_at timestamptz, observed_at timestamptz,
  participant_id text COLLATE "C", kind text NOT NULL CHECK (kind IN ('awaited', 'deferred', 'left_out', 'ignored')),
  reason text NOT NULL, seen_at timestamptz NOT NULL, withdrawn_at timestamptz,
  PRIMARY KEY (benchmark, source_id, external_id));
CREATE TABLE participant_name (source_id integer NOT NULL, id text COLLATE "C" NOT NULL, name text NOT NULL,
  name_hash bytea NOT NULL, first_at timestamptz NOT NULL, last_at timestamptz NOT NULL, top_ordinal bigint,
  top_first_at timestamptz NOT NULL, top_last_at timestamptz NOT NULL, took_over boolean NOT NULL,
  gave_way boolean NOT NULL, PRIMARY KEY (id, source_id, name_hash)) WITH (fillfactor = 70);
CREATE TABLE shown_entry (board_id integer NOT NULL REFERENCES board, span_fingerprint bytea NOT NULL,
  place bigint NOT NULL, is_unreadable boolean NOT NULL, is_reference boolean NOT NULL, rank bigint,
  score double precision, latency_ns bigint, submission_id bigint, submitted_at timestamptz,
  participant_id text COLLATE "C", name text, metrics jsonb NOT NULL, fingerprint bytea NOT NULL,
  PRIMARY KEY (board_id, span_fingerprint, place));
CREATE TABLE board_reading_block (board_id integer NOT NULL, block integer NOT NULL, read_at timestamptz[] NOT NULL,
  PRIMARY KEY (board_id, block)) WITH (fillfactor = 50);
CREATE TABLE cross_check_due (source_id integer NOT NULL, benchmark text COLLATE "C" NOT NULL,
  PRIMARY KEY (benchmark, source_id));
CREATE TABLE contradiction (source_id integer NOT NULL, benchmark text COLLATE "C" NOT NULL,
  external_id text COLLATE "C" NOT NULL, board_id integer NOT NULL, reason text NOT NULL, entry_ordinal bigint,
  first_read_at timestamptz, read_again_at timestamptz, noted_at timestamptz NOT NULL,
  holds boolean NOT NULL DEFAULT false, PRIMARY KEY (benchmark, source_id, external_id));
CREATE TABLE entry_without_run (source_id integer NOT NULL, benchmark text COLLATE "C" NOT NULL,
  ordinal bigint NOT NULL, participant_id text COLLATE "C" NOT NULL, listed_at timestamptz, since timestamptz NOT NULL,
  PRIMARY KEY (benchmark, source_id, ordinal));
CREATE TABLE asked_row (source_id integer NOT NULL, benchmark text COLLATE "C" NOT NULL, ordinal bigint NOT NULL,
  filter text NOT NULL CHECK (filter IN ('date', 'participant')),
  answer text NOT NULL CHECK (answer IN ('found', 'absent', 'out of reach')), asked_at timestamptz NOT NULL,
  PRIMARY KEY (benchmark, source_id, ordinal, filter));
CREATE TABLE aged_reply (source_id integer NOT NULL, task text COLLATE "C" NOT NULL, body_hash bytea NOT NULL,
  seen_at timestamptz NOT NULL, fetched_at timestamptz NOT NULL, PRIMARY KEY (task, source_id));
CREATE TABLE absent_scope (source_id integer NOT NULL REFERENCES source, scope text COLLATE "C" NOT NULL,
  since timestamptz NOT NULL, is_confirmed boolean NOT NULL, PRIMARY KEY (scope, source_id));
CREATE TABLE pass (cycle bigint NOT NULL, started_at timestamptz NOT NULL, ended_at timestamptz NOT NULL,
  overdue_at timestamptz, requests bigint NOT NULL, new bigint NOT NULL, failed bigint NOT NULL,
  source_id integer NOT NULL, ended_early boolean NOT NULL,
  kind text COLLATE "C" NOT NULL CHECK (kind IN ('tick', 'backfill', 'import', 'replay')), error text,
  PRIMARY KEY (cycle, source_id));
CREATE TABLE database_outage (source_id integer NOT NULL, started_at timestamptz NOT NULL,
  ended_at timestamptz NOT NULL, error text NOT NULL, PRIMARY KEY (started_at, source_id));
CREATE TABLE catalog_key (source_id integer NOT NULL REFERENCES source, catalog_key text COLLATE "C" NOT NULL,
  key text COLLATE "C" NOT NULL, PRIMARY KEY (catalog_key, source_id));
CREATE TABLE target (name text COLLATE "C" PRIMARY KEY, delivered_to bigint NOT NULL, delivered_at timestamptz,
  sender text, sender_until timestamptz, not_before timestamptz, failures bigint NOT NULL DEFAULT 0, last_error text);

-- Schema 2 did not keep when a list's page was first full. A full last page, a page's worth of stored results or a
-- gap shows that it was, and counts for every reading.
INSERT INTO listing AS l (source_id, benchmark, size, confirmed, missed, filled_at)
SELECT b.source_id, b.key, 0, '{}', '{}', 'epoch'
FROM benchmark b
WHERE EXISTS (SELECT FROM listing WHERE (source_id, benchmark) = (b.source_id, b.key) AND size >= 50)
   OR (SELECT count(*) FROM result
       WHERE (source_id, benchmark) = (b.source_id, b.key) AND ordinal IS NOT NULL) >= 50
   OR EXISTS (SELECT FROM event
              WHERE (source_id, benchmark) = (b.source_id, b.key) AND kind = 'coverage.gap')
ON CONFLICT (benchmark, source_id) DO UPDATE SET filled_at = excluded.filled_at;
-- The last page, as far as it was kept. It omits the results that had been missed once.
INSERT INTO list_reading (source_id, benchmark, at, claims_start, withdraws, ordinals, lowest)
SELECT source_id, benchmark, k.listing_at, false, l.missed <> '{}', l.confirmed,
       (SELECT min(ordinal) - 1 FROM unnest(l.missed) ordinal)
FROM listing l JOIN checked k USING (source_id, benchmark)
WHERE k.listing_at IS NOT NULL;
ALTER TABLE listing DROP size, DROP missed;

-- Of former names only the order is known.
INSERT INTO participant_name
SELECT p.source_id, p.id, n.name, sha256(convert_to(n.name, 'UTF8')), t.at, t.at,
       CASE WHEN n.name = p.name THEN p.named_by_ordinal END, t.at, t.at, n.name = p.name AND n.place > 1, false
FROM participant p
CROSS JOIN unnest(p.former_names || p.name) WITH ORDINALITY n (name, place)
CROSS JOIN LATERAL (SELECT p.named_at - (cardinality(p.former_names) + 1 - n.place) * interval '1 microsecond') t (at)
ON CONFLICT DO NOTHING;
ALTER TABLE participant DROP named_at, DROP named_by_ordinal;

-- Of a board's readings only the first and last of each period are known.
INSERT INTO board_reading_block
SELECT board_id, block, array_agg(read_at ORDER BY read_at)
FROM (SELECT *, (row_number() OVER (PARTITION BY board_id ORDER BY read_at) - 1) / 100 AS block
      FROM (SELECT board_id, first_read_at AS read_at FROM board_span
            UNION SELECT board_id, last_read_at FROM board_span) ends) numbered
GROUP BY board_id, block;
UPDATE board_span p SET polled_at = last_read_at
FROM board b WHERE b.id = p.board_id AND p.last_read_at >= b.first_poll_at;
UPDATE board SET bound_score = 1;
UPDATE suite s SET read_at = k.definition_at
FROM checked k WHERE (k.source_id, k.benchmark) = (s.source_id, s.benchmark);
UPDATE source SET last_poll_was_tick = poll_interval IS NOT NULL WHERE first_poll_at IS NOT NULL;
INSERT INTO cross_check_due SELECT source_id, key FROM benchmark;

-- An import's reply may have been pruned since. A day allows for a first poll that a cache dated back.
UPDATE run r SET origin = 'import'
FROM source s
WHERE s.id = r.source_id
  AND (r.first_seen_at < coalesce(s.first_poll_at - interval '1 day', 'infinity')
       OR (r.source_id, r.benchmark, r.first_seen_at)
          IN (SELECT source_id, scope, seen_at FROM reply WHERE origin <> 'poll'));

-- A benchmark's collection is the tag that a collection's board is named after.
UPDATE benchmark b SET facts = facts || jsonb_build_object('collection', tagged.tag)
FROM (SELECT k.source_id, k.key, min(tag) AS tag
      FROM benchmark k
      CROSS JOIN jsonb_array_elements_text(k.facts -> 'tags') tag
      JOIN board c ON c.source_id = k.source_id AND c.is_collection AND lower(c.name) = lower(tag)
      GROUP BY 1, 2) tagged
WHERE (b.source_id, b.key) = (tagged.source_id, tagged.key);
-- A case had its bound under a name of the source's own, beside its baseline.
UPDATE benchmark SET facts = jsonb_set(facts, '{cases}', (
  SELECT jsonb_agg(figures || coalesce((SELECT jsonb_build_object('bound_ms', value)
                                        FROM jsonb_each(figures - 'baseline_latency_ms')
                                        WHERE key LIKE '%\_ms' LIMIT 1), '{}') ORDER BY place)
  FROM jsonb_array_elements(facts -> 'cases') WITH ORDINALITY c (figures, place)))
WHERE jsonb_typeof(facts #> '{cases,0}') = 'object';
