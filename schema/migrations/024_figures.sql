-- Earlier releases stored figures of any size, and arithmetic on those overflows. A run's manifest keeps its own.

UPDATE run SET score = NULL WHERE score <> 0 AND abs(score) NOT BETWEEN 1e-30 AND 1e30;
UPDATE standing SET score = NULL WHERE score <> 0 AND abs(score) NOT BETWEEN 1e-30 AND 1e30;
UPDATE shown_entry SET score = NULL WHERE score <> 0 AND abs(score) NOT BETWEEN 1e-30 AND 1e30;
UPDATE suite SET floor_ms = NULL WHERE floor_ms <> 0 AND abs(floor_ms) NOT BETWEEN 1e-30 AND 9e9;
UPDATE suite SET bound_ms = NULL WHERE bound_ms <> 0 AND abs(bound_ms) NOT BETWEEN 1e-30 AND 9e9;

WITH cases AS (
  SELECT source_id, key, position, figures,
         jsonb_path_exists(figures, '$.* ? (@ != 0 && (@.abs() < 1e-30 || @.abs() > 9e9))') AS is_extreme
  FROM benchmark, jsonb_array_elements(facts -> 'cases') WITH ORDINALITY c (figures, position)
  WHERE jsonb_typeof(facts -> 'cases') = 'array'
), mended AS (
  UPDATE benchmark b SET facts = jsonb_set(facts, '{cases}', n.cases)
  FROM (SELECT source_id, key, jsonb_agg(CASE WHEN is_extreme THEN '{}' ELSE figures END ORDER BY position) AS cases
        FROM cases GROUP BY source_id, key HAVING bool_or(is_extreme)) n
  WHERE (b.source_id, b.key) = (n.source_id, n.key)
  RETURNING b.source_id, b.key, b.suite)
UPDATE suite u SET bound_ms = NULL FROM mended m WHERE (u.source_id, u.benchmark, u.digest) = (m.source_id, m.key, m.suite);
