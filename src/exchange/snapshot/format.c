/* The snapshot format: the members of each type of line. Each function both writes and reads its line, so the
 * two cannot drift apart. */
#include "private.h"

#include <string.h>

const char *const bf_line_type_names[BF_LINE_TYPE_COUNT] = {
    "source", "manifest", "participant", "board", "benchmark", "result", "list", "reject", "end"};

static void unfinished_merge_fields(bf_fields fields, bf_unfinished_merge *merge) {
  bf_field_digest(fields, "content", &merge->content, BF_REQUIRED);
  bf_field_text(fields, "file", &merge->file, BF_REQUIRED);
  bf_field_time(fields, "started_at", &merge->started_at);
  bf_field_expect(fields, merge->started_at != BF_NONE, "started_at", "is missing");
}

void bf_source_fields(bf_fields fields, bf_archived_source *source, const char **title, bf_credit *credit) {
  bf_field_key(fields, "name", &source->name, BF_REQUIRED);
  bf_field_text(fields, "title", title, BF_OPTIONAL);
  bf_field_url(fields, "url", &credit->url);
  bf_field_text(fields, "attribution", &credit->attribution, BF_OPTIONAL);
  bf_field_text(fields, "terms", &credit->terms, BF_OPTIONAL);
  bf_field_url(fields, "benchmark_pages", &credit->benchmark_pages);
  bf_field_flag(fields, "own", &source->is_own);
  BF_FIELD_LIST(fields, "unfinished_merges", source->unfinished_merges, unfinished_merge_fields)
}

/* ---- Manifests ---- */

static void read_manifest(bf_fields fields, bf_manifest *manifest) {
  bf_fields document = bf_field_object(fields, "manifest");
  bf_codec *codec = fields.codec;
  bf_kind kind = (bf_kind)bf_field_choice(document, "kind", 0, bf_kind_names, BF_KIND_COUNT);
  bf_field_choice(document, "apiVersion", 0, &(const char *){BF_API_VERSION}, 1);
  if (codec->fault.kind)
    return;
  const bf_manifest *sealed =
      bf_manifest_seal(codec->arena, kind, json_object_get(document.object, "metadata"),
                       json_object_get(document.object, "spec"), &codec->fault);
  bf_digest_text digest = bf_digest_format(manifest->digest);
  if (!sealed)
    bf_error_set(&codec->fault, BF_ERROR_INVALID, "a manifest does not match its digest %s, and is %s",
                 digest.text, codec->fault.message);
  else if (!bf_digest_equal(sealed->digest, manifest->digest))
    bf_error_set(&codec->fault, BF_ERROR_INVALID, "a manifest does not match its digest %s", digest.text);
  else
    *manifest = *sealed;
}

void bf_manifest_fields(bf_fields fields, bf_manifest *manifest) {
  bf_field_digest(fields, "digest", &manifest->digest, BF_REQUIRED);
  if (fields.codec->writes)
    bf_field_manifest(fields, "manifest", manifest);
  else
    read_manifest(fields, manifest);
}

/* ---- Participants ---- */

static void name_fields(bf_fields fields, bf_ledger_name *name) {
  bf_field_text(fields, "name", &name->text, BF_REQUIRED);
  bf_field_reading(fields, "first_seen_at", &name->first_at, BF_REQUIRED);
  bf_field_reading(fields, "last_seen_at", &name->last_at, BF_REQUIRED);
  bf_field_integer(fields, "top_ordinal", &name->top_ordinal, BF_OPTIONAL);
  bf_field_reading(fields, "top_first_seen_at", &name->top_first_at, BF_REQUIRED);
  bf_field_reading(fields, "top_last_seen_at", &name->top_last_at, BF_REQUIRED);
  bf_field_flag(fields, "took_over", &name->took_over);
  bf_field_flag(fields, "gave_way", &name->gave_way);
}

void bf_participant_fields(bf_fields fields, bf_ledger_participant *participant) {
  bf_field_key(fields, "id", &participant->id, BF_REQUIRED);
  BF_FIELD_LIST(fields, "names", participant->names, name_fields)
  bf_field_expect(fields, participant->names.count, "names", "is missing");
}

/* ---- Boards ---- */

