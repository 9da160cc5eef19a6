#include "readings.h"
#include "manifest/manifest.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define KEY "benchmark"

bf_ledger ledger;
static bf_arena arena;
static const bf_board board = {KEY, "gemm", "B200", "v1", .is_default = true};

int forget_everything(void **state) {
  (void)state;
  bf_ledger_free(&ledger);
  bf_arena_free(&arena);
  arena = (bf_arena){0};
  return 0;
}

bf_time minute(int64_t count) {
  return 20000 * BF_DAY + count * BF_MINUTE;
}

static const char *or_else(const char *text, const char *fallback) {
  return text ? text : fallback;
}

static const char *external_id(int64_t id) {
  return bf_arena_format(&arena, "%" PRId64, id);
}

static bf_digest digest_of(const char *text) {
  return bf_digest_of_bytes(bf_bytes_of(text));
}

static const bf_manifest *manifest_of(bf_kind kind, const char *body) {
  bf_manifest *manifest = BF_NEW(&arena, bf_manifest);
  *manifest = (bf_manifest){kind, digest_of(body), body, "{}"};
  return manifest;
}

draft *polled(bf_time at) {
  draft *self = BF_NEW(&arena, draft);
  *self = (draft){{&self->reply, BF_POLLED, .seen_at = at, .effective_at = at, .period = BF_ALL_TIME}};
  return self;
}

draft *imported(bf_time at) {
  draft *self = polled(at);
  self->reading.origin = BF_IMPORTED;
  return self;
}

draft *with_benchmark(draft *self, made_benchmark made) {
  bf_benchmark benchmark = {.key = KEY,
                            .name = or_else(made.name, "gemm"),
                            .operation = manifest_of(BF_OPERATION_SPEC, or_else(made.operation, "operation")),
                            .suite = manifest_of(BF_WORKLOAD_SUITE, or_else(made.suite, "suite")),
                            .floor_ms = made.floor_ms,
                            .bound_ms = NAN};
  BF_PUSH(&arena, self->reply.benchmarks, (bf_mapped_benchmark){benchmark});
  return self;
}

static const bf_mapped_run *map_run(made_row made) {
  double latency_ms = made.latency_ms > 0 ? made.latency_ms : 1;
  const char *suite = or_else(made.suite, "suite"), *status = or_else(made.status, "passed");
  const char *facts =
      bf_arena_format(&arena, "%" PRId64 " %a %s %d", made.id, latency_ms, status, made.scoring);
  bf_digest_text workload = bf_digest_format(digest_of(suite)), none = bf_digest_format((bf_digest){0});
  json_t *document = json_pack("{s{ss si ss ss ss ss}}", "spec", "facts", facts, "mapping", made.mapping,
                               "workloadDigest", workload.text, "implementationDigest", none.text,
                               "protocolDigest", none.text, "environmentDigest", none.text);
  const char *body = bf_canonical_text(&arena, document);
  json_decref(document);
  bf_mapped_run *run = BF_NEW(&arena, bf_mapped_run);
  *run = (bf_mapped_run){.manifest = manifest_of(BF_BENCHMARK_RUN, body),
                         .comparison.workload = digest_of(suite),
                         .fingerprint = digest_of(facts),
                         .basis = digest_of(suite),
                         .status = status,
                         .latency_ns = (int64_t)(latency_ms * 1e6),
                         .latency_ms = latency_ms,
                         .score = NAN};
  return run;
}

draft *with_row(draft *self, made_row made) {
  const char *user = or_else(made.user, "ada");
  bf_mapped_row row = {
      {external_id(made.id), KEY, made.id, minute(made.id), minute(made.id), user, or_else(made.name, user)}};
  if (made.objection) {
    row.skip = BF_SKIP_OBJECTED;
    row.reason = row.objection = made.objection;
  } else if (made.in_flight) {
    row.skip = BF_SKIP_IN_FLIGHT;
    row.reason = "pending";
  } else if (made.rejected) {
    row.rejected = true;
    BF_PUSH(&arena, self->reply.rejects,
            (bf_rejection){row.row.external_id, "unreadable", true, row.row.observed_at});
  } else {
    row.run = map_run(made);
  }
  BF_PUSH(&arena, self->reply.rows, row);
  return self;
}

draft *with_rows(draft *self, int64_t first, int64_t last) {
  for (int64_t id = last; id >= first; id--)
    with_row(self, (made_row){id});
  return self;
}

static draft *as_listing(draft *self, bool whole) {
  BF_LIST(int64_t) ordinals = {0};
  int64_t lowest = BF_NEVER, highest = 0;
  BF_EACH (row, self->reply.rows) {
    BF_PUSH(&arena, ordinals, row->row.ordinal);
    lowest = BF_MIN(lowest, row->row.ordinal);
    highest = BF_MAX(highest, row->row.ordinal);
  }
  assert_true(whole || ordinals.count);
  bf_range range = {whole ? BF_NONE : lowest, highest, whole ? BF_NONE : minute(lowest), minute(highest)};
  bf_listing *listing = BF_NEW(&arena, bf_listing);
  *listing = (bf_listing){KEY,
                          range,
                          .newest = true,
                          .withdraws = true,
                          ordinals.items,
                          ordinals.count,
                          ordinals.count >= 50,
                          ordinals.count ? lowest : BF_NONE,
                          ordinals.count ? minute(lowest) : BF_NONE};
  self->reply.listing = listing;
  return self;
}

