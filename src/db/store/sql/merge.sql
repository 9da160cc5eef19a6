-- name: save_merged_holds
-- The next cross-check compares the run with its board again, and fills in the rest.
INSERT INTO contradiction (source_id, benchmark, external_id, reason, first_read_at, read_again_at, noted_at, holds, board_id)
SELECT $1, benchmark, external_id, reason, since, since, since, true,
       (SELECT coalesce(min(id), 0) FROM board
        WHERE (key, source_id, gpu, stack) = (n.benchmark, $1, n.gpu, coalesce(n.stack, '')))
FROM unnest($2, $3, $4, $5, $6, $7) n (benchmark, external_id, reason, since, gpu, stack)
ON CONFLICT (benchmark, source_id, external_id) DO UPDATE SET
  reason = excluded.reason, first_read_at = excluded.first_read_at, read_again_at = excluded.read_again_at, holds = true

-- name: save_merged_removals
WITH n AS (SELECT * FROM unnest($2, $3) n (key, removed_at)),
returned AS (
  DELETE FROM absent_scope a USING n WHERE (a.scope, a.source_id) = (n.key, $1) AND n.removed_at IS NULL
), absent AS (
  INSERT INTO absent_scope (source_id, scope, since, is_confirmed)
  SELECT $1, key, removed_at, true FROM n WHERE removed_at IS NOT NULL
  ON CONFLICT (scope, source_id) DO UPDATE SET since = excluded.since, is_confirmed = true
)
UPDATE benchmark b SET removed_at = n.removed_at FROM n WHERE (b.key, b.source_id) = (n.key, $1)

-- name: save_merged_rejects
-- They have no task and no reply. One of the archive's own keeps its reply, to be replayed.
INSERT INTO reject AS r (source_id, item, task, is_row, url, reason, first_seen_at, reply_at, reply_hash)
SELECT DISTINCT ON (item) $1, item, '', true, 'snapshot', reason, first_seen_at, at, ''
FROM unnest($2, $3, $4, $5) n (item, reason, first_seen_at, at) ORDER BY item, at DESC
ON CONFLICT (source_id, item) DO UPDATE SET
  reason = excluded.reason, first_seen_at = least(r.first_seen_at, excluded.first_seen_at), reply_at = excluded.reply_at,
  resolved_at = NULL
WHERE excluded.reply_at > coalesce(r.resolved_at, r.reply_at)

-- name: count_missing_rejects
SELECT count(*) FROM missing_reject WHERE source_id = $1 AND item = ANY ($2)

-- name: forget_all_cached_replies
DELETE FROM reply_cache WHERE source_id = $1

-- name: note_oldest_merged_reading
UPDATE source SET merged_since = $2 WHERE id = $1 AND $2 < coalesce(merged_since, 'infinity')

-- name: find_benchmarks_with_failures
-- None if the archive has no more than the $2 results that were merged: their author has judged those.
SELECT DISTINCT x.benchmark FROM result x
CROSS JOIN LATERAL (SELECT FROM run WHERE (external_id, source_id) = (x.external_id, $1) AND status <> 'passed' LIMIT 1) f
WHERE x.source_id = $1 AND x.slot IS NOT NULL AND (SELECT count(*) FROM result WHERE source_id = $1) > $2

-- name: have_open_slots_read_again
-- In the benchmarks $2. A row that failed later in another task's reply has displaced one that is gone, and only a
-- poll of all the tasks shows whether it is.
UPDATE schedule SET hint = NULL
WHERE source_id = $1 AND scope IN (
  SELECT x.benchmark FROM result x
  CROSS JOIN LATERAL (SELECT FROM result WHERE (benchmark, source_id, slot) = (x.benchmark, $1, x.slot) AND task <> x.task
                        AND objection IS NULL AND verdict_at < x.verdict_at AND last_revision <> x.last_revision LIMIT 1) p
  CROSS JOIN LATERAL (SELECT FROM run WHERE (external_id, source_id) = (x.external_id, $1) AND status <> 'passed' LIMIT 1) f
  WHERE x.benchmark = ANY ($2) AND x.source_id = $1 AND x.slot IS NOT NULL)