static void unreadable_entry_fields(bf_fields fields, bf_mapped_entry *mapped) {
  bf_entry *entry = &mapped->entry;
  bf_field_integer(fields, "rank", &entry->rank, BF_OPTIONAL);
  bf_field_key(fields, "participant_id", &entry->participant_id, BF_OPTIONAL);
  bf_field_text(fields, "participant", &entry->participant, BF_OPTIONAL);
  bf_field_flag(fields, "is_reference", &entry->is_reference);
  bf_field_number(fields, "score", &entry->score);
  bf_field_integer(fields, "latency_ns", &entry->latency_ns, BF_OPTIONAL);
  bf_field_integer(fields, "submission_id", &entry->submission_id, BF_OPTIONAL);
  bf_field_time(fields, "submitted_at", &entry->submitted_at);
  bf_field_json(fields, "metrics", &mapped->metrics);
  bf_field_expect(fields, mapped->metrics, "metrics", "is missing");
  if (!fields.codec->writes && !fields.codec->fault.kind)
    mapped->fingerprint = bf_entry_fingerprint(mapped);
}

static void entry_fields(bf_fields fields, bf_mapped_entry *mapped) {
  unreadable_entry_fields(fields, mapped);
  bf_field_expect(fields, mapped->entry.participant, "participant", "is missing");
}

static void read_time_fields(bf_fields fields, bf_time *time) {
  bf_field_reading(fields, NULL, time, BF_REQUIRED);
}

static void equal_readings_fields(bf_fields fields, bf_equal_readings *equal) {
  bf_board_content *content = &equal->content;
  BF_FIELD_VALUES(fields, "read_at", equal->read_times, read_time_fields)
  bf_field_expect(fields, equal->read_times.count, "read_at", "is missing");
  bf_field_reading(fields, "polled_at", &equal->polled_at, BF_OPTIONAL);
  bf_field_digest(fields, "fingerprint", &content->fingerprint, BF_REQUIRED);
  BF_FIELD_LIST(fields, "entries", content->entries, entry_fields)
  BF_FIELD_LIST(fields, "unreadable", content->unreadable, unreadable_entry_fields)
  content->newest_submission_at = BF_NONE;
  BF_EACH (mapped, content->entries)
    content->newest_submission_at = BF_MAX(content->newest_submission_at, mapped->entry.submitted_at);
}

void bf_board_fields(bf_fields fields, bf_board_excerpt *archived, bf_equal_readings *equal) {
  bf_board *board = &archived->board;
  bf_field_key(fields, "key", &board->key, BF_REQUIRED);
  bf_field_key(fields, "gpu", &board->gpu, BF_REQUIRED);
  bf_field_key(fields, "stack", &board->stack, BF_REQUIRED);
  bf_field_key(fields, "name", &board->name, BF_REQUIRED);
  bf_field_flag(fields, "is_collection", &board->is_collection);
  bf_field_flag(fields, "is_default", &board->is_default);
  bf_field_flag(fields, "lower_wins", &board->lower_wins);
  bf_field_text(fields, "unit", &board->unit, BF_OPTIONAL);
  bf_field_number(fields, "bound_score", &board->bound_score);
  bf_field_reading(fields, "first_poll_at", &archived->first_poll_at, BF_OPTIONAL);
  bf_field_reading(fields, "last_read_at", &archived->last_read_at, BF_REQUIRED);
  bf_field_flag(fields, "begins_anew", &archived->cuts);
  equal_readings_fields(fields, equal);
}

/* ---- Benchmarks ---- */

/* Version 1 marks what came from a catalog by dividing its time by 1,000. This undoes that. */
static bool had_catalog_time(bf_fields fields, bf_time *time) {
  /* From the year 2020 to 2100. A file's own time in 1970 is far more likely on its first day. */
  bool had = fields.codec->version == 1 && *time > 18 * BF_DAY && *time < 48 * BF_DAY;
  if (had)
    *time *= 1000;
  return had;
}

static void note_fields(bf_fields fields, bf_lasting_note *note) {
  bf_field_key(fields, "key", &note->key, BF_REQUIRED);
  bf_field_expect(fields, note->key && bf_text_starts_with(note->key, BF_LASTING_NOTE), "key",
                  "is not a lasting note's");
  bf_field_json(fields, "value", &note->value);
  bf_field_expect(fields, note->value, "value", "is missing");
  bf_field_reading(fields, "read_at", &note->read_at, BF_REQUIRED);
}

static void period_fields(bf_fields fields, bf_definition_period *period) {
  bf_field_key(fields, "name", &period->definition.name, BF_REQUIRED);
  bf_field_digest(fields, "operation", &period->definition.operation, BF_REQUIRED);
  bf_field_digest(fields, "suite", &period->definition.suite, BF_REQUIRED);
  BF_FIELD_VALUES(fields, "read_at", period->read_times, read_time_fields)
  bf_field_expect(fields, period->read_times.count, "read_at", "is missing");
}

