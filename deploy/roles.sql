-- Creates the database and the roles of the systemd units. Run it with psql as a superuser, or as a managed
-- server's administrator, who has CREATEROLE and CREATEDB. A second run is harmless.

-- root is there so that `sudo benchfeed ...` works through peer authentication.
SELECT format('CREATE ROLE %I LOGIN', name) FROM unnest(ARRAY['benchfeed', 'benchfeed-serve', 'root']) name
WHERE NOT EXISTS (SELECT FROM pg_roles WHERE rolname = name) \gexec

-- Only a superuser or a member of a role may give it a database, and grant what it owns.
SELECT 'GRANT benchfeed TO CURRENT_USER' WHERE NOT pg_has_role('benchfeed', 'USAGE') \gexec

SELECT $$CREATE DATABASE benchfeed OWNER benchfeed ENCODING 'UTF8' LC_COLLATE 'C' LC_CTYPE 'C' TEMPLATE template0$$
WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = 'benchfeed') \gexec

-- root acts as benchfeed there, so that the service owns the tables whoever migrates first.
GRANT benchfeed TO root;
ALTER ROLE root IN DATABASE benchfeed SET role = benchfeed;

-- The pages may read what there is and what later migrations add, and nothing more.
\connect benchfeed
ALTER DEFAULT PRIVILEGES FOR ROLE benchfeed GRANT USAGE ON SCHEMAS TO "benchfeed-serve";
ALTER DEFAULT PRIVILEGES FOR ROLE benchfeed GRANT SELECT ON TABLES TO "benchfeed-serve";
SELECT unnest(ARRAY['GRANT USAGE ON SCHEMA benchfeed TO "benchfeed-serve"',
                    'GRANT SELECT ON ALL TABLES IN SCHEMA benchfeed TO "benchfeed-serve"'])
FROM pg_namespace WHERE nspname = 'benchfeed' \gexec
