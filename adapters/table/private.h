/* A source of one's own: any table of timings. docs/reference/sources/table.md describes it.
 *
 *   section.c  the keys of a section, and their templates
 *   rows.c     from CSV or JSON to rows of cells
 *   values.c   latencies and shapes as people write them
 *   timing.c   from a row to a timing
 *   lines.c    a whole table as the JSON Lines that are mapped and kept
 *   adapter.c  the adapter */
#pragma once

#include "adapter/datasets.h"
#include "adapter/series.h"
#include "adapter/settings.h"

/* ---- section.c ---- */

typedef struct {
  const char *name;   /* as it is written */
  const char *folded; /* without letter case, spaces and punctuation */
} table_name;

table_name table_name_of(bf_arena *, const char *text);
/* A copy without the white space around it, with which no-break spaces and byte order marks count. */
char *table_trim(bf_arena *, bf_bytes);

/* Text in which {column} stands for that column. */
typedef struct {
  const char *text;  /* before the column */
  table_name column; /* none after the last text */
} table_piece;

typedef BF_LIST(table_piece) table_template;

/* An item of `shape` or `where`. A {column} alone has no name. */
typedef struct {
  table_template name, value;
} table_item;

typedef enum {
  TABLE_BENCHMARK,
  TABLE_SOLUTION,
  TABLE_GPU,
  TABLE_LATENCY, /* the required ones end here */
  TABLE_UNIT,
  TABLE_TIME,
  TABLE_VERSION,
  TABLE_PARTICIPANT,
  TABLE_STATISTIC,
  TABLE_BASELINE,
  TABLE_SHAPE,
  TABLE_WHERE,
  TABLE_REGRESSION,
  TABLE_KEY_COUNT
} table_key;

extern const char *const table_keys[TABLE_KEY_COUNT + 1];

typedef struct {
  table_template of[TABLE_SHAPE];
  bool is_given[TABLE_KEY_COUNT]; /* else it is the column of the key's name */
  BF_LIST(table_item) shape, where;
  const char *where_text;
  const char *mark;           /* of what its keys say about the columns; NULL if they say nothing */
  BF_LIST(table_name) needed; /* the columns that make a row the header */
  BF_LIST(table_name) used;   /* those, and the optional ones */
  double regression;          /* in per cent */
} table_section;

const table_section *table_section_read(const bf_map *values, bf_arena *, bf_error *);
/* Whether a column of a file is the one that the section wants. `latency` may have a unit after it. */
bool table_column_is(table_name column, table_name wanted);

/* ---- rows.c ---- */

enum { TABLE_LONGEST_ROW = 1 << 20 };

typedef struct {
  table_name column;
  const char *text;
} table_cell;

/* What a comma in a number means, as far as the table's latencies show. */
typedef enum { TABLE_COMMA_UNKNOWN, TABLE_COMMA_DECIMAL, TABLE_COMMA_GROUPS } table_comma;

typedef struct {
  int64_t number; /* as a spreadsheet counts, or the line in JSON Lines, or the item in an array */
  BF_LIST(table_cell) cells;
  const char *fault; /* why it cannot be used; its cells may then be missing */
  table_comma comma;
  int64_t rival; /* a row with other figures for the same result, or 0 */
} table_row;

/* The row and the arena last until it returns. False ends the reading, and must set the error. */
typedef bool (*table_row_taker)(void *context, bf_arena *, table_row *, bf_error *);

/* Finds the header, and hands over each row below it that is not empty. Without a taker it only does the
 * former. It closes the stream. BF_ERROR_NOT_FOUND says that the text is no table at all. */
bool table_read_rows(const table_section *, bf_stream *, table_row_taker, void *context, bf_error *);

/* ---- values.c ---- */

/* The nanoseconds in a unit, or 0 for any other text. */
double table_unit_size(bf_arena *, const char *unit);

typedef struct {
  long double value;
  const char *rest;  /* the text after it */
  table_comma shows; /* what this number alone proves */
  bool is_ambiguous; /* as 1,234 is. The value then has a decimal comma */
} table_number;

/* False unless the text starts with a number. */
bool table_read_number(bf_arena *, const char *text, table_comma, table_number *);

/* These add to an object that is a bf_timing's shape. */
bool table_shape_add(bf_arena *, json_t *shape, const char *name, const char *text, table_comma, bf_error *);
/* A cell's members if it has any, and else its column's name and its text. */
bool table_shape_add_cell(bf_arena *, json_t *shape, const char *column, const char *text, table_comma,
                          bf_error *);

/* ---- timing.c ---- */

typedef struct {
  bf_timing timing;
  const char *latency_column, *latency_text, *time_column;
  table_number latency;
  bool lacks_unit;
} table_result;

/* Whether `where` lets the row through. */
bool table_row_is_wanted(const table_section *, bf_arena *, const table_row *);
/* An error starts with the column. Free the result either way. */
bool table_result_read(const table_section *, bf_arena *, const table_row *, table_result *, bf_error *);
void table_result_free(table_result *);

/* ---- lines.c ---- */

bool table_to_lines(const void *section, bf_stream *, bf_time now, bf_spool *lines, bf_error *);
/* The fault, with the row's number in front. */
const char *table_row_message(bf_arena *, int64_t number, const char *fault);
/* False if the text is not such a line. */
bool table_row_of_line(bf_arena *, bf_bytes line, table_row *);
