-- How many runs there are, so that `status` and the front page need not count them.

CREATE TABLE IF NOT EXISTS benchfeed.run_count (
  source_id integer NOT NULL,
  state text NOT NULL,  -- the runs' state, or 'replaced' for those that users are not shown
  count bigint NOT NULL,
  PRIMARY KEY (state, source_id)
) WITH (fillfactor = 20);
COMMENT ON TABLE benchfeed.run_count IS 'The number of each source''s runs in each state. Triggers on `run` keep it.';

CREATE OR REPLACE FUNCTION benchfeed.counted_state(state text, reason text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT CASE WHEN benchfeed.is_replaced(state, reason) THEN 'replaced' ELSE state END $$;

-- Adds the rows of `changed`, times the trigger's argument.
CREATE OR REPLACE FUNCTION benchfeed.count_runs() RETURNS trigger LANGUAGE plpgsql
AS $$
BEGIN
  INSERT INTO benchfeed.run_count AS c
  SELECT source_id, benchfeed.counted_state(state, reason), count(*) * TG_ARGV[0]::integer FROM changed GROUP BY 1, 2
  ON CONFLICT (state, source_id) DO UPDATE SET count = c.count + excluded.count;
  RETURN NULL;
END $$;

DROP TRIGGER IF EXISTS count_inserted ON benchfeed.run;
CREATE TRIGGER count_inserted AFTER INSERT ON benchfeed.run REFERENCING NEW TABLE AS changed
  EXECUTE FUNCTION benchfeed.count_runs(1);
DROP TRIGGER IF EXISTS count_after_update ON benchfeed.run;
CREATE TRIGGER count_after_update AFTER UPDATE ON benchfeed.run REFERENCING NEW TABLE AS changed
  EXECUTE FUNCTION benchfeed.count_runs(1);
DROP TRIGGER IF EXISTS count_before_update ON benchfeed.run;
CREATE TRIGGER count_before_update AFTER UPDATE ON benchfeed.run REFERENCING OLD TABLE AS changed
  EXECUTE FUNCTION benchfeed.count_runs('-1');
DROP TRIGGER IF EXISTS count_deleted ON benchfeed.run;
CREATE TRIGGER count_deleted AFTER DELETE ON benchfeed.run REFERENCING OLD TABLE AS changed
  EXECUTE FUNCTION benchfeed.count_runs('-1');

-- An upgrade counts afresh.
DELETE FROM benchfeed.run_count;
INSERT INTO benchfeed.run_count
SELECT source_id, benchfeed.counted_state(state, reason), count(*) FROM benchfeed.run GROUP BY 1, 2;

CREATE OR REPLACE FUNCTION benchfeed.has_runs(source bigint, benchmark text) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT EXISTS (SELECT FROM benchfeed.comparison_group g WHERE (g.benchmark, g.source_id) = ($2, $1)) $$;
