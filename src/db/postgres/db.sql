-- name: backend
SELECT pg_backend_pid()

-- name: mark_pooled
SET benchfeed.pooled = on;

-- name: start_session
-- Nothing that the server or the role has set may change a result.
SET search_path = benchfeed;
SET TimeZone = 'UTC';
SET DateStyle = 'ISO, YMD';
SET IntervalStyle = 'postgres';
SET extra_float_digits = 1;
SET standard_conforming_strings = on;
SET default_transaction_isolation = 'read committed';
SET jit = off;

-- name: watch_client
-- Or each connection that is given up while it waits for a lock would stay behind, until the server has none
-- left. The setting came with PostgreSQL 14, and not for every system.
SELECT set_config('client_connection_check_interval', '1s', false)
WHERE current_setting('client_connection_check_interval', true) IS NOT NULL AND version() LIKE '%linux%';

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
CREATE TABLE IF NOT EXISTS benchfeed.migration (
  version integer PRIMARY KEY,
  name text NOT NULL,
  applied_at timestamptz NOT NULL DEFAULT now()
);

-- name: record_migration
INSERT INTO benchfeed.migration (version, name) VALUES ($1, $2)
