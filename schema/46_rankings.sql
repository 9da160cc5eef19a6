-- What readers derive from the rankings: how two of them differ, how each one's record has moved, and its baseline.

-- Whether a shape has the axes that were typed, as in "M=8192, n = 4096". Letter case does not count.
CREATE OR REPLACE FUNCTION benchfeed.has_axes(shape text, typed text) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT array_remove(regexp_split_to_array(benchfeed.folded(regexp_replace(regexp_replace(
               typed, '\s*=\s*', '=', 'g'), '\s*,\s*|\s+(?=[^\s=,]+=)', ',', 'g')), ','), '')
             <@ string_to_array(benchfeed.folded(regexp_replace(shape, '\s*,\s*', ',', 'g')), ',') OR shape = typed $$;

-- All in which two rankings of one shape or suite may differ.
CREATE OR REPLACE FUNCTION benchfeed.conditions_of(g benchfeed.comparison_group, variant text) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT jsonb_strip_nulls(jsonb_build_object(
        'gpu', g.gpu, 'variant', variant, 'protocol', benchfeed.whole_manifest(g.protocol) -> 'spec',
        'environment', (benchfeed.whole_manifest(g.environment) -> 'spec') - 'hardware',
        'workload', CASE WHEN workload ->> 'kind' = 'WorkloadCase' THEN workload -> 'spec'
                         ELSE to_jsonb(left(benchfeed.digest_text(g.workload), 23)) END))
      FROM benchfeed.whole_manifest(g.workload) workload $$;

-- A board keeps each participant's best. So an entry that gave way to a better one was only improved on, and one that
-- gave way to a worse one, or to none, was taken back, with all of that participant's that are better than what is left.
-- A collection's score can change under one date; it then dates from the reading that first showed it.
CREATE OR REPLACE VIEW benchfeed.kept_entry AS
SELECT board_id, participant_id, name, score, latency_ns, submission_id, set_at
FROM (SELECT *, min(merit_after) OVER (PARTITION BY board_id, who ORDER BY valid_from DESC) AS least_later,
             first_value(score) OVER (PARTITION BY board_id, who, submission_id, submitted_at ORDER BY valid_from DESC) AS last_score
      FROM (SELECT t.*, e.who, e.merit, d.is_collection,
                   CASE WHEN t.valid_to IS NULL THEN e.merit
                        WHEN lead(t.valid_from) OVER own = t.valid_to THEN lead(e.merit) OVER own
                        ELSE '-infinity' END AS merit_after,
                   CASE WHEN d.is_collection AND t.submitted_at <= lag(t.submitted_at) OVER own THEN t.valid_from
                        ELSE coalesce(t.submitted_at, t.valid_from) END AS set_at
            FROM benchfeed.standing t JOIN benchfeed.board d ON d.id = t.board_id
            CROSS JOIN LATERAL (SELECT coalesce('id:' || t.participant_id, t.name COLLATE "C"),
                                       benchfeed.merit(t.score, d.lower_wins)) e (who, merit)
            WHERE NOT t.is_reference AND t.score IS NOT NULL
            WINDOW own AS (PARTITION BY t.board_id, e.who ORDER BY t.valid_from)) entry) judged
WHERE least_later >= merit AND (is_collection OR score = last_score);
COMMENT ON VIEW benchfeed.kept_entry IS 'Private. The past and present entries of each board that were not taken back.';

-- Scored results compete on their GPU and stack, as on a board. The others compete by latency, within one ranking.
-- Each part starts from the rankings, so that asking for one benchmark reads only its results.
CREATE OR REPLACE VIEW benchfeed.best_result AS
SELECT k.source_id, k.key AS benchmark, k.gpu, nullif(k.stack, '') AS stack, NULL::bytea AS comparison_key,
       NULL::text COLLATE "C" AS variant, NULL::bytea AS workload, best.*
FROM (SELECT source_id, key, gpu, stack FROM benchfeed.board
      UNION
      SELECT source_id, benchmark, gpu COLLATE "C", coalesce(stack, '') COLLATE "C" FROM benchfeed.comparison_group) k
