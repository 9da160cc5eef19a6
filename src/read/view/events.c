/* Events: the sentence for each kind, which the terminal, the pages, the feed and chat messages all use, and
 * the page that lists them. Sentences are made on request, so old events gain from better wording. */
#include "private.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_RIVALS_NAMED = 3 };

typedef struct {
  bf_arena *arena;
  const json_t *whole, *detail;
  const char *subject, *unit;
  bool has_links;
} event;

/* A phrase from the event's detail. */
#define SAY(self, ...) bf_phrase((self)->arena, (self)->detail, __VA_ARGS__)

static event event_of(bf_arena *arena, const json_t *whole) {
  return (event){arena, whole, bf_json_get(whole, "detail"), bf_json_text(whole, "subject"),
                 bf_score_unit(whole)};
}

/* ---- Names, which are links on a page ---- */

/* Of the event itself, or of a rival in it. */
static const char *who(const event *self, const json_t *entrant) {
  if (!self->has_links)
    return bf_json_text(entrant, "participant");
  return bf_linked(self->arena, bf_cell_of_participant(self->arena, self->whole, entrant));
}

static const char *run_named(const event *self, const char *text, const char *digest_key) {
  if (!self->has_links)
    return text;
  return bf_linked(self->arena,
                   (bf_cell){text, bf_link_run(self->arena, bf_json_text(self->detail, digest_key))});
}

/* The link goes by key, since the name may have changed since. */
static const char *benchmark_named(const event *self, const char *name) {
  if (!self->has_links)
    return name;
  bf_query board = BF_QUERY;
  if (bf_json_get(self->detail, "board")) {
    board.stack = bf_json_text(self->detail, "stack");
    board.gpu = bf_json_text(self->detail, "gpu");
  }
  const char *link = bf_link_benchmark(self->arena, "/boards", bf_json_text(self->whole, "source"), NULL,
                                       bf_json_text(self->whole, "benchmark_key"), &board);
  return bf_linked(self->arena, (bf_cell){name, link});
}

static const char *the_benchmark(const event *self) {
  return benchmark_named(self, self->subject);
}

/* ---- About runs ---- */

static const char *the_shape_and_gpu(const event *self) {
  return BF_JOIN(self->arena, ", ", SAY(self, "{shape:shape}"), SAY(self, "{gpu}"));
}

static const char *the_run(const event *self) {
  const char *id = bf_format_run(self->arena, self->subject, bf_json_text(self->detail, "run"));
  return SAY(self, "[%s][ of {solution}][ by %s][ on %s][ (%s)]", run_named(self, id, "run"),
             who(self, self->detail), benchmark_named(self, bf_json_text(self->detail, "benchmark")),
             the_shape_and_gpu(self));
}

static const char *figures_of(const event *self, const json_t *run) {
  const char *score = SAY(self, "score %s", bf_format_score_beside(self->arena, run, self->unit));
  return BF_JOIN(self->arena, ", ", bf_phrase(self->arena, run, "{latency_ns:ns}"), score);
}

static const char *by_whom(const event *self) {
  return bf_text_equal(bf_json_text(self->detail, "by"), "operator") ? " by the operator" : "";
}

static const char *run_new(const event *self) {
  const char *age = bf_json_holds(self->detail, "historic") ? "Earlier" : "New";
  const char *outcome = BF_JOIN(self->arena, ", ", SAY(self, "{status}"), figures_of(self, self->detail));
  const char *day = SAY(self, "{observed_at:day}");
  if (bf_text_equal(day, bf_phrase(self->arena, self->whole, "{at:day}")))
    day = NULL;
  return SAY(self, "%s run %s[: %s][. It ran on %s]", age, the_run(self), outcome, day);
}

