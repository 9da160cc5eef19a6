-- What each column of the public views means. docs/reference/views.md is written from these comments, in their order.

COMMENT ON COLUMN benchfeed.sources.source IS 'Its name, as `--source` takes it';
COMMENT ON COLUMN benchfeed.sources.title IS 'Its full name';
COMMENT ON COLUMN benchfeed.sources.url IS 'Its public site';
COMMENT ON COLUMN benchfeed.sources.attribution IS 'Whom to credit for its data';
COMMENT ON COLUMN benchfeed.sources.terms IS 'The terms that apply to its data';

COMMENT ON COLUMN benchfeed.benchmarks.source IS 'The source''s name';
COMMENT ON COLUMN benchfeed.benchmarks.benchmark IS 'Its present name';
COMMENT ON COLUMN benchfeed.benchmarks.benchmark_key IS 'Its key at the source, such as `kernel/4`';
COMMENT ON COLUMN benchfeed.benchmarks.collection IS 'The collection that it belongs to';
COMMENT ON COLUMN benchfeed.benchmarks.tags IS 'The source''s tags';
COMMENT ON COLUMN benchfeed.benchmarks.bound_ns IS 'The speed-of-light bound of its present suite';
COMMENT ON COLUMN benchfeed.benchmarks.removed_at IS 'When the source stopped listing it';
COMMENT ON COLUMN benchfeed.benchmarks.suite IS
  'The digest of its present set of workloads; null where shapes are ranked one by one';

COMMENT ON COLUMN benchfeed.workloads.source IS 'The source''s name';
COMMENT ON COLUMN benchfeed.workloads.benchmark IS 'The benchmark''s present name';
COMMENT ON COLUMN benchfeed.workloads.suite IS
  'The digest of the set that it is in; null where shapes are ranked one by one, and then only shapes with a run are listed';
COMMENT ON COLUMN benchfeed.workloads.position IS 'Its place in that set, from 1';
COMMENT ON COLUMN benchfeed.workloads.axes IS 'Its shape';
COMMENT ON COLUMN benchfeed.workloads.baseline_ns IS
  'The baseline''s time. The event `benchmark.changed` keeps those of earlier suites';
COMMENT ON COLUMN benchfeed.workloads.bound_ns IS 'The speed-of-light bound';
COMMENT ON COLUMN benchfeed.workloads.benchmark_key IS 'The benchmark''s key';

COMMENT ON COLUMN benchfeed.participants.source IS 'The source''s name';
COMMENT ON COLUMN benchfeed.participants.participant_id IS 'Their id at the source, as text';
COMMENT ON COLUMN benchfeed.participants.participant IS 'Their present name';
COMMENT ON COLUMN benchfeed.participants.former_names IS 'The names that they had before';

COMMENT ON COLUMN benchfeed.runs.digest IS 'The digest of its manifest';
COMMENT ON COLUMN benchfeed.runs.source IS 'The source''s name';
COMMENT ON COLUMN benchfeed.runs.external_id IS 'The result''s id at the source, such as `submission/17405`';
COMMENT ON COLUMN benchfeed.runs.benchmark IS 'The benchmark''s present name';
COMMENT ON COLUMN benchfeed.runs.participant_id IS 'The participant''s id at the source';
COMMENT ON COLUMN benchfeed.runs.participant IS 'Their present name';
COMMENT ON COLUMN benchfeed.runs.gpu IS 'The GPU, as the source names it';
COMMENT ON COLUMN benchfeed.runs.stack IS 'The version of the evaluation software; null if the source has none';
COMMENT ON COLUMN benchfeed.runs.comparison_key IS
  'A digest of the operation, workload, protocol and environment. Only runs that share it compare';
COMMENT ON COLUMN benchfeed.runs.status IS '`passed`, or how it failed';
COMMENT ON COLUMN benchfeed.runs.state IS
  '`live`; `held` if it is implausibly fast; `retracted`; `superseded` by new figures under its id; or `outdated` by its solution''s newer result';
COMMENT ON COLUMN benchfeed.runs.latency_rank IS
  'Its dense rank among the live, passed runs with its `comparison_key` and `variant`. The official rank is in `standings`';
