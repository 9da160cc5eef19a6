/* A question whose names are resolved, and the document that grows from it. After an error, every further
 * step does nothing, so only the end needs checking. */
#pragma once

#include "query/question.h"

typedef struct {
  bf_db *db;
  bf_error *error;
  bf_question question;
  bf_arena arena;
  json_t *benchmark, *user; /* as names.h gives them, or NULL */
  json_t *document;         /* NULL after an error */
} bf_inquiry;

/* The document starts with the source, the benchmark and the user, as far as the question names them. */
bf_inquiry bf_inquiry_begin(bf_db *, const bf_question *, bf_error *);
/* Hands the document over. */
json_t *bf_inquiry_end(bf_inquiry *);

/* $1 sources, $2 a source's id, $3 a benchmark's key, $4 a participant's id, $5 stack, $6 GPU, $7 time,
 * $8 limit, $9 offset, $10 the group or the search. The limit is one too many, for bf_cut_to_limit. */
bf_params bf_inquiry_params(const bf_inquiry *);
/* Runs a statement with those parameters, and adds its result as bf_inquiry_add does. */
void bf_inquiry_fetch(bf_inquiry *, const char *member, const char *sql);
/* Takes a value over as a member of the document, or merges it in if there is no name. NULL is an error. */
void bf_inquiry_add(bf_inquiry *, const char *member, json_t *value);

/* The limit for a statement: one more than is wanted, or BF_NONE. */
int64_t bf_limit_and_one(int64_t limit);
/* Drops that extra item from a list in the object, and sets the object's `more`. */
void bf_cut_to_limit(json_t *object, const char *list, int64_t limit);
