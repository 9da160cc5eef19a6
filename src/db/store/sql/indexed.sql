-- name: save_indexed_scopes
-- $2: the task that read a part of the index, and $3 when. $4 and $5: the keys and names that it lists. A scope
-- without a name is no benchmark.
WITH listed AS (
  SELECT DISTINCT ON (scope) scope COLLATE "C", name FROM unnest($4::text[], $5::text[]) n (scope, name) WHERE name IS NOT NULL
), gone AS (
  DELETE FROM indexed_scope WHERE source_id = $1 AND task = $2 AND scope NOT IN (SELECT scope FROM listed))
INSERT INTO indexed_scope (source_id, scope, task, name, since)
SELECT $1, scope, $2, name, $3 FROM listed ON CONFLICT DO NOTHING
