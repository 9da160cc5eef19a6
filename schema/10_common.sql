-- What every subject uses: the schema's version, the sources, and functions on names and times.
--
-- The files of this folder are the present schema. They run in name order, on a new database and after every upgrade,
-- so each statement must be safe to repeat. migrations/ changes the tables that an older database has already.
--
-- The views with plural names are the interface for users. Tables are private, as is a view whose comment says so. A
-- column named `cursor` holds the event cursor of the transaction that last wrote the row. No key starts with
-- source_id, since a planner without statistics would take that column alone for selective.

CREATE TABLE IF NOT EXISTS benchfeed.migration (
  version integer PRIMARY KEY,
  name text NOT NULL,
  applied_at timestamptz NOT NULL DEFAULT now()
);
COMMENT ON TABLE benchfeed.migration IS 'The schema versions that this database has reached. The highest counts.';

-- A sequence would commit out of order, and a follower of the events would skip one.
CREATE TABLE IF NOT EXISTS benchfeed.counter (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  cursor bigint NOT NULL,
  manifests bigint NOT NULL,  -- how many are stored, so that `verify` notices a lost one
  place text  -- counter_place() when the cursor last moved
);
COMMENT ON TABLE benchfeed.counter IS 'One row, with the last event id handed out.';

-- Differs after anything that can take the counter back: a dump is restored into a new table, and a copy of the
-- files or a standby is another start of a server.
CREATE OR REPLACE FUNCTION benchfeed.counter_place() RETURNS text LANGUAGE sql STABLE
AS $$ SELECT 'benchfeed.counter'::regclass::oid || ' ' || extract(epoch FROM pg_postmaster_start_time()) $$;

-- New ids follow this one. Those that a restore has lost are unknown, but all are below the time in microseconds.
CREATE OR REPLACE FUNCTION benchfeed.highest_id_given(cursor bigint, place text) RETURNS bigint LANGUAGE sql
AS $$ SELECT CASE WHEN place = benchfeed.counter_place() THEN cursor
                  ELSE greatest(cursor, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint) END $$;

INSERT INTO benchfeed.counter (cursor, manifests, place) VALUES (0, 0, benchfeed.counter_place()) ON CONFLICT DO NOTHING;

CREATE TABLE IF NOT EXISTS benchfeed.source (
  id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  name text COLLATE "C" NOT NULL UNIQUE,
  title text NOT NULL,
  cycle bigint NOT NULL DEFAULT 0,  -- the number of its latest pass
  first_poll_at timestamptz,
  first_pass_done boolean NOT NULL DEFAULT false,
  last_success_at timestamptz,
  last_error text,
  last_error_at timestamptz,
  next_attempt_at timestamptz,
  not_before timestamptz,  -- from Retry-After
  swept_until timestamptz,
  poll_interval interval,  -- of the daemon that polls it
  budget bigint,
  budget_day date,
  budget_used bigint NOT NULL DEFAULT 0,
  lease_owner text,
  lease_backend integer,
  lease_until timestamptz,
  recent_commits bigint[] NOT NULL DEFAULT '{}',  -- tell a writer that lost its connection whether its batch is stored
  budget_spent_on date,  -- the last day on which the budget refused a request
  budget_spent_limit bigint,
  lacks_hints boolean NOT NULL DEFAULT false,
  indexed_at timestamptz,  -- the newest reading of its index
  last_error_scope text COLLATE "C",
  clock_at timestamptz,  -- when a poll last stored a reply
  last_poll_was_tick boolean,  -- whether a daemon made the last poll
  merged_since timestamptz,  -- the oldest reading from a snapshot, which a file without a date must not outrank
  url text,  -- of its public site
  attribution text,
  terms text,
  benchmark_pages text,  -- a benchmark's key, put after this, gives the address of its page
  is_own boolean NOT NULL DEFAULT false  -- a source of one's own, which is private
) WITH (fillfactor = 20);
COMMENT ON TABLE benchfeed.source IS
  'A leaderboard or dataset, and the state of its polling. A writer locks this row first.';

CREATE OR REPLACE VIEW benchfeed.sources AS
SELECT name AS source, title, url, attribution, terms FROM benchfeed.source;
COMMENT ON VIEW benchfeed.sources IS 'Every source, with its address, whom to credit, and the terms of its data.';