static void suite_fields(bf_fields fields, bf_ledger_suite *suite) {
  bf_field_digest(fields, "digest", &suite->digest, BF_REQUIRED);
  bf_field_number(fields, "floor_ms", &suite->floor_ms);
  bf_field_number(fields, "bound_ms", &suite->bound_ms);
  bf_field_reading(fields, "read_at", &suite->read_at, BF_OPTIONAL);
  if (had_catalog_time(fields, &suite->read_at))
    suite->read_at = BF_NONE;
}

void bf_benchmark_fields(bf_fields fields, bf_ledger_benchmark *benchmark) {
  bf_field_key(fields, "key", &benchmark->key, BF_REQUIRED);
  bf_field_key(fields, "name", &benchmark->name, BF_REQUIRED);
  bf_field_digest(fields, "operation", &benchmark->operation, BF_REQUIRED);
  bf_field_digest(fields, "suite", &benchmark->suite, BF_OPTIONAL);
  bf_field_facts(fields, "facts", &benchmark->facts);
  bf_field_reading(fields, "read_at", &benchmark->definition_at, BF_OPTIONAL);
  bf_field_reading(fields, "removed_at", &benchmark->removed_at, BF_OPTIONAL);
  BF_FIELD_LIST(fields, "suites", benchmark->suites, suite_fields)
  BF_FIELD_LIST(fields, "periods", benchmark->periods, period_fields)
  BF_FIELD_LIST(fields, "notes", benchmark->notes, note_fields)
  bf_field_flag(fields, "from_catalog", &benchmark->from_catalog);
  benchmark->from_catalog |= had_catalog_time(fields, &benchmark->definition_at);
  /* Version 1 knows of one reading alone. */
  if (fields.codec->version == 1 && bf_digest_is_set(benchmark->suite) && !benchmark->from_catalog &&
      benchmark->definition_at != BF_NONE) {
    bf_definition_period present = {{benchmark->name, benchmark->operation, benchmark->suite}};
    BF_PUSH(fields.codec->arena, present.read_times, benchmark->definition_at);
    BF_PUSH(fields.codec->arena, benchmark->periods, present);
  }
}

/* ---- Results ---- */

/* Returns the run's `whole` if it was read, for the caller to add to. */
static bf_mapped_run *figures_fields(bf_fields fields, bf_ledger_run *run) {
  bf_mapped_run whole = {0};
  bf_manifest manifest = {.digest = run->digest};
  if (run->whole)
    whole = *run->whole;
  if (whole.manifest)
    manifest = *whole.manifest;
  bf_manifest_fields(fields, &manifest);
  bf_field_text(fields, "gpu", &whole.gpu, BF_REQUIRED);
  bf_field_text(fields, "stack", &whole.stack, BF_OPTIONAL);
  bf_field_key(fields, "variant", &run->variant, BF_OPTIONAL);
  bf_field_key(fields, "solution", &run->label.solution, BF_OPTIONAL);
  bf_field_flag(fields, "is_baseline", &run->label.is_baseline);
  bf_field_url(fields, "url", &run->label.url);
  bf_field_url(fields, "solution_url", &run->label.solution_url);
  bf_field_key(fields, "participant_id", &run->participant_id, BF_OPTIONAL);
  bf_field_number(fields, "latency_ms", &run->latency_ms);
  bf_field_number(fields, "score", &run->score);
  bf_field_reading(fields, "first_seen_at", &run->first_seen_at, BF_REQUIRED);
  bf_field_digest(fields, "fingerprint", &run->fingerprint, BF_REQUIRED);
  bf_field_reading(fields, "visited_at", &run->visited_at, BF_OPTIONAL);
  bf_field_time(fields, "finished_at", &run->finished_at);
  bf_field_digest(fields, "measurement", &run->measurement, BF_OPTIONAL);
  bf_field_digest(fields, "revision", &run->revision, BF_OPTIONAL);
  if (fields.codec->writes)
    return NULL;
  /* What the manifest says is taken from it alone, so that the two cannot disagree. */
  bf_field_expect(fields, manifest.kind == BF_BENCHMARK_RUN, "manifest", "is not a run's");
  bf_mapped_run *read =
      bf_run_from_manifest(fields.codec->arena, run, &manifest, bf_json_at(fields.object, "manifest.spec"));
  read->gpu = whole.gpu;
  read->stack = whole.stack;
  return read;
}

