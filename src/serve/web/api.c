/* Answers the requests under /api: with a question's document, or with its rows as a stream. Those that can
 * take long run in lanes, so that however many or slow they are, the pages keep their threads. */
#include "private.h"
#include "read/estimate/estimate.h"

#include <microhttpd.h>
#include <string.h>

enum { PIECE_SIZE = 64 << 10 };

/* Each request in a lane may hold a connection to the database. */
static bf_http_lane exports = {4, BF_HOUR}, posts = {4, 2 * BF_MINUTE, BF_LARGEST_POST},
                    unpaged_lists = {8, 5 * BF_MINUTE};

bf_http_lane *bf_api_lane_of(const bf_http_request *request) {
  const char *path = bf_http_path(request);
  const bf_question *question = bf_is_api_path(path) ? bf_question_at(path) : NULL;
  if (!question)
    return NULL;
  if (question->answer_in_rows)
    return &exports;
  if (question->takes_traces)
    return &posts;
  BF_JSON_EACH (pair, bf_http_pairs(request))
    if (bf_text_equal(json_string_value(json_array_get(pair, 0)), BF_UNPAGED))
      return &unpaged_lists;
  return question->is_unpaged ? &unpaged_lists : NULL;
}

/* Takes the document over. */
static void send_json(json_t *document, bf_http_response *response) {
  response->content_type = "application/json";
  bf_buffer_resize(&response->body, 0);
  bf_json_write(&response->body, document, false);
  bf_buffer_char(&response->body, '\n');
  json_decref(document);
}

void bf_api_refuse(const bf_http_request *request, const char *cause, bf_http_response *response) {
  if (bf_is_api_path(bf_http_path(request)))
    send_json(json_pack("{si ss}", "status", (int)response->status, "error", cause), response);
}

static void send_mistake(const bf_route *route, const bf_error *error, bf_http_response *response) {
  json_t *mistake;
  if (error->kind == BF_ERROR_LIMIT)
    mistake = json_pack("{si ss}", "status", 413, "error", error->message);
  else
    mistake = bf_mistake_of(route, error);
  if (route->known.count)
    json_object_set_new(mistake, "known", json_array());
  BF_EACH (name, route->known)
    json_array_append_new(json_object_get(mistake, "known"), json_string(*name));
  response->status = (unsigned)bf_json_integer(mistake, "status");
  response->header = NULL;
  send_json(mistake, response);
}

static bool send_document(bf_pool *pool, const bf_route *route, bf_bytes body, bf_http_response *response,
                          bf_error *error) {
  bf_query query = route->query;
  bf_traces traces = {0};
  query.traces = &traces;
  json_t *document = NULL;
  if (!route->question->takes_traces ||
      (bf_traces_init(&traces, query.sources, error) && bf_traces_read_body(&traces, body, error)))
    document = bf_pool_ask(pool, route->question, &query, error);
  bf_traces_free(&traces);
  if (!document)
    return false;
  send_json(document, response);
  return true;
}

typedef struct {
  bf_http_request *request;
  bf_http_response *response;
  bf_row_writer writer;
  int64_t after, cursor;
  bool has_begun; /* the status has been sent */
} stream;

static bool send_row(void *context, json_t *row) {
  stream *self = context;
  bf_write_row(&self->writer, row, &self->response->body);
  if (self->response->body.size < PIECE_SIZE)
    return true;
  self->has_begun = true;
  self->response->header_number = BF_MAX(self->cursor, self->after);
  return bf_http_send(self->request, self->response);
}

/* An export ends its connection to the database, so it takes none from the pool. Once it has begun, an error
 * can only cut it off. */
static bool send_rows(const bf_pool *pool, const bf_route *route, bf_http_request *request,
                      bf_http_response *response, bf_error *error) {
  const bf_query *query = &route->query;
  bool is_csv = bf_text_equal(query->format, "csv");
  stream self = {request, response, {is_csv ? BF_CSV : BF_JSON_LINES, query->view}, query->after};
  response->content_type = is_csv ? "text/csv; charset=utf-8" : "application/x-ndjson";
  response->header = BF_CURSOR_HEADER;
  bf_db *db = bf_schema_open(&pool->options, error);
  bool is_whole = db && route->question->answer_in_rows(db, query, send_row, &self, &self.cursor, error);
  bf_db_close(db);
  if (is_whole)
    bf_write_end(&self.writer, &response->body);
  else if (error->kind == BF_ERROR_DB_DOWN || error->kind == BF_ERROR_DB_REFUSED)
    BF_LOG(BF_WARN, "db.lost", BF_TEXT("error", error->message));
  response->header_number = BF_MAX(self.cursor, self.after);
  response->is_cut = !is_whole && self.has_begun;
  return is_whole || self.has_begun;
}

static void send_openapi(const bf_http_request *request, bf_http_response *response) {
  if (!json_array_size(bf_http_pairs(request))) {
    send_json(bf_openapi(), response);
    return;
  }
  response->status = MHD_HTTP_BAD_REQUEST;
  bf_api_refuse(request, "unknown parameter; this route takes none", response);
}

void bf_api_answer(bf_pool *pool, const bf_query *base, bf_http_request *request,
                   bf_http_response *response) {
  if (strcmp(bf_http_path(request), BF_OPENAPI_PATH) == 0) {
    send_openapi(request, response);
    return;
  }
  bf_arena arena = {0};
  bf_error error = {0};
  bf_route route = {bf_http_path(request), *base, bf_http_pairs(request)};
  route.query.parameters = bf_http_parameters(request);
  route.query.fault = json_object();
  bool is_sent = bf_route_find(&route, &arena, &error);
  if (is_sent && route.question->answer_in_rows)
    is_sent = send_rows(pool, &route, request, response, &error);
  else if (is_sent)
    is_sent = send_document(pool, &route, bf_http_body(request), response, &error);
  if (!is_sent)
    send_mistake(&route, &error, response);
  json_decref(route.query.parameters);
  json_decref(route.query.fault);
  bf_arena_free(&arena);
}
