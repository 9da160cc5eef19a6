/* What it takes to pass an entry of a board. Where the source has a formula, every workload gets the time at
 * which it scores the same as the others, and their mean just passes the entry. The times are found by trying
 * the formula itself, in whole nanoseconds, so that `score` gives the same result for them. */
#include "private.h"
#include "read/view/view.h"

#include <inttypes.h>

/* Boards show six decimals, and an equal score that came earlier stays ahead. */
#define SCORE_STEP 1e-6
#define LONGEST_NS (INT64_C(1) << 44)

enum { HALVINGS = 40 };

typedef struct {
  const bf_scoring *scoring;
  double slowdown;
  size_t count;
  bf_timed_case *cases;
  int64_t *needed_ns; /* on the competitor's machine */
} suite;

static void set_time(suite *self, size_t index, int64_t nanoseconds) {
  self->needed_ns[index] = nanoseconds;
  self->cases[index].latency_ms = (double)nanoseconds / 1e6 * self->slowdown;
}

/* Gives each case the longest time at which it scores at least `level`, and returns the score of all. */
static double score_at_level(suite *self, double level) {
  for (size_t i = 0; i < self->count; i++) {
    int64_t enough = 1, too_slow = LONGEST_NS;
    while (too_slow - enough > 1) {
      set_time(self, i, enough + (too_slow - enough) / 2);
      self->scoring->estimate(&self->cases[i], 1);
      if (self->cases[i].score >= level)
        enough = self->needed_ns[i];
      else
        too_slow = self->needed_ns[i];
    }
    set_time(self, i, enough);
  }
  return self->scoring->estimate(self->cases, self->count).score;
}

/* The level differs from the goal where a case can score only 0 or 1. Returns the latency of all. */
static double reach(suite *self, double goal) {
  double too_low = goal / (double)(2 * self->count), enough = 1;
  for (int i = 0; i < HALVINGS; i++) {
    double level = (too_low + enough) / 2;
    if (score_at_level(self, level) >= goal)
      enough = level;
    else
      too_low = level;
  }
  score_at_level(self, enough);
  return self->scoring->estimate(self->cases, self->count).latency_ms;
}

static void warn(bf_query_context *self, const char *text) {
  json_array_append_new(json_object_get(self->document, "warnings"), json_string(text));
}

/* NULL unless every case has its baseline and its bound. They start at their baselines. */
static bf_timed_case *timed_cases(bf_arena *arena, const json_t *benchmark) {
  const json_t *bounds = bf_json_get(benchmark, "case_bounds");
  size_t count = json_array_size(bounds);
  if (!count || count != json_array_size(bf_json_get(benchmark, "cases")))
    return NULL;
  bf_timed_case *cases = bf_arena_alloc(arena, count * sizeof *cases);
  BF_JSON_EACH (each, bounds) {
    double baseline = bf_json_number(each, "baseline_latency_ms"), bound = bf_json_number(each, "bound_ms");
    if (isnan(baseline) || isnan(bound))
      return NULL;
    cases[each_index] = (bf_timed_case){baseline, baseline, bound};
  }
  return cases;
}

static void add_times_by_formula(bf_query_context *self, suite *all, const json_t *target) {
  double to_pass = bf_json_number(target, "score");
  if (!target)
    to_pass = all->scoring->estimate(all->cases, all->count).score;
  double goal = (round(to_pass / SCORE_STEP) + 1) / (1 / SCORE_STEP);
  if (goal > 1) {
    goal = 1;
    warn(self, "No score is higher than 1, so this entry cannot be passed. These times equal it.");
  }
  all->needed_ns = bf_arena_alloc(&self->arena, all->count * sizeof *all->needed_ns);
  double latency_ms = reach(all, goal) / all->slowdown;
  bf_query_add(self, NULL, json_pack("{sf so}", "score", goal, "needed_ns", bf_nanoseconds_of(latency_ms)));
}

/* Without a formula the entry's own figures are the goal. On a board of times, that is a time. */
static void add_time_of_entry(bf_query_context *self, const json_t *target, double slowdown) {
  bf_query_add(self, "score", json_pack("O?", bf_json_get(target, "score")));
  double latency_ns = bf_json_number(target, "latency_ns");
  json_t *needed = json_null();
  if (bf_json_holds(self->document, "lower_wins") && latency_ns > 0)
    needed = json_integer((json_int_t)fmin(fmax(ceil((latency_ns - 0.5) / slowdown) - 1, 1), LONGEST_NS));
  else if (target)
    warn(self, "Baselines and bounds are not stored for all workloads, so the times cannot be worked out.");
  bf_query_add(self, "needed_ns", needed);
}

static json_t *workloads_of(const json_t *benchmark, const int64_t *needed_ns) {
  json_t *workloads = json_array();
  BF_JSON_EACH (each, bf_json_get(benchmark, "cases")) {
    const json_t *bounds = json_array_get(bf_json_get(benchmark, "case_bounds"), each_index);
    json_array_append_new(workloads,
                          json_pack("{sI sO? so? so? so?}", "position", (json_int_t)each_index + 1, "axes",
                                    bf_json_get(each, "axes"), "baseline_ns",
                                    bf_nanoseconds_of(bf_json_number(bounds, "baseline_latency_ms")),
                                    "bound_ns", bf_nanoseconds_of(bf_json_number(bounds, "bound_ms")),
                                    "needed_ns", needed_ns ? json_integer(needed_ns[each_index]) : NULL));
  }
  return workloads;
}

