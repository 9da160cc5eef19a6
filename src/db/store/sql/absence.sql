-- name: find_results_in_ranges
SELECT r.external_id FROM unnest($2, $3, $4) l (benchmark, lowest, highest)
CROSS JOIN LATERAL (SELECT external_id FROM result
                    WHERE source_id = $1 AND benchmark = l.benchmark AND ordinal BETWEEN l.lowest AND l.highest OFFSET 0) r

-- name: note_absent_scopes
-- $2: the reading's time. $3: the prefix of the keys that it is about. $4: those that it has.
INSERT INTO absent_scope (source_id, scope, since, is_confirmed)
SELECT $1, scope, $2, false
FROM ((SELECT key FROM benchmark WHERE source_id = $1 UNION SELECT scope FROM schedule WHERE source_id = $1)
      EXCEPT SELECT unnest($4) COLLATE "C") known (scope)
WHERE starts_with(scope, $3)
ON CONFLICT DO NOTHING

-- name: load_absent_scopes
SELECT scope, since FROM absent_scope WHERE source_id = $1 AND NOT is_confirmed ORDER BY scope

-- name: remove_absent_scopes
-- $2: the time. $3: the scopes. Without a schedule, one that returns is read at once. A rejected
-- row stays open, since it is still missing. Returns the benchmarks among them.
WITH gone AS (
  UPDATE absent_scope SET is_confirmed = true WHERE source_id = $1 AND NOT is_confirmed AND scope = ANY ($3)
  RETURNING scope, since
), schedules AS (
  DELETE FROM schedule WHERE source_id = $1 AND scope IN (SELECT scope FROM gone)
), last_error AS (
  UPDATE source SET last_error = NULL, last_error_at = NULL, last_error_scope = NULL
  WHERE id = $1 AND last_error_scope IN (SELECT scope FROM gone)
), rejects AS (
  UPDATE reject r SET resolved_at = greatest($2, r.reply_at)
  WHERE r.source_id = $1 AND r.resolved_at IS NULL AND NOT r.is_row AND EXISTS (SELECT FROM gone)
    AND (SELECT scope FROM reply WHERE (task, source_id) = (r.task, $1) LIMIT 1) IN (SELECT scope FROM gone)
)
UPDATE benchmark b SET removed_at = gone.since FROM gone WHERE (b.key, b.source_id) = (gone.scope, $1)
RETURNING b.key, b.name

-- name: note_index_reading
-- Returns a row unless the reading at $2 is older than another.
UPDATE source SET indexed_at = $2 WHERE id = $1 AND coalesce(indexed_at, '-infinity') <= $2 RETURNING 1::bigint

-- name: note_present_scopes
-- $2: the scopes that the index has. Returns the benchmarks that were removed until now.
WITH found AS (DELETE FROM absent_scope WHERE source_id = $1 AND scope = ANY ($2) RETURNING scope)
UPDATE benchmark b SET removed_at = NULL FROM found
WHERE (b.key, b.source_id) = (found.scope, $1) AND b.removed_at IS NOT NULL
RETURNING b.key, b.name

-- name: find_displaced_results
-- In the benchmarks $4: passed rows whose slot a failed row of another revision took after they were last seen.
-- $2: the one task to look in, or null for all. A row of another task than the failed one's may only not have been
-- read yet, unless that task has rows of the failure's revision, or $3 says that all tasks were read.
SELECT p.external_id, min(least(f.first_seen_at, x.verdict_at)), min(f.status)
FROM result x
CROSS JOIN LATERAL (SELECT * FROM run WHERE (external_id, source_id) = (x.external_id, $1) AND state <> 'superseded'
                      AND status <> 'passed' OFFSET 0) f
CROSS JOIN LATERAL (SELECT external_id FROM result r
                    WHERE (benchmark, source_id, slot) = (x.benchmark, $1, x.slot) AND objection IS NULL
                      AND verdict_at < least(f.first_seen_at, x.verdict_at)
                      AND (task = x.task OR $2 IS NULL AND last_revision <> f.revision AND ($3 OR EXISTS (
                             SELECT FROM result WHERE (benchmark, source_id, task, last_revision)
                                                    = (r.benchmark, $1, r.task, x.last_revision) AND slot IS NOT NULL)))
                    OFFSET 0) p
CROSS JOIN LATERAL (SELECT FROM run WHERE (external_id, source_id) = (p.external_id, $1) AND state <> 'superseded'
                      AND status = 'passed' AND revision IS DISTINCT FROM f.revision OFFSET 0) passed
WHERE x.task = coalesce($2, x.task) AND x.benchmark = ANY ($4) AND x.source_id = $1 AND x.slot IS NOT NULL
GROUP BY p.external_id
