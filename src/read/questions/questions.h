/* The table of questions: all that a reader can ask of the archive.
 *
 * A question has typed parameters, which fill a bf_query; an answerer, which turns the query into a JSON
 * document; and a layout, which arranges that document for people. The reading commands, their --help, the
 * routes, OpenAPI and the tools for agents are all made from this table, so a new question is one row in
 * questions.c.
 *
 * Only the answerer sees the database. All that comes after it follows from the query and the document. */
#pragma once

#include "read/query/query.h"
#include "read/view/view.h"

#include <stddef.h>

/* Parameters */

enum { BF_LAST_POSITION = 1000000, BF_LONGEST_LIST = 1000, BF_PAGE_LENGTH = 50 };

/* How a parameter's text is read, and the type of the member that takes it. */
typedef enum {
  BF_TYPE_TEXT,      /* const char *; the last one given counts */
  BF_TYPE_WORDS,     /* const char *; all that are given, between spaces */
  BF_TYPE_COMMAS,    /* const char *; all that are given, between commas */
  BF_TYPE_LIST,      /* bf_texts */
  BF_TYPE_FLAG,      /* bool; it takes no value on a command line */
  BF_TYPE_ZERO_SETS, /* bool; 0 sets it, and 1 clears it */
  BF_TYPE_COUNT,     /* int64_t, 0 or more */
  BF_TYPE_PAGE,      /* int64_t, from 1 to BF_LAST_POSITION; a rank too */
  BF_TYPE_LENGTH,    /* int64_t, from 1 to BF_LONGEST_LIST */
  BF_TYPE_FACTOR,    /* double, above 0 */
  BF_TYPE_TIME,      /* bf_time */
  BF_TYPE_DURATION,  /* bf_duration */
} bf_parameter_type;

/* Where a parameter is written. */
typedef enum {
  BF_OPTION,            /* --name VALUE, and ?name=VALUE in an address */
  BF_COMMAND_OPTION,    /* only the first of these */
  BF_ADDRESS_OPTION,    /* only the second */
  BF_ARGUMENT,          /* positional; in an address, the end of a path that ends in a slash */
  BF_OPTIONAL_ARGUMENT, /* the same, and it may be left out */
} bf_parameter_place;

typedef struct {
  const char *name;
  bf_parameter_type type;
  size_t member; /* the offset of the member that takes it */
  bf_parameter_place place;
  const char *placeholder; /* for a choice, its words with | between them */
  const char *help;
  const char *fallback; /* its value on a command line that lacks it; may be NULL */
  const char *alias;    /* another name in an address; may be NULL */
  /* Runs once all parameters are read, if this one was given. May be NULL. */
  bool (*check)(const bf_query *, bf_error *);
} bf_parameter;

#define BF_IN_QUERY(member) offsetof(bf_query, member)
/* A list of parameters ends with a NULL name. */
#define BF_PARAMETERS(...) ((const bf_parameter[]){__VA_ARGS__, {0}})
#define BF_EACH_PARAMETER(each, usage)                                                                       \
  for (const bf_parameter *(each) = (usage)->parameters; (each) && (each)->name; (each)++)

/* Reads the text, which it borrows, into the parameter's member of `values`. An error does not name the
 * parameter, since commands and addresses spell it differently. */
BF_MUST_CHECK bool bf_parameter_read(const bf_parameter *, const char *text, void *values, bf_arena *,
                                     bf_error *);

/* The texts that would be read as the parameter's value in a query. None if it is that of BF_QUERY. */
bf_texts bf_parameter_write(const bf_parameter *, const bf_query *, bf_arena *);
/* The JSON Schema of its value. The caller owns it. */
json_t *bf_parameter_schema(const bf_parameter *);

bool bf_is_argument(const bf_parameter *);
/* Whether it is one on a command line. */
bool bf_is_option(const bf_parameter *);
bool bf_takes_several(const bf_parameter *);

/* `source`, which every address and every tool takes. Once it is read, bf_narrow_sources applies it. */
extern const bf_parameter bf_source_parameter;
/* Narrows the query's `sources` to those in its `source`, which must be among them. */
BF_MUST_CHECK bool bf_narrow_sources(bf_query *, bf_arena *, bf_error *);

/* What a user is told of a question or a command, and what they may pass to it. */
typedef struct {
  const char *name;
  const char *summary;  /* one sentence, without its full stop */
  const char *details;  /* may be NULL */
  const char *examples; /* command lines, one per line */
  const bf_parameter *parameters;
  unsigned audiences; /* the settings that it uses besides BF_FOR_ALL */
} bf_usage;

/* NULL if there is none of that name. */
const bf_parameter *bf_parameter_named(const bf_usage *, const char *name);
/* Reads each parameter's fallback into `values`. */
void bf_read_fallbacks(const bf_usage *, void *values, bf_arena *);

/* Questions */

typedef struct {
  bf_usage usage;
  /* Its JSON is at this path under /api, and its page at the path itself. */
  const char *route;
  const char *example; /* what follows the route in an address that shows its use; may be NULL */
  /* Tells a model when to ask it. Only a question that has this is a tool of `mcp`. */
  const char *advice;
  bool is_only_page; /* it has no command */
  bool has_no_page;
  bool is_unpaged;   /* its lists have no limit, so a server answers only a few at once */
  bool takes_traces; /* those of its `paths`, or of a request's body */

  /* An answer is one document, or rows that are too many to hold. */
  bf_answerer *answer;
  bf_row_answerer *answer_in_rows;
  const char *schema; /* the answer's type in read/query/answers/ */
  /* Adds sentences to the document. May be NULL. */
  void (*word)(json_t *document);
  /* Adds to the error when a name matched nothing. May be NULL. */
  void (*explain)(bf_db *, const bf_query *, bf_error *);

  bf_layout *lay_out;
  /* Whether the command exits with 1 although it has an answer. May be NULL. */
  bool (*fails)(const bf_query *, const json_t *document);
} bf_question;

/* In the order of --help. Ends with a NULL name. */
extern const bf_question bf_questions[];

/* The whole document, from one snapshot of the database. The caller owns it. NULL on an error. */
json_t *bf_question_ask(bf_db *, const bf_question *, const bf_query *, bf_error *);

/* Its addresses (addresses.c) */

#define BF_API_PREFIX "/api"
/* The response header with the `after` that continues an export. */
#define BF_CURSOR_HEADER "X-Next-Cursor"
/* The parameter that asks for a command's answer, with its value as the command's limit. */
#define BF_UNPAGED "unpaged"

typedef BF_LIST(const bf_parameter *) bf_parameter_list;

/* The parameter that ends the question's path, or NULL. */
const bf_parameter *bf_path_parameter(const bf_question *);
/* Those that follow the `?`. Under /api, a list also takes `limit` and BF_UNPAGED. */
bf_parameter_list bf_address_parameters(const bf_question *, bool under_api, bf_arena *);
/* The path and the parameters that ask the same under /api. */
const char *bf_api_address(const bf_question *, const bf_query *, bf_arena *);

/* The operator's questions (operator.c) */

bf_answerer bf_answer_whole_status, bf_answer_shown_rejects;

/* Rows as text (rows.c) */

/* Set the first three, and zero the rest. */
typedef struct {
  enum { BF_JSON_LINES, BF_ONE_ARRAY, BF_CSV } format;
  const char *view;
  bool to_terminal;
  int64_t rows;
} bf_row_writer;

/* Each appends whole lines. Nothing is written before the first row, so an early error leaves no output. */
void bf_write_row(bf_row_writer *, json_t *row, bf_buffer *);
void bf_write_end(const bf_row_writer *, bf_buffer *);
