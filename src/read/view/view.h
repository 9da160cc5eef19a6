#pragma once

#include "adapter/core.h"
#include "base/json.h"
#include "read/query/query.h"

#include <jansson.h>

/* ---- format.c ---- */

/* Figures as people read them. Each takes JSON, and gives text in the arena, or NULL for what is absent. */

/* 319.4 µs, or 6.00 µs under ten. Only what is far from a microsecond gets another unit. */
const char *bf_format_nanoseconds(bf_arena *, double nanoseconds);
const char *bf_format_latency(bf_arena *, const json_t *object, const char *key);
/* The same for a member in milliseconds. */
const char *bf_format_milliseconds(bf_arena *, const json_t *object, const char *key);
/* +10.0 µs (20.0%): how much longer than the best, which is the 100%. NULL if it is no longer. */
const char *bf_format_lag(bf_arena *, double nanoseconds, double best);
/* The usual number of decimals, or as many more as it takes not to read as zero. */
int bf_decimals_for(double number, int usual);
/* 1 run, 2 runs. */
const char *bf_format_count(bf_arena *, int64_t count, const char *noun);
/* 2026-07-05, and 2026-07-05 17:49 UTC. */
const char *bf_format_day(bf_arena *, const json_t *object, const char *key);
const char *bf_format_minute(bf_arena *, const json_t *object, const char *key);
/* As the log has it, or "unknown". */
const char *bf_format_second(bf_arena *, const json_t *object, const char *key);
/* A string as it is, and anything else as JSON. */
const char *bf_format_value(bf_arena *, const json_t *);
const char *bf_format_member(bf_arena *, const json_t *object, const char *key);
/* An array's values, or an object's members as name=value, with a separator between them. */
const char *bf_format_list(bf_arena *, const json_t *, const char *separator);
/* A run's external id, or the start of its digest where that id is long. Either names it on the command line.
 */
const char *bf_format_run(bf_arena *, const char *external_id, const char *digest);
const char *bf_format_digest(bf_arena *, const char *digest);

/* batch=8, length=1024, from a shape as an address has it. */
const char *bf_format_shape(bf_arena *, const char *shape);

/* The start of a long text, on one line. */
const char *bf_format_excerpt(bf_arena *, const char *text);

/* The text between a prefix and a suffix, or NULL without it. */
const char *bf_format_around(bf_arena *, const char *prefix, const char *text, const char *suffix);
/* With a full stop, unless the text brings its own. */
const char *bf_format_sentence(bf_arena *, const char *text);
/* Those of the parts that are not NULL. */
const char *bf_format_join(bf_arena *, const char *separator, const char *const *parts, size_t count);
#define BF_JOIN(arena, separator, ...)                                                                       \
  bf_format_join(arena, separator, (const char *[]){__VA_ARGS__}, BF_COUNT(((const char *[]){__VA_ARGS__})))
const char *bf_format_or(const char *text, const char *fallback);

/* ---- scores.c ---- */

/* Scores, native metrics and ranks in their source's own terms. Text is in the arena, or NULL if absent. */

/* The `score_unit` of a board, a run or an event. NULL for a plain number, as in all that follow. */
const char *bf_score_unit(const json_t *object);
bool bf_unit_is_time(const char *unit);

const char *bf_format_score(bf_arena *, const json_t *object, const char *key, const char *unit);
/* The same, unless the score is only the latency over again. */
const char *bf_format_score_beside(bf_arena *, const json_t *object, const char *key, const char *latency_key,
                                   const char *unit);
/* The other way round: the object's `latency_ns`, unless its `score` says the same. */
const char *bf_format_latency_beside(bf_arena *, const json_t *object, const char *unit);
/* To the nanosecond. The unit must be one of time. */
const char *bf_format_exact_time(bf_arena *, double time, const char *unit);
/* A difference of scores, with as many digits as it takes not to read as zero. */
const char *bf_format_gap(bf_arena *, double gap, const char *unit);
/* A round value on an axis whose values reach `largest`. */
const char *bf_format_tick(bf_arena *, double value, double largest, const char *unit);

/* What the source's adapter says of its metrics. It ends with a NULL key, and may be empty. */
const bf_metric *bf_metrics_of(const char *source);
/* Without its prefix and suffix. */
const char *bf_format_metric(bf_arena *, const bf_metric *, const json_t *metrics);
/* A run's `metrics` on one line. */
const char *bf_format_metrics(bf_arena *, const json_t *run);
/* What the source's adapter says that they mean. */
const char *bf_explain_metrics(bf_arena *, const json_t *run);
/* The object's `changed_metrics`, each with its old value and its new one. */
const char *bf_format_changed_metrics(bf_arena *, const json_t *object);
/* What the two ranks are, and why they can differ for the document's source. */
const char *bf_explain_ranks(bf_arena *, const json_t *document);

