-- The index behind `find`, so that a search reads only what fits it. Triggers keep it in step with the benchmarks, the
-- boards and the runs, and the end of this file builds it anew. It holds no fact of its own.
--
-- The terms of "fused_rms_norm2d" are of two kinds. Those with an equals sign are matched whole: each word, each run of
-- letters or of digits, and up to three such runs joined (=NORM2D, =NORM, =2, =RMSNORM). The others are the endings of
-- its words (NORM2D, ORM2D, RM2D), of which a search may give just the start. Values from manifests are matched whole.

-- As folded(), and without accents.
CREATE OR REPLACE FUNCTION benchfeed.unaccented(name text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT CASE WHEN octet_length(name) = length(name) THEN benchfeed.folded(name)
                  ELSE translate(regexp_replace(normalize(benchfeed.folded(name), NFD), '[\u0300-\u036f]', '', 'g'),
                                 'ØŁĐĦŦ', 'OLDHT') END $$;

-- What stands between punctuation, as far as its 40th character.
CREATE OR REPLACE FUNCTION benchfeed.words_of(phrase text) RETURNS text[] LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT array_remove(regexp_split_to_array(left(benchfeed.unaccented(phrase), 1000),
                                                '[\x01-/:-@[-`{-\u00bf\u2000-\u206f]+'), '')::varchar(40)[]::text[] $$;

-- This and the next run for each benchmark of a first backfill. Loops and text functions are quicker here than queries.
CREATE OR REPLACE FUNCTION benchfeed.text_terms(phrase text) RETURNS tsvector LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
AS $$
DECLARE
  words text[] := benchfeed.words_of(coalesce(phrase, ''));
  runs text[] := array_remove(string_to_array(
    regexp_replace(array_to_string(words, ' '), '0*([0-9]+)', ' \1 ', 'g'), ' '), '');
  terms text[] := '{}';
  word text;
BEGIN
  FOREACH word IN ARRAY words LOOP
    terms := array_append(array_append(terms, '=' || word), word);
    FOR start IN 2 .. length(rtrim(word, '0123456789')) - 1 LOOP
      terms := array_append(terms, substr(word, start));
    END LOOP;
  END LOOP;
  FOR n IN 1 .. cardinality(runs) LOOP
    terms := array_append(terms, '=' || runs[n]);
    -- "3.1" is not 31.
    CONTINUE WHEN ltrim(runs[n] || runs[n + 1], '0123456789') = '';
    terms := terms || ARRAY['=' || runs[n] || runs[n + 1], '=' || runs[n] || runs[n + 1] || runs[n + 2]];
  END LOOP;
  RETURN array_to_tsvector(array_remove(terms, NULL));
END $$;

-- The family, the dtypes and the axis values of a manifest, as far as a tsvector is sure to hold them.
CREATE OR REPLACE FUNCTION benchfeed.manifest_terms(wanted bytea) RETURNS text[] LANGUAGE plpgsql STABLE
AS $$
DECLARE
  manifest jsonb := (SELECT replace(body, '\u0000', '\u0020') FROM benchfeed.manifest WHERE digest = wanted);
  chosen jsonb;
BEGIN
  IF manifest ->> 'kind' = 'OperationSpec' THEN
    chosen := jsonb_path_query_array(manifest, '$.spec.family') || jsonb_path_query_array(manifest, '$.spec.*.*.dtype')
             || jsonb_path_query_array(manifest, '$.spec.axes.*.value');
  ELSIF manifest ->> 'kind' = 'WorkloadSuite' THEN
    chosen := jsonb_path_query_array(manifest, '$.spec.cases.axes.*');
  ELSE
    chosen := jsonb_path_query_array(benchfeed.axes_of(wanted), '$.*');
  END IF;
  RETURN string_to_array('=' || replace(translate(upper(left(btrim(chosen::text, '[]'), 30000) COLLATE "C"), '_-.",', '   '),
                                        ' ', ' ='), ' ')::varchar(40)[];
END $$;

CREATE TABLE IF NOT EXISTS benchfeed.findable_benchmark (
  source_id integer NOT NULL,
  key text COLLATE "C" NOT NULL,
  name text NOT NULL,
  name_terms tsvector NOT NULL,
  terms tsvector NOT NULL,  -- those of the name, the tags, the definition and the shapes
  PRIMARY KEY (key, source_id)
);
COMMENT ON TABLE benchfeed.findable_benchmark IS 'What finds each benchmark, also one that is known from a board alone.';
-- New shapes index all their benchmark's terms again. A pending list of the default size merges those repeats.
CREATE INDEX IF NOT EXISTS benchmark_by_term ON benchfeed.findable_benchmark USING gin (terms);

CREATE TABLE IF NOT EXISTS benchfeed.findable_solution (
  source_id integer NOT NULL,
  benchmark text COLLATE "C" NOT NULL,
  solution text COLLATE "C" NOT NULL,  -- may be too long for a key
  terms tsvector NOT NULL
);
COMMENT ON TABLE benchfeed.findable_solution IS 'What finds each solution: the terms of its name.';
CREATE INDEX IF NOT EXISTS solution_by_name ON benchfeed.findable_solution (benchmark, source_id, left(solution, 100));
CREATE INDEX IF NOT EXISTS solution_by_term ON benchfeed.findable_solution USING gin (terms)
  WITH (gin_pending_list_limit = 256);

-- For the list of GPUs. The condition keeps other statements off them: a planner without statistics would take a GPU
-- for selective, and read all its boards to find one.
CREATE INDEX IF NOT EXISTS group_by_gpu ON benchfeed.comparison_group (gpu COLLATE "C", source_id) WHERE gpu <> '';
CREATE INDEX IF NOT EXISTS board_by_gpu ON benchfeed.board (gpu, source_id) WHERE gpu <> '';

-- Writers of one source take turns, so none of these functions meets another.
CREATE OR REPLACE FUNCTION benchfeed.index_benchmark(its_source integer, its_key text) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan
AS $$
BEGIN
  DELETE FROM benchfeed.findable_benchmark WHERE (key, source_id) = (its_key, its_source);
  INSERT INTO benchfeed.findable_benchmark
  SELECT its_source, its_key, name, name_terms, name_terms || benchfeed.text_terms(tags) || array_to_tsvector(
           coalesce(benchfeed.manifest_terms(operation) || benchfeed.manifest_terms(suite) || of_shapes, '{}'))
  FROM (SELECT name, facts ->> 'tags' AS tags, operation, suite, ARRAY(
                 SELECT DISTINCT unnest(benchfeed.manifest_terms(workload)) FROM benchfeed.comparison_group
                 WHERE (benchmark, source_id) = (its_key, its_source) AND suite IS NULL LIMIT 2000) AS of_shapes
        FROM benchfeed.benchmark WHERE (key, source_id) = (its_key, its_source)
        UNION ALL
        (SELECT name, NULL, NULL, NULL, NULL FROM benchfeed.board
         WHERE (key, source_id) = (its_key, its_source) AND NOT is_collection ORDER BY name)
        LIMIT 1) known,
       benchfeed.text_terms(name) name_terms;
END $$;

-- For a row of `benchmark` or `board`. A board matters only while its benchmark is not stored.
CREATE OR REPLACE FUNCTION benchfeed.index_changed_benchmark() RETURNS trigger LANGUAGE plpgsql
AS $$
BEGIN
  IF TG_OP <> 'INSERT' AND OLD.key IS DISTINCT FROM NEW.key THEN
    PERFORM benchfeed.index_benchmark(OLD.source_id, OLD.key);
  END IF;
  IF TG_OP <> 'DELETE' AND (TG_TABLE_NAME = 'benchmark' OR NOT EXISTS (
       SELECT FROM benchfeed.benchmark WHERE (key, source_id) = (NEW.key, NEW.source_id))) THEN
    PERFORM benchfeed.index_benchmark(NEW.source_id, NEW.key);
  END IF;
  RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION benchfeed.index_new_shapes() RETURNS trigger LANGUAGE plpgsql
AS $$
BEGIN
  UPDATE benchfeed.findable_benchmark f SET terms = f.terms || n.terms
  FROM (SELECT source_id, benchmark, array_to_tsvector((array_agg(DISTINCT term))[:2000]) AS terms
        FROM (SELECT DISTINCT source_id, benchmark, workload FROM written g
              WHERE (SELECT suite IS NULL FROM benchfeed.benchmark WHERE (key, source_id) = (g.benchmark, g.source_id))) g,
             unnest(benchfeed.manifest_terms(workload)) term
        GROUP BY source_id, benchmark) n
  WHERE (f.key, f.source_id) = (n.benchmark, n.source_id) AND length(f.terms) < 2000 AND f.terms <> f.terms || n.terms;
  RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION benchfeed.index_new_solutions() RETURNS trigger LANGUAGE plpgsql
AS $$
BEGIN
  INSERT INTO benchfeed.findable_solution
  SELECT *, benchfeed.text_terms(solution)
  FROM (SELECT DISTINCT source_id, benchmark, solution FROM written WHERE solution IS NOT NULL) n
  WHERE NOT EXISTS (SELECT FROM benchfeed.findable_solution f
                    WHERE (f.benchmark, f.source_id, left(f.solution, 100), f.solution)
                          = (n.benchmark, n.source_id, left(n.solution, 100), n.solution) OFFSET 0);
  RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER index_for_search AFTER INSERT OR DELETE OR UPDATE OF key, name, operation, suite, facts
  ON benchfeed.benchmark FOR EACH ROW EXECUTE FUNCTION benchfeed.index_changed_benchmark();
CREATE OR REPLACE TRIGGER index_for_search AFTER INSERT OR DELETE OR UPDATE OF key, name
  ON benchfeed.board FOR EACH ROW EXECUTE FUNCTION benchfeed.index_changed_benchmark();
CREATE OR REPLACE TRIGGER index_inserted AFTER INSERT ON benchfeed.comparison_group
  REFERENCING NEW TABLE AS written EXECUTE FUNCTION benchfeed.index_new_shapes();
CREATE OR REPLACE TRIGGER index_inserted AFTER INSERT ON benchfeed.run
  REFERENCING NEW TABLE AS written EXECUTE FUNCTION benchfeed.index_new_solutions();
CREATE OR REPLACE TRIGGER index_updated AFTER UPDATE ON benchfeed.run
  REFERENCING NEW TABLE AS written EXECUTE FUNCTION benchfeed.index_new_solutions();

DELETE FROM benchfeed.findable_benchmark;
DELETE FROM benchfeed.findable_solution;
DO $$ BEGIN
  PERFORM benchfeed.index_benchmark(source_id, key)
  FROM (SELECT source_id, key FROM benchfeed.benchmark UNION SELECT source_id, key FROM benchfeed.board) known;
END $$;
INSERT INTO benchfeed.findable_solution
SELECT *, benchfeed.text_terms(solution)
FROM (SELECT DISTINCT source_id, benchmark, solution FROM benchfeed.run WHERE solution IS NOT NULL) known;
