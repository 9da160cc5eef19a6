/* What the pages share: building blocks, figures, links, warnings, and the parts that several pages show.
 * Each page is one file, with its bf_lay_out_* function at the end. */
#pragma once

#include "read/view/view.h"

#define BF_UNDER_BOUND "under the speed-of-light bound"

/* ---- Building blocks (layout.c) ---- */

void bf_sheet_linked_section(bf_sheet *, const char *title, const char *link);
/* A section that may stand beside another. */
void bf_sheet_panel(bf_sheet *, const char *title);
void bf_sheet_block(bf_sheet *, const char *kind, json_t *content);

/* A headline number. */
void bf_sheet_figure(bf_sheet *, const char *label, const char *value, const char *remark);
void bf_sheet_fact(bf_sheet *, const char *label, const char *text);
void bf_sheet_linked_fact(bf_sheet *, const char *label, bf_cell);
/* A terminal may break this one's text after its commas. */
void bf_sheet_listed_fact(bf_sheet *, const char *label, const char *text);
void bf_sheet_code(bf_sheet *, const char *summary, const json_t *value);
/* One of several links between views of the same thing. A terminal leaves it out, as it does a timeline. */
void bf_sheet_tab(bf_sheet *, const char *text, const char *link, bool is_shown);
void bf_sheet_timeline_item(bf_sheet *, const char *time, bf_cell);
/* Where the forms, and the links to the same page, that follow will land: on a phone the top of a page is far
 * from its results. The first form of a page that has no anchor yet makes one. */
void bf_sheet_anchor(bf_sheet *, const char *name);
/* Links to the neighbouring pages of a list, or on a terminal says that there is more. */
void bf_sheet_pager(bf_sheet *, const json_t *list_owner);

/* A minor column gives way on a narrow screen. In a ranked one, times that differ never read as a tie. */
enum { BF_WORDS = 0, BF_FIGURES = 1, BF_MINOR = 2, BF_PROSE = 4, BF_RANKED = 8 };

/* Every row of a table gets the same cells in the same order, and the first row's name the columns. A column
 * that stays empty is left out, and so is a table without rows. */
void bf_sheet_table(bf_sheet *);
void bf_sheet_row(bf_sheet *);
void bf_sheet_cell(bf_sheet *, const char *column, unsigned traits, bf_cell);
/* A cell with a time. All the times of a column get one unit. The cell's text is shown in place of NAN. */
void bf_sheet_time(bf_sheet *, const char *column, unsigned traits, double nanoseconds, bf_cell);
/* The same for how much longer a time is than the best, as bf_format_lag has it. */
void bf_sheet_lag(bf_sheet *, const char *column, unsigned traits, double nanoseconds, double best);
/* The same for a score, or a difference of scores, which may be a time. */
void bf_sheet_score(bf_sheet *, const char *column, unsigned traits, double score, const char *unit, bf_cell);
/* A line under the last row. */
void bf_sheet_remark(bf_sheet *, bf_tone, const char *text);
/* Makes the last row stand out, as the one that `#marked` leads to. */
void bf_sheet_mark(bf_sheet *);

/* A paragraph, a fact and a cell whose text is a bf_phrase: an object, a template and its arguments. */
#define BF_SAY(sheet, tone, ...) bf_sheet_text(sheet, tone, bf_phrase(&(sheet)->arena, __VA_ARGS__))
#define BF_FACT(sheet, label, ...) bf_sheet_fact(sheet, label, bf_phrase(&(sheet)->arena, __VA_ARGS__))
#define BF_CELL(sheet, column, traits, ...)                                                                  \
  bf_sheet_cell(sheet, column, traits, (bf_cell){bf_phrase(&(sheet)->arena, __VA_ARGS__)})

/* Starts a form that asks for the same page again, with the address's other parameters. Only pages show it.
 */
void bf_sheet_form(bf_sheet *, const char *button);
/* `name` is the parameter. The field shows what the reader typed there, even if that was a mistake. */
void bf_form_field(bf_sheet *, const char *name, const char *label, const char *hint);
/* Makes the last field a list, or adds to it. An empty value stands for no parameter. */
void bf_form_choice(bf_sheet *, const char *value, const char *text);
/* Sends a parameter along unseen. NULL stops that. */
void bf_form_keep(bf_sheet *, const char *name, const char *value);
void bf_form_help(bf_sheet *, const char *text);

/* ---- Charts (chart.c) ---- */

typedef struct {
  bf_time from, to;
  double value;
  const char *label;
} bf_chart_step;