draft *as_whole_listing(draft *self) {
  return as_listing(self, true);
}

draft *as_top_page(draft *self) {
  return as_listing(self, false);
}

static bf_mapped_board *board_of(draft *self) {
  if (!self->reply.boards.count)
    BF_PUSH(&arena, self->reply.boards, (bf_mapped_board){board});
  return self->reply.boards.items;
}

draft *with_entry(draft *self, made_entry made) {
  bf_mapped_board *shown = board_of(self);
  int64_t rank = made.rank ? made.rank : (int64_t)shown->entries.count + 1;
  bf_entry entry = {.participant_id = made.user,
                    .participant = or_else(made.name, made.user),
                    .is_reference = made.is_reference,
                    .rank = rank,
                    .latency_ns = BF_NONE,
                    .submission_id = made.submission,
                    .score = made.score,
                    .submitted_at = minute(made.submission)};
  const char *facts = bf_arena_format(&arena, "%s %" PRId64 " %" PRId64 " %a", or_else(made.user, made.name),
                                      rank, made.submission, made.score);
  BF_PUSH(&arena, shown->entries, (bf_mapped_entry){entry, "{}", digest_of(facts)});
  return self;
}

draft *with_board(draft *self, const char *entries) {
  board_of(self);
  for (const char *colon; (colon = strchr(entries, ':')); entries = colon + 2) {
    entries += *entries == ' ';
    const char *user = bf_arena_copy(&arena, entries, (size_t)(colon - entries));
    with_entry(self, (made_entry){user, .submission = colon[1] - '0', .score = colon[1] - '0'});
  }
  return self;
}

draft *with_reject(draft *self) {
  BF_PUSH(&arena, self->reply.rejects, (bf_rejection){"item", "unreadable", false, BF_NONE});
  return self;
}

/* A stored item as it was loaded. */
typedef struct {
  void *item;
  const void *loaded;
  size_t size;
  const bool *dirty;
} backup;
typedef BF_LIST(backup) backups;

static void load(backups *all, void *item, size_t size, bool *dirty) {
  *dirty = false;
  BF_PUSH(&arena, *all, (backup){item, bf_arena_copy(&arena, item, size), size, dirty});
}

static backups begin(void) {
  backups all = {0};
  ledger.events.count = 0;
  BF_EACH (each, ledger.results) {
    bf_ledger_result *result = each->value;
    result->stored = true;
    load(&all, result, sizeof *result, &result->dirty);
    for (bf_ledger_run *run = result->runs; run; run = run->next) {
      run->fresh = NULL;
      load(&all, run, sizeof *run, &run->dirty);
    }
  }
  return all;
}

static void commit(const backups *all) {
  /* A new run is stored whether or not its result is. */
  BF_LIST(bf_ledger_run *) runs = {0};
  BF_EACH (each, ledger.results)
    BF_PUSH(&arena, runs, ((bf_ledger_result *)each->value)->runs);
  BF_EACH (each, *all)
    if (!*each->dirty)
      memcpy(each->item, each->loaded, each->size);
  for (size_t i = 0; i < runs.count; i++)
    ((bf_ledger_result *)ledger.results.items[i].value)->runs = runs.items[i];
}

bf_outcome apply(const draft *self) {
  backups all = begin();
  bf_outcome outcome = bf_ledger_apply(&ledger, &self->reading);
  commit(&all);
  return outcome;
}

void override(int64_t id, bf_override decision, const char *reason, bf_time at) {
  backups all = begin();
  bf_ledger_override(&ledger, result_of(id), decision, reason, at);
  commit(&all);
}

static void *present(void *item) {
  assert_non_null(item);
  return item;
}

bf_ledger_benchmark *the_benchmark(void) {
  return present(bf_map_get(&ledger.benchmarks, KEY));
}

bf_ledger_board *the_board(void) {
  assert_int_equal(ledger.boards.count, 1);
  return bf_ledger_board_of(&ledger, &board);
}

bf_ledger_result *result_of(int64_t id) {
  return present(bf_map_get(&ledger.results, external_id(id)));
}

bf_ledger_run *run_of(int64_t id) {
  return present(result_of(id)->current);
}

const char *board_at(bf_time at) {
  const bf_ledger_board *stored = the_board();
  int64_t last_rank = 0;
  BF_EACH (standing, stored->standings)
    last_rank = BF_MAX(last_rank, standing->mapped.entry.rank);
  const char *text = "";
  for (int64_t rank = 1; rank <= last_rank; rank++) {
    BF_EACH (standing, stored->standings) {
      const bf_entry *entry = &standing->mapped.entry;
      if (entry->rank == rank && standing->valid_from <= at && at < standing->valid_to)
        text = bf_arena_format(&arena, "%s%s%s:%g", text, *text ? " " : "", entry->participant, entry->score);
    }
  }
  return text;
}

const char *events(void) {
  const char *text = "";
  BF_EACH (event, ledger.events) {
    bool of_board = event->participant_id && bf_text_equal(event->subject, board.name);
    text = bf_arena_format(&arena, "%s%s%s %s", text, *text ? ", " : "", event->kind,
                           of_board ? event->participant_id : event->subject);
  }
  return text;
}

const char *detail(size_t event, const char *key) {
  assert_true(event < ledger.events.count);
  json_t *all = bf_json_read_text(ledger.events.items[event].detail);
  const char *text = bf_canonical_text(&arena, json_object_get(all, key));
  json_decref(all);
  return or_else(text, "");
}
