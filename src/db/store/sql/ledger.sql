-- Statements that write many rows have unnest() in their select list. In FROM, it would first copy each array.

-- name: insert_manifests
-- It counts the new ones itself, so that nobody waits for their number.
WITH added AS (
  INSERT INTO manifest (cursor, digest, kind, body, metadata)
  SELECT $2, n.* FROM (SELECT unnest($3), unnest($4), unnest($5), unnest($6)) n (digest, kind, body, metadata)
  WHERE NOT EXISTS (SELECT FROM manifest m WHERE m.digest = n.digest)
  RETURNING 1)
UPDATE counter SET cursor = $2, place = counter_place(), manifests = manifests + a.count
FROM (SELECT count(*) FROM added) a WHERE only_row AND a.count > 0

-- name: insert_events
-- $2: the pass, if it can find news. A source's first poll finds none. Later, a run is news if it was observed since
-- about the last poll, or is newer than all that earlier passes found on its benchmark, as a late upload is.
-- $3: whether all is news.
WITH known AS MATERIALIZED (
  SELECT benchmark, coalesce(
    (SELECT max((e.detail ->> 'observed_at')::timestamptz) FROM event e
     WHERE e.benchmark = b.benchmark COLLATE "C" AND e.source_id = $1 AND e.at <= s.last_success_at),
    -- Only an empty board shows that there was nothing to find.
    (SELECT '-infinity'::timestamptz FROM board o
     WHERE o.key = b.benchmark COLLATE "C" AND o.source_id = $1 AND o.first_poll_at <= s.last_success_at
     HAVING bool_and(NOT EXISTS (SELECT FROM standing WHERE board_id = o.id AND NOT is_reference
                                   AND valid_from <= s.last_success_at)))) AS newest
  FROM (SELECT DISTINCT unnest($8) AS benchmark) b, source s WHERE s.id = $1)
INSERT INTO event (source_id, id, at, kind, subject, benchmark, participant_id, rival_ids, detail, found_in)
SELECT $1, n.id, at, kind, subject, benchmark, participant_id,
       CASE WHEN rival_ids IS NOT NULL THEN ARRAY(SELECT json_array_elements_text(rival_ids::json)) END, detail::jsonb,
       CASE WHEN $2 IS NULL OR $2 = 0 OR $3 THEN $2
            WHEN s.last_success_at IS NULL THEN NULL
            WHEN coalesce((detail::jsonb ->> 'observed_at')::timestamptz, 'infinity')
                 >= greatest(s.first_poll_at, s.last_success_at - interval '1 day') THEN $2
            WHEN NOT s.first_pass_done THEN NULL
            WHEN (detail::jsonb ->> 'observed_at')::timestamptz
                 > (SELECT newest FROM known WHERE known.benchmark = n.benchmark) THEN $2 END
FROM source s, (
  SELECT unnest($4), unnest($5), unnest($6), unnest($7), unnest($8), unnest($9), unnest($10), unnest($11)
) n (id, at, kind, subject, benchmark, participant_id, rival_ids, detail)
WHERE s.id = $1

-- name: lock_counter
SELECT highest_id_given(cursor, place) FROM counter WHERE only_row FOR UPDATE

-- name: advance_counter
UPDATE counter SET cursor = $2, place = counter_place() WHERE only_row