LEFT JOIN benchfeed.board d USING (source_id, key, gpu, stack)
CROSS JOIN LATERAL (
  WITH stored AS MATERIALIZED (
    SELECT r.digest, r.participant_id, x.participant_name, r.solution, r.score, r.latency_ns, x.ordinal,
           coalesce(x.listed_at, r.observed_at) AS set_at, benchfeed.is_ranked(r.state, r.status, r.latency_ns) AS counts
    FROM benchfeed.comparison_group g
    CROSS JOIN LATERAL (SELECT * FROM benchfeed.run WHERE comparison_key = g.key AND benchfeed.is_ranked(state, status, latency_ns)
                        UNION ALL
                        SELECT * FROM benchfeed.run
                        WHERE comparison_key = g.key AND NOT benchfeed.is_ranked(state, status, latency_ns)) r
    JOIN benchfeed.result x ON (x.external_id, x.source_id) = (r.external_id, r.source_id)
    WHERE (g.benchmark, g.source_id, g.gpu, coalesce(g.stack, '')) = (k.key, k.source_id, k.gpu, k.stack)
      AND r.score IS NOT NULL AND r.state <> 'superseded'
  ), submitted AS (
    SELECT digest, participant_id, participant_name, solution, score, latency_ns, ordinal, set_at FROM stored WHERE counts
    UNION ALL
    -- An entry that has a run counts as that run does. Without a submission's number, its latency tells.
    SELECT NULL, participant_id, name, NULL, score, latency_ns, submission_id, set_at FROM benchfeed.kept_entry e
    WHERE board_id = d.id AND CASE
      WHEN submission_id IS NULL THEN (latency_ns IN (SELECT latency_ns FROM stored)) IS NOT TRUE
      ELSE (submission_id IN (SELECT ordinal FROM stored)) IS NOT TRUE AND NOT EXISTS (
        SELECT FROM benchfeed.result
        WHERE (benchmark, source_id, ordinal) = (k.key, k.source_id, e.submission_id) AND objection IS NOT NULL) END
  )
  SELECT digest AS run, participant_id, participant_name, solution, score, latency_ns, ordinal AS submission_id, set_at,
         lead(set_at) OVER (ORDER BY set_at) AS beaten_at
  FROM (SELECT *, max(merit) OVER (ORDER BY set_at, merit DESC, digest, participant_id
                                   ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS best_before
        -- Without a board to say so, lower wins if the score is the latency in seconds.
        FROM submitted, benchfeed.merit(score, coalesce(d.lower_wins, abs(score * 1e9 - latency_ns) <= 1)) merit) ordered
  WHERE best_before IS NULL OR merit > best_before) best
UNION ALL
SELECT g.source_id, g.benchmark, g.gpu COLLATE "C", g.stack COLLATE "C", g.key, r.variant, g.workload, r.digest,
       r.participant_id, NULL, r.solution, NULL, r.latency_ns, NULL, r.observed_at, r.beaten_at
FROM benchfeed.comparison_group g
CROSS JOIN LATERAL (
  SELECT *, lead(observed_at) OVER (PARTITION BY variant ORDER BY observed_at) AS beaten_at
  FROM (SELECT *, min(latency_ns) OVER (PARTITION BY variant ORDER BY observed_at, latency_ns, digest
                                        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS best_before
        FROM (SELECT * FROM benchfeed.run WHERE comparison_key = g.key AND benchfeed.is_ranked(state, status, latency_ns)
              UNION ALL
              SELECT * FROM benchfeed.run
              WHERE comparison_key = g.key AND NOT benchfeed.is_ranked(state, status, latency_ns)) r
        WHERE score IS NULL AND state IN ('live', 'outdated') AND status = 'passed' AND latency_ns IS NOT NULL) ordered
  WHERE best_before IS NULL OR latency_ns < best_before) r;
COMMENT ON VIEW benchfeed.best_result IS 'Private. The rows of `records`, without their names.';

CREATE OR REPLACE VIEW benchfeed.records AS
SELECT s.name AS source,
       coalesce(b.name, (SELECT min(name) FROM benchfeed.board WHERE (key, source_id) = (r.benchmark, r.source_id))) AS benchmark,
       r.benchmark AS benchmark_key, r.gpu, r.stack, r.participant_id, coalesce(p.name, r.participant_name) AS participant,
       r.score, r.latency_ns, r.set_at, r.beaten_at, benchfeed.digest_text(r.run) AS run, r.submission_id, r.solution,
       benchfeed.digest_text(r.comparison_key) AS comparison_key, r.variant,
       (SELECT benchfeed.axes_in(body, metadata) FROM benchfeed.manifest WHERE digest = r.workload) AS axes
FROM benchfeed.best_result r
JOIN benchfeed.source s ON s.id = r.source_id
LEFT JOIN benchfeed.benchmark b ON (b.key, b.source_id) = (r.benchmark, r.source_id)
LEFT JOIN benchfeed.participant p ON (p.id, p.source_id) = (r.participant_id, r.source_id);
COMMENT ON VIEW benchfeed.records IS
  'Each result that was the best when it was submitted, from stored runs and board entries, without retracted or held ones.';

-- A record as answers have it. One that was beaten after `until` still stood then.
CREATE OR REPLACE FUNCTION benchfeed.record_json(r benchfeed.best_result, until timestamptz) RETURNS json
LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT json_build_object(
        'participant_id', r.participant_id, 'participant', coalesce(
          (SELECT name FROM benchfeed.participant WHERE (id, source_id) = (r.participant_id, r.source_id)), r.participant_name),
        'solution', r.solution, 'score', r.score, 'latency_ns', r.latency_ns, 'submission_id', r.submission_id,
        'run', benchfeed.digest_text(r.run), 'set_at', benchfeed.instant_text(r.set_at),
        'beaten_at', CASE WHEN until IS NULL OR r.beaten_at <= until THEN benchfeed.instant_text(r.beaten_at) END) $$;

-- What a ranking's speedups are measured against: the newest run of the first of `baselines` that it has, which is a JSON
-- array of names. Without those, it is that of the fastest baseline.
CREATE OR REPLACE FUNCTION benchfeed.baseline_of(key bytea, its_variant text, baselines jsonb)
RETURNS TABLE (baseline text, baseline_ns bigint) LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT * FROM (SELECT DISTINCT ON (solution) solution, latency_ns FROM benchfeed.run
                     WHERE comparison_key = key AND benchfeed.is_ranked(state, status, latency_ns)
                       AND variant IS NOT DISTINCT FROM its_variant AND is_baseline AND latency_ns > 0
                     ORDER BY solution, observed_at DESC, digest) newest
      ORDER BY (SELECT min(place) FROM jsonb_array_elements_text(baselines) WITH ORDINALITY b (name, place)
                WHERE name = solution), latency_ns, solution
      LIMIT 1 $$;
