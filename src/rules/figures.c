/* From a result's figures to its runs. Polls, imports, replays and merges all offer the figures that they
 * saw, as drafts, and the drafts are then placed:
 *
 *   - Each version of the figures is one run, as its earliest sighting gave it.
 *   - A leaderboard's run is put under the definition that was in force when it finished. Until that is
 * known, its draft waits. Any other run keeps the definition that it came with.
 *   - New figures for the same measurement, such as a new score, take the definition and the code of the
 * first.
 *
 * So the runs follow from the set of readings. Where a late reading changes the outcome, a run is replaced.
 */
#include "manifest/manifest.h"
#include "private.h"

#include <string.h>

static bool is_in_force(const bf_ledger_run *run, const bf_definition *definition) {
  return bf_text_equal(run->definition_name, definition->name) &&
         bf_digest_equal(run->operation, definition->operation) &&
         bf_digest_equal(run->workload, definition->suite);
}

static bool same_definition(const bf_ledger_run *a, const bf_ledger_run *b) {
  if (a->definition_name)
    return is_in_force(b, &(bf_definition){a->definition_name, a->operation, a->workload});
  return bf_digest_equal(a->basis, b->basis);
}

/* ---- Offering figures ---- */

static bf_ledger_run *find_figures(const bf_ledger_result *result, const bf_ledger_run *seen) {
  for (bf_ledger_run *draft = result->drafts; draft; draft = draft->next)
    if (bf_digest_equal(draft->fingerprint, seen->fingerprint))
      return draft;
  if (result->current && bf_digest_equal(result->current->fingerprint, seen->fingerprint))
    return result->current;
  bf_ledger_run *found = bf_find_run(result, seen->digest);
  if (found && !bf_is_replaced(found))
    return found;
  for (bf_ledger_run *run = result->runs; run; run = run->next)
    if (!bf_is_replaced(run) && bf_digest_equal(run->fingerprint, seen->fingerprint))
      return run;
  return NULL;
}

bf_ledger_run *bf_newest_figures(const bf_ledger_result *result) {
  for (bf_ledger_run *draft = result->drafts; draft; draft = draft->next)
    if (draft->is_newest)
      return draft;
  return result->current;
}

bool bf_are_newest_figures(const bf_reading *reading, const bf_ledger_result *result,
                           const bf_ledger_run *seen) {
  const bf_ledger_run *newest = bf_newest_figures(result);
  if (!newest)
    return true;
  int order = bf_compare_reading(reading, bf_integer_or(result->figures_at, newest->first_seen_at),
                                 result->figures_at == BF_NONE);
  if (!order)
    order = BF_COMPARE(seen->observed_at, newest->observed_at);
  if (!order)
    order = memcmp(&seen->fingerprint, &newest->fingerprint, sizeof seen->fingerprint);
  return order > 0;
}

/* A run has the label of its first sighting, or else of the first that gave one. */
static void take_label(bf_ledger_run *run, bf_run_label label, bool is_first_sighting) {
  bf_run_label kept = run->label;
  /* A solution's address and its role come from one file. */
  bool replaces = label.solution && (!kept.solution_url || (is_first_sighting && label.solution_url));
  run->label.solution = bf_text_or(kept.solution, label.solution);
  if (replaces) {
    run->label.is_baseline = label.is_baseline;
    run->label.solution_url = label.solution_url;
  }
  if (label.url && (is_first_sighting || !kept.url))
    run->label.url = label.url;
  run->dirty |= !bf_text_equal(kept.solution, run->label.solution) ||
                kept.is_baseline != run->label.is_baseline || !bf_text_equal(kept.url, run->label.url) ||
                !bf_text_equal(kept.solution_url, run->label.solution_url);
}

/* Adds what another sighting of the same figures knows. */
static void absorb(bf_ledger_run *run, const bf_ledger_run *seen, bool is_first_sighting) {
  bf_ledger_run before = *run;
  bf_run_label label = seen->label;
  if (!bf_digest_equal(run->implementation, seen->implementation))
    label.solution_url = NULL; /* it is other code than was measured */
  take_label(run, label, is_first_sighting);
  if (is_first_sighting && seen->first_seen_at < run->first_seen_at) {
    run->first_seen_at = seen->first_seen_at;
    run->visited_at = seen->visited_at;
    run->revision = seen->revision;
  }
  if (is_first_sighting && bf_digest_equal(run->digest, seen->digest)) {
    run->basis = seen->basis;
    run->definition_name = seen->definition_name;
  }
  if (seen->participant_id && (seen->is_newest || !run->participant_id))
    run->participant_id = seen->participant_id;
  run->variant = bf_text_or(run->variant, seen->variant);
  run->origin = BF_MIN(run->origin, seen->origin);
  run->may_wait &= seen->may_wait;
  run->dirty |= run->first_seen_at != before.first_seen_at || run->origin != before.origin ||
                run->variant != before.variant || !same_definition(run, &before) ||
                !bf_text_equal(run->participant_id, before.participant_id);
}

