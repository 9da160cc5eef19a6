-- $1 is a JSON array of source names, or null for all.

-- name: status
-- $2: the microseconds after which a source is stale, or null for what its feeder implies. $3: the time from which a
-- warning is new, or null. Only `warnings` says whether something is missing; the lists after it give the details.
SELECT json_build_object(
  'source', s.name,
  'stale', CASE WHEN $2 IS NULL THEN f.stale ELSE coalesce(f.age > $2 * interval '1 microsecond', true) END,
  'fed_by', f.fed_by,
  'max_age_ms', coalesce($2 / 1000, (extract(epoch FROM f.max_age) * 1000)::bigint),
  'last_success_at', instant_text(s.last_success_at),
  'last_success_age_ms', (extract(epoch FROM now() - s.last_success_at) * 1000)::bigint,
  'last_import_at', (SELECT instant_text(ended_at) FROM pass
                     WHERE source_id = s.id AND f.fed_by IS NULL AND kind = 'import' AND error IS NULL
                     ORDER BY cycle DESC LIMIT 1),
  'clock_skew_ms', (extract(epoch FROM clock_skew()) * 1000)::bigint,
  'last_error', s.last_error,
  'last_error_at', instant_text(s.last_error_at),
  'next_attempt_at', instant_text(CASE WHEN s.lease_until > now() THEN s.next_attempt_at END),
  'first_poll_at', instant_text(s.first_poll_at),
  'polled_by', CASE WHEN s.lease_until > now() THEN s.lease_owner END,
  'interval_ms', (extract(epoch FROM s.poll_interval) * 1000)::bigint,
  'budget', json_build_object('limit', s.budget, 'used', CASE WHEN s.budget_day = current_date THEN s.budget_used ELSE 0 END),
  'budget_spent', coalesce(s.budget_spent_on = current_date AND s.budget_spent_limit = s.budget, false),
  'lacks_counts', s.lacks_hints,
  'counts', (SELECT json_build_object(
      'runs', coalesce(sum(count), 0),
      'live', coalesce(sum(count) FILTER (WHERE state = 'live'), 0),
      'outdated', coalesce(sum(count) FILTER (WHERE state = 'outdated'), 0),
      'held', coalesce(sum(count) FILTER (WHERE state = 'held'), 0),
      'retracted', coalesce(sum(count) FILTER (WHERE state = 'retracted'), 0),
      'superseded', coalesce(sum(count) FILTER (WHERE state = 'superseded'), 0),
      'benchmarks', (SELECT count(*) FROM benchmark WHERE source_id = s.id),
      'boards', (SELECT count(*) FROM board WHERE source_id = s.id),
      'participants', (SELECT count(*) FROM participant WHERE source_id = s.id))
    FROM run_count WHERE source_id = s.id),
  'warnings', source_warnings(s.id, NULL, $3),
  'open_rejects', (SELECT count(*) FROM reject WHERE source_id = s.id AND resolved_at IS NULL),
  'failing', (SELECT coalesce(json_agg(json_build_object(
      'benchmark', coalesce(b.name, d.scope), 'failures', d.failures, 'last_tried_at', instant_text(d.read_at))
      ORDER BY d.scope), '[]')
    FROM schedule d LEFT JOIN benchmark b ON (b.source_id, b.key) = (d.source_id, d.scope)
    WHERE d.source_id = s.id AND d.failures > 0),
  'unanswered', (SELECT coalesce(json_agg(json_build_object(
      'benchmark', coalesce(b.name, d.scope), 'since', instant_text(d.unanswered_since)) ORDER BY d.scope), '[]')
    FROM schedule d LEFT JOIN benchmark b ON (b.source_id, b.key) = (d.source_id, d.scope)
    WHERE d.source_id = s.id AND d.unanswered_since IS NOT NULL),
  'unfinished_merges', ARRAY(
    SELECT json_build_object('file', file, 'content', digest_text(content), 'started_at', instant_text(started_at))
    FROM unfinished_merge WHERE source_id = s.id ORDER BY started_at),
  'unindexed', (SELECT coalesce(json_agg(json_build_object(
      'benchmark', coalesce(b.name, a.scope), 'since', instant_text(a.since)) ORDER BY a.scope), '[]')
    FROM absent_scope a LEFT JOIN benchmark b ON (b.source_id, b.key) = (a.source_id, a.scope)
    WHERE a.source_id = s.id AND NOT a.is_confirmed),
  'incomplete', (SELECT coalesce(json_agg(missing ORDER BY benchmark), '[]') FROM (
    SELECT benchmark, instant_text(max(before_at)) AS whole_from, bool_or(after_id IS NULL) AS lacks_beginning,
           coalesce(json_agg(json_build_object('after_id', after_id, 'after_at', instant_text(after_at),
                                               'before_id', before_id, 'before_at', instant_text(before_at))
                             ORDER BY before_id) FILTER (WHERE after_id IS NOT NULL), '[]') AS gaps
    FROM gaps WHERE source = s.name GROUP BY benchmark) missing),
  'unresolved', (SELECT coalesce(json_agg(json_build_object(
      'external_id', r.external_id, 'benchmark', coalesce(b.name, r.benchmark), 'reason', r.reason,
      'seen_at', instant_text(r.seen_at)) ORDER BY r.benchmark, r.ordinal), '[]')
    FROM missing_row r LEFT JOIN benchmark b ON (b.source_id, b.key) = (r.source_id, r.benchmark)
    WHERE r.source_id = s.id AND r.kind <> 'left_out'),
  'left_out', (SELECT coalesce(json_agg(part ORDER BY benchmark), '[]') FROM (
    SELECT coalesce(b.name, r.benchmark) AS benchmark, count(*) AS rows,
           instant_text(min(r.observed_at)) AS first_observed_at, instant_text(max(r.observed_at)) AS last_observed_at
    FROM missing_row r LEFT JOIN benchmark b ON (b.source_id, b.key) = (r.source_id, r.benchmark)
    WHERE r.source_id = s.id AND r.kind = 'left_out' GROUP BY r.benchmark, b.name) part),
  'board_only', (SELECT coalesce(json_agg(part ORDER BY benchmark), '[]') FROM (
    SELECT coalesce(b.name, e.benchmark) AS benchmark, array_agg(DISTINCT e.ordinal) AS submission_ids
    FROM board_only_entry e LEFT JOIN benchmark b ON (b.source_id, b.key) = (s.id, e.benchmark)
    WHERE e.source_id = s.id GROUP BY e.benchmark, b.name) part),
  'doubted_boards', (SELECT coalesce(json_agg(json_build_object(
      'benchmark', name, 'gpu', gpu, 'stack', nullif(stack, ''), 'read_at', instant_text(read_at),
      'entrants_shown', entrants_shown, 'entrants_kept', entrants_kept) ORDER BY key, gpu, stack), '[]')
    FROM doubted_board WHERE source_id = s.id),
  'contradicted', (SELECT coalesce(json_agg(json_build_object(
      'external_id', c.external_id, 'benchmark', b.name, 'reason', c.reason, 'since', instant_text(c.first_read_at),
      'held', c.holds) ORDER BY c.benchmark, c.ordinal), '[]')
    FROM contradicted_run c JOIN benchmark b ON (b.source_id, b.key) = (c.source_id, c.benchmark)
    WHERE c.source_id = s.id AND c.override IS NULL),
  'vanished', (SELECT coalesce(json_agg(json_build_object(
      'external_id', x.external_id, 'benchmark', b.name, 'since', instant_text(coalesce(x.absent_at, x.verdict_at)))
      ORDER BY x.benchmark, x.ordinal), '[]')
    FROM result x JOIN benchmark b ON (b.source_id, b.key) = (x.source_id, x.benchmark)
    WHERE x.source_id = s.id AND x.presence = 'doubted' AND x.override IS NULL))