static void run_fields(bf_fields fields, bf_ledger_run *run) {
  figures_fields(fields, run);
  bf_field_digest(fields, "operation", &run->operation, BF_REQUIRED);
  bf_field_digest(fields, "comparison_key", &run->comparison_key, BF_REQUIRED);
  bf_field_key(fields, "definition_name", &run->definition_name, BF_OPTIONAL);
  bf_field_digest(fields, "basis", &run->basis, run->definition_name ? BF_OPTIONAL : BF_REQUIRED);
}

static bool has_part(const bf_mapped_run *run, bf_digest digest) {
  for (size_t i = 0; i < BF_MAX_RUN_PARTS; i++)
    if (run->parts[i] && bf_digest_equal(run->parts[i]->digest, digest))
      return true;
  return false;
}

static void part_fields(bf_fields fields, bf_manifest *part) {
  if (part)
    bf_manifest_fields(fields, part);
}

static void waiting_run_fields(bf_fields fields, bf_ledger_run *run) {
  BF_LIST(bf_manifest) parts = {0};
  for (size_t i = 0; run->whole && i < BF_MAX_RUN_PARTS; i++)
    if (run->whole->parts[i])
      BF_PUSH(fields.codec->arena, parts, *run->whole->parts[i]);
  bf_mapped_run *read = figures_fields(fields, run);
  bf_field_flag(fields, "is_newest", &run->is_newest);
  BF_FIELD_LIST(fields, "parts", parts, part_fields)
  if (!read)
    return;
  run->definition_name = "";
  run->may_wait = true;
  for (size_t i = 0; i < BF_MIN(parts.count, (size_t)BF_MAX_RUN_PARTS); i++)
    read->parts[i] = &parts.items[i];
  bf_field_expect(fields,
                  has_part(read, run->implementation) && has_part(read, run->protocol) &&
                      has_part(read, run->environment),
                  "parts", "lacks the implementation, the protocol or the environment");
}

/* Older snapshots lack a run's solution, but a trace's id is trace/SOLUTION/HASH. */
static void name_solutions(bf_arena *arena, bf_result_excerpt *archived) {
  const char *id = archived->facts.external_id;
  if (!id || !bf_text_starts_with(id, "trace/"))
    return;
  const char *start = id + strlen("trace/"), *end = strrchr(start, '/');
  BF_EACH (run, archived->runs)
    if (end && !run->label.solution)
      run->label.solution = bf_arena_copy(arena, start, (size_t)(end - start));
}

void bf_result_fields(bf_fields fields, bf_result_excerpt *archived) {
  bf_ledger_result *result = &archived->facts;
  bf_field_key(fields, "external_id", &result->external_id, BF_REQUIRED);
  bf_field_key(fields, "benchmark", &archived->benchmark, BF_REQUIRED);
  bf_field_integer(fields, "ordinal", &result->ordinal, BF_OPTIONAL);
  bf_field_time(fields, "listed_at", &result->listed_at);
  bf_field_text(fields, "participant", &result->participant_name, BF_OPTIONAL);
  bf_field_text(fields, "objection", &result->objection, BF_OPTIONAL);
  bf_field_key(fields, "objected_participant_id", &result->objected_participant_id, BF_OPTIONAL);
  bf_field_reading(fields, "verdict_at", &result->verdict_at, BF_REQUIRED);
  bf_field_reading(fields, "figures_at", &result->figures_at, BF_OPTIONAL);
  result->presence = (bf_presence)bf_field_choice(fields, "presence", (int)result->presence,
                                                  bf_presence_names, BF_PRESENCE_COUNT);
  bf_field_reading(fields, "absent_at", &result->absent_at, BF_OPTIONAL);
  /* An archive that began with schema 2 has the time of an absence in verdict_at. */
  if (!fields.codec->writes && result->presence != BF_LISTED && result->absent_at == BF_NONE)
    result->absent_at = result->verdict_at + 1;
  bf_field_text(fields, "contradiction", &result->contradiction, BF_OPTIONAL);
  bf_field_reading(fields, "contradicted_at", &result->contradicted_at, BF_OPTIONAL);
  bf_field_key(fields, "file", &result->task, BF_OPTIONAL);
  bf_field_digest(fields, "slot", &result->slot, BF_OPTIONAL);
  bf_field_digest(fields, "last_revision", &result->last_revision, BF_OPTIONAL);
  BF_FIELD_LIST(fields, "runs", archived->runs, run_fields)
  BF_FIELD_LIST(fields, "waiting", archived->waiting, waiting_run_fields)
  bf_field_flag(fields, "from_catalog", &result->from_catalog);
  result->from_catalog |= had_catalog_time(fields, &result->verdict_at);
  if (had_catalog_time(fields, &result->figures_at))
    result->figures_at = BF_NONE;
  if (!fields.codec->writes)
    name_solutions(fields.codec->arena, archived);
}

