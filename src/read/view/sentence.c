#include "read/view/view.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RIVALS_NAMED = 3 };

typedef struct {
  bf_arena *arena;
  const char *subject;
  const json_t *detail;
  const char *unit;
  bool lower_wins;
  const json_t *whole;
} event;

#define WORDS(self, ...) BF_JOIN((self)->arena, "", __VA_ARGS__)

static const char *member(const event *self, const char *prefix, const char *key) {
  return bf_format_around(self->arena, prefix, bf_format_member(self->arena, self->detail, key), "");
}

static const char *figures(const event *self, const char *latency, const char *score) {
  bf_arena *arena = self->arena;
  return BF_JOIN(arena, ", ", bf_format_latency(arena, self->detail, latency),
                 bf_format_around(arena, "score ",
                                  bf_format_score_beside(arena, self->detail, score, latency, self->unit),
                                  ""));
}

static const char *the_run(const event *self) {
  return WORDS(self, bf_format_run(self->arena, self->subject, bf_json_text(self->detail, "run")),
               member(self, " by ", "participant"), member(self, " on ", "benchmark"));
}

static const char *by_whom(const event *self) {
  return bf_text_equal(bf_json_text(self->detail, "by"), "operator") ? " by the operator" : NULL;
}

/* Unless that is the event's own day. */
static const char *when_it_ran(const event *self) {
  const char *day = bf_format_day(self->arena, self->detail, "observed_at");
  return bf_text_equal(day, bf_format_day(self->arena, self->whole, "at"))
             ? NULL
             : bf_format_around(self->arena, ". It ran on ", day, "");
}

static const char *run_new(const event *self) {
  return WORDS(self, bf_json_holds(self->detail, "historic") ? "Earlier run " : "New run ", the_run(self),
               bf_format_around(self->arena, ": ",
                                BF_JOIN(self->arena, ", ", member(self, "", "status"),
                                        figures(self, "latency_ns", "score")),
                                ""),
               when_it_ran(self));
}

/* For a run whose latency and score read as they did. */
static const char *what_changed(const event *self) {
  static const char *const figures[][3] = {{"latency in ns", "previous_latency_ns", "latency_ns"},
                                           {"score", "previous_score", "score"}};
  bf_arena *arena = self->arena;
  const char *text = NULL;
  for (size_t i = 0; i < BF_COUNT(figures); i++)
    if (!bf_text_equal(member(self, "", figures[i][1]), member(self, "", figures[i][2])))
      text = BF_JOIN(arena, ", ", text,
                     WORDS(self, figures[i][0], member(self, " from ", figures[i][1]),
                           member(self, " to ", figures[i][2])));
  return bf_format_or(bf_format_or(text, bf_format_changed_metrics(arena, self->whole)),
                      "details of its record, but not its latency or score");
}

static const char *run_superseded(const event *self) {
  const char *now = bf_format_or(figures(self, "latency_ns", "score"), "no timing"),
             *before = bf_format_or(figures(self, "previous_latency_ns", "previous_score"), "no timing");
  if (bf_json_holds(self->detail, "replaced"))
    return WORDS(self, the_run(self), " was moved to the definition that it was measured with");
  if (bf_json_holds(self->detail, "found_late"))
    return WORDS(self, "An earlier version of ", the_run(self), " was found (", before, "); ", now,
                 " stands");
  if (bf_text_equal(before, now))
    return WORDS(self, the_run(self), " changed: ", what_changed(self));
  const char *score = bf_format_score(self->arena, self->detail, "score", self->unit),
             *old_score = bf_format_score(self->arena, self->detail, "previous_score", self->unit);
  if (score && old_score &&
      bf_json_integer(self->detail, "latency_ns") == bf_json_integer(self->detail, "previous_latency_ns"))
    return WORDS(self, the_run(self), " was re-scored from ", old_score, " to ", score,
                 bf_format_around(self->arena, "; its latency stays ",
                                  bf_format_latency(self->arena, self->detail, "latency_ns"), ""));
  return WORDS(self, the_run(self), " changed from ", before, " to ", now);
}