COMMENT ON COLUMN benchfeed.runs.latency_ns IS 'Its latency';
COMMENT ON COLUMN benchfeed.runs.score IS 'The source''s own score. `boards` has its direction and unit';
COMMENT ON COLUMN benchfeed.runs.metrics IS 'The source''s other figures';
COMMENT ON COLUMN benchfeed.runs.observed_at IS 'When it ran';
COMMENT ON COLUMN benchfeed.runs.first_seen_at IS 'When benchfeed first saw it';
COMMENT ON COLUMN benchfeed.runs.reason IS 'Why it is held or retracted';
COMMENT ON COLUMN benchfeed.runs.benchmark_key IS 'The benchmark''s key';
COMMENT ON COLUMN benchfeed.runs.origin IS '`poll`, `import`, `catalog` or `snapshot`';
COMMENT ON COLUMN benchfeed.runs.under_bound IS
  'Whether it beats the speed-of-light bound of its own workloads; false if none is known';
COMMENT ON COLUMN benchfeed.runs.variant IS 'Set if the source tells apart workloads that have one comparison key';
COMMENT ON COLUMN benchfeed.runs.solution IS 'The solution''s name; null for a leaderboard''s submission';
COMMENT ON COLUMN benchfeed.runs.is_baseline IS 'Whether speedups are measured against this solution; false unless known';
COMMENT ON COLUMN benchfeed.runs.url IS 'Its page at the source, or else its benchmark''s';
COMMENT ON COLUMN benchfeed.runs.solution_url IS 'The solution''s code';
COMMENT ON COLUMN benchfeed.runs.shape IS 'Such as dtype=bf16,n=4096, where shapes are ranked one by one';

COMMENT ON COLUMN benchfeed.boards.source IS 'The source''s name';
COMMENT ON COLUMN benchfeed.boards.board IS 'Its name';
COMMENT ON COLUMN benchfeed.boards.board_key IS 'The key of its benchmark or collection';
COMMENT ON COLUMN benchfeed.boards.gpu IS 'The GPU, as the source names it';
COMMENT ON COLUMN benchfeed.boards.stack IS 'The version of the evaluation software; null if the source has none';
COMMENT ON COLUMN benchfeed.boards.is_collection IS 'Whether it sums up several benchmarks';
COMMENT ON COLUMN benchfeed.boards.first_read_at IS 'Its first reading';
COMMENT ON COLUMN benchfeed.boards.last_read_at IS 'Its last reading';
COMMENT ON COLUMN benchfeed.boards.lower_wins IS 'Whether a lower score is better';
COMMENT ON COLUMN benchfeed.boards.score_unit IS '`s` for seconds; null for a plain number';
COMMENT ON COLUMN benchfeed.boards.url IS 'Its page at the source';

COMMENT ON COLUMN benchfeed.standings.source IS 'The source''s name';
COMMENT ON COLUMN benchfeed.standings.board IS 'The board''s name';
COMMENT ON COLUMN benchfeed.standings.gpu IS 'The GPU, as the source names it';
COMMENT ON COLUMN benchfeed.standings.stack IS 'The version of the evaluation software; null if the source has none';
COMMENT ON COLUMN benchfeed.standings.participant_id IS 'The participant''s id at the source';
COMMENT ON COLUMN benchfeed.standings.participant IS 'Their present name';
COMMENT ON COLUMN benchfeed.standings.is_reference IS 'Whether it is the source''s own entry, such as its baseline';
COMMENT ON COLUMN benchfeed.standings.rank IS 'The official rank';
COMMENT ON COLUMN benchfeed.standings.score IS 'The official score';
COMMENT ON COLUMN benchfeed.standings.latency_ns IS 'The latency';
COMMENT ON COLUMN benchfeed.standings.metrics IS 'The source''s other figures';
COMMENT ON COLUMN benchfeed.standings.submission_id IS 'The submission''s number';
COMMENT ON COLUMN benchfeed.standings.submitted_at IS 'When it was submitted';
COMMENT ON COLUMN benchfeed.standings.valid_from IS 'The first reading that showed the entry so';
COMMENT ON COLUMN benchfeed.standings.valid_to IS 'The first reading that did not';
COMMENT ON COLUMN benchfeed.standings.board_key IS 'Joins to `benchmark_key`';
COMMENT ON COLUMN benchfeed.standings.under_bound IS 'Whether it beats its benchmark''s present speed-of-light bound';

