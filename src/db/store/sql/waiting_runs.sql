-- name: load_waiting_runs
SELECT external_id, manifests, gpu, stack, is_newest, fingerprint, measurement, participant_id, latency_ms, score,
       first_seen_at, visited_at, finished_at, origin, variant, solution, is_baseline, url, solution_url
FROM waiting_run WHERE source_id = $1 AND external_id = ANY ($2)

-- name: delete_waiting_runs
DELETE FROM waiting_run WHERE source_id = $1 AND external_id = ANY ($2)

-- name: insert_waiting_runs
INSERT INTO waiting_run (source_id, external_id, benchmark, observed_at, manifests, gpu, stack, is_newest, fingerprint,
                         measurement, participant_id, latency_ms, score, first_seen_at, visited_at, finished_at, origin,
                         variant, solution, is_baseline, url, solution_url)
SELECT $1, * FROM unnest($2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22)
