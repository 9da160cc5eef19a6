-- name: target_state
-- $1 is the name. A target that is not stored yet starts from now.
SELECT json_build_object(
  'delivered_to', coalesce(delivered_to, cursor), 'newest', cursor, 'delivered_at', instant_text(delivered_at),
  'failures', coalesce(failures, 0), 'last_error', last_error, 'gone_url_hash', gone_url_hash,
  'not_before', instant_text(CASE WHEN not_before > clock_timestamp() THEN not_before END),
  'wait_us', greatest(ceil(extract(epoch FROM not_before - clock_timestamp()) * 1e6), 0)::bigint)
FROM counter LEFT JOIN target ON name = $1

-- name: target_backlog
-- The news with ids above $1 and up to $2. These may be null: $3 the sources, $4 the participants that the user may
-- be, $5 kinds between commas. $6: only where they lose a place. `side` is their place on the event's board.
-- A pass that was cut off never ends, so none is waited for long.
SELECT json_build_object(
  'id', e.id, 'pass', format('%s/%s', e.source_id, e.found_in),
  'pass_has_ended', e.found_in = 0 OR e.at < now() - interval '10 minutes'
                    OR EXISTS (SELECT FROM pass WHERE cycle >= e.found_in AND source_id = e.source_id),
  'benchmark_key', e.benchmark, 'benchmark', coalesce(e.detail ->> 'board', e.detail ->> 'benchmark'),
  'side', CASE WHEN u.id IS NOT NULL AND e.kind IN ('rank.changed', 'leader.changed') THEN (
    SELECT json_build_object(
      'participant', u.name, 'participant_id', u.id,
      'rank', min(rank) FILTER (WHERE coalesce(valid_to, 'infinity') > e.at),
      'score', min(score) FILTER (WHERE coalesce(valid_to, 'infinity') > e.at),
      'previous_rank', min(rank) FILTER (WHERE valid_from < e.at))
    FROM standing s JOIN board b ON b.id = s.board_id
    WHERE (b.key, b.source_id, b.gpu) = (e.benchmark, e.source_id, e.detail ->> 'gpu')
      AND b.stack = coalesce(e.detail ->> 'stack', '')
      AND s.participant_id = u.id AND valid_from <= e.at AND coalesce(valid_to, 'infinity') >= e.at) END)
FROM event e
LEFT JOIN LATERAL (SELECT id, name FROM jsonb_to_recordset($4::jsonb) u (source_id integer, id text, name text)
                   WHERE u.source_id = e.source_id AND (u.id = e.participant_id OR u.id = ANY (e.rival_ids))
                   LIMIT 1) u ON true
WHERE e.id > $1 AND e.id <= $2 AND e.found_in IS NOT NULL
  AND ($3 IS NULL OR e.source_id IN (SELECT id FROM source WHERE $3::jsonb ? name))
  AND ($4 IS NULL OR u.id IS NOT NULL)
  AND ($5 IS NULL OR e.kind = ANY (string_to_array($5, ',')))
  AND (NOT $6 OR CASE WHEN u.id = e.participant_id THEN e.detail ? 'passed_by'
                      ELSE e.detail ? 'passed' OR e.kind = 'leader.changed' END)
ORDER BY e.id
