-- name: run_document
-- $1 is a run's digest.
SELECT to_json(found) FROM (
  SELECT digest_text(r.digest) AS digest, s.name AS source, s.title AS source_title, s.attribution, r.external_id,
         b.name AS benchmark, r.benchmark AS benchmark_key, r.participant_id,
         coalesce(p.name, x.participant_name) AS participant, g.gpu, g.stack,
         digest_text(r.comparison_key) AS comparison_key, r.variant, r.status, r.state, r.reason, r.origin, x.override,
         digest_text(present.digest) AS current_run,
         CASE WHEN present.digest <> r.digest THEN
           json_build_object('digest', digest_text(present.digest), 'latency_ns', present.latency_ns, 'score', present.score,
                             'state', present.state, 'status', present.status,
                             'changed_metrics', changed_metrics(digest_text(r.digest), digest_text(present.digest))) END AS successor,
         r.solution, r.is_baseline, r.solution_url, coalesce(r.url, page_url(s.benchmark_pages, r.benchmark), s.url) AS url,
         (SELECT json_build_object('digest', digest_text(digest), 'latency_ns', latency_ns, 'score', score, 'status', status,
                                   'changed_metrics', changed_metrics(digest_text(digest), digest_text(r.digest)))
          FROM run
          WHERE (external_id, source_id) = (r.external_id, r.source_id) AND r.state <> 'superseded'
            AND state = 'superseded' AND NOT is_replaced(state, reason)
          ORDER BY (latency_ns, score, status) IS DISTINCT FROM (r.latency_ns, r.score, r.status) DESC, first_seen_at DESC
          LIMIT 1) AS earlier,
         CASE WHEN b.suite IS NULL THEN (SELECT shape FROM shape_of(g.workload)) END AS shape,
         d.id IS NOT NULL AS has_board,
         CASE WHEN d.id IS NOT NULL AND is_ranked(r.state, r.status, r.latency_ns) AND g.workload = coalesce(b.suite, g.workload)
              THEN faster_entry(d.id, r.latency_ns) END AS faster_entry,
         CASE WHEN is_ranked(r.state, r.status, r.latency_ns) THEN peers.faster + 1 END AS latency_rank,
         peers.count AS ranked_runs, r.latency_ns, r.score, scoring.lower_wins, scoring.score_unit,
         coalesce(r.latency_ns < u.bound_ms * 1e6, false) AS under_bound,
         coalesce(own.manifest #> '{spec,sourceNative,metrics}', '{}') AS metrics,
         u.bound_ms, instant_text(r.observed_at) AS observed_at, instant_text(r.first_seen_at) AS first_seen_at,
         (SELECT to_json(best) FROM (
            SELECT digest_text(o.digest) AS digest, o.external_id, q.name AS participant, o.solution, o.latency_ns
            FROM (SELECT * FROM run
                  WHERE comparison_key = r.comparison_key AND is_ranked(state, status, latency_ns)
                    AND variant IS NOT DISTINCT FROM r.variant AND digest <> r.digest
                  ORDER BY latency_ns, observed_at, digest LIMIT 1) o
            LEFT JOIN participant q ON (q.source_id, q.id) = (o.source_id, o.participant_id)) best) AS best_rival,
         (SELECT json_build_object('rank', t.rank, 'score', t.score, 'by_this_run', t.submission_id = x.ordinal)
          FROM standing t
          WHERE t.board_id = d.id AND coalesce(t.valid_to, 'infinity') = 'infinity' AND r.state <> 'superseded'
            -- Keeps the planner from reading the participant's whole history.
            AND (t.participant_id || '' = r.participant_id OR t.submission_id + 0 = x.ordinal)
            -- A board that still has a run which its source has since turned down is older than that verdict.
            AND t.id NOT IN (SELECT standing FROM retracted_entries(d.id) WHERE NOT by_operator)
          ORDER BY t.submission_id = x.ordinal DESC NULLS LAST, t.rank LIMIT 1) AS official,
         ARRAY(SELECT json_build_object('at', instant_text(at), 'author', author, 'text', text)
               FROM note WHERE run IN (SELECT digest FROM run
                                       WHERE (source_id, external_id) = (r.source_id, r.external_id))
               ORDER BY id) AS notes,
         ARRAY(SELECT json_build_object('id', id, 'at', instant_text(at), 'kind', kind, 'subject', subject,
                                        'source', s.name, 'benchmark_key', benchmark,
                                        'detail', detail, 'score_unit', scoring.score_unit,
                                        'changed_metrics', changed_metrics(detail ->> 'previous_run', detail ->> 'run'))
               FROM event WHERE subject = r.external_id AND source_id = r.source_id AND kind <> 'run.new'
               ORDER BY id) AS history,
         json_build_object('run', own.manifest, 'protocol', whole_manifest(g.protocol),
                           'environment', whole_manifest(g.environment)) AS manifest,
         json_build_object('implementation', whole_manifest(r.implementation),
                           'operation', whole_manifest(g.operation),
                           'workload', whole_manifest(g.workload)) AS related,
         CASE WHEN b.suite = g.workload THEN b.facts -> 'cases' END AS case_bounds
  FROM run r
  JOIN source s ON s.id = r.source_id
  JOIN benchmark b ON (b.source_id, b.key) = (r.source_id, r.benchmark)
  JOIN comparison_group g ON (g.source_id, g.benchmark, g.key) = (r.source_id, r.benchmark, r.comparison_key)
  LEFT JOIN board d ON (d.source_id, d.key, d.gpu, d.stack) = (r.source_id, r.benchmark, g.gpu, coalesce(g.stack, ''))
  LEFT JOIN LATERAL (SELECT * FROM run WHERE (source_id, external_id) = (r.source_id, r.external_id)
                       AND state <> 'superseded' LIMIT 1) present ON true
  LEFT JOIN suite u ON (u.source_id, u.benchmark, u.digest) = (r.source_id, r.benchmark, g.workload)
  LEFT JOIN result x ON (x.source_id, x.external_id) = (r.source_id, r.external_id)
  LEFT JOIN participant p ON (p.source_id, p.id) = (r.source_id, r.participant_id)
  LEFT JOIN LATERAL (SELECT * FROM scoring_of(r.source_id, r.benchmark) WHERE r.score IS NOT NULL) scoring ON true
  CROSS JOIN whole_manifest(r.digest) own (manifest)
  CROSS JOIN LATERAL (SELECT count(*), count(DISTINCT latency_ns) FILTER (WHERE latency_ns < r.latency_ns) AS faster
                      FROM run WHERE comparison_key = r.comparison_key AND is_ranked(state, status, latency_ns)
                        AND variant IS NOT DISTINCT FROM r.variant) peers
  WHERE r.digest = $1) found
