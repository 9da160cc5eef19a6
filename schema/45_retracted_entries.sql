-- Where a board and the stored runs meet: entries that the board still has, though their run is retracted here.

-- A row's `standing` is the entry's id. An entry without a submission id is known by its participant and latency. It
-- starts from the board's unranked runs, which are few.
CREATE OR REPLACE FUNCTION benchfeed.retracted_entries(wanted integer)
RETURNS TABLE (standing bigint, reason text, by_operator boolean) LANGUAGE sql STABLE PARALLEL SAFE
AS $$
  SELECT t.id, r.reason, x.override IS NOT DISTINCT FROM 'retracted'
  FROM benchfeed.board d
  JOIN benchfeed.comparison_group g
    ON (g.benchmark, g.source_id, g.gpu, coalesce(g.stack, '')) = (d.key, d.source_id, d.gpu, d.stack)
  CROSS JOIN LATERAL (SELECT * FROM benchfeed.run
                      WHERE comparison_key = g.key AND NOT benchfeed.is_ranked(state, status, latency_ns)
                        AND state = 'retracted' AND (source_id, benchmark) = (g.source_id, g.benchmark) OFFSET 0) r
  JOIN benchfeed.result x ON (x.external_id, x.source_id) = (r.external_id, r.source_id)
  CROSS JOIN LATERAL (SELECT id, board_id FROM benchfeed.standing WHERE submission_id = x.ordinal
                      UNION ALL
                      SELECT id, board_id FROM benchfeed.standing
                      WHERE participant_id = r.participant_id AND submission_id IS NULL AND latency_ns = r.latency_ns
                      OFFSET 0) t
  WHERE d.id = wanted AND t.board_id = d.id $$;
