-- Repairs the stored times after the database's clock has been ahead.

-- How far the stored readings lie in the future, or null if they do not, or by too little to matter.
CREATE OR REPLACE FUNCTION benchfeed.clock_skew() RETURNS interval LANGUAGE sql
AS $$ SELECT ahead FROM (SELECT greatest(
        (SELECT max(greatest(clock_at, first_poll_at, last_success_at, last_error_at)) FROM benchfeed.source),
        (SELECT max(greatest(definition_at, listing_at)) FROM benchfeed.checked)) - clock_timestamp()) c (ahead)
      WHERE ahead > interval '5 seconds' $$;

CREATE OR REPLACE VIEW benchfeed.clock_column AS
SELECT c.relname AS table_name, a.attname AS column_name, a.atttypid = 'timestamptz[]'::regtype AS is_array
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid
WHERE c.relnamespace = 'benchfeed'::regnamespace AND c.relkind = 'r' AND a.attgenerated = ''
  AND a.atttypid IN ('timestamptz'::regtype, 'timestamptz[]'::regtype)
  AND a.attname !~ '(observed|submitted|submission|listed|^from|^to)_at$';
COMMENT ON VIEW benchfeed.clock_column IS
  'Private. The columns that hold times by the database''s clock, not by a source''s.';

-- A time in the future goes back by the skew, but stays after `base` and after each lesser one of `future`.
CREATE OR REPLACE FUNCTION benchfeed.set_back(at timestamptz, skew interval, base timestamptz, future timestamptz[])
RETURNS timestamptz LANGUAGE sql STABLE
AS $$ SELECT CASE WHEN at >= future[1]
                  THEN greatest(at - skew, base + width_bucket(at, future) * interval '1 microsecond')
                  ELSE at END $$;

-- Moves the stored times out of the future, and returns the skew, or null if there is none. Any two times keep their
-- order, so all that was concluded from the readings still follows from them. Deadlines keep what was left of them.
CREATE OR REPLACE FUNCTION benchfeed.mend_clock_skew() RETURNS interval LANGUAGE plpgsql SET enable_seqscan = on
AS $$
DECLARE
  skew interval;
  base timestamptz;
  future timestamptz[];
  command text;
BEGIN
  PERFORM FROM benchfeed.source ORDER BY id FOR NO KEY UPDATE;
  skew := benchfeed.clock_skew();
  IF skew IS NULL THEN
    RETURN NULL;
  END IF;

  SELECT 'SELECT max(t) FILTER (WHERE t <= $1), array_agg(DISTINCT t ORDER BY t) FILTER (WHERE t > $1) FROM ('
         || string_agg(format(CASE WHEN is_array THEN 'SELECT unnest(%I) FROM benchfeed.%I'
                                   ELSE 'SELECT %I FROM benchfeed.%I' END, column_name, table_name), ' UNION ALL ')
         || ') stored (t)'
  INTO command FROM benchfeed.clock_column;
  EXECUTE command INTO base, future USING clock_timestamp();

  -- One statement, so that constraints see only the end.
  SELECT 'WITH ' || string_agg(format('%I AS (UPDATE benchfeed.%I SET %s WHERE %s)',
                                      'moved_' || table_name, table_name, assignments, conditions), ', ') || ' SELECT'
  INTO command
  FROM (SELECT table_name,
               string_agg(format(CASE WHEN is_array
                 THEN '%1$I = CASE WHEN %1$I IS NOT NULL THEN ARRAY(SELECT benchfeed.set_back(t, $1, $2, $3)
                       FROM unnest(%1$I) WITH ORDINALITY u (t, place) ORDER BY place) END'
                 ELSE '%1$I = benchfeed.set_back(%1$I, $1, $2, $3)' END, column_name), ', ') AS assignments,
               string_agg(format(CASE WHEN is_array THEN '$4 <= ANY (%I)' ELSE '$4 <= %I' END, column_name),
                          ' OR ') AS conditions
        FROM benchfeed.clock_column GROUP BY table_name) tables;
  EXECUTE command USING skew, base, future, future[1];
  RETURN skew;
END $$;
