/* Asks a `benchfeed serve`. Nothing that it sends is passed on as it came: a document is parsed, checked
 * against its schema and laid out here, and rows are parsed and written anew. */
#include "http/http.h"
#include "private.h"
#include "read/estimate/estimate.h"

#include <string.h>

#define LONGEST_WAIT (10 * BF_SECOND)

typedef struct {
  const bf_settings *settings;
  bf_bytes body; /* to post */
  bf_error *error;
  bf_buffer text; /* the reply, or of rows the line that has begun */

  bf_row_visitor visit; /* NULL for a document */
  void *context;
  bool has_enough; /* the visitor wants no more */
  int64_t cursor;
} request;

static bool pass_row(request *self) {
  bf_error cause;
  json_t *row = bf_json_read(bf_buffer_bytes(&self->text), BF_JSON_TRUSTED, &cause);
  bool is_row = json_is_object(row);
  self->has_enough = is_row && !self->visit(self->context, row);
  json_decref(row);
  bf_buffer_resize(&self->text, 0);
  if (!is_row)
    return BF_FAIL(self->error, BF_ERROR_DB_DOWN, "it sent a line that is not a row");
  return !self->has_enough;
}

static bool take(void *context, const bf_exchange_head *head, bf_bytes bytes) {
  request *self = context;
  bool is_rows = self->visit && head->status == 200 && head->number != BF_NONE;
  while (bytes.size) {
    bf_bytes line = bf_bytes_take_line(&bytes);
    if (self->text.size + line.size > (size_t)self->settings->max_reply_size)
      return BF_FAIL(self->error, BF_ERROR_LIMIT, "its answer is larger than max-reply-size");
    bf_buffer_add(&self->text, line.data, line.size);
    if (is_rows && line.data[line.size - 1] == '\n' && !pass_row(self))
      return false;
  }
  return true;
}

static bool refuse(request *self, long status) {
  bf_error ignored;
  json_t *reply = bf_json_read(bf_buffer_bytes(&self->text), BF_JSON_REPAIR, &ignored);
  const char *cause = bf_json_text(reply, "error");
  bf_error_kind kind = BF_ERROR_DB_DOWN;
  if (cause && status == 400)
    kind = BF_ERROR_USAGE;
  else if (cause && status == 404)
    kind = BF_ERROR_NOT_FOUND;
  else if (status == 413)
    kind = BF_ERROR_LIMIT;
  if (cause)
    bf_error_set(self->error, kind, "%s", cause);
  else if (status / 100 == 3)
    bf_error_set(self->error, kind, "HTTP %ld, a redirect: give the final URL", status);
  else
    bf_error_set(self->error, kind, "HTTP %ld, which is not an answer of benchfeed", status);
  json_decref(reply);
  return false;
}

/* The server knows nothing of this command's --source but what the address says. */
static const char *url_of(const bf_reader *reader, const bf_question *question, bf_query query,
                          bf_arena *arena) {
  json_t *sources = bf_json_read_text(query.sources);
  query.source = bf_format_list(arena, sources, ",");
  query.format = NULL;
  json_decref(sources);
  int size = (int)strlen(reader->server);
  while (reader->server[size - 1] == '/')
    size--;
  return bf_arena_format(arena, "%.*s%s", size, reader->server, bf_api_address(question, &query, arena));
}

/* True for a whole reply with the status 200. A server that is busy is asked again. */
static bool send_request(request *self, const char *url) {
  bf_exchange exchange = {.url = url,
                          .ca_file = self->settings->ca_file,
                          .body = self->body,
                          .patience = self->settings->timeout,
                          .header = BF_CURSOR_HEADER,
                          .take = take,
                          .context = self};
  for (int64_t tries = 0;; tries++) {
    bf_exchange_head head;
    bf_buffer_resize(&self->text, 0);
    if (!bf_exchange_run(&exchange, &head, self->error)) {
      if (self->error->kind == BF_ERROR_SYSTEM)
        self->error->kind = BF_ERROR_DB_DOWN;
      return self->has_enough;
    }
    self->cursor = head.number;
    if (head.status == 200)
      return true;
    bool is_busy = (head.status == 503 || head.status == 429) && head.retry_after > 0;
    if (!is_busy || head.retry_after > LONGEST_WAIT || tries >= self->settings->retries)
      return refuse(self, head.status);
    if (!bf_sleep(head.retry_after + bf_jitter(head.retry_after)))
      return bf_may_go_on(self->error);
  }
}

