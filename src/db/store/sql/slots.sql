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