/* For a run whose rounded latency and score read as they did. */
static const char *small_change(const event *self) {
  const char *latency = NULL, *score = NULL;
  if (!bf_text_equal(SAY(self, "{previous_latency_ns}"), SAY(self, "{latency_ns}")))
    latency = SAY(self, "latency in ns[ from {previous_latency_ns}][ to {latency_ns}]");
  if (!bf_text_equal(SAY(self, "{previous_score}"), SAY(self, "{score}")))
    score = SAY(self, "score[ from {previous_score}][ to {score}]");
  if (latency || score)
    return BF_JOIN(self->arena, ", ", latency, score);
  return bf_text_or(bf_format_changed_metrics(self->arena, self->whole),
                    "some details, but not its latency or score");
}

static const char *run_superseded(const event *self) {
  json_t *previous = json_pack("{sO? sO?}", "latency_ns", bf_json_get(self->detail, "previous_latency_ns"),
                               "score", bf_json_get(self->detail, "previous_score"));
  const char *before = bf_text_or(figures_of(self, previous), "no timing");
  const char *now = bf_text_or(figures_of(self, self->detail), "no timing");
  const char *scores = SAY(self, "from %s to %s", bf_format_score(self->arena, previous, self->unit),
                           bf_format_score(self->arena, self->detail, self->unit));
  bool same_latency = bf_json_integer(previous, "latency_ns") == bf_json_integer(self->detail, "latency_ns");
  json_decref(previous);
  if (bf_json_holds(self->detail, "replaced"))
    return SAY(self, "%s was moved to the definition that it was measured with", the_run(self));
  if (bf_json_holds(self->detail, "found_late"))
    return SAY(self, "An earlier version of %s was found (%s); %s stands", the_run(self),
               run_named(self, before, "previous_run"), now);
  if (bf_text_equal(before, now))
    return SAY(self, "%s changed: %s", the_run(self), small_change(self));
  if (scores && same_latency)
    return SAY(self, "%s was re-scored %s[; its latency stays {latency_ns:ns}]", the_run(self), scores);
  return SAY(self, "%s changed from %s to %s", the_run(self), run_named(self, before, "previous_run"), now);
}

static const char *run_regressed(const event *self) {
  double times =
      bf_json_number(self->detail, "latency_ns") / bf_json_number(self->detail, "previous_latency_ns");
  const char *factor = isfinite(times) ? bf_arena_format(self->arena, "%.2f×", times) : NULL;
  const char *solution = bf_text_or(bf_json_text(self->detail, "solution"), self->subject), *versions = NULL;
  if (!bf_text_equal(SAY(self, "{previous_version}"), SAY(self, "{version}")))
    versions = SAY(self, "version {previous_version} → {version}");
  return SAY(self, "%s[ by %s] got[ %s] slower[ on %s][ (%s)][: %s → {latency_ns:ns}][, %s]",
             run_named(self, solution, "run"), who(self, self->detail), factor,
             benchmark_named(self, bf_json_text(self->detail, "benchmark")), the_shape_and_gpu(self),
             run_named(self, SAY(self, "{previous_latency_ns:ns}"), "previous_run"), versions);
}

static const char *run_retracted(const event *self) {
  return SAY(self, "%s was retracted%s[: {reason}]", the_run(self), by_whom(self));
}

static const char *run_reinstated(const event *self) {
  if (bf_text_equal(bf_json_text(self->detail, "was"), "held"))
    return SAY(self, "%s was released from its hold%s", the_run(self), by_whom(self));
  return SAY(self, "%s was reinstated%s", the_run(self), by_whom(self));
}

static const char *run_held(const event *self) {
  return SAY(self, "%s is held[ at {latency_ns:ns}][: {reason}]", the_run(self));
}

/* ---- About boards ---- */

static const char *the_board(const event *self) {
  return SAY(self, "%s[ ({gpu}[, {stack}])]", the_benchmark(self));
}

