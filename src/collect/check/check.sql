-- name: check_server
-- Rights are looked up, not tried: the check writes nothing.
WITH own AS (SELECT oid, nspowner FROM pg_namespace WHERE nspname = 'benchfeed'),
relation AS (SELECT c.oid, c.relname::text AS name, c.relkind, c.relowner
             FROM pg_class c JOIN own ON own.oid = c.relnamespace WHERE c.relkind IN ('r', 'v'))
SELECT format('PostgreSQL %s, database %s, as %s', split_part(current_setting('server_version'), ' ', 1),
              current_database(), current_user),
       clock_timestamp(),
       current_setting('transaction_read_only')::boolean,
       coalesce((SELECT has_schema_privilege(oid, 'CREATE') FROM own), has_database_privilege(current_database(), 'CREATE'))
         AND NOT EXISTS (SELECT FROM relation WHERE NOT pg_has_role(relowner, 'USAGE')),
       EXISTS (SELECT FROM pg_language WHERE lanname = 'plpgsql' AND has_language_privilege(oid, 'USAGE')),
       (SELECT min(name) FROM relation WHERE NOT has_table_privilege(oid, 'SELECT')),
       (SELECT min(name) FROM relation, unnest(ARRAY['INSERT', 'UPDATE', 'DELETE']) privilege
        WHERE relkind = 'r' AND name <> 'migration' AND NOT has_table_privilege(oid, privilege))
