/* What an adapter calls. Each function copies its arguments into the mapped reply, within the limits of
 * core.h. Passing a limit fails the reply once map() has returned, so adapters need not check. */
#include "adapter/core.h"

#include <string.h>

enum { MAX_NAME_CHARACTERS = 1000, MAX_REASON_CHARACTERS = 1000 };

static bool within_limit(bf_sink *sink, size_t count, size_t limit, const char *of_what) {
  if (count >= limit && !sink->error.kind)
    bf_error_set(&sink->error, BF_ERROR_LIMIT, "the reply has more %s than the limit of %zu", of_what, limit);
  return count < limit;
}

static bool fits_key(const char *key) {
  return !key || strlen(key) <= BF_MAX_KEY_BYTES;
}

static const char *copy_prefix(bf_sink *sink, const char *text, size_t characters) {
  if (!text)
    return NULL;
  return bf_arena_copy(&sink->arena, text, bf_text_prefix_characters(text, characters));
}

/* NULL stays NULL. */
static const char *copy_key(bf_sink *sink, const char *key) {
  if (key)
    within_limit(sink, strlen(key), BF_MAX_KEY_BYTES + 1, "bytes in a name");
  return bf_arena_text(&sink->arena, key);
}

bf_arena *bf_sink_arena(bf_sink *sink) {
  return &sink->arena;
}

const char *bf_sink_source(bf_sink *sink) {
  return sink->adapter->name;
}

const void *bf_sink_settings(bf_sink *sink) {
  return sink->adapter->settings;
}

void bf_announce(bf_sink *sink, const bf_scope *scope) {
  if (!fits_key(scope->key))
    bf_reject(sink, scope->key, "its name is too long");
  else if (within_limit(sink, sink->scopes.count, BF_MAX_FOLLOW_UPS, "follow-ups"))
    BF_PUSH(&sink->arena, sink->scopes, bf_scope_copy(&sink->arena, scope));
}

void bf_announced_all(bf_sink *sink, const char *prefix, const char *path) {
  sink->indexed_prefix = copy_key(sink, prefix);
  sink->indexed_path = copy_key(sink, path);
}

void bf_follow(bf_sink *sink, const bf_task *task) {
  if (!fits_key(task->key))
    bf_reject(sink, task->key, "its name is too long");
  else if (within_limit(sink, sink->tasks.count, BF_MAX_FOLLOW_UPS, "follow-ups"))
    BF_PUSH(&sink->arena, sink->tasks, bf_task_copy(&sink->arena, task));
}

static bf_note *use_note(bf_sink *sink, bf_note_reach reach, const char *key) {
  size_t *place = bf_map_get(&sink->note_places[reach], key);
  if (!place) {
    bf_note note = {reach, bf_arena_text(&sink->arena, key), NULL};
    place = bf_arena_copy(&sink->arena, &sink->notes.count, sizeof *place);
    bf_map_put(&sink->note_places[reach], &sink->arena, note.key, place);
    BF_PUSH(&sink->arena, sink->notes, note);
  }
  return &sink->notes.items[*place];
}

const json_t *bf_recall(bf_sink *sink, bf_note_reach reach, const char *key) {
  use_note(sink, reach, key);
  return json_object_get(sink->known.of[reach], key);
}

json_t *bf_recall_all(bf_sink *sink, bf_note_reach reach, const char *prefix) {
  json_t *notes = json_array(), *note;
  const char *key;
  json_object_foreach (sink->known.of[reach], key, note)
    if (bf_text_starts_with(key, prefix))
      json_array_append(notes, note);
  return notes;
}

void bf_remember(bf_sink *sink, bf_note_reach reach, const char *key, json_t *note) {
  const json_t *before = json_object_get(sink->known.of[reach], key);
  if (reach == BF_THIS_SCOPE && json_object_get(sink->known.left, key))
    before = json_object_get(sink->known.left, key);
  char *text = NULL;
  /* Not canonical text, which would lose the order of keys. */
  if (!before || !bf_digest_equal(bf_digest_of_json(before), bf_digest_of_json(note)))
    text = json_dumps(note, JSON_COMPACT | JSON_ENCODE_ANY);
  use_note(sink, reach, copy_key(sink, key))->value = bf_arena_text(&sink->arena, text);
  free(text);
  json_decref(note);
}

const bf_manifest *bf_seal(bf_sink *sink, bf_kind kind, json_t *metadata, json_t *spec, bf_error *error) {
  const bf_manifest *manifest = bf_manifest_seal(&sink->arena, kind, metadata, spec, error);
  json_decref(metadata);
  json_decref(spec);
  return manifest;
}

