-- name: read_clock
-- With the skew in microseconds, if there is any.
SELECT (extract(epoch FROM clock_skew()) * 1e6)::bigint, clock_timestamp()

-- name: mend_clock_skew
SELECT (extract(epoch FROM mend_clock_skew()) * 1e6)::bigint, clock_timestamp()