static bf_ledger_run *add_draft(bf_step *step, bf_ledger_result *result, bf_ledger_run seen) {
  seen.next = result->drafts;
  seen.is_draft = result->drafts_dirty = true;
  result->drafts = bf_arena_copy(&step->ledger->arena, &seen, sizeof seen);
  return result->drafts;
}

/* A poll is mapped with today's notes even if a cache dates it back, and a file's time may be only that of a
 * copy, so neither can show that figures are older than was known. Nor can a replay of them. */
static bool is_first_sighting(const bf_reading *reading, const bf_ledger_run *seen,
                              const bf_ledger_run *known) {
  if (bf_reading_is_live(reading))
    return false;
  bool may_date_back = reading->origin != BF_POLLED && reading->origin != BF_IMPORTED_UNDATED;
  if (seen->first_seen_at != known->first_seen_at)
    return seen->first_seen_at < known->first_seen_at && may_date_back;
  /* Revisions with one date have no order, so the one that was stored first stands. */
  if (!bf_digest_equal(seen->revision, known->revision))
    return false;
  if (reading->origin == BF_SNAPSHOT)
    return memcmp(&seen->basis, &known->basis, sizeof seen->basis) > 0;
  return known->definition_name || !seen->definition_name;
}

/* Whether the current run's own reply, or an equal one, gives another run now: the mapping has changed. */
static bool corrects(const bf_reading *reading, const bf_ledger_run *seen, const bf_ledger_run *current) {
  if (!current || reading->origin >= BF_CATALOG || bf_digest_equal(seen->digest, current->digest))
    return false;
  bool same_figures = bf_digest_equal(seen->fingerprint, current->fingerprint);
  bool same_suite = seen->definition_name && bf_digest_equal(seen->workload, current->workload);
  /* A run from before schema 24 does not name its definition, and no definition changes an environment. */
  bool has_new_environment = same_suite && !bf_digest_equal(seen->environment, current->environment);
  if (!reading->replayed || seen->first_seen_at != current->first_seen_at)
    return same_figures && (same_definition(seen, current) || has_new_environment);
  return same_definition(seen, current) || (same_figures && (current->definition_name || same_suite));
}

void bf_offer_run(bf_step *step, bf_ledger_result *result, bf_ledger_run seen, bool by_digest) {
  bf_ledger_run *known = by_digest ? bf_find_run(result, seen.digest) : find_figures(result, &seen);
  if ((!known || known == result->current) && corrects(step->reading, &seen, result->current)) {
    seen.is_newest |= bf_newest_figures(result) == result->current;
    seen.may_wait = false;
    if (known && known->first_seen_at == seen.first_seen_at)
      seen.visited_at = known->visited_at;
    known = NULL;
  }
  for (bf_ledger_run *draft = result->drafts; draft && seen.is_newest; draft = draft->next)
    draft->is_newest = false;
  result->drafts_dirty |= result->drafts != NULL;
  if (!known) {
    step->outcome.changed |= !result->current || !corrects(step->reading, &seen, result->current);
    add_draft(step, result, seen);
    return;
  }
  bool is_first = is_first_sighting(step->reading, &seen, known),
       is_earlier = seen.first_seen_at < known->first_seen_at;
  /* A replay cannot judge a run that keeps its definition: the replies that would date the definitions may be
   * still to come, or gone. */
  if (step->reading->replayed && !known->definition_name && bf_digest_equal(seen.digest, known->digest)) {
    seen.definition_name = NULL;
    seen.basis = known->basis;
  }
  absorb(known, &seen, is_first);
  step->outcome.changed |= known->dirty;
  if (known->is_draft)
    known->is_newest |= seen.is_newest;
  else if (seen.is_newest)
    result->next_current = known;

  /* An earlier sighting has the better claim to the manifest, unless the times decide that anyway. */
  bool times_decide = seen.definition_name && known->definition_name;
  if (!is_first || times_decide || bf_digest_equal(seen.digest, known->digest))
    return;
  if (!is_earlier && same_definition(&seen, known))
    return;
  absorb(&seen, known, false);
  if (known->is_draft) {
    seen.next = known->next;
    seen.replaces = known->replaces;
    seen.is_newest = known->is_newest;
    seen.is_draft = true;
    *known = seen;
  } else {
    seen.replaces = known;
    seen.may_wait = false;
    add_draft(step, result, seen);
  }
}