typedef struct {
  const char *name;
  const json_t *unread; /* periods with `from` and `to`, in order, in which nothing was read */
  BF_LIST(bf_chart_step) steps;
} bf_chart_line;

typedef struct {
  const char *description;
  bool of_ranks;       /* whole numbers, with 1 at the top; else scores */
  const char *unit;    /* of the scores */
  const json_t *marks; /* levels with a `name` and a `score`, in order */
  BF_LIST(bf_chart_line) lines;
} bf_chart;

/* Adds a line from periods that have `from`, `to`, and `rank` or `score`. One without `to` lasts until the
 * next one. The line stops at `end`. */
void bf_chart_add_line(bf_sheet *, bf_chart *, bf_chart_line, const json_t *periods, bf_time end);
/* Starts a section under the chart's description, unless the chart has no line. */
void bf_sheet_chart(bf_sheet *, const bf_chart *);

/* Where a chart has steps, a plot has latencies that were measured at single sizes or times. */
typedef struct {
  double x, nanoseconds;
  const char *label;
  const char *milestone; /* named at the top of the plot; may be NULL */
} bf_plot_point;

typedef struct {
  const char *name;
  BF_LIST(bf_plot_point) points; /* by x */
} bf_plot_line;

typedef struct {
  const char *description;
  bool is_over_time; /* x is a bf_time; else a size */
  BF_LIST(bf_plot_line) lines;
} bf_plot;

/* As bf_sheet_chart. */
void bf_sheet_plot(bf_sheet *, const bf_plot *);

/* ---- Figures (format.c) ---- */

/* bf_phrase for a template from a table. It takes no %s. */
const char *bf_fill(bf_arena *, const json_t *object, const char *template);
const char *bf_format_value(bf_arena *, const json_t *);
/* "s", "ms", "us" or "ns": the unit that suits a time. */
const char *bf_unit_for(double nanoseconds);
/* With three or four digits, or exact to the nanosecond. */
const char *bf_format_time_in(bf_arena *, double nanoseconds, const char *unit, bool is_exact);
/* 20.0%, and never 0.0% of something. */
const char *bf_format_share(bf_arena *, double part, double whole);
/* "A and B", or "A, B, C and 2 more": the first names of `count` things. */
const char *bf_format_names(bf_arena *, const char *const *names, size_t named, int64_t count);
/* The cell's text as a part of a sentence, which keeps its link. Such a sentence is only for a sheet: take
 * the links out before it goes into a document. */
const char *bf_linked(bf_arena *, bf_cell);
const char *bf_without_links(bf_arena *, const char *text);
/* Takes the next link, or the words before it, off such a sentence. */
bf_cell bf_take_words(bf_arena *, const char **rest);
/* +10.0 µs (20.0%): how much longer than the best. NULL if it is no longer. */
const char *bf_format_lag(bf_arena *, double nanoseconds, double best);
/* 5 minutes, 3 hours or 2 days. NULL under a minute. */
const char *bf_format_duration(bf_arena *, bf_duration);
/* A run's external id, or the start of its digest where that id is long. Commands take either. */
const char *bf_format_run(bf_arena *, const char *external_id, const char *digest);
const char *bf_format_shape(bf_arena *, const json_t *shape);
/* A ranking's `differs_in`, as "triton 3.4.0, cuda 12.8". */
const char *bf_format_differences(bf_arena *, const json_t *ranking);
/* The object's GPU and stack. */
const char *bf_format_platform(bf_arena *, const json_t *object);

/* The `score_unit` of a board, a run or an event. A NULL unit is a plain number, here and below. */
const char *bf_score_unit(const json_t *object);
/* NAN unless the unit is one of time. */
double bf_nanoseconds_in(const char *unit);
bool bf_unit_is_time(const char *unit);
const char *bf_format_quantity(bf_arena *, double number, int decimals, const char *unit);
/* The object's `score`. */
const char *bf_format_score(bf_arena *, const json_t *object, const char *unit);
bool bf_score_is_latency(const json_t *object, const char *unit);
/* The object's `score`, unless it only repeats its `latency_ns`; and the other way round. */
const char *bf_format_score_beside(bf_arena *, const json_t *object, const char *unit);
const char *bf_format_latency_beside(bf_arena *, const json_t *object, const char *unit);
/* A difference of scores, with as many digits as it takes not to read as zero. */
const char *bf_format_gap(bf_arena *, double gap, const char *unit);
/* A round value on an axis whose values reach `largest`. */
const char *bf_format_axis_value(bf_arena *, double value, double largest, const char *unit);

/* ---- A source's own metrics and ranks (legend.c) ---- */