static const char *run_retracted(const event *self) {
  return WORDS(self, the_run(self), " was retracted", by_whom(self), member(self, ": ", "reason"));
}

static const char *run_reinstated(const event *self) {
  bool held = bf_text_equal(bf_json_text(self->detail, "was"), "held");
  return WORDS(self, the_run(self), held ? " was released from its hold" : " was reinstated", by_whom(self));
}

static const char *run_held(const event *self) {
  return WORDS(
      self, the_run(self), " is held",
      bf_format_around(self->arena, " at ", bf_format_latency(self->arena, self->detail, "latency_ns"), ""),
      member(self, ": ", "reason"));
}

static const char *the_board(const event *self) {
  return WORDS(self, self->subject, member(self, " (", "gpu"), member(self, ", ", "stack"), ")");
}

const char *bf_name_rivals(bf_arena *arena, const char *const *first, int64_t count) {
  int64_t shown = BF_MIN(count, MOST_RIVALS_NAMED);
  const char *text = NULL;
  for (int64_t i = 0; i < shown; i++)
    text = BF_JOIN(arena, i == count - 1 ? " and " : ", ", text, first[i]);
  return count > shown
             ? BF_JOIN(arena, "", text, bf_arena_format(arena, " and %" PRId64 " more", count - shown))
             : text;
}

static const char *rivals(const event *self, const json_t *named) {
  const char *names[MOST_RIVALS_NAMED];
  for (size_t i = 0; i < BF_COUNT(names); i++)
    names[i] = bf_json_text(json_array_get(named, i), "participant");
  return bf_name_rivals(self->arena, names, bf_json_integer(self->detail, "rivals"));
}

/* With the margin over the closest rival, if there is one. */
static const char *score_against(const event *self, const json_t *rival) {
  bf_arena *arena = self->arena;
  double lead = bf_json_number(self->detail, "score") - bf_json_number(rival, "score");
  bool behind = self->lower_wins ? lead > 0 : lead < 0;
  const char *margin = bf_format_around(arena, ", ", bf_format_gap(arena, fabs(lead), self->unit),
                                        behind ? " behind " : " ahead of ");
  return WORDS(self,
               bf_format_around(arena, bf_unit_is_time(self->unit) ? " with a time of " : " with a score of ",
                                bf_format_score(arena, self->detail, "score", self->unit), ""),
               margin, margin ? bf_json_text(rival, "participant") : NULL);
}

static const char *rank_changed(const event *self) {
  const json_t *passed = bf_json_get(self->detail, "passed"),
               *passed_by = bf_json_get(self->detail, "passed_by");
  const char *who = member(self, "", "participant"), *from = member(self, " from rank ", "previous_rank");
  if (!bf_json_get(self->detail, "rank"))
    return WORDS(self, who, " left ", the_board(self), from);
  const json_t *closest =
      passed ? json_array_get(passed, 0) : json_array_get(passed_by, json_array_size(passed_by) - 1);
  int64_t gained =
      from ? bf_json_integer(self->detail, "previous_rank") - bf_json_integer(self->detail, "rank") : 0;
  const char *move = !from ? WORDS(self, " entered ", the_board(self), member(self, " at rank ", "rank"))
                     : gained
                         ? WORDS(self, gained > 0 ? " rose" : " fell", from, member(self, " to ", "rank"),
                                 " on ", the_board(self))
                         : WORDS(self, member(self, " stayed at rank ", "rank"), " on ", the_board(self));
  return WORDS(self, who, move, score_against(self, closest),
               bf_format_around(self->arena, passed ? "; passed " : "; passed by ",
                                rivals(self, passed ? passed : passed_by), ""));
}

static const char *leader_changed(const event *self) {
  const json_t *previous = bf_json_get(self->detail, "previous_leader"),
               *rival = bf_json_get(self->detail, "second");
  bool left = bf_json_holds(self->detail, "previous_leader_left");
  /* An event stored under schema 2 has neither member. There, only a leader who left has the better score. */
  if (!json_object_get(self->detail, "previous_leader_left")) {
    left = bf_json_number(previous, "score") > bf_json_number(self->detail, "score");
    rival = left ? NULL : previous;
  }
  return WORDS(self, member(self, "", "participant"), " took the lead on ", the_board(self),
               score_against(self, rival),
               bf_format_around(self->arena, "; ", left ? bf_json_text(previous, "participant") : NULL,
                                " left the board"));
}