/* ---- The same figures under another definition ---- */

static json_t *document_of(const bf_ledger *ledger, const bf_ledger_run *run, bf_digest digest,
                           const bf_manifest **manifest) {
  *manifest = bf_map_get(&ledger->manifests, bf_digest_format(digest).text);
  for (size_t i = 0; i < BF_MAX_RUN_PARTS; i++)
    if (run->whole->parts[i] && bf_digest_equal(run->whole->parts[i]->digest, digest))
      *manifest = run->whole->parts[i];
  return *manifest ? bf_json_read_text((*manifest)->body) : NULL;
}

/* Takes the document. */
static const bf_manifest *with_document(bf_arena *arena, const bf_manifest *old, json_t *document) {
  bf_manifest *manifest = bf_arena_copy(arena, old, sizeof *old);
  manifest->body = bf_canonical_text_of_new(arena, document);
  manifest->digest = bf_digest_of_bytes(bf_bytes_of(manifest->body));
  return manifest;
}

static void point_to(json_t *object, const char *key, bf_digest digest) {
  json_object_set_new(object, key, json_string(bf_digest_format(digest).text));
}

/* Makes the run's manifest say what its members do. `implementation` is NULL if that is stored. */
static void rewrite_manifest(bf_arena *arena, bf_ledger_run *run, const bf_manifest *implementation) {
  bf_mapped_run *whole = bf_arena_copy(arena, run->whole, sizeof *whole);
  json_t *document = bf_json_read_text(whole->manifest->body), *spec = json_object_get(document, "spec");
  point_to(spec, "implementationDigest", run->implementation);
  point_to(spec, "workloadDigest", run->workload);
  point_to(spec, "protocolDigest", run->protocol);
  point_to(spec, "environmentDigest", run->environment);
  if (run->definition_name)
    json_object_set_new(json_object_get(spec, "sourceNative"), "benchmark",
                        json_string(run->definition_name));
  whole->manifest = with_document(arena, whole->manifest, document);
  whole->parts[0] = implementation;
  size_t count = 1;
  for (size_t i = 0; i < BF_MAX_RUN_PARTS; i++) {
    const bf_manifest *part = run->whole->parts[i];
    if (part &&
        (bf_digest_equal(part->digest, run->protocol) || bf_digest_equal(part->digest, run->environment)))
      whole->parts[count++] = part;
  }
  while (count < BF_MAX_RUN_PARTS)
    whole->parts[count++] = NULL;
  run->whole = whole;
  run->digest = whole->manifest->digest;
}

/* An implementation names its operation, and the dtypes of that one's inputs as a sorted set. */
static void implement(json_t *spec, bf_digest operation, const json_t *inputs) {
  json_t *dtypes = json_array();
  BF_JSON_EACH (input, inputs) {
    const char *dtype =
        bf_text_or(bf_json_text_at(input, "tensor.dtype"), bf_json_text_at(input, "scalar.dtype"));
    if (!dtype || bf_json_find_text(dtypes, dtype) >= 0)
      continue;
    size_t place = 0;
    BF_JSON_EACH (other, dtypes)
      place += strcmp(json_string_value(other), dtype) < 0;
    json_array_insert_new(dtypes, place, json_string(dtype));
  }
  point_to(json_object_get(spec, "operation"), "specDigest", operation);
  json_object_set_new(json_object_get(spec, "support"), "dtypes", dtypes);
}

/* False if the ledger lacks one of the manifests that it takes. */
static bool put_under(bf_ledger *ledger, bf_ledger_run *run, const bf_definition *definition) {
  const bf_manifest *implementation, *unused;
  json_t *code = document_of(ledger, run, run->implementation, &implementation),
         *operation = document_of(ledger, run, definition->operation, &unused),
         *suite = document_of(ledger, run, definition->suite, &unused),
         *own = bf_json_read_text(run->whole->manifest->body);
  bool has_all = code && operation && suite;
  if (has_all) {
    implement(json_object_get(code, "spec"), definition->operation, bf_json_at(operation, "spec.inputs"));
    implementation = with_document(&ledger->arena, implementation, json_incref(code));
    run->implementation = implementation->digest;
    run->definition_name = definition->name;
    run->operation = definition->operation;
    run->workload = definition->suite;
    run->comparison_key =
        bf_comparison_key(&(bf_comparison){run->operation, run->workload, run->protocol, run->environment,
                                           bf_correctness_digest(bf_json_get(suite, "spec")),
                                           bf_json_text_at(own, "spec.timing.primaryStatistic")});
    rewrite_manifest(&ledger->arena, run, implementation);
  }
  json_decref(code);
  json_decref(operation);
  json_decref(suite);
  json_decref(own);
  return has_all;
}