void bf_emit_manifest(bf_sink *sink, const bf_manifest *manifest) {
  BF_PUSH(&sink->arena, sink->manifests, manifest);
}

void bf_emit_benchmark(bf_sink *sink, const bf_benchmark *benchmark) {
  if (bf_map_get(&sink->benchmark_keys, benchmark->key) ||
      !within_limit(sink, sink->benchmarks.count, BF_MAX_RECORDS, "benchmarks"))
    return;
  bf_benchmark copy = *benchmark;
  copy.key = copy_key(sink, benchmark->key);
  copy.name = copy_key(sink, benchmark->name);
  copy.facts = NULL;
  bf_error error;
  json_t *facts = json_deep_copy(benchmark->facts);
  if (!bf_check_bounds(&copy, facts, &error))
    bf_reject(sink, bf_arena_format(&sink->arena, "%s/bounds", copy.key), error.message);
  bf_map_put(&sink->benchmark_keys, &sink->arena, copy.key, sink);
  BF_PUSH(&sink->arena, sink->benchmarks,
          (bf_mapped_benchmark){copy, bf_canonical_text_of_new(&sink->arena, facts)});
  bf_emit_manifest(sink, benchmark->operation);
  if (benchmark->suite)
    bf_emit_manifest(sink, benchmark->suite);
}

static void add_rejection(bf_sink *sink, const char *item, const char *reason, const bf_row *row) {
  if (!within_limit(sink, sink->rejects.count, BF_MAX_RECORDS, "rejects"))
    return;
  BF_PUSH(&sink->arena, sink->rejects,
          (bf_rejection){bf_arena_copy(&sink->arena, item, bf_text_prefix_bytes(item, BF_MAX_KEY_BYTES)),
                         copy_prefix(sink, reason, MAX_REASON_CHARACTERS), row != NULL,
                         row ? row->observed_at : BF_NONE});
}

void bf_reject(bf_sink *sink, const char *item, const char *reason) {
  add_rejection(sink, item, reason, NULL);
}

void bf_reject_unnamed_row(bf_sink *sink, const char *item, const char *reason) {
  sink->unnamed_rows++;
  bf_reject(sink, item, reason);
}

/* NULL for a row that does not count. The pointer holds until the next row is added. */
static bf_mapped_row *add_row(bf_sink *sink, const bf_row *row) {
  if (!fits_key(row->external_id) || !fits_key(row->participant_id)) {
    bf_reject_unnamed_row(sink, row->external_id, "its id is too long");
    return NULL;
  }
  if (bf_map_get(&sink->row_ids, row->external_id) ||
      !within_limit(sink, sink->rows.count, BF_MAX_RECORDS, "rows"))
    return NULL;
  bf_row copy = *row;
  copy.external_id = bf_arena_text(&sink->arena, row->external_id);
  copy.benchmark = copy_key(sink, row->benchmark);
  copy.participant_id = bf_arena_text(&sink->arena, row->participant_id);
  copy.participant = copy_prefix(sink, row->participant, MAX_NAME_CHARACTERS);
  bf_map_put(&sink->row_ids, &sink->arena, copy.external_id, sink);
  BF_PUSH(&sink->arena, sink->rows, (bf_mapped_row){.row = copy});
  return &sink->rows.items[sink->rows.count - 1];
}

static void mark_rejected(bf_sink *sink, bf_mapped_row *mapped, const char *reason) {
  mapped->rejected = true;
  add_rejection(sink, mapped->row.external_id, reason, &mapped->row);
}

void bf_reject_row(bf_sink *sink, const bf_row *row, const char *reason) {
  bf_mapped_row *mapped = add_row(sink, row);
  if (mapped)
    mark_rejected(sink, mapped, reason);
}

void bf_reject_orphan_row(bf_sink *sink, const bf_row *row, const char *reason) {
  bf_mapped_row *mapped = add_row(sink, row);
  if (!mapped)
    return;
  mapped->orphan = true;
  mark_rejected(sink, mapped, reason);
}

void bf_skip_row(bf_sink *sink, const bf_row *row, bf_skip skip, const char *reason, const char *detail) {
  bf_mapped_row *mapped = add_row(sink, row);
  if (!mapped)
    return;
  mapped->skip = skip;
  mapped->reason = bf_arena_text(&sink->arena, reason);
  if (skip == BF_SKIP_OBJECTED && detail && *detail)
    mapped->objection =
        bf_arena_format(&sink->arena, "%s: %s", reason, copy_prefix(sink, detail, MAX_REASON_CHARACTERS));
  else if (skip == BF_SKIP_OBJECTED)
    mapped->objection = mapped->reason;
}