-- The page of a benchmark or a board at its source. Null if none is known, as for a collection, or for a benchmark
-- that a catalog knew by name alone.
CREATE OR REPLACE FUNCTION benchfeed.page_url(benchmark_pages text, key text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT CASE WHEN split_part(key, '/', 1) NOT IN ('collection', 'catalog') THEN benchmark_pages || key END $$;

-- The server process that ends with this connection. Behind a pooler there is none, so a lease runs its full time.
CREATE OR REPLACE FUNCTION benchfeed.own_backend() RETURNS integer LANGUAGE sql STABLE
AS $$ SELECT pg_backend_pid() WHERE current_setting('benchfeed.pooled', true) IS DISTINCT FROM 'on' $$;

CREATE OR REPLACE FUNCTION benchfeed.digest_text(digest bytea) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT 'sha256:' || pg_catalog.encode(digest, 'hex') $$;

CREATE OR REPLACE FUNCTION benchfeed.instant_text(at timestamptz) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT pg_catalog.to_char(at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"') $$;

-- Sorts v1.10 after v1.9. Null for a stack without a number.
CREATE OR REPLACE FUNCTION benchfeed.stack_version(stack text) RETURNS integer[] LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT string_to_array(substring(stack FROM '[0-9]{1,9}(?:[.][0-9]{1,9})*'), '.')::integer[] $$;

-- One member of each object in a JSON array. The planner evaluates this, and so can choose an index.
CREATE OR REPLACE FUNCTION benchfeed.members(objects jsonb, name text) RETURNS text[]
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
AS $$ SELECT ARRAY(SELECT object ->> name FROM jsonb_array_elements(objects) object) $$;

-- Capitals for the Latin, Greek, Cyrillic, Armenian and Georgian alphabets. upper() alone depends on the server, which
-- may have neither ICU nor any locale but C. Accents are taken off first, so only plain letters need listing.
CREATE OR REPLACE FUNCTION benchfeed.capitals(name text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT normalize(translate(upper(regexp_replace(normalize(name, NFKD) COLLATE "C", '[ßẞ]', 'ss', 'g')),
    'æðøþđħıłŋœŧƀƃƅƈƌƒƕƙƚƞƣƥƨƭƴƶƹƽƿǝǥȝȣȥȼȿɀɂɇɉɋɍɏɐɑɒɓɔɖɗəɛɜɠɡɣɥɦɨɩɪɫɬɯɱɲɵɽʀʂʃʇʈʉʊʋʌʒʝʞͱͳͷͻͼͽαβγδεζηθικλμνξοπρςστυφχ'
    'ψωϗϙϛϝϟϡϣϥϧϩϫϭϯϳϸϻабвгдежзиклмнопрстуфхцчшщъыьэюяђєѕіјљњћџѡѣѥѧѩѫѭѯѱѳѵѹѻѽѿҁҋҍҏґғҕҗҙқҝҟҡңҥҧҩҫҭүұҳҵҷҹһҽҿӄӆӈӊӌӎӏӕә'
    'ӡөӷӻӽӿԁԃԅԇԉԋԍԏԑԓԕԗԙԛԝԟԡԣԥԧԩԫԭԯաբգդեզէըթժիլխծկհձղճմյնշոչպջռսվտրցւփքօֆაბგდევზთიკლმნოპჟრსტუფქღყშჩცძწჭხჯჰჱჲჳჴჵჶჷჸჹ'
    'ჺჽჾჿ',
    'ÆÐØÞĐĦIŁŊŒŦɃƂƄƇƋƑǶƘȽȠƢƤƧƬƳƵƸƼǷƎǤȜȢȤȻⱾⱿɁɆɈɊɌɎⱯⱭⱰƁƆƉƊƏƐꞫƓꞬƔꞍꞪƗƖꞮⱢꞭƜⱮƝƟⱤƦꟅƩꞱƮɄƱƲɅƷꞲꞰͰͲͶϽϾϿΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΣΤΥΦΧ'
    'ΨΩϏϘϚϜϞϠϢϤϦϨϪϬϮͿϷϺАБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯЂЄЅІЈЉЊЋЏѠѢѤѦѨѪѬѮѰѲѴѸѺѼѾҀҊҌҎҐҒҔҖҘҚҜҞҠҢҤҦҨҪҬҮҰҲҴҶҸҺҼҾӃӅӇӉӋӍӀӔӘ'
    'ӠӨӶӺӼӾԀԂԄԆԈԊԌԎԐԒԔԖԘԚԜԞԠԢԤԦԨԪԬԮԱԲԳԴԵԶԷԸԹԺԻԼԽԾԿՀՁՂՃՄՅՆՇՈՉՊՋՌՍՎՏՐՑՒՓՔՕՖᲐᲑᲒᲓᲔᲕᲖᲗᲘᲙᲚᲛᲜᲝᲞᲟᲠᲡᲢᲣᲤᲥᲦᲧᲨᲩᲪᲫᲬᲭᲮᲯᲰᲱᲲᲳᲴᲵᲶᲷᲸᲹ'
    'ᲺᲽᲾᲿ'), NFC) $$;

-- A name as a search sees it: in capitals, without outer spaces, and with a space for `_` and `-`. ASCII is quicker.
CREATE OR REPLACE FUNCTION benchfeed.folded(name text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT btrim(translate(CASE WHEN octet_length(name) = length(name) THEN upper(name COLLATE "C")
                                  ELSE benchfeed.capitals(name) END, E'_-\t\n\r', '     ')) $$;

-- Whether a benchmark or a board has that part of a name, or that key. A null part matches all.
CREATE OR REPLACE FUNCTION benchfeed.is_named(key text, name text, part text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT part IS NULL OR key = btrim(part) OR strpos(benchfeed.folded(name), benchfeed.folded(part)) > 0 $$;

-- A GPU's name from its model on, which is the first word with a digit: sources differ in naming the maker, and in
-- marks such as (TM). RTX4090 is RTX 4090, and the MI300X also goes by the name of its series.
CREATE OR REPLACE FUNCTION benchfeed.gpu_model(gpu text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT regexp_replace(regexp_replace(regexp_replace(lower(btrim(gpu) COLLATE "C"), '\((r|tm)\)|®|™', '', 'g'),
                                           '^([a-z]+[ _-]+)*((rtx|gtx|rx)(?=[0-9])|(?=[a-z]*[0-9]))', ''),
                            '^mi300\M', 'mi300x') $$;

-- A model also matches its editions, which follow a space or a hyphen. A null `wanted` matches every GPU.
CREATE OR REPLACE FUNCTION benchfeed.gpu_matches(wanted text, gpu text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT wanted IS NULL OR starts_with(replace(benchfeed.gpu_model(gpu), '-', ' ') || ' ',
                                           replace(benchfeed.gpu_model(wanted), '-', ' ') || ' ') $$;
