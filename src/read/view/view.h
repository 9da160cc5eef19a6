/* Turns the documents that read/query answers with into what people read. There are three steps:
 *
 *   wording    adds sentences to the document, so that JSON has them too. It runs beside the database.
 *   layout     arranges the document as sections of text, facts, tables and charts. It sees only the document
 *              and the request's parameters, so the document may have come from another machine.
 *   rendering  prints the result on a terminal (cli/) or as HTML (serve/web/), which so cannot disagree.
 *
 * Text is never escaped here; whoever renders it does that. A function that takes an arena returns text in
 * it, or NULL if the document lacks what the text is about. NULL text is left out wherever it is put. */
#pragma once

#include "base/json.h"
#include "read/query/query.h"

/* `status` and `notify` say this of a target. */
#define BF_WEBHOOK_IS_GONE                                                                                   \
  "stopped, since the webhook is gone: change its URL, reload, or run `benchfeed notify --test`"

/* ---- Wording ---- */

typedef void bf_wording(json_t *document);
bf_wording bf_word_overview, bf_word_run, bf_word_comparison, bf_word_why, bf_word_participant,
    bf_word_events, bf_word_find;
/* Adds `legend`: what the source's own metrics and ranks mean, for a board, a run or a list of runs. */
bf_wording bf_word_legend;

/* For a run that was not found: adds to the error what `why` knows of it. */
void bf_explain_absent_run(bf_db *, const bf_query *, bf_error *);

/* Gives each event in the array its `text`. */
void bf_add_sentences(json_t *events);
/* The text of such an event for a user who follows it. `side` is the user's place on the event's board, and
 * `overtakes` is an array of the events in which others passed the user at that moment. */
const char *bf_sentence_for_user(bf_arena *, const json_t *move, const json_t *side, const json_t *overtakes);
/* `kinds` are between commas, or NULL. The error lists the known ones. */
BF_MUST_CHECK bool bf_check_event_kinds(const char *kinds, bf_error *);

/* ---- Layouts ---- */

/* A layout while it is being built. */
typedef struct {
  bf_arena arena;
  const bf_query *query;
  json_t *root;
  json_t *table;      /* the last one; borrowed */
  const char *anchor; /* the last one's name */
} bf_sheet;

typedef void bf_layout(bf_sheet *, const json_t *document);
bf_layout bf_lay_out_overview, bf_lay_out_boards, bf_lay_out_board, bf_lay_out_groups, bf_lay_out_run,
    bf_lay_out_comparison, bf_lay_out_why, bf_lay_out_participant, bf_lay_out_participant_runs,
    bf_lay_out_events, bf_lay_out_find, bf_lay_out_health, bf_lay_out_status, bf_lay_out_rejects,
    bf_lay_out_estimates, bf_lay_out_needs, bf_lay_out_routes;

/* The finished layout as JSON, which the caller owns: {title, subtitle, sections: [{title, blocks}]}. */
json_t *bf_sheet_of(bf_layout *, const bf_query *, const json_t *document);

/* Whether one of the status's `sources` has a warning; with --since, one of what went missing since then. */
bool bf_lacks_something(const json_t *source);

/* ---- The simplest building blocks; private.h has the others ---- */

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

/* Each copies its text. */
void bf_sheet_title(bf_sheet *, const char *title, const char *subtitle);
void bf_sheet_section(bf_sheet *, const char *title);
void bf_sheet_text(bf_sheet *, bf_tone, const char *text);
/* A terminal leaves links out. */
void bf_sheet_link(bf_sheet *, bf_cell);

/* ---- Phrases ---- */

/* Fills a template with the members of an object, as in "rank {rank}[, since {from:day}]".
 *
 *   %s             the next argument; there is no other conversion
 *   {path}         a member: a string as it is, and anything else as JSON
 *   {path:format}  the member in one of the formats that format.c lists, such as `day` or `ns`
 *   {path:#noun}   a number, or the size of an array, as in "2 runs"
 *   {path?}        no text, but the member must be there and not false
 *   [...]          an optional part
 *
 * If a value is missing, the optional part around it is left out. Without one, the result is NULL. */
const char *bf_phrase(bf_arena *, const json_t *object, const char *template, ...) BF_PRINTF(3, 4);

/* Those of the parts that are not NULL, with a separator between them. */
const char *bf_format_join(bf_arena *, const char *separator, const char *const *parts, size_t count);
#define BF_JOIN(arena, separator, ...)                                                                       \
  bf_format_join(arena, separator, (const char *[]){__VA_ARGS__}, BF_COUNT(((const char *[]){__VA_ARGS__})))
/* With a full stop, unless the text brings its own. */
const char *bf_format_sentence(bf_arena *, const char *text);
/* 1 run, 2 runs. */
const char *bf_format_count(bf_arena *, int64_t count, const char *noun);
/* An array's values, or an object's members as name=value, with a separator between them. */
const char *bf_format_list(bf_arena *, const json_t *, const char *separator);

/* A new object with those of the axes on which the cases differ. The others only take up room. */
json_t *bf_varying_axes(const json_t *cases, const json_t *axes);
/* The same as "batch=8, length=1024". */
const char *bf_format_varying_axes(bf_arena *, const json_t *cases, const json_t *axes);

/* ---- The addresses of pages ---- */

/* Percent-encodes text for a path or a parameter. */
const char *bf_link_encode(bf_arena *, const char *text);
/* The path with the query as its parameters. An empty path means the same page. */
const char *bf_link_query(bf_arena *, const char *path, const bf_query *);
/* The path with an object's members as its parameters. */
const char *bf_link_parameters(bf_arena *, const char *path, json_t *parameters);
/* The path with a filter of events as it was typed, so that `since=7d` goes on meaning the last week. */
const char *bf_link_filter(bf_arena *, const char *path, const bf_query *);
/* The page of what an event is about. */
const char *bf_link_event(bf_arena *, const json_t *event);