/* Neighbouring rows mostly have the same key, which saves a digest. */
static bf_digest comparison_key(const bf_sink *sink, const bf_comparison *comparison) {
  if (sink->rows.count > 1) {
    const bf_mapped_run *previous = sink->rows.items[sink->rows.count - 2].run;
    if (previous && memcmp(&previous->comparison, comparison, offsetof(bf_comparison, statistic)) == 0 &&
        bf_text_equal(previous->comparison.statistic, comparison->statistic))
      return previous->comparison_key;
  }
  return bf_comparison_key(comparison);
}

/* The columns are read back from the manifest, so that they cannot disagree with it. */
static const bf_mapped_run *describe_run(bf_sink *sink, const bf_run *run, const bf_manifest *manifest) {
  const json_t *timing = bf_json_get(run->spec, "timing");
  const char *statistic = bf_arena_text(&sink->arena, bf_json_text(timing, "primaryStatistic"));
  bf_mapped_run *mapped = BF_NEW(&sink->arena, bf_mapped_run);
  *mapped = (bf_mapped_run){
      .manifest = manifest,
      .project = run->project,
      .comparison = {run->operation, bf_digest_parse(bf_json_text(run->spec, "workloadDigest")),
                     bf_digest_parse(bf_json_text(run->spec, "protocolDigest")),
                     bf_digest_parse(bf_json_text(run->spec, "environmentDigest")), run->correctness,
                     statistic},
      .implementation = bf_digest_parse(bf_json_text(run->spec, "implementationDigest")),
      .fingerprint = run->fingerprint,
      .basis = run->basis,
      .measurement = run->measurement,
      .revision = run->revision,
      .slot = run->slot,
      .variant = copy_key(sink, run->variant),
      .label = {copy_key(sink, run->label.solution), run->label.is_baseline,
                bf_arena_text(&sink->arena, run->label.url),
                bf_arena_text(&sink->arena, run->label.solution_url)},
      .status = bf_arena_text(&sink->arena, bf_json_text(run->spec, "status")),
      .gpu = bf_arena_text(&sink->arena, run->gpu),
      .stack = bf_arena_text(&sink->arena, run->stack),
      .latency_ns = bf_run_latency_ns(run->spec),
      .latency_ms = run->latency_ms,
      .score = run->score,
  };
  if (run->follows_definition)
    mapped->definition_name =
        bf_arena_text(&sink->arena, bf_text_or(bf_json_text_at(run->spec, "sourceNative.benchmark"), ""));
  memcpy(mapped->parts, run->parts, sizeof mapped->parts);
  mapped->comparison_key = comparison_key(sink, &mapped->comparison);
  return mapped;
}

static void link_parts(const bf_run *run) {
  static const char *const keys[BF_KIND_COUNT] = {[BF_IMPLEMENTATION_REVISION] = "implementationDigest",
                                                  [BF_WORKLOAD_CASE] = "workloadDigest",
                                                  [BF_WORKLOAD_SUITE] = "workloadDigest",
                                                  [BF_BENCHMARK_PROTOCOL] = "protocolDigest",
                                                  [BF_EXECUTION_ENVIRONMENT] = "environmentDigest"};
  for (size_t i = 0; i < BF_MAX_RUN_PARTS; i++) {
    const bf_manifest *part = run->parts[i];
    if (part && keys[part->kind] && !json_object_get(run->spec, keys[part->kind]))
      json_object_set_new(run->spec, keys[part->kind], json_string(bf_digest_format(part->digest).text));
  }
}

void bf_emit_run(bf_sink *sink, const bf_row *row, const bf_run *run) {
  bf_mapped_row *mapped = add_row(sink, row);
  if (mapped) {
    bf_error error;
    link_parts(run);
    const bf_manifest *manifest = NULL;
    if (bf_check_figures(run->score, bf_json_get(bf_json_get(run->spec, "sourceNative"), "metrics"), &error))
      manifest = bf_manifest_seal(&sink->arena, BF_BENCHMARK_RUN, run->metadata, run->spec, &error);
    if (manifest) {
      mapped->run = describe_run(sink, run, manifest);
      mapped->row.observed_at = bf_json_time(run->spec, "observedAt");
    } else {
      mark_rejected(sink, mapped, error.message);
    }
  }
  json_decref(run->metadata);
  json_decref(run->spec);
}