static void put_beside(bf_ledger *ledger, bf_ledger_run *run, const bf_ledger_run *first) {
  run->definition_name = first->definition_name;
  run->basis = first->basis;
  run->label.solution_url = first->label.solution_url;
  run->implementation = first->implementation;
  run->comparison_key = first->comparison_key;
  run->operation = first->operation;
  run->workload = first->workload;
  run->protocol = first->protocol;
  run->environment = first->environment;
  rewrite_manifest(&ledger->arena, run, NULL);
}

/* ---- Placing ---- */

/* One version of the figures: a draft, or a run that no draft replaces. */
typedef struct {
  bf_ledger_run *given;
  bf_ledger_run *placed; /* the run that it is; NULL while it waits */
} version;
typedef BF_LIST(version) versions;

static int by_first_sighting(const void *left, const void *right) {
  const bf_ledger_run *a = ((const version *)left)->given, *b = ((const version *)right)->given;
  if (a->first_seen_at != b->first_seen_at)
    return BF_COMPARE(a->first_seen_at, b->first_seen_at);
  /* Revisions with one date have no order, so the one that was stored first stands. */
  if (a->is_draft != b->is_draft && !bf_digest_equal(a->revision, b->revision))
    return BF_COMPARE(a->is_draft, b->is_draft);
  return memcmp(&b->basis, &a->basis, sizeof a->basis);
}

static versions list_versions(bf_arena *arena, const bf_ledger_result *result) {
  versions all = {0};
  for (bf_ledger_run *run = result->runs; run; run = run->next) {
    bool gives_way = bf_is_replaced(run);
    for (const bf_ledger_run *draft = result->drafts; draft; draft = draft->next)
      gives_way |= draft->replaces == run;
    if (!gives_way)
      BF_PUSH(arena, all, (version){run});
  }
  for (bf_ledger_run *draft = result->drafts; draft; draft = draft->next)
    BF_PUSH(arena, all, (version){draft});
  BF_SORT(all, by_first_sighting);
  return all;
}

static bool same_measurement(const bf_ledger_run *a, const bf_ledger_run *b) {
  if (bf_digest_is_set(a->measurement) && bf_digest_is_set(b->measurement))
    return bf_digest_equal(a->measurement, b->measurement);
  return a->latency_ms == b->latency_ms && bf_digest_equal(a->environment, b->environment);
}

/* A source does not date a changed latency, so that counts as finished when a poll came and found it. */
static bf_time finished_at(const bf_ledger_run *run, const bf_ledger_run *earliest) {
  if (earliest->first_seen_at < run->first_seen_at)
    return bf_integer_or(run->visited_at, run->first_seen_at);
  return BF_MIN(run->observed_at, run->first_seen_at);
}

/* Gives `run` the parts that it should have. False if that cannot be done yet. */
static bool find_parts(bf_ledger *ledger, bf_ledger_result *result, const versions *all, const version *each,
                       bf_ledger_run *run) {
  const version *first = all->items;
  while (first != each && !same_measurement(first->given, run))
    first++;
  if (first != each) {
    if (!first->placed)
      return false;
    if (same_definition(first->placed, run))
      return true;
    if (run->whole)
      put_beside(ledger, run, first->placed);
    result->needs_manifests |= !run->whole;
    return run->whole;
  }
  /* A dry run has not stored the definitions that it has read. */
  if (!run->definition_name || (ledger->is_dry_run && bf_digest_is_set(run->operation)))
    return true;
  const bf_ledger_benchmark *benchmark = result->benchmark;
  bf_time at = finished_at(run, all->items->given);
  const bf_definition *definition = bf_definition_at(benchmark, at);
  bool will_be_read = run->may_wait && benchmark->removed_at == BF_NONE;
  if (!definition || (will_be_read && bf_last_definition_reading(benchmark) < at))
    return false;
  if (is_in_force(run, definition) || (run->whole && put_under(ledger, run, definition)))
    return true;
  result->needs_manifests = true;
  return false;
}

