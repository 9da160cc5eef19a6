/* Describes the routes under /api in OpenAPI 3.1, from the table of questions and the schemas of the answers.
 */
#include "private.h"
#include "read/estimate/estimate.h"

#define SCHEMAS "#/components/schemas/"

static json_t *parameter_of(bf_arena *arena, const bf_parameter *parameter, bool in_path) {
  const char *help = bf_phrase(arena, NULL, "%s[. Also called %s]", parameter->help, parameter->alias);
  return json_pack("{ss ss sb ss so}", "name", parameter->name, "in", in_path ? "path" : "query", "required",
                   in_path || parameter->place == BF_ARGUMENT, "description", help, "schema",
                   bf_parameter_schema(parameter));
}

static json_t *parameters_of(bf_arena *arena, const bf_question *question) {
  json_t *all = json_array();
  if (bf_path_parameter(question))
    json_array_append_new(all, parameter_of(arena, bf_path_parameter(question), true));
  bf_parameter_list in_query = bf_address_parameters(question, true, arena);
  BF_EACH (parameter, in_query)
    json_array_append_new(all, parameter_of(arena, *parameter, false));
  return all;
}

/* Takes the schema over. */
static json_t *json_response(const char *description, json_t *schema) {
  return json_pack("{ss s{s{so}}}", "description", description, "content", "application/json", "schema",
                   schema);
}

static json_t *number_header(const char *name, const char *description) {
  return json_pack("{s{ss s{ss}}}", name, "description", description, "schema", "type", "integer");
}

static json_t *rows_response(const bf_question *question) {
  return json_pack(
      "{ss so s{s{so} s{s{ss}}}}", "description",
      "The rows, as they are read. The schema is that of one line. An export that is cut off ends "
      "without its last chunk, which HTTP clients report as an error.",
      "headers", number_header(BF_CURSOR_HEADER, "The `after` of the next export"), "content",
      "application/x-ndjson", "schema", bf_answer_schema(question->schema, SCHEMAS), "text/csv", "schema",
      "type", "string");
}

static void add_error(json_t *responses, const char *status, const char *description) {
  json_object_set_new(responses, status,
                      json_response(description, json_pack("{ss}", "$ref", SCHEMAS "Error")));
}

static json_t *responses_of(const bf_question *question) {
  json_t *responses = json_object();
  if (question->answer_in_rows)
    json_object_set_new(responses, "200", rows_response(question));
  else
    json_object_set_new(responses, "200",
                        json_response("The answer", bf_answer_schema(question->schema, SCHEMAS)));
  add_error(responses, "400",
            "A parameter is unknown or wrong, a name is ambiguous, or a body has no traces");
  add_error(responses, "404", "Nothing has that name");
  if (question->takes_traces)
    add_error(responses, "413", "The body is past a limit");
  add_error(responses, "503", "The database cannot be used, or too many such requests are under way");
  json_object_set_new(json_object_get(responses, "503"), "headers",
                      number_header("Retry-After", "If the server is only busy, the seconds to wait"));
  return responses;
}

static json_t *traces_body(bf_arena *arena) {
  const char *description = bf_arena_format(
      arena,
      "The traces that the harness wrote, whatever the Content-Type: JSON Lines, an array or one trace, "
      "plain, gzip or Zstandard. At most %d MiB, also once decompressed. Nothing is stored.",
      BF_LARGEST_POST >> 20);
  return json_pack("{ss sb s{s{s{ss}} s{s{s[ss]}}}}", "description", description, "required", true, "content",
                   "application/x-ndjson", "schema", "type", "string", "application/json", "schema", "type",
                   "array", "object");
}

static json_t *operation_of(bf_arena *arena, const bf_question *question) {
  const char *command = question->is_only_page ? NULL : question->usage.name;
  const char *example = BF_JOIN(arena, "", BF_API_PREFIX, question->route, question->example);
  return json_pack(
      "{ss ss ss* ss sb so so* so}", "operationId", question->usage.name, "summary", question->usage.summary,
      "description", bf_phrase(arena, NULL, "As the command `%s`.", command), "x-example", example,
      "x-has-page", !question->has_no_page, "parameters", parameters_of(arena, question), "requestBody",
      question->takes_traces ? traces_body(arena) : NULL, "responses", responses_of(question));
}

static json_t *own_operation(void) {
  json_t *responses =
      json_pack("{so}", "200",
                json_response("This document", json_pack("{ss s[sss]}", "type", "object", "required",
                                                         "openapi", "info", "paths")));
  add_error(responses, "400", "A parameter was given");
  return json_pack("{ss ss ss so}", "operationId", "openapi", "summary",
                   "Describe these routes in OpenAPI 3.1", "x-example", BF_OPENAPI_PATH, "responses",
                   responses);
}

json_t *bf_openapi(void) {
  bf_arena arena = {0};
  json_t *paths = json_object();
  for (const bf_question *question = bf_questions; question->usage.name; question++) {
    const bf_parameter *in_path = bf_path_parameter(question);
    const char *path = bf_arena_format(&arena, BF_API_PREFIX "%s", question->route);
    if (in_path)
      path = bf_arena_format(&arena, "%s{%s}", path, in_path->name);
    json_object_set_new(
        paths, path,
        json_pack("{so}", question->takes_traces ? "post" : "get", operation_of(&arena, question)));
  }
  json_object_set_new(paths, BF_OPENAPI_PATH, json_pack("{so}", "get", own_operation()));
  bf_arena_free(&arena);
  return json_pack(
      "{ss s{ss ss ss} so s{so}}", "openapi", "3.1.0", "info", "title", "benchfeed", "version", BF_VERSION,
      "description",
      "The history of GPU-kernel leaderboards. Nothing here writes, and there is no login. Times are "
      "UTC. A later release may add members to any answer.",
      "paths", paths, "components", "schemas", bf_answer_schemas(SCHEMAS));
}