/* ---- sheet.c ---- */

/* A document laid out for people: sections of text, facts, tables and charts. The terminal and the pages each
 * render it in their own way, so the two cannot disagree. A sheet is JSON, with all text still unescaped. */

typedef enum {
  BF_TONE_PLAIN,
  BF_TONE_STRONG,
  BF_TONE_FAINT,
  BF_TONE_GOOD,
  BF_TONE_WARNING,
  BF_TONE_BAD,
  BF_TONE_COUNT
} bf_tone;
extern const char *const bf_tone_names[BF_TONE_COUNT];

typedef struct {
  const char *text, *link;
  bf_tone tone;
} bf_cell;

/* A minor column gives way on a narrow screen. One that stays empty is left out. */
typedef enum { BF_WORDS = 0, BF_FIGURES = 1, BF_MINOR = 2, BF_PROSE = 4 } bf_heading_traits;

typedef struct {
  const char *title;
  unsigned traits;
} bf_heading;

typedef struct {
  bf_arena arena;
  const bf_query *query;
  json_t *root;
  json_t *blocks, *table; /* the last section's, and the last one; borrowed */
} bf_sheet;

/* Lays out the document that answers the sheet's query. */
typedef void bf_layout(bf_sheet *, const json_t *document);
/* The caller owns the result. */
json_t *bf_sheet_of(bf_layout *, const bf_query *, const json_t *document);

/* Text is copied. A block or a fact whose text is NULL is left out. */
void bf_sheet_title(bf_sheet *, const char *title, const char *subtitle);
void bf_sheet_section(bf_sheet *, const char *title);
void bf_sheet_linked_section(bf_sheet *, const char *title, const char *link);
/* A section that may stand beside another. */
void bf_sheet_panel(bf_sheet *, const char *title);
void bf_sheet_text(bf_sheet *, bf_tone, const char *text);
void bf_sheet_figure(bf_sheet *, const char *label, const char *value, const char *remark);
void bf_sheet_fact(bf_sheet *, const char *label, const char *text);
/* A terminal may break this one's text after its commas. */
void bf_sheet_listed_fact(bf_sheet *, const char *label, const char *text);
void bf_sheet_linked_fact(bf_sheet *, const char *label, bf_cell);
void bf_sheet_code(bf_sheet *, const char *summary, const json_t *value);

/* Cells follow row by row. */
void bf_sheet_table(bf_sheet *, const bf_heading *, size_t count);
void bf_sheet_row(bf_sheet *, const bf_cell *cells, size_t count);
#define BF_ROW(sheet, ...)                                                                                   \
  bf_sheet_row(sheet, (const bf_cell[]){__VA_ARGS__}, BF_COUNT(((const bf_cell[]){__VA_ARGS__})))

/* A warning about the last row. */
void bf_sheet_remark(bf_sheet *, bf_cell);

/* Makes the last row stand out, as the one that `#marked` leads to. */
void bf_sheet_mark(bf_sheet *);

/* Only pages show these. A strong link is the one that is being viewed. */
void bf_sheet_link(bf_sheet *, bf_cell);
void bf_sheet_entry(bf_sheet *, const char *time, bf_cell);
void bf_sheet_block(bf_sheet *, const char *kind, json_t *content);
/* Links to the neighbouring pages of a list, or on a terminal says that there is more. */
void bf_sheet_pager(bf_sheet *, const json_t *list_owner);

/* ---- view.c ---- */

/* One view for each kind of document in query/query.h, and the parts that several of them share. */

typedef struct {
  bf_answerer *answer;
  void (*word)(json_t *document); /* adds the sentences that JSON has too; may be NULL */
  bf_layout *lay_out;
  /* Adds to the error when a name matched nothing; may be NULL. */
  void (*explain)(bf_db *, const bf_query *, bf_error *);
} bf_view;

extern const bf_view bf_run_view, bf_why_view, bf_comparison_view, bf_groups_view, bf_board_view,
    bf_boards_view, bf_participant_view, bf_participant_runs_view, bf_overview_view, bf_events_view,
    bf_find_view, bf_health_view;

/* The view's document from one snapshot, with its sentences. The caller owns it. NULL on an error. */
json_t *bf_view_ask(bf_db *, const bf_view *, const bf_query *, bf_error *);

/* Adds what `why` knows of the query's run to the error. */
void bf_explain_absent_run(bf_db *, const bf_query *, bf_error *);

/* {sources}, from bf_query_status, each with `stale`. */
bf_layout bf_lay_out_status;
/* Whether that layout warns of anything missing or in doubt at one of those sources. */
bool bf_lacks_something(const json_t *source);
/* An array from bf_query_rejects, with and without the resolved ones. */
bf_layout bf_lay_out_all_rejects, bf_lay_out_open_rejects;

