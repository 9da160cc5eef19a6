-- The external ids of a series share their start and end in a time, so run_by_external_id has its runs in order.
-- No time starts with a character after ~.

-- name: load_series_around
-- Of each series $2, the present runs between the times $3 and $4, and the one on either side.
SELECT r.external_id, r.digest, r.implementation, r.latency_ns, r.status = 'passed', r.state, r.observed_at,
       r.first_seen_at, (SELECT figures_at FROM result WHERE (external_id, source_id) = (r.external_id, $1)), NULL::text
FROM (SELECT DISTINCT r.* FROM unnest($2, $3, $4) s (series, since, until)
      CROSS JOIN LATERAL (
        (SELECT * FROM run WHERE external_id > s.series AND external_id < s.series || s.since
           AND source_id = $1 AND state <> 'superseded' ORDER BY external_id DESC LIMIT 1)
        UNION ALL
        (SELECT * FROM run WHERE external_id BETWEEN s.series || s.since AND s.series || s.until
           AND source_id = $1 AND state <> 'superseded' OFFSET 0)
        UNION ALL
        (SELECT * FROM run WHERE external_id > s.series || s.until AND external_id < s.series || '~'
           AND source_id = $1 AND state <> 'superseded' ORDER BY external_id LIMIT 1)) r) r

-- name: load_series_heads
-- Of each series $2, the two newest runs that may be ranked, and the two newest of those that passed.
SELECT r.external_id, r.digest, r.implementation, r.latency_ns, r.status = 'passed', r.state, r.observed_at,
       r.first_seen_at, NULL::timestamptz, (SELECT body FROM manifest WHERE digest = r.implementation)
FROM unnest($2) s (series)
CROSS JOIN LATERAL (
  (SELECT * FROM run WHERE external_id > s.series AND external_id < s.series || '~' AND source_id = $1
     AND state IN ('live', 'outdated') AND status = 'passed' ORDER BY external_id DESC LIMIT 2)
  UNION ALL
  SELECT * FROM (SELECT * FROM run WHERE external_id > s.series AND external_id < s.series || '~' AND source_id = $1
                   AND state IN ('live', 'outdated') ORDER BY external_id DESC LIMIT 2) newest
  WHERE status <> 'passed') r

-- name: save_series_states
UPDATE run r SET cursor = $2, state = n.state FROM unnest($3, $4) n (digest, state) WHERE r.digest = n.digest

-- name: source_has_runs
SELECT EXISTS (SELECT FROM run WHERE source_id = $1)