FROM source s JOIN freshness f ON f.source_id = s.id
WHERE $1::jsonb IS NULL OR $1::jsonb ? s.name
ORDER BY s.id

-- name: look_back
-- $1 is one source's name, and $2 the time from which to look.
SELECT json_build_object(
  'since', instant_text($2),
  'passes_kept_from', (SELECT instant_text(min(started_at)) FROM pass WHERE source_id = s.id),
  'passes', ARRAY(
    SELECT json_build_object('cycle', cycle, 'kind', kind, 'started_at', instant_text(started_at),
                             'duration_ms', duration_ms, 'requests', requests, 'new', new, 'failed', failed,
                             'error', error)
    FROM passes WHERE source = s.name AND started_at + duration_ms * interval '1 millisecond' >= $2 ORDER BY cycle),
  'failures', ARRAY(
    SELECT json_build_object('error', error, 'passes', count(*), 'first_at', instant_text(min(started_at)),
                             'last_at', instant_text(max(started_at)))
    FROM pass WHERE source_id = s.id AND ended_at >= $2 AND error IS NOT NULL
    GROUP BY error ORDER BY min(started_at)),
  'outages', ARRAY(
    SELECT json_build_object('kind', kind, 'started_at', instant_text(started_at), 'ended_at', instant_text(ended_at),
                             'duration_ms', (extract(epoch FROM coalesce(ended_at, now()) - started_at) * 1000)::bigint,
                             'error', error)
    FROM outage WHERE source_id = s.id AND coalesce(ended_at, now()) >= $2 ORDER BY started_at))
FROM source s WHERE s.name = $1

-- name: rejects
-- $2: whether to include the resolved ones.
SELECT json_build_object('source', source, 'item', item, 'reason', reason, 'url', url,
                         'first_seen_at', instant_text(first_seen_at), 'resolved_at', instant_text(resolved_at))
FROM rejects
WHERE ($1::jsonb IS NULL OR $1::jsonb ? source) AND ($2 OR resolved_at IS NULL)
ORDER BY first_seen_at, source, item

-- name: credits
-- A snapshot may bring any text as an address.
SELECT json_build_object('attribution', attribution, 'url', CASE WHEN url ~ '^https?://' THEN url END, 'terms', terms)
FROM source WHERE attribution IS NOT NULL AND ($1::jsonb IS NULL OR $1::jsonb ? name) ORDER BY id
