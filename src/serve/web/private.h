/* The way of a request: routes.c finds its question and reads its parameters, pool.c asks the database, and
 * site.c sends the answer through template.c, or api.c as JSON. If a step fails, mistakes.c says how to go
 * on. */
#pragma once

#include "http/http.h"
#include "read/questions/questions.h"
#include "serve/web/web.h"

#include <pthread.h>

/* Routes */

typedef enum { BF_AS_PAGE, BF_AS_JSON, BF_AS_FEED } bf_rendering;

typedef struct {
  const char *path;
  bf_query query;
  const json_t *pairs; /* under /api, all the parameters as they came */
  bf_rendering rendering;
  const bf_question *question;
  const char *stem;       /* the part of the path before a name */
  const char *api_link;   /* the same query under /api/ */
  const char *unreadable; /* the parameter that caused an error */
  bf_texts known;         /* if that one is unknown, those that the route takes */
} bf_route;

bool bf_is_api_path(const char *path);
/* The question whose page or JSON is at the path, or NULL. */
const bf_question *bf_question_at(const char *path);
/* Completes a route that has its path, and a query with the parameters as they were typed. The rendering is
 * set even after an error. */
BF_MUST_CHECK bool bf_route_find(bf_route *, bf_arena *, bf_error *);
/* The name under which the address gives one of the question's parameters after its `?`, or NULL. */
const char *bf_route_given(const bf_route *, const char *name);

/* Database connections */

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
/* bf_question_ask, from any thread. It logs db.lost and db.restored. */
json_t *bf_pool_ask(bf_pool *, const bf_question *, const bf_query *, bf_error *);

/* Mistakes. One is {status, error}, and where they are known the `parameter` that holds it, what was `typed`,
 * and the `candidates`, each with a `label` and a `link`. */

/* What a visitor may know of the route's error. The caller owns it. */
json_t *bf_mistake_of(const bf_route *, const bf_error *);
/* A page of its own for a mistake. */
bf_layout bf_lay_out_mistake;
/* Puts an array of mistakes at the top of a page that was made without their parameters. */
void bf_add_mistakes(json_t *sheet, const json_t *mistakes);

/* All that is under /api (api.c, openapi.c) */

#define BF_OPENAPI_PATH BF_API_PREFIX "/openapi.json"

void bf_api_answer(bf_pool *, const bf_query *base, bf_http_request *, bf_http_response *);
/* For a bf_http_service. */
bf_http_lane *bf_api_lane_of(const bf_http_request *);
void bf_api_refuse(const bf_http_request *, const char *cause, bf_http_response *);
/* The caller owns it. */
json_t *bf_openapi(void);

/* Templates */

/* The text of a file in assets/, or NULL. */
const char *bf_asset(const char *name);
void bf_template_fill(bf_buffer *, const char *name, const json_t *values);
