-- Nothing here casts a body to JSON, since a damaged one would fail the whole statement.

-- name: verify_manifests
SELECT digest, kind, body, metadata FROM manifest

-- name: verify_runs
SELECT r.digest, m.body, r.external_id, r.status, r.latency_ns, r.latency_ms, r.score, r.observed_at,
       r.implementation, g.workload, g.protocol, g.environment
FROM run r
JOIN manifest m ON m.digest = r.digest
JOIN comparison_group g ON (g.source_id, g.benchmark, g.key) = (r.source_id, r.benchmark, r.comparison_key)

-- name: verify_groups
SELECT g.key, w.body, e.body,
       (SELECT body FROM manifest WHERE digest = (SELECT digest FROM runs_with_key(g.key) LIMIT 1)),
       g.operation, g.workload, g.protocol, g.environment, g.gpu, g.stack
FROM comparison_group g
JOIN manifest w ON w.digest = g.workload
JOIN manifest e ON e.digest = g.environment

-- name: verify_references
-- Each row is a problem: its subject, and what is wrong.
SELECT digest_text(m.digest), format('its %s points to sha256:%s, which is missing', name, hex)
FROM manifest m
CROSS JOIN unnest(CASE m.kind
  WHEN 'BenchmarkRun' THEN ARRAY['implementationDigest', 'workloadDigest', 'protocolDigest', 'environmentDigest']
  WHEN 'ImplementationRevision' THEN ARRAY['specDigest']
  WHEN 'WorkloadCase' THEN ARRAY['operationSpecDigest']
  WHEN 'WorkloadSuite' THEN ARRAY['operationSpecDigest'] END) name
CROSS JOIN left(split_part(m.body, '"' || name || '":"sha256:', 2), 64) hex
WHERE NOT EXISTS (SELECT FROM manifest t WHERE encode(t.digest, 'hex') = hex)
UNION ALL
SELECT digest_text(digest), format('the manifest of %s is missing', external_id)
FROM run r WHERE NOT EXISTS (SELECT FROM manifest m WHERE m.digest = r.digest)
UNION ALL
SELECT digest_text(digest), 'a BenchmarkRun manifest has no run'
FROM manifest m WHERE kind = 'BenchmarkRun' AND NOT EXISTS (SELECT FROM run r WHERE r.digest = m.digest)
UNION ALL
SELECT digest_text(digest), format('the comparison_key of %s belongs to no group of its benchmark', external_id)
FROM run r WHERE NOT EXISTS (
  SELECT FROM comparison_group g WHERE (g.source_id, g.benchmark, g.key) = (r.source_id, r.benchmark, r.comparison_key))
UNION ALL
SELECT digest_text(r.digest), format('the state of %s is %s, which its stored facts do not give', r.external_id, r.state)
FROM run r LEFT JOIN result x ON (x.source_id, x.external_id) = (r.source_id, r.external_id)
WHERE x.external_id IS NULL OR replace(r.state, 'outdated', 'live') NOT IN ('superseded', CASE
  WHEN x.override = 'reinstated' THEN 'live'
  WHEN x.override = 'retracted' OR x.objection IS NOT NULL OR x.presence = 'withdrawn' THEN 'retracted'
  WHEN r.under_floor OR (r.source_id, r.external_id) IN (SELECT source_id, external_id FROM contradicted_run WHERE holds)
    THEN 'held' ELSE 'live' END)
UNION ALL
SELECT external_id, 'all of its runs are superseded'
FROM run GROUP BY source_id, external_id HAVING bool_and(state = 'superseded')
UNION ALL
SELECT 'manifests', format('%s were stored, and %s are there: one is missing or was added from outside', manifests, present)
FROM counter, (SELECT count(*) AS present FROM manifest) found WHERE manifests <> present