static bool has_type(const json_t *value, const json_t *schema) {
  const char *type = bf_json_text(schema, "type");
  if (bf_text_equal(type, "array"))
    return json_is_array(value);
  if (bf_text_equal(type, "object"))
    return json_is_object(value);
  if (bf_text_equal(type, "boolean"))
    return json_is_boolean(value);
  if (bf_text_equal(type, "string"))
    return json_is_string(value);
  return json_is_number(value);
}

/* Whether it has what every answer to the question has. The layouts do without all the rest. */
static bool is_answer(const bf_question *question, const json_t *document) {
  json_t *schema = bf_answer_schema(question->schema, NULL);
  bool fits = has_type(document, schema);
  BF_JSON_EACH (required, bf_json_get(schema, "required")) {
    const char *name = json_string_value(required);
    fits &= has_type(bf_json_get(document, name), bf_json_get(bf_json_get(schema, "properties"), name));
  }
  json_decref(schema);
  return fits;
}

static json_t *read_answer(request *self, const bf_question *question) {
  json_t *document = bf_json_read(bf_buffer_bytes(&self->text), BF_JSON_TRUSTED, self->error);
  if (is_answer(question, document))
    return document;
  json_decref(document);
  bf_error_set(self->error, BF_ERROR_DB_DOWN, "its reply is not an answer of benchfeed");
  return NULL;
}

static void name_server(const bf_reader *reader, bf_arena *arena, bf_error *error) {
  bf_error_wrap(error, "%s", bf_url_for_display(arena, reader->server));
}

json_t *bf_server_ask(const bf_reader *reader, const bf_question *question, const bf_query *query,
                      bf_error *error) {
  bf_arena arena = {0};
  bf_buffer body = {0};
  if (question->takes_traces)
    bf_traces_pack(query->traces, &body);
  request self = {&reader->config->settings, bf_buffer_bytes(&body), error};
  json_t *document = NULL;
  if (body.size > BF_LARGEST_POST)
    bf_error_set(error, BF_ERROR_LIMIT, "the traces' figures pass its limit of %d MiB; score fewer at once",
                 BF_LARGEST_POST >> 20);
  else if (send_request(&self, url_of(reader, question, *query, &arena)))
    document = read_answer(&self, question);
  if (!document)
    name_server(reader, &arena, error);
  bf_buffer_free(&self.text);
  bf_buffer_free(&body);
  bf_arena_free(&arena);
  return document;
}

bool bf_server_rows(const bf_reader *reader, const bf_question *question, const bf_query *query,
                    bf_row_visitor visit, void *context, int64_t *cursor, bf_error *error) {
  bf_arena arena = {0};
  request self = {&reader->config->settings, .error = error, .visit = visit, .context = context};
  bool is_whole = send_request(&self, url_of(reader, question, *query, &arena));
  if (is_whole && self.cursor == BF_NONE)
    is_whole = BF_FAIL(error, BF_ERROR_DB_DOWN, "its reply is not an export of benchfeed");
  if (is_whole && self.text.size)
    is_whole = BF_FAIL(error, BF_ERROR_DB_DOWN, "the export was cut short within a row");
  if (!is_whole)
    name_server(reader, &arena, error);
  *cursor = self.cursor;
  bf_buffer_free(&self.text);
  bf_arena_free(&arena);
  return is_whole;
}
