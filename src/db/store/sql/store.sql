-- name: find_source
SELECT id FROM source WHERE name = $1

-- name: add_source
-- $1 is the name.
INSERT INTO source (name, title, is_own) SELECT $1, $2, $3 WHERE NOT EXISTS (SELECT FROM source WHERE name = $1)
ON CONFLICT DO NOTHING

-- name: save_credit
UPDATE source SET (title, url, attribution, terms, benchmark_pages) = ($2, $3, $4, $5, $6)
WHERE id = $1 AND (title, url, attribution, terms, benchmark_pages) IS DISTINCT FROM ($2, $3, $4, $5, $6)

-- name: tune_writer
-- Every statement here probes an index. Without statistics, as in a first backfill, the planner would scan
-- tables that are growing under it. The timeout frees the locks of a host that lost power.
SET enable_seqscan = off;
SET enable_hashjoin = off;
SET enable_mergejoin = off;
SET enable_bitmapscan = off;
SET plan_cache_mode = force_generic_plan;
SET idle_in_transaction_session_timeout = '30s';

-- name: lock_source
-- Also renews the lease of owner $2, if one is given, and spends $4 of the budget. No row: the lease is lost.
-- Returns whether a reject is open, and whether the batch with token $6 has been committed already.
-- $7: the time, if a poll is storing replies.
UPDATE source SET
  lease_until = CASE WHEN $2 IS NULL THEN lease_until ELSE clock_timestamp() + $3 * interval '1 microsecond' END,
  lease_backend = CASE WHEN $2 IS NULL THEN lease_backend ELSE own_backend() END,
  clock_at = greatest(clock_at, $7),
  budget_used = budget_used + $4,
  swept_until = coalesce($5, swept_until),
  recent_commits = CASE WHEN $6 = 0 THEN recent_commits ELSE $6 || recent_commits[:31] END
WHERE id = $1 AND ($2 IS NULL OR lease_owner = $2)
RETURNING EXISTS (SELECT FROM reject WHERE source_id = $1 AND resolved_at IS NULL), $6 = ANY (recent_commits[2:])
