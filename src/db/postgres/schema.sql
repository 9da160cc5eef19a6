-- name: has_schema
SELECT count(*) FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname = 'benchfeed' AND c.relname = 'migration'

-- name: schema_version
SELECT coalesce(max(version), 0) FROM benchfeed.migration

-- name: begin_migration
-- The lock's number spells "benchfee". CREATE SCHEMA IF NOT EXISTS would need a right that a role which was
-- given the schema alone does not have.
BEGIN;
SELECT pg_advisory_xact_lock(7090194645437605221);
DO $$ BEGIN
  IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'benchfeed') THEN CREATE SCHEMA benchfeed; END IF;
END $$;

-- name: plan_detaching_views
-- PostgreSQL refuses to drop or change a column that a view reads, and dropping the view would lose its grants and
-- the operator's views on it. So each of ours is replaced by one that has the same columns and reads no table; its
-- WHERE makes reading it an error. $1 is the text of schema/*.sql: what has a COMMENT there is ours.
SELECT format('SET LOCAL benchfeed.old_relations = %L; %s', array_agg(c.oid), string_agg(format(
  'CREATE OR REPLACE VIEW %s AS SELECT %s WHERE current_setting(''a migration cannot read a view'')::boolean;',
  c.oid::regclass, nulls), '') FILTER (WHERE c.relkind = 'v'))
FROM pg_class c, LATERAL (
  SELECT string_agg(format('NULL::%s %s AS %I', format_type(atttypid, atttypmod),
                           'COLLATE ' || nullif(attcollation, 0)::regcollation, attname), ', ' ORDER BY attnum)
  FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0) a (nulls)
WHERE c.relnamespace = 'benchfeed'::regnamespace AND strpos($1, ' benchfeed.' || c.relname || ' IS') > 0

-- name: plan_grants
-- Whoever could read all that we had of a level may read what is new on that level. The levels are the public
-- views, all views, and everything. So a role that was given views alone never gets the raw replies.
WITH ours AS (
  SELECT oid, oid = ANY (current_setting('benchfeed.old_relations')::oid[]) AS is_old,
         ARRAY(SELECT grantee FROM aclexplode(relacl) WHERE privilege_type = 'SELECT') AS readers,
         CASE WHEN relkind = 'r' THEN 3 WHEN obj_description(oid, 'pg_class') LIKE 'Private.%' THEN 2 ELSE 1 END AS level
  FROM pg_class WHERE relnamespace = 'benchfeed'::regnamespace AND strpos($1, ' benchfeed.' || relname || ' IS') > 0)
SELECT format('GRANT SELECT ON %s TO %s;', added.oid::regclass, coalesce(nullif(reader, 0)::regrole::text, 'PUBLIC'))
FROM ours added, LATERAL (SELECT DISTINCT unnest(readers) FROM ours WHERE is_old AND level >= added.level) r (reader)
WHERE NOT added.is_old AND NOT EXISTS (SELECT FROM ours WHERE is_old AND level <= added.level AND reader <> ALL (readers))

-- name: save_version
INSERT INTO benchfeed.migration (version, name) SELECT generate_series($1 + 1, $2), $3
