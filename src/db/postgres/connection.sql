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
-- Without this, a connection that we give up while it waits for a lock stays behind on the server, until that has
-- no free ones. Servers on other systems may refuse the setting.
SELECT set_config('client_connection_check_interval', '1s', false)
WHERE current_setting('client_connection_check_interval', true) IS NOT NULL AND version() LIKE '%linux%';