static const char *rivals_in(const event *self, const json_t *entrants) {
  const char *names[MOST_RIVALS_NAMED];
  for (size_t i = 0; i < BF_COUNT(names); i++)
    names[i] = who(self, json_array_get(entrants, i));
  return bf_format_names(self->arena, names, BF_COUNT(names), bf_json_integer(self->detail, "rivals"));
}

/* With the margin over the closest rival, if there is one. */
static const char *score_against(const event *self, const json_t *rival) {
  double lead = bf_json_number(self->detail, "score") - bf_json_number(rival, "score");
  if (bf_json_holds(self->whole, "lower_wins"))
    lead = -lead;
  const char *noun = bf_unit_is_time(self->unit) ? "time" : "score", *side = lead < 0 ? "behind" : "ahead of";
  return bf_phrase(self->arena, rival, "with a %s of %s[, %s %s %s]", noun,
                   bf_format_score(self->arena, self->detail, self->unit),
                   bf_format_gap(self->arena, fabs(lead), self->unit), side, who(self, rival));
}

static const char *the_move(const event *self) {
  int64_t from = bf_json_integer(self->detail, "previous_rank"), to = bf_json_integer(self->detail, "rank");
  if (from == BF_NONE)
    return SAY(self, "entered %s at rank {rank}", the_board(self));
  if (from == to)
    return SAY(self, "stayed at rank {rank} on %s", the_board(self));
  return SAY(self, "%s from rank {previous_rank} to {rank} on %s", to < from ? "rose" : "fell",
             the_board(self));
}

static const char *rank_changed(const event *self) {
  const json_t *passed = bf_json_get(self->detail, "passed"), *ahead = bf_json_get(self->detail, "passed_by");
  if (!bf_json_get(self->detail, "rank"))
    return SAY(self, "[%s ]left %s[ from rank {previous_rank}]", who(self, self->detail), the_board(self));
  const json_t *closest = json_array_get(ahead, json_array_size(ahead) - 1);
  const char *rivals = SAY(self, "passed by %s", rivals_in(self, ahead));
  if (passed) {
    closest = json_array_get(passed, 0);
    rivals = SAY(self, "passed %s", rivals_in(self, passed));
  }
  return SAY(self, "[%s ]%s[ %s][; %s]", who(self, self->detail), the_move(self),
             score_against(self, closest), rivals);
}

static const char *leader_changed(const event *self) {
  return SAY(self,
             "[%s ]took the lead on %s[ %s]"
             "[{previous_leader_left?}; %s left the board]",
             who(self, self->detail), the_board(self),
             score_against(self, bf_json_get(self->detail, "second")),
             who(self, bf_json_get(self->detail, "previous_leader")));
}

const char *bf_sentence_for_user(bf_arena *arena, const json_t *move, const json_t *side,
                                 const json_t *overtakes) {
  const char *before = bf_phrase(arena, side, "{previous_rank}");
  if (bf_text_equal(before, bf_phrase(arena, side, "{rank}")))
    before = NULL;
  const char *place = bf_phrase(arena, side, "{participant} is now at rank {rank}[ (was %s)].", before);
  if (!place || !json_array_size(overtakes))
    return BF_JOIN(arena, " ", bf_json_text(move, "text"), place);
  event self = event_of(arena, move);
  const char *names[MOST_RIVALS_NAMED];
  for (size_t i = 0; i < BF_COUNT(names); i++) {
    const json_t *rival = bf_json_get(json_array_get(overtakes, i), "detail");
    double lead = fabs(bf_json_number(rival, "score") - bf_json_number(side, "score"));
    names[i] = bf_phrase(arena, rival, "{participant}[ (%s ahead)]", bf_format_gap(arena, lead, self.unit));
  }
  const char *rivals = bf_format_names(arena, names, BF_COUNT(names), (int64_t)json_array_size(overtakes));
  return bf_phrase(arena, side, "[%s ]passed {participant} on %s. %s", rivals, the_board(&self), place);
}

/* ---- About benchmarks and participants ---- */