/* One of the legend's `metrics`, without its prefix and suffix. */
const char *bf_format_metric(bf_arena *, const json_t *metric, const json_t *values);
/* A run's `metrics` on one line, and what they mean. */
const char *bf_format_metrics(bf_arena *, const json_t *run);
const char *bf_explain_metrics(bf_arena *, const json_t *run);
/* What the two ranks are, and why they can differ at this source. */
const char *bf_explain_ranks(bf_arena *, const json_t *document);

/* ---- Links (link.c) ---- */

const char *bf_link_run(bf_arena *, const char *digest);
/* A benchmark's page under /boards or /benchmarks. The query, which may be NULL, narrows it. */
const char *bf_link_benchmark(bf_arena *, const char *route, const char *source, const char *name,
                              const char *key, const bf_query *);
/* The same for an object with `source`, `benchmark` and `benchmark_key`. */
const char *bf_link_own_benchmark(bf_arena *, const char *route, const json_t *object, const bf_query *);
/* id:5, as a reader would type it. */
const char *bf_format_user_id(bf_arena *, const json_t *object);
bf_cell bf_cell_of_run(bf_arena *, const json_t *run);
/* The object's participant. `owner` has the `source`. */
bf_cell bf_cell_of_participant(bf_arena *, const json_t *owner, const json_t *object);
/* The object's `solution`. `benchmark` is as for bf_link_own_benchmark. The GPU may be NULL. */
bf_cell bf_cell_of_solution(bf_arena *, const json_t *benchmark, const json_t *object, const char *gpu);
/* Links to the document's `url` at its source, and to a solution's code, which may be NULL. A terminal prints
 * the addresses. */
void bf_link_to_source(bf_sheet *, const json_t *document, const char *code_url);

/* ---- Warnings (warnings.c) ---- */

/* The warnings in an object's `doubt`: as sentences, and in a few words for a row of a list. */
const char *bf_explain_warnings(bf_arena *, const json_t *object);
const char *bf_label_warnings(bf_arena *, const json_t *object);

typedef struct {
  const char *kind;
  const char *heading; /* without a full stop */
  const char *names;   /* of its benchmarks, with links; NULL if it is about the whole source */
  bool is_new;         /* it went missing in the period that was asked about, if one was */
} bf_source_warning;
typedef BF_LIST(bf_source_warning) bf_source_warnings;

/* A source's `warnings`, the gravest first. */
bf_source_warnings bf_warnings_of_source(bf_arena *, const json_t *source);
/* A benchmark that has a warning. It has no page if it was never read. */
bf_cell bf_cell_of_warned(bf_arena *, const char *source, const json_t *benchmark);

bf_layout bf_lay_out_warnings, bf_lay_out_stale_sources;
/* Names the object's `faster_entry`, if it has one. `sequel` says what follows from it. */
void bf_warn_of_faster_entry(bf_sheet *, const json_t *object, const char *sequel);

/* ---- Parts of one page that others show too ---- */

/* The document's `boards`, its `groups`, and an array of events, each without a title. */
bf_layout bf_lay_out_board_list, bf_lay_out_group_list, bf_lay_out_event_list;
/* Tabs and a form that narrow a list by the document's `stacks` and `gpus`, and by name. */
void bf_lay_out_filter(bf_sheet *, const json_t *document, const char *any_stack);
/* Links to the events of the document's participant or benchmark, and to their feed. */
bf_layout bf_lay_out_event_links;

/* The `records` of a ranking, which is the document's board or one of its groups, as a chart and a table. */
void bf_lay_out_records(bf_sheet *, const json_t *document, const json_t *ranking);
/* The document's `solutions`, best first; and the page of its one `solution`. */
bf_layout bf_lay_out_solutions, bf_lay_out_solution;
/* A form that narrows the page to one of the document's `shapes`. */
bf_layout bf_lay_out_shape_form;
/* An event's sentence, in which each name is a link. */
const char *bf_linked_sentence(bf_arena *, const json_t *);

/* Empty for a live run that passed. */
bf_cell bf_cell_of_state(const json_t *run);
/* "was disqualified: it caches": the source's verdict after a subject. NULL if the reason is none of those.
 */
const char *bf_word_objection(bf_arena *, const char *reason, const char *source_title);
/* 12 of 40 stored */
const char *bf_format_latency_rank(bf_arena *, const json_t *run);
/* "latency 50.0 µs → 70.0 µs", for each figure in which two versions of a run differ. */
const char *bf_format_changes(bf_arena *, const json_t *before, const json_t *after, const char *score_unit);
/* The object's `changed_metrics`, each with its old value and its new one. */
const char *bf_format_changed_metrics(bf_arena *, const json_t *object);