/* Why no honest kernel should have to match the entry, or NULL. */
static const char *flaw_of(const json_t *entry) {
  if (bf_json_holds(entry, "retracted"))
    return "was retracted here";
  if (bf_json_holds(entry, "under_bound"))
    return "is under the speed-of-light bound";
  return NULL;
}

/* Entries with equal scores may share a rank, so that the next is left out: the entry before it has that. */
static const json_t *entry_at_rank(const json_t *board, int64_t rank) {
  const json_t *found = NULL;
  BF_JSON_EACH (entry, bf_json_get(board, "standings"))
    if (bf_json_get(entry, "rank") && bf_json_integer(entry, "rank") <= rank)
      found = entry;
  if (rank > bf_json_integer(board, "entrants") && bf_json_integer(found, "rank") != rank)
    return NULL;
  return found;
}

static const json_t *best_sound_entry(bf_query_context *self, const json_t *board) {
  BF_JSON_EACH (entry, bf_json_get(board, "standings")) {
    if (bf_json_holds(entry, "is_reference") || !bf_json_get(entry, "score"))
      continue;
    if (!flaw_of(entry))
      return entry;
    warn(self, bf_phrase(&self->arena, entry,
                         "The entry[ of {participant}][ at rank {rank}] %s, so it is passed over.",
                         flaw_of(entry)));
  }
  return NULL;
}

/* `target` stays NULL if none was named and the board has none. */
static bool choose_target(bf_query_context *self, const json_t *board, const json_t **target) {
  const char *name = bf_json_text(self->benchmark, "name");
  if (self->query.user) {
    *target = bf_json_get(board, "own_standing");
    if (!bf_json_get(*target, "score"))
      return BF_FAIL(self->error, BF_ERROR_NOT_FOUND, "%s has no entry on the board of %s",
                     bf_text_or(bf_json_text(self->user, "name"), self->query.user), name);
  } else if (self->query.rank) {
    *target = entry_at_rank(board, self->query.rank);
    if (!bf_json_get(*target, "score"))
      return BF_FAIL(self->error, BF_ERROR_NOT_FOUND, "the board of %s has no rank %" PRId64 "; it has %s",
                     name, self->query.rank,
                     bf_format_count(&self->arena, BF_MAX(bf_json_integer(board, "entrants"), 0), "entrant"));
  } else {
    *target = best_sound_entry(self, board);
  }
  warn(self, bf_phrase(&self->arena, NULL, "This entry %s.", flaw_of(*target)));
  return true;
}

static bool add_needs(bf_query_context *self, const json_t *benchmark, const json_t *board) {
  const char *name = bf_json_text(self->benchmark, "name");
  const bf_adapter *adapter = bf_adapter_named(bf_json_text(self->benchmark, "source"));
  suite all = {adapter ? adapter->scoring : NULL, self->query.slowdown == 0 ? 1 : self->query.slowdown,
               json_array_size(bf_json_get(benchmark, "cases")), timed_cases(&self->arena, benchmark)};
  bool has_formula = all.scoring && all.cases;
  if (bf_json_holds(board, "is_collection"))
    return BF_FAIL(self->error, BF_ERROR_USAGE, "%s is a collection; name one of its kernels", name);
  if (!has_formula && !bf_json_get(board, "gpu"))
    return BF_FAIL(
        self->error, BF_ERROR_NOT_FOUND,
        "%s has no board, so there is no entry to pass; its runs show the best time for each shape", name);

  static const char *const of_board[] = {"gpu", "stack", "lower_wins", "score_unit", "doubt"};
  for (size_t i = 0; i < BF_COUNT(of_board); i++)
    bf_query_add(self, of_board[i], json_pack("O?", bf_json_get(board, of_board[i])));
  bf_query_add(self, NULL, json_pack("{sf s[]}", "slowdown", all.slowdown, "warnings"));
  const json_t *target;
  if (!choose_target(self, board, &target)) {
    bf_blame(&self->query, self->query.user ? "rival" : "rank");
    return false;
  }
  bf_query_add(self, "target", json_pack("O?", target));
  if (has_formula)
    add_times_by_formula(self, &all, target);
  else
    add_time_of_entry(self, target, all.slowdown);
  if (has_formula && !bf_json_get(benchmark, "bound_ms"))
    warn(self, BF_PROVISIONAL_BOUNDS);
  if (has_formula && self->query.slowdown == 0)
    bf_query_add(self, "note", json_sprintf("%s.", all.scoring->about_slowdown));
  bf_query_add(self, "workloads", workloads_of(benchmark, all.needed_ns));
  return true;
}

json_t *bf_answer_beat(bf_db *db, const bf_query *query, bf_error *error) {
  bf_query_context self = bf_query_begin(db, query, error);
  bf_query one_board = *query;
  one_board.limit = 0;
  one_board.page = 0;
  json_t *benchmark = self.document ? bf_query_cases(&self) : NULL;
  /* Without a board, that answer would list every run. */
  if (!bf_json_holds(benchmark, "has_board"))
    one_board.limit = 1;
  json_t *board = benchmark ? bf_answer_board(db, &one_board, error) : NULL;
  if (!board || !add_needs(&self, benchmark, board))
    bf_query_fail(&self);
  json_decref(board);
  json_decref(benchmark);
  return bf_query_end(&self);
}