void bf_emit_listing(bf_sink *sink, const bf_listing *listing) {
  bf_listing *copy = bf_arena_copy(&sink->arena, listing, sizeof *listing);
  copy->benchmark = copy_key(sink, listing->benchmark);
  copy->ordinals = bf_arena_copy(&sink->arena, listing->ordinals, listing->count * sizeof *listing->ordinals);
  sink->listing = copy;
}

void bf_emit_history(bf_sink *sink, const char *benchmark, const char *participant_id) {
  BF_PUSH(&sink->arena, sink->histories,
          (bf_history){copy_key(sink, benchmark), copy_key(sink, participant_id)});
}

void bf_no_more_rows(bf_sink *sink) {
  sink->no_more_rows = true;
}

void bf_emit_board(bf_sink *sink, const bf_board *board) {
  bf_board copy = *board;
  copy.key = copy_key(sink, board->key);
  copy.name = copy_key(sink, board->name);
  copy.gpu = copy_key(sink, board->gpu);
  copy.stack = copy_key(sink, bf_text_or(board->stack, ""));
  copy.unit = bf_arena_text(&sink->arena, board->unit);
  if (!within_limit(sink, sink->boards.count, BF_MAX_BOARDS, "boards"))
    return;
  BF_EACH (other, sink->boards)
    if (bf_same_board(&other->board, &copy) && !sink->error.kind)
      bf_error_set(&sink->error, BF_ERROR_INVALID, "the reply has the board of %s on %s twice", copy.name,
                   copy.gpu);
  BF_PUSH(&sink->arena, sink->boards, (bf_mapped_board){copy});
}

/* NULL, and the reply fails, if there is none. */
static bf_mapped_board *last_board(bf_sink *sink) {
  if (sink->boards.count)
    return &sink->boards.items[sink->boards.count - 1];
  if (!sink->error.kind)
    bf_error_set(&sink->error, BF_ERROR_INVALID, "an entry came before its board");
  return NULL;
}

bf_digest bf_entry_fingerprint(const bf_mapped_entry *mapped) {
  const bf_entry *entry = &mapped->entry;
  return bf_digest_of_new_json(json_pack(
      "[s? s? b o? o? o? o? o? s]", entry->participant_id, entry->participant_id ? NULL : entry->participant,
      entry->is_reference, bf_json_of_integer(entry->rank), bf_json_of_integer(entry->latency_ns),
      bf_json_of_integer(entry->submission_id), bf_json_of_number(entry->score),
      bf_json_of_integer(entry->submitted_at), mapped->metrics));
}

void bf_reject_entry(bf_sink *sink, const bf_entry *entry, const char *item, const char *reason) {
  bf_mapped_board *board = last_board(sink);
  if (!board)
    return;
  bf_entry known = BF_BLANK_ENTRY;
  known.participant_id = copy_key(sink, entry->participant_id);
  known.participant = copy_prefix(sink, entry->participant, MAX_NAME_CHARACTERS);
  known.is_reference = entry->is_reference;
  known.rank = entry->rank;
  known.submission_id = entry->submission_id;
  bf_reject(sink, item, reason);
  sink->rejects.items[sink->rejects.count - 1].is_entry = true;
  BF_PUSH(&sink->arena, board->unreadable, known);
}

void bf_emit_entry(bf_sink *sink, const bf_entry *entry) {
  bf_error error;
  if (!bf_check_figures(entry->score, entry->metrics, &error)) {
    const char *who = bf_text_or(entry->participant_id, bf_text_or(entry->participant, "without a name"));
    bf_reject_entry(sink, entry, bf_arena_format(&sink->arena, "%s user %s", sink->task, who), error.message);
    return;
  }
  bf_mapped_board *board = last_board(sink);
  if (!board || !within_limit(sink, sink->entry_count++, BF_MAX_RECORDS, "entries"))
    return;
  bf_mapped_entry mapped = {*entry, entry->metrics ? bf_canonical_text(&sink->arena, entry->metrics) : "{}"};
  mapped.entry.participant_id = copy_key(sink, entry->participant_id);
  mapped.entry.participant = copy_prefix(sink, entry->participant, MAX_NAME_CHARACTERS);
  mapped.entry.metrics = NULL;
  mapped.fingerprint = bf_entry_fingerprint(&mapped);
  BF_PUSH(&sink->arena, board->entries, mapped);
}
