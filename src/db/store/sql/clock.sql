-- name: read_clock
SELECT coalesce((extract(epoch FROM clock_skew()) * 1e6)::bigint, 0), clock_timestamp()

-- name: load_source_clock
SELECT usual_date, usual_offset, odd_date, odd_offset FROM source_clock WHERE source_id = $1

-- name: save_source_clock
INSERT INTO source_clock (source_id, usual_date, usual_offset, odd_date, odd_offset) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (source_id) DO UPDATE SET (usual_date, usual_offset, odd_date, odd_offset) = ($2, $3, $4, $5)