/* ---- Lists ---- */

static void range_fields(bf_fields fields, bf_range *range) {
  bf_field_integer(fields, "from", &range->from, BF_OPTIONAL);
  bf_field_integer(fields, "to", &range->to, BF_OPTIONAL);
  bf_field_time(fields, "from_at", &range->from_at);
  bf_field_time(fields, "to_at", &range->to_at);
}

static void coverage_fields(bf_fields fields, bf_range *range) {
  range_fields(fields, range);
  bf_field_expect(fields, range->to != BF_NONE && range->from <= range->to, "to", "is missing or below from");
}

static void ordinal_fields(bf_fields fields, int64_t *ordinal) {
  bf_field_integer(fields, NULL, ordinal, BF_REQUIRED);
}

static void list_reading_fields(bf_fields fields, bf_list_reading *reading) {
  bf_time until = reading->period.until == BF_NEVER ? BF_NONE : reading->period.until;
  bf_field_reading(fields, "read_at", &reading->at, BF_REQUIRED);
  bf_field_flag(fields, "claims_start", &reading->claims_start);
  bf_field_flag(fields, "withdraws", &reading->withdraws);
  BF_FIELD_VALUES(fields, "ordinals", reading->ordinals, ordinal_fields)
  bf_field_integer(fields, "lowest", &reading->lowest, BF_OPTIONAL);
  bf_field_time(fields, "lowest_at", &reading->lowest_at);
  bf_field_time(fields, "since", &reading->period.since);
  bf_field_time(fields, "until", &until);
  reading->period.until = bf_integer_or(until, BF_NEVER);
  bf_fields covers = bf_field_object(fields, "covers");
  range_fields(covers, &reading->covers);
  bf_field_close_object(covers);
}

static void skipped_row_fields(bf_fields fields, bf_skipped_row *skipped) {
  bf_field_key(fields, "external_id", &skipped->row.external_id, BF_REQUIRED);
  bf_field_integer(fields, "ordinal", &skipped->row.ordinal, BF_OPTIONAL);
  bf_field_time(fields, "listed_at", &skipped->row.listed_at);
  bf_field_time(fields, "observed_at", &skipped->row.observed_at);
  bf_field_key(fields, "participant_id", &skipped->row.participant_id, BF_OPTIONAL);
  skipped->kind = (bf_skipped_kind)bf_field_choice(fields, "kind", (int)skipped->kind, bf_skipped_kind_names,
                                                   BF_SKIPPED_KIND_COUNT);
  bf_field_text(fields, "reason", &skipped->reason, BF_REQUIRED);
  bf_field_reading(fields, "seen_at", &skipped->seen_at, BF_REQUIRED);
  bf_field_reading(fields, "withdrawn_at", &skipped->withdrawn_at, BF_OPTIONAL);
}

void bf_list_fields(bf_fields fields, bf_list_excerpt *list) {
  bf_field_key(fields, "benchmark", &list->benchmark, BF_REQUIRED);
  bf_field_reading(fields, "filled_at", &list->filled_at, BF_OPTIONAL);
  BF_FIELD_LIST(fields, "coverage", list->coverage, coverage_fields)
  BF_FIELD_LIST(fields, "readings", list->readings, list_reading_fields)
  BF_FIELD_LIST(fields, "skipped", list->skipped, skipped_row_fields)
}

void bf_reject_fields(bf_fields fields, bf_rejected_row *row) {
  bf_field_key(fields, "external_id", &row->external_id, BF_REQUIRED);
  bf_field_text(fields, "reason", &row->reason, BF_REQUIRED);
  bf_field_reading(fields, "first_seen_at", &row->first_seen_at, BF_REQUIRED);
  bf_field_reading(fields, "seen_at", &row->seen_at, BF_REQUIRED);
}

void bf_end_fields(bf_fields fields, bf_snapshot_end *end) {
  bf_field_integer(fields, "runs", &end->runs, BF_REQUIRED);
  bf_field_reading(fields, "newest_reading_at", &end->newest_reading, BF_OPTIONAL);
  bf_field_digest(fields, "content", &end->content, BF_REQUIRED);
}