-- name: resolve_merged_rejects
-- What either archive rejected, the other may have understood since.
UPDATE reject r SET resolved_at = reply_at
WHERE source_id = $1 AND is_row AND resolved_at IS NULL
  AND NOT EXISTS (SELECT FROM missing_reject WHERE (source_id, item) = ($1, r.item))

-- name: leave_merged_notes
-- BF_MERGED_NOTE in adapter/polling.h. It has one version, which holds at all times.
INSERT INTO adapter_note AS o (source_id, scope, key, at, value)
SELECT $1, b.key, 'merged', 'epoch', jsonb_build_object(
  'names', ARRAY(SELECT name FROM definition_period WHERE (benchmark, source_id) = (b.key, $1)
                 UNION SELECT b.name UNION SELECT unnest(r.names) ORDER BY 1),
  'participants', ARRAY(SELECT unnest(r.participants)
                        UNION SELECT participant_id FROM waiting_run WHERE (benchmark, source_id) = (b.key, $1)
                        EXCEPT SELECT NULL ORDER BY 1),
  'gpus', ARRAY(SELECT DISTINCT gpu FROM board WHERE (key, source_id) = (b.key, $1) ORDER BY 1))::text
FROM benchmark b
LEFT JOIN (
  SELECT benchmark, array_agg(DISTINCT participant_id) AS participants, array_remove(array_agg(DISTINCT name), NULL) AS names
  FROM (SELECT benchmark, participant_id, basis, (array_agg(digest))[1] AS digest
        FROM run WHERE source_id = $1 AND NOT is_replaced(state, reason) GROUP BY 1, 2, 3) sample
  -- The name of a run that keeps its definition is in no period.
  LEFT JOIN LATERAL (SELECT body::json #>> '{spec,sourceNative,benchmark}' FROM manifest
                     WHERE digest = sample.digest AND basis IS NOT NULL OFFSET 0) m (name) ON true
  GROUP BY benchmark) r ON r.benchmark = b.key
WHERE b.source_id = $1 AND NOT b.from_catalog
ON CONFLICT (source_id, scope, key, at) DO UPDATE SET value = excluded.value WHERE o.value <> excluded.value

-- name: begin_merge
INSERT INTO unfinished_merge VALUES ($1, $2, $3, $4)
ON CONFLICT (content, source_id) DO UPDATE SET file = excluded.file, started_at = excluded.started_at

-- name: finish_merge
-- $1: the snapshot's digest. $2: the sources that were merged.
WITH ended AS (DELETE FROM unfinished_merge WHERE content = $1 AND source_id = ANY ($2) RETURNING source_id, content)
INSERT INTO finished_merge SELECT * FROM ended ON CONFLICT DO NOTHING

-- name: count_finished_merges
SELECT count(*) FROM finished_merge WHERE source_id = $1 AND content = ANY ($2)

-- name: save_lasting_notes
WITH earlier AS MATERIALIZED (
  SELECT DISTINCT ON (scope, key) * FROM unnest($2, $3, $4, $5) n (scope, key, value, at)
  WHERE NOT EXISTS (SELECT FROM adapter_note o WHERE (o.scope, o.source_id, o.key) = (n.scope, $1, n.key)
                      AND (o.at, o.value COLLATE "C") <= (n.at, n.value))
  ORDER BY scope, key, at
), dropped AS (
  DELETE FROM adapter_note o USING earlier n WHERE (o.scope, o.source_id, o.key) = (n.scope, $1, n.key) AND o.at > n.at
)
INSERT INTO adapter_note (source_id, scope, key, value, at) SELECT $1, * FROM earlier
ON CONFLICT (source_id, scope, key, at) DO UPDATE SET value = excluded.value