COMMENT ON COLUMN benchfeed.records.source IS 'The source''s name';
COMMENT ON COLUMN benchfeed.records.benchmark IS 'The name of the benchmark or collection';
COMMENT ON COLUMN benchfeed.records.benchmark_key IS 'Its key at the source, such as `kernel/4`';
COMMENT ON COLUMN benchfeed.records.gpu IS 'The GPU, as the source names it';
COMMENT ON COLUMN benchfeed.records.stack IS 'The version of the evaluation software; null if the source has none';
COMMENT ON COLUMN benchfeed.records.participant_id IS 'The participant''s id at the source';
COMMENT ON COLUMN benchfeed.records.participant IS 'Their present name';
COMMENT ON COLUMN benchfeed.records.score IS 'The official score. Results with one compete by it, on their GPU and stack';
COMMENT ON COLUMN benchfeed.records.latency_ns IS
  'The latency. Results without a score compete by it, within their `comparison_key` and `variant`';
COMMENT ON COLUMN benchfeed.records.set_at IS
  'When it was submitted, or ran if the source does not say. A tie sets no record';
COMMENT ON COLUMN benchfeed.records.beaten_at IS 'When the next record was set; null while it stands';
COMMENT ON COLUMN benchfeed.records.run IS 'Its run''s digest; null if only a board showed it';
COMMENT ON COLUMN benchfeed.records.submission_id IS 'The submission''s number';
COMMENT ON COLUMN benchfeed.records.solution IS 'The solution''s name';
COMMENT ON COLUMN benchfeed.records.comparison_key IS 'As in `runs`; null for a result with a score';
COMMENT ON COLUMN benchfeed.records.variant IS 'As in `runs`; null for a result with a score';
COMMENT ON COLUMN benchfeed.records.axes IS 'The shape; null for a result with a score';

COMMENT ON COLUMN benchfeed.events.id IS 'Rises in the order of the commits, with holes';
COMMENT ON COLUMN benchfeed.events.at IS 'When benchfeed noticed it';
COMMENT ON COLUMN benchfeed.events.source IS 'The source''s name';
COMMENT ON COLUMN benchfeed.events.kind IS 'Such as `leader.changed`';
COMMENT ON COLUMN benchfeed.events.subject IS 'The id of what changed';
COMMENT ON COLUMN benchfeed.events.detail IS 'Its members, which depend on the kind';

COMMENT ON COLUMN benchfeed.gaps.source IS 'The source''s name';
COMMENT ON COLUMN benchfeed.gaps.benchmark IS 'The benchmark''s present name';
COMMENT ON COLUMN benchfeed.gaps.after_id IS 'The last id before the gap';
COMMENT ON COLUMN benchfeed.gaps.after_at IS 'That result''s time';
COMMENT ON COLUMN benchfeed.gaps.before_id IS 'The first id after the gap';
COMMENT ON COLUMN benchfeed.gaps.before_at IS 'That result''s time';
COMMENT ON COLUMN benchfeed.gaps.reason IS '`unread`, or why a result that was seen has no run';
COMMENT ON COLUMN benchfeed.gaps.external_id IS 'The id of that result';

COMMENT ON COLUMN benchfeed.rejects.source IS 'The source''s name';
COMMENT ON COLUMN benchfeed.rejects.url IS 'The address or file that had it';
COMMENT ON COLUMN benchfeed.rejects.item IS 'A result''s id, or another part of the reply';
COMMENT ON COLUMN benchfeed.rejects.reason IS 'What was wrong with it';
COMMENT ON COLUMN benchfeed.rejects.first_seen_at IS 'When it was first rejected';
COMMENT ON COLUMN benchfeed.rejects.resolved_at IS 'When a later reading or a replay understood it';

COMMENT ON COLUMN benchfeed.passes.source IS 'The source''s name';
COMMENT ON COLUMN benchfeed.passes.cycle IS 'The number of the pass';
COMMENT ON COLUMN benchfeed.passes.started_at IS 'When it began';
COMMENT ON COLUMN benchfeed.passes.duration_ms IS 'How long it took';
COMMENT ON COLUMN benchfeed.passes.requests IS 'How many requests it made';
COMMENT ON COLUMN benchfeed.passes.new IS 'How many runs it added';
COMMENT ON COLUMN benchfeed.passes.failed IS 'How many of its tasks failed';
COMMENT ON COLUMN benchfeed.passes.error IS 'What went wrong';
COMMENT ON COLUMN benchfeed.passes.kind IS '`tick` for the daemon''s, `backfill`, `import` or `replay`';

COMMENT ON COLUMN benchfeed.manifests.digest IS 'The SHA-256 of its canonical text, without `metadata`';
COMMENT ON COLUMN benchfeed.manifests.kind IS 'Such as `BenchmarkRun`';
COMMENT ON COLUMN benchfeed.manifests.manifest IS
  'The manifest. jsonb rewrites the text that was hashed, so use `export` and `benchfeed digest` to check it';