/* The stored run with that digest, which is added if need be. NULL if it is another result's. */
static bf_ledger_run *store(bf_step *step, bf_ledger_result *result, const bf_ledger_run *draft) {
  bf_ledger *ledger = step->ledger;
  bf_ledger_run *run = bf_find_run(result, draft->digest);
  if (run && !bf_is_replaced(run)) {
    absorb(run, draft, draft->first_seen_at <= run->first_seen_at);
    return run;
  }
  if (!run && bf_ledger_has_run_digest(ledger, draft->digest))
    return NULL;
  bool is_new = !run || run->fresh;
  step->outcome.tally.added += !run;
  if (!run)
    run = bf_ledger_add_run(ledger, result);
  bf_ledger_run *next = run->next;
  *run = *draft;
  run->next = next;
  run->fresh = is_new ? run->whole : NULL;
  run->replaces = NULL;
  run->is_draft = run->may_wait = run->is_newest = false;
  run->state = BF_SUPERSEDED;
  run->reason = NULL;
  run->under_floor = bf_is_under_floor(result->benchmark, run);
  run->dirty = step->outcome.changed = true;
  bf_ledger_note_run_digest(ledger, run->digest);
  bf_ledger_add_manifest(ledger, run->whole->manifest);
  for (size_t i = 0; i < BF_MAX_RUN_PARTS; i++)
    bf_ledger_add_manifest(ledger, run->whole->parts[i]);
  return run;
}

static void remove_draft(bf_ledger_result *result, const bf_ledger_run *draft) {
  bf_ledger_run **link = &result->drafts;
  while (*link != draft)
    link = &(*link)->next;
  *link = draft->next;
  result->drafts_dirty = true;
}

static void place(bf_step *step, bf_ledger_result *result, const versions *all, version *each) {
  bf_ledger_run *given = each->given, run = *given;
  bf_ledger_run *old = given->is_draft ? given->replaces : given;
  if (!find_parts(step->ledger, result, all, each, &run))
    return;
  if (given->is_draft)
    remove_draft(result, given);
  each->placed = store(step, result, &run);
  if (each->placed && run.is_newest)
    result->next_current = each->placed;
  if (!old || !each->placed || old == each->placed)
    return;
  if (old == result->next_current)
    result->next_current = each->placed;
  if (old == result->current)
    bf_make_current(step, result, each->placed, "replaced");
  old->reason = BF_REPLACED;
  old->dirty = step->outcome.changed = true;
}

void bf_place_runs(bf_step *step, bf_ledger_result *result) {
  bf_keep_repeated_definition(&step->ledger->arena, result->benchmark);
  const bf_ledger_run *known_before = result->runs;
  versions all = list_versions(&step->ledger->arena, result);
  result->needs_manifests = false;
  bf_ledger_run *last = NULL;
  BF_EACH (each, all) {
    place(step, result, &all, each);
    if (each->placed)
      last = each->placed;
  }
  if (!result->next_current && !result->current)
    result->next_current = last;
  if (result->next_current && result->next_current != result->current)
    bf_make_current(step, result, result->next_current, NULL);
  result->next_current = NULL;
  bf_fill_participant_id(result, result->objected_participant_id);

  for (const bf_ledger_run *run = result->runs; run != known_before; run = run->next)
    BF_EACH (each, all)
      if (each->placed == run && run != result->current && each->given->is_draft && !each->given->replaces)
        bf_report_late_run(step, result, run);
}

/* ---- A row of a reply ---- */

bf_ledger_run bf_run_of_row(const bf_reading *reading, const bf_mapped_row *row) {
  const bf_mapped_run *seen = row->run;
  bool was_visited = reading->visited_at && reading->visited_at < reading->seen_at;
  return (bf_ledger_run){.whole = seen,
                         .digest = seen->manifest->digest,
                         .fingerprint = seen->fingerprint,
                         .basis = seen->basis,
                         .definition_name = seen->definition_name,
                         .measurement = seen->measurement,
                         .revision = seen->revision,
                         .implementation = seen->implementation,
                         .comparison_key = seen->comparison_key,
                         .operation = seen->comparison.operation,
                         .workload = seen->comparison.workload,
                         .protocol = seen->comparison.protocol,
                         .environment = seen->comparison.environment,
                         .participant_id = row->row.participant_id,
                         .variant = seen->variant,
                         .label = seen->label,
                         .latency_ns = seen->latency_ns,
                         .latency_ms = seen->latency_ms,
                         .score = seen->score,
                         .observed_at = row->row.observed_at,
                         .first_seen_at = reading->seen_at,
                         .visited_at = was_visited && seen->definition_name ? reading->visited_at : BF_NONE,
                         .origin = reading->origin == BF_IMPORTED_UNDATED ? BF_IMPORTED : reading->origin,
                         .may_wait = reading->origin == BF_POLLED};
}
