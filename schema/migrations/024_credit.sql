-- Each source's credit, and each run's solution and addresses.

ALTER TABLE source ADD url text, ADD attribution text, ADD terms text, ADD benchmark_pages text;
ALTER TABLE run ADD solution text COLLATE "C", ADD is_baseline boolean NOT NULL DEFAULT false, ADD url text,
  ADD solution_url text;

-- An archive that is only read never runs an adapter, which would fill these in.
UPDATE source s SET (url, attribution, terms, benchmark_pages) = (c.url, c.attribution, c.terms, c.benchmark_pages)
FROM (VALUES
  ('sol-execbench', 'https://research.nvidia.com/benchmarks/sol-execbench',
   'NVIDIA SOL-ExecBench', 'NVIDIA''s website terms', 'https://research.nvidia.com/benchmarks/sol-execbench/'),
  ('gpu-mode', 'https://www.gpumode.com',
   'GPU MODE', 'No published terms are known', 'https://www.gpumode.com/'),
  ('flashinfer-bench', 'https://huggingface.co/datasets/flashinfer-ai/flashinfer-trace',
   'FlashInfer-Bench', 'Apache-2.0', NULL)
) c (name, url, attribution, terms, benchmark_pages)
WHERE s.name = c.name;

-- A trace's id has its solution's name. Its addresses come with a replay or the next backfill.
UPDATE run SET solution = substring(external_id FROM '^trace/(.{1,99})/[0-9a-f]{16}$') WHERE external_id LIKE 'trace/%';

-- A manifest's role is that of the first solution with its digest, so it counts only for that one.
UPDATE run r SET is_baseline = true FROM manifest m
WHERE r.solution IS NOT NULL AND m.digest = r.implementation
  AND m.metadata::json ->> 'title' = r.solution AND m.metadata::json #>> '{labels,role}' = 'baseline';
