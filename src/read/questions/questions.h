/* The table of questions: all that a reader can ask of the archive.
 *
 * A question has typed parameters, which fill a bf_query; an answerer, which turns the query into a JSON
 * document; and a layout, which arranges that document for people. The reading commands, their --help and the
 * routes of the site are all made from this table, so a new question is one row in questions.c.
 *
 * Only the answerer sees the database. All that comes after it follows from the query and the document. */
#pragma once

#include "read/query/query.h"
#include "read/view/view.h"

#include <stddef.h>

/* Parameters */

/* How a parameter's text is read, and the type of the member that takes it. */
typedef enum {
  BF_TYPE_TEXT,      /* const char *; the last one given counts */
  BF_TYPE_WORDS,     /* const char *; all that are given, between spaces */
  BF_TYPE_COMMAS,    /* const char *; all that are given, between commas */
  BF_TYPE_LIST,      /* bf_texts */
  BF_TYPE_FLAG,      /* bool; it takes no value */
  BF_TYPE_ZERO_SETS, /* bool; 0 sets it, and 1 clears it */
  BF_TYPE_COUNT,     /* int64_t, 0 or more */
  BF_TYPE_PAGE,      /* int64_t, from 1 */
  BF_TYPE_FACTOR,    /* double, above 0 */
  BF_TYPE_TIME,      /* bf_time */
  BF_TYPE_DURATION,  /* bf_duration */
} bf_parameter_type;

/* Where a parameter is written. */
typedef enum {
  BF_OPTION,            /* --name VALUE, and ?name=VALUE in an address */
  BF_COMMAND_OPTION,    /* only the first of these */
  BF_ADDRESS_OPTION,    /* only the second */
  BF_ARGUMENT,          /* positional; in an address, the end of the path */
  BF_OPTIONAL_ARGUMENT, /* positional; in an address, ?name=VALUE */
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

/* Questions */

typedef struct {
  bf_usage usage;
  bool is_only_page; /* it has no command */
  /* Its page, and under /api its JSON. A BF_ARGUMENT follows it. NULL if it is only a command. */
  const char *route;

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
