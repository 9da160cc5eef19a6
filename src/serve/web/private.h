#pragma once

#include "read/query/query.h"
#include "read/view/view.h"
#include "serve/web/web.h"

#include <jansson.h>
#include <pthread.h>

/* ---- feed.c ---- */

/* Events as an Atom feed. */

/* The document is bf_answer_events's. */
/* `origin` starts its links, and has no last slash. */
void bf_feed_write(bf_buffer *, const char *origin, const bf_query *, const json_t *document);

/* ---- pool.c ---- */

/* Database connections for the threads that answer requests. They are opened when needed, so that the site
 * starts without the database and recovers with it. */

enum { BF_POOL_SIZE = 8 };

typedef struct {
  bf_db_options options;
  pthread_mutex_t lock;
  bf_db *idle[BF_POOL_SIZE];
  size_t idle_count;
  int64_t failures; /* in a row */
} bf_pool;

void bf_pool_init(bf_pool *, bf_db_options);
void bf_pool_free(bf_pool *);
/* bf_ask, from at most BF_POOL_SIZE threads at once. It logs db.lost and db.restored. */
json_t *bf_pool_ask(bf_pool *, const bf_view *, const bf_query *, bf_error *);

/* ---- routes.c ---- */

/* From an address to the query that it asks. */

typedef enum { BF_AS_PAGE, BF_AS_JSON, BF_AS_FEED } bf_rendering;

typedef struct {
  bf_rendering rendering;
  const bf_view *view;
  bf_query query;
  const char *path, *stem; /* the address's, and the part of it before a name */
  const char *api_link;    /* the same query under /api/ */
  const char *unreadable;  /* the parameter that caused an error */
} bf_route;

/* `sources` are those that may be shown, as a JSON array, or NULL for all. The rendering is set even after an
 * error. The query borrows from the arguments. */
BF_MUST_CHECK bool bf_route_find(const char *path, json_t *parameters, const char *sources, bf_arena *,
                                 bf_route *, bf_error *);

/* The parameter that gave a member of the query, or NULL if the path did. Without a member, the one that may
 * have asked for a board that does not exist. */
const char *bf_route_parameter(const bf_route *, const char *member);

/* ---- mistakes.c ---- */

/* The way on from an address that has a mistake in it. A mistake is {status, error}, and where they are known
 * the `parameter` that holds it, what was `typed`, and the `candidates`, each with a `label` and a `link`. */

/* What a visitor may know of the route's error. The caller owns it. */
json_t *bf_mistake_of(bf_pool *, const bf_route *, const bf_error *);

/* A page of its own for a mistake. */
bf_layout bf_lay_out_mistake;
/* Puts an array of mistakes at the top of a page that was made without their parameters. */
void bf_add_mistakes(json_t *sheet, const json_t *mistakes);

/* ---- template.c ---- */

/* Fills the templates in assets/ from JSON, in a subset of Mustache: {{a.b}} is a value, always escaped;
 * {{#a}}...{{/a}} repeats for an array's items, enters an object, or tests any other value; {{^a}}...{{/a}}
 * is for what is absent; {{>file}} includes a template. Names are not looked up in enclosing objects. */

/* The text of a file in assets/, or NULL. */
const char *bf_asset(const char *name);
void bf_template_fill(bf_buffer *, const char *name, const json_t *values);
