-- Gives rows from schema 2 the form of later ones. A database at schema 23 may still hold such rows.

-- Schema 2 did not say whether the previous leader had left the board. The higher score always won then, so one with a
-- better score than the new leader's had left, and any other came second.
UPDATE event SET detail = detail || CASE
  WHEN (detail #>> '{previous_leader,score}')::float8 > (detail ->> 'score')::float8 THEN '{"previous_leader_left": true}'
  WHEN detail ? 'previous_leader' THEN jsonb_build_object('previous_leader_left', false, 'second', detail -> 'previous_leader')
  ELSE '{"previous_leader_left": false}' END
WHERE kind = 'leader.changed' AND NOT detail ? 'previous_leader_left';

-- Schema 2 kept the time of an absence in verdict_at. The microsecond keeps it apart from the list's reading of that
-- time, which would be judged again.
UPDATE result SET absent_at = verdict_at + interval '1 microsecond' WHERE presence <> 'listed' AND absent_at IS NULL;

-- The upgrade from schema 2 marks every long list as once full, also where the source has no pages.
UPDATE listing l SET filled_at = NULL
WHERE filled_at = 'epoch' AND EXISTS (SELECT FROM list_reading r WHERE (r.source_id, r.benchmark) = (l.source_id, l.benchmark)
                                      AND r.lowest_listed_at = 'epoch');