static const char *stack_changed(const event *self) {
  return SAY(self, "The default stack of %s[ ({gpu})] changed[ from {previous_stack}][ to {stack}]",
             the_benchmark(self));
}

static const char *participant_renamed(const event *self) {
  return SAY(self, "{previous_name} is now called %s", who(self, self->detail));
}

static const char *benchmark_changed(const event *self) {
  const char *part = bf_json_text(self->detail, "changed");
  if (bf_text_equal(part, "removed"))
    return SAY(self, "%s was removed from its source; its runs and standings are kept", the_benchmark(self));
  if (bf_text_equal(part, "returned"))
    return SAY(self, "%s is listed by its source again", the_benchmark(self));
  if (bf_text_equal(part, "name"))
    return SAY(self, "{previous_name} is now called %s", the_benchmark(self));
  if (bf_text_equal(part, "bounds"))
    return SAY(self, "The speed-of-light bounds of %s changed; its runs were checked against the new ones",
               the_benchmark(self));
  return SAY(self, "The {changed} of %s changed; later runs are ranked apart from earlier ones",
             the_benchmark(self));
}

static const char *coverage_gap(const event *self) {
  return SAY(self,
             "Results on %s may be missing[ between ids {after_id}][ and {before_id}]: they left the "
             "source's list before it was read",
             the_benchmark(self));
}

/* ---- The kinds ---- */

static const struct {
  const char *kind, *label;
  const char *(*word)(const event *);
} kinds[] = {{"run.new", "New runs", run_new},
             {"run.superseded", "Changed runs", run_superseded},
             {"run.regressed", "Regressions", run_regressed},
             {"run.retracted", "Retracted runs", run_retracted},
             {"run.reinstated", "Reinstated runs", run_reinstated},
             {"run.held", "Held runs", run_held},
             {"rank.changed", "Rank changes", rank_changed},
             {"leader.changed", "Lead changes", leader_changed},
             {"stack.changed", "New evaluation stacks", stack_changed},
             {"participant.renamed", "New names", participant_renamed},
             {"benchmark.changed", "Benchmark changes", benchmark_changed},
             {"coverage.gap", "Missed results", coverage_gap}};

/* The index of a kind, or -1. */
static int find_kind(const char *kind) {
  for (size_t i = 0; i < BF_COUNT(kinds); i++)
    if (bf_text_equal(kinds[i].kind, kind))
      return (int)i;
  return -1;
}

static const char *sentence_of(const event *self) {
  int index = find_kind(bf_json_text(self->whole, "kind"));
  const char *text = index >= 0 ? kinds[index].word(self) : NULL;
  return bf_format_sentence(self->arena, bf_text_or(text, self->subject));
}

void bf_add_sentences(json_t *events) {
  BF_JSON_EACH (each, events) {
    bf_arena arena = {0};
    event self = event_of(&arena, each);
    json_object_set_new(each, "text", json_string(sentence_of(&self)));
    bf_arena_free(&arena);
  }
}

const char *bf_linked_sentence(bf_arena *arena, const json_t *whole) {
  event self = event_of(arena, whole);
  self.has_links = true;
  return sentence_of(&self);
}

bool bf_check_event_kinds(const char *list, bf_error *error) {
  bf_arena arena = {0};
  char *rest = bf_arena_text(&arena, list);
  const char *kind = strsep(&rest, ","), *known = NULL;
  while (kind && find_kind(kind) >= 0)
    kind = strsep(&rest, ",");
  bool all_are_known = !kind;
  if (!all_are_known) {
    for (size_t i = 0; i < BF_COUNT(kinds); i++)
      known = BF_JOIN(&arena, ", ", known, kinds[i].kind);
    bf_error_set(error, BF_ERROR_USAGE, "'%s' is no kind of event; the kinds are %s", kind, known);
  }
  bf_arena_free(&arena);
  return all_are_known;
}

/* ---- The page ---- */