static const char *stack_changed(const event *self) {
  return WORDS(self, "The default stack of ", self->subject, member(self, " (", "gpu"), ") changed",
               member(self, " from ", "previous_stack"), member(self, " to ", "stack"));
}

static const char *participant_renamed(const event *self) {
  return WORDS(self, member(self, "", "previous_name"), member(self, " is now called ", "participant"));
}

static const char *benchmark_changed(const event *self) {
  const char *part = bf_json_text(self->detail, "changed");
  if (bf_text_equal(part, "removed"))
    return WORDS(self, self->subject, " was removed from its source; its runs and standings are kept");
  if (bf_text_equal(part, "returned"))
    return WORDS(self, self->subject, " is listed by its source again");
  if (bf_text_equal(part, "name"))
    return WORDS(self, member(self, "", "previous_name"), " is now called ", self->subject);
  return WORDS(self, "The ", part, " of ", self->subject, " changed; ",
               bf_text_equal(part, "bounds") ? "its runs were judged again"
                                             : "later runs are ranked apart from earlier ones");
}

static const char *coverage_gap(const event *self) {
  return WORDS(self, "Results on ", self->subject, " may be missing",
               member(self, " between ids ", "after_id"), member(self, " and ", "before_id"));
}

static const struct {
  const char *kind, *label;
  const char *(*word)(const event *);
} kinds[] = {{"run.new", "New runs", run_new},
             {"run.superseded", "Changed runs", run_superseded},
             {"run.retracted", "Retracted runs", run_retracted},
             {"run.reinstated", "Reinstated runs", run_reinstated},
             {"run.held", "Held runs", run_held},
             {"rank.changed", "Rank changes", rank_changed},
             {"leader.changed", "Lead changes", leader_changed},
             {"stack.changed", "New default boards", stack_changed},
             {"participant.renamed", "New names", participant_renamed},
             {"benchmark.changed", "Benchmark changes", benchmark_changed},
             {"coverage.gap", "Gaps", coverage_gap}};

const char *bf_name_board(bf_arena *arena, const json_t *of) {
  return the_board(&(event){arena, bf_json_text(of, "subject"), json_object_get(of, "detail")});
}

void bf_add_sentences(json_t *events) {
  BF_JSON_EACH (each, events) {
    bf_arena arena = {0};
    event self = {&arena,
                  bf_json_text(each, "subject"),
                  json_object_get(each, "detail"),
                  bf_score_unit(each),
                  bf_json_holds(each, "lower_wins"),
                  each};
    const char *text = self.subject;
    for (size_t i = 0; i < BF_COUNT(kinds); i++)
      if (bf_text_equal(kinds[i].kind, bf_json_text(each, "kind")))
        text = kinds[i].word(&self);
    json_object_set_new(each, "text", json_string(bf_format_sentence(&arena, text)));
    bf_arena_free(&arena);
  }
}

const char *bf_event_kind(size_t index, const char **label) {
  if (index >= BF_COUNT(kinds))
    return NULL;
  *label = kinds[index].label;
  return kinds[index].kind;
}

static bool check_kind(const char *kind, bf_error *error) {
  for (size_t i = 0; i < BF_COUNT(kinds); i++)
    if (bf_text_equal(kinds[i].kind, kind))
      return true;
  bf_buffer known = {0};
  for (size_t i = 0; i < BF_COUNT(kinds); i++)
    bf_buffer_format(&known, "%s%s", i ? ", " : "", kinds[i].kind);
  bf_error_set(error, BF_ERROR_USAGE, "'%s' is no kind of event; the kinds are %s", kind, known.data);
  bf_buffer_free(&known);
  return false;
}

bool bf_check_event_kinds(const char *list, bf_error *error) {
  char *copy = bf_strdup(list), *rest = copy;
  bool known = true;
  while (known && rest)
    known = check_kind(strsep(&rest, ","), error);
  free(copy);
  return known;
}