/* The document's `groups`, and its `boards`, without a title. */
bf_layout bf_lay_out_group_list, bf_lay_out_board_list;
/* Buttons and a form that narrow a list by the document's `stacks` and `gpus`, and by name. */
void bf_lay_out_filter(bf_sheet *, const json_t *document, const char *any_stack);
/* A table of an array of events. */
bf_layout bf_lay_out_event_list;

/* When each source was polled, and a warning for each that is stale, failing or incomplete. False without
 * one. */
bool bf_add_health(bf_sheet *, const json_t *sources);

/* Links to the events of a participant or a benchmark, and to their feed. */
void bf_link_events(bf_sheet *, const json_t *document);

/* Cells and phrases about a run, a participant and a benchmark, from an object with their usual members. */
bf_cell bf_cell_of_run(bf_sheet *, const json_t *run);
/* Empty for a live run that passed. */
bf_cell bf_cell_of_state(const json_t *run);
bf_cell bf_cell_of_participant(bf_sheet *, const char *source, const json_t *object);
const char *bf_link_own_benchmark(bf_sheet *, const char *route, const json_t *document, const bf_query *);
/* Its GPU and its stack. */
const char *bf_format_platform(bf_sheet *, const json_t *object);
/* 12 of 40 stored */
const char *bf_format_latency_rank(bf_sheet *, const json_t *run);
/* id:5, as a reader would type it. */
const char *bf_format_user_id(bf_sheet *, const json_t *object);

/* ---- axes.c ---- */

/* A suite's cases are told apart by the axes that vary; the others only take up room. */

/* A new object: those of the axes on which the cases, an array of objects with `axes`, do not all agree. */
json_t *bf_varying_axes(const json_t *cases, const json_t *axes);
/* The same as "batch=8, length=1024". NULL if none varies. */
const char *bf_format_varying_axes(bf_arena *, const json_t *cases, const json_t *axes);

/* ---- estimates.c ---- */

/* Where local traces would rank, and which workloads cost the most. */

bf_layout bf_lay_out_estimates;

/* ---- link.c ---- */

/* The addresses of pages. Each lives in the arena, and is NULL if the object lacks what it takes. */

/* Percent-encodes text for a path or a parameter. */
const char *bf_link_encode(bf_arena *, const char *text);

const char *bf_link_run(bf_arena *, const char *digest);
/* From the object's `participant_id`. */
const char *bf_link_participant(bf_arena *, const char *source, const json_t *object);
/* A benchmark's page under /boards or /benchmarks, by name where the name suits a path, else by key. The
 * query, which may be NULL, narrows it. */
const char *bf_link_benchmark(bf_arena *, const char *route, const char *source, const char *name,
                              const char *key, const bf_query *);
/* What an event is about. */
const char *bf_link_event(bf_arena *, const json_t *event);
/* The path with an object's members as its parameters. */
const char *bf_link_parameters(bf_arena *, const char *path, json_t *parameters);
/* The path with a page's filter of events as it was typed, so that `since=7d` goes on meaning the last week.
 */
const char *bf_link_filter(bf_arena *, const char *path, const bf_query *);
/* The path with the query as its parameters. An empty path means the same page. */
const char *bf_link_query(bf_arena *, const char *path, const bf_query *);

/* ---- sentence.c ---- */

/* Events as sentences. They are worded when asked for, so that old events gain from better wording. */

/* Gives each event in the array its `text`. */
void bf_add_sentences(json_t *events);
/* The board that an event is about, as its sentence has it. */
const char *bf_name_board(bf_arena *, const json_t *of);
/* "A and B", or "A, B, C and 2 more", for `count` rivals. Only the first three names are read. */
const char *bf_name_rivals(bf_arena *, const char *const *first, int64_t count);
/* `kinds` are between commas, or NULL. The error lists the known ones. */
BF_MUST_CHECK bool bf_check_event_kinds(const char *kinds, bf_error *);
/* Each kind in turn, with what a menu calls it. NULL after the last. */
const char *bf_event_kind(size_t index, const char **label);

bf_layout bf_lay_out_run, bf_lay_out_why, bf_lay_out_comparison, bf_lay_out_groups, bf_lay_out_board,
    bf_lay_out_boards, bf_lay_out_participant, bf_lay_out_participant_runs, bf_lay_out_overview,
    bf_lay_out_events, bf_lay_out_find, bf_lay_out_health, bf_lay_out_rejects;

/* Adds the sentences that the JSON has too. */
typedef void bf_wording(json_t *document);
bf_wording bf_word_run, bf_word_why, bf_word_comparison, bf_word_participant, bf_word_overview,
    bf_word_events, bf_word_board, bf_word_groups;