/* For people, and in the page's head for feed readers. */
static void link_feed(bf_sheet *sheet, const char *link) {
  bf_sheet_link(sheet, (bf_cell){"Atom feed", link});
  json_object_set_new(sheet->root, "feed", json_string(link));
}

void bf_lay_out_event_links(bf_sheet *sheet, const json_t *document) {
  const char *key = bf_json_text(document, "benchmark_key");
  bf_query filter = BF_QUERY;
  filter.source = bf_json_text(document, "source");
  filter.user = bf_format_user_id(&sheet->arena, document);
  filter.benchmarks.items = &key;
  filter.benchmarks.count = key != NULL;
  bf_sheet_link(sheet, (bf_cell){"Events", bf_link_query(&sheet->arena, "/events", &filter)});
  link_feed(sheet, bf_link_query(&sheet->arena, "/feed.atom", &filter));
}

void bf_lay_out_event_list(bf_sheet *sheet, const json_t *events) {
  BF_JSON_EACH (each, events)
    bf_sheet_timeline_item(sheet, bf_phrase(&sheet->arena, each, "{at:minute}"),
                           (bf_cell){bf_linked_sentence(&sheet->arena, each)});
  if (!json_array_size(events))
    bf_sheet_text(sheet, BF_TONE_FAINT, "There are no such events.");
}

static void link_next_page(bf_sheet *sheet, const json_t *events) {
  bool forwards = sheet->query->after != BF_NONE;
  json_t *next = json_copy(sheet->query->parameters);
  const char *last = bf_phrase(&sheet->arena, json_array_get(events, json_array_size(events) - 1), "{id}");
  json_object_set_new(next, forwards ? "after" : "before", json_string(last));
  bf_sheet_link(sheet, (bf_cell){forwards ? "Newer events →" : "Older events →",
                                 bf_link_parameters(&sheet->arena, "", next)});
  json_decref(next);
}

static void add_form(bf_sheet *sheet) {
  bf_sheet_form(sheet, "Show");
  bf_form_field(sheet, "since", "From", "7d or a date");
  bf_form_field(sheet, "until", "Until", "now");
  bf_form_field(sheet, "kind", "Kind", NULL);
  bf_form_choice(sheet, "", "All kinds");
  for (size_t i = 0; i < BF_COUNT(kinds); i++)
    bf_form_choice(sheet, kinds[i].kind, kinds[i].label);
  bf_form_field(sheet, "user", "Participant", "a name");
  bf_form_field(sheet, bf_json_get(sheet->query->parameters, "kernel") ? "kernel" : "benchmark", "Benchmark",
                "*norm*");
  bf_form_field(sheet, "historic", "Old runs", NULL);
  bf_form_choice(sheet, "", "Left out");
  bf_form_choice(sheet, "1", "Included");
  bf_form_help(sheet, "Dates are UTC, and 7d means a week ago. Old runs are those that ran before From or, "
                      "without it, were found over a day late.");
}

void bf_word_events(json_t *document) {
  bf_arena arena = {0};
  bf_add_sentences(json_object_get(document, "events"));
  json_object_set_new(document, "about",
                      json_string(bf_format_list(&arena, json_object_get(document, "filter"), " · ")));
  json_object_del(document, "filter");
  bf_arena_free(&arena);
}

void bf_lay_out_events(bf_sheet *sheet, const json_t *document) {
  bf_sheet_title(sheet, "Events", bf_json_text(document, "about"));
  /* The form fills a phone's screen, so it leads to the list and not to itself. */
  sheet->anchor = "results";
  add_form(sheet);
  bf_sheet_section(sheet, NULL);
  bf_sheet_anchor(sheet, "results");
  bf_lay_out_event_list(sheet, bf_json_get(document, "events"));
  if (bf_json_holds(document, "more"))
    link_next_page(sheet, bf_json_get(document, "events"));
  link_feed(sheet, bf_link_filter(&sheet->arena, "/feed.atom", sheet->query));
}
