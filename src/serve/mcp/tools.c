/* The questions as tools. A tool takes its command's arguments and options, and answers with its command's
 * JSON. A model pays for every byte that it reads, so lists are short unless it asks for more. */
#include "private.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum { USUAL_LIMIT = 20, USUAL_SIZE = 16000, MOST_NOTES = 10 };

/* ---- Describing them ---- */

static bf_parameter_list parameters_of(const bf_question *tool, bf_arena *arena) {
  bf_parameter_list list = {0};
  BF_EACH_PARAMETER (parameter, &tool->usage) {
    bool is_page = parameter->member == BF_IN_QUERY(page);
    if (is_page || (parameter->place != BF_ADDRESS_OPTION && parameter->member != BF_IN_QUERY(follow)))
      BF_PUSH(arena, list, parameter);
  }
  BF_PUSH(arena, list, &bf_source_parameter);
  return list;
}

static json_t *input_schema(const bf_question *tool, bf_arena *arena) {
  json_t *properties = json_object(), *required = json_array();
  bf_parameter_list parameters = parameters_of(tool, arena);
  BF_EACH (each, parameters) {
    const bf_parameter *parameter = *each;
    const char *help = parameter->help;
    if (parameter->member == BF_IN_QUERY(limit))
      help = bf_arena_format(
          arena, "At most so many items of a list; 0 is all. Default: %d, or fewer if long", USUAL_LIMIT);
    json_t *schema = bf_parameter_schema(parameter);
    json_object_set_new(schema, "description", json_string(help));
    json_object_set_new(properties, parameter->name, schema);
    if (parameter->place == BF_ARGUMENT)
      json_array_append_new(required, json_string(parameter->name));
  }
  return json_pack("{ss so so sb}", "type", "object", "properties", properties, "required", required,
                   "additionalProperties", false);
}

json_t *bf_list_tools(void) {
  bf_arena arena = {0};
  json_t *tools = json_array();
  for (const bf_question *tool = bf_questions; tool->usage.name; tool++)
    if (tool->advice)
      json_array_append_new(
          tools, json_pack("{ss ss++ so so s{sb sb sb}}", "name", tool->usage.name, "description",
                           tool->usage.summary, ". ", tool->advice, "inputSchema", input_schema(tool, &arena),
                           "outputSchema", bf_answer_schema(tool->schema, NULL), "annotations",
                           "readOnlyHint", true, "destructiveHint", false, "openWorldHint", false));
  bf_arena_free(&arena);
  return tools;
}

const bf_question *bf_tool_named(const char *name) {
  for (const bf_question *tool = bf_questions; tool->usage.name; tool++)
    if (tool->advice && bf_text_equal(tool->usage.name, name))
      return tool;
  return NULL;
}

/* ---- Reading a call ---- */

typedef struct {
  bf_reader *reader;
  const bf_question *tool;
  bf_query query;
  bf_arena arena;
  bf_error error;
  bool has_limit;
} call;

/* A model may write 17405 for "17405" or the other way round, and one item for a list. */
static bool read_argument(call *self, const bf_parameter *parameter, const json_t *value) {
  if (json_is_array(value) && bf_takes_several(parameter)) {
    BF_JSON_EACH (item, value)
      if (!read_argument(self, parameter, item))
        return false;
    return json_array_size(value) || parameter->place != BF_ARGUMENT ||
           BF_FAIL(&self->error, BF_ERROR_USAGE, "the list is empty");
  }
  const char *text = json_string_value(value);
  if (json_is_number(value) || (json_is_boolean(value) && parameter->type == BF_TYPE_FLAG))
    text = bf_canonical_text(&self->arena, value);
  if (!text)
    return BF_FAIL(&self->error, BF_ERROR_USAGE, "its type is not the one in the tool's schema");
  if (!text[strspn(text, " \t")])
    return BF_FAIL(&self->error, BF_ERROR_USAGE, "the value is empty; leave it out if you mean none");
  return bf_parameter_read(parameter, text, &self->query, &self->arena, &self->error);
}

static bool refuse_unknown(call *self, bf_parameter_list known, json_t *arguments) {
  bf_texts names = {0};
  BF_EACH (parameter, known)
    BF_PUSH(&self->arena, names, (*parameter)->name);
  const char *name;
  json_t *value;
  json_object_foreach (arguments, name, value)
    if (bf_text_choice(name, names.items, names.count) < 0)
      return BF_FAIL(&self->error, BF_ERROR_USAGE, "unknown argument '%.100s'; %s takes %s", name,
                     self->tool->usage.name, bf_format_join(&self->arena, ", ", names.items, names.count));
  return true;
}

/* Standard input carries the protocol, and a pipe or a device could hold up every later call. */
static bool check_paths(call *self) {
  struct stat found, input;
  BF_EACH (path, self->query.paths) {
    bool exists = stat(*path, &found) == 0;
    bool is_input =
        exists && fstat(0, &input) == 0 && found.st_dev == input.st_dev && found.st_ino == input.st_ino;
    if (strcmp(*path, "-") == 0 || is_input || (exists && !S_ISREG(found.st_mode) && !S_ISDIR(found.st_mode)))
      return BF_FAIL(&self->error, BF_ERROR_USAGE, "paths: '%s' is neither a file nor a folder", *path);
  }
  return true;
}

static bool read_arguments(call *self, json_t *arguments) {
  bf_parameter_list known = parameters_of(self->tool, &self->arena);
  if (!refuse_unknown(self, known, arguments))
    return false;
  BF_EACH (each, known) {
    const json_t *value = bf_json_get(arguments, (*each)->name);
    if (!value && (*each)->place == BF_ARGUMENT)
      return BF_FAIL(&self->error, BF_ERROR_USAGE, "the argument %s is required", (*each)->name);
    if (value && !read_argument(self, *each, value)) {
      bf_error_wrap(&self->error, "%s", (*each)->name);
      return false;
    }
  }
  BF_EACH (each, known)
    if (bf_json_get(arguments, (*each)->name) && (*each)->check &&
        !(*each)->check(&self->query, &self->error))
      return false;
  self->has_limit = bf_json_get(arguments, "limit");
  if (self->query.page && self->has_limit && (!self->query.limit || self->query.limit > BF_LONGEST_LIST))
    return BF_FAIL(&self->error, BF_ERROR_USAGE, "with a page, the limit is from 1 to %d", BF_LONGEST_LIST);
  return check_paths(self) && bf_narrow_sources(&self->query, &self->arena, &self->error);
}

/* ---- Answering it ---- */

static const char *text_of(call *self, const json_t *document) {
  bf_buffer text = {0};
  bf_json_write(&text, document, false);
  return bf_buffer_finish(&text, &self->arena);
}

/* Without a limit from the caller, a long answer is asked for again with half the limit, for as long as that
 * helps, and then as the first of its pages. */
static json_t *ask(call *self) {
  bf_query *query = &self->query;
  bool may_shorten = !self->has_limit && bf_parameter_named(&self->tool->usage, "limit");
  if (may_shorten)
    query->limit = USUAL_LIMIT;
  json_t *document = bf_reader_ask(self->reader, self->tool, query, &self->error);
  if (!may_shorten || query->page)
    return document;
  bool has_pages = bf_parameter_named(&self->tool->usage, "page");
  bf_query shorter = *query;
  while (document && strlen(text_of(self, document)) > USUAL_SIZE && !shorter.page) {
    if (shorter.limit == 1 && !has_pages)
      break;
    shorter.page = shorter.limit == 1;
    shorter.limit = BF_MAX(shorter.limit / 2, 1);
    json_t *other = bf_reader_ask(self->reader, self->tool, &shorter, &self->error);
    bool helps = !other || strlen(text_of(self, other)) < strlen(text_of(self, document)) / 4 * 3;
    json_decref(helps ? document : other);
    if (helps) {
      document = other;
      *query = shorter;
    }
  }
  return document;
}

static void add_text(json_t *content, const char *text) {
  if (text)
    json_array_append_new(content, json_pack("{ss ss}", "type", "text", "text", text));
}

static void collect_warnings(json_t *part, json_t *found) {
  const char *key, *text = bf_json_text(part, "text");
  json_t *inner;
  if (text && bf_text_equal(bf_json_text(part, "tone"), bf_tone_names[BF_TONE_WARNING])) {
    if (bf_json_find_text(found, text) < 0 && json_array_size(found) < MOST_NOTES)
      json_array_append_new(found, json_string(text));
    return;
  }
  BF_JSON_EACH (item, part)
    collect_warnings(item, found);
  json_object_foreach (part, key, inner)
    if (strcmp(key, "table") != 0)
      collect_warnings(inner, found);
}

/* What a page would warn a person of, in its words. A command's layout would speak of flags too. */
static const char *warnings_in(call *self, const json_t *document) {
  bf_query as_page = self->query;
  as_page.page = BF_MAX(as_page.page, 1);
  json_t *sheet = bf_sheet_of(self->tool->lay_out, &as_page, document), *found = json_array();
  collect_warnings(sheet, found);
  const char *text = bf_phrase(&self->arena, NULL, "Warnings: %s", bf_format_list(&self->arena, found, " "));
  json_decref(found);
  json_decref(sheet);
  return text;
}

static const char *about_more(call *self, const json_t *document) {
  bool is_cut = bf_json_holds(document, "more");
  BF_JSON_EACH (group, bf_json_get(document, "groups"))
    is_cut |= bf_json_holds(group, "more");
  if (!is_cut)
    return NULL;
  return bf_arena_format(&self->arena,
                         "There is more than this, which has the limit %" PRId64 "%s. Narrow the "
                         "question, or raise the limit.",
                         self->query.limit, self->query.page ? " and is one page" : "");
}

json_t *bf_call_tool(bf_reader *reader, const bf_query *base, const bf_question *tool, json_t *arguments) {
  call self = {reader, tool, *base};
  json_t *document = read_arguments(&self, arguments) ? ask(&self) : NULL, *content = json_array();
  bool has_failed = !document;
  if (document) {
    add_text(content, text_of(&self, document));
    add_text(content, BF_JOIN(&self.arena, "\n", warnings_in(&self, document), about_more(&self, document)));
    has_failed = tool->takes_traces && !json_array_size(bf_json_get(document, "estimates"));
  } else {
    const char *advice = self.error.kind == BF_ERROR_NOT_FOUND ? "The tool `find` searches by words." : NULL;
    add_text(content, BF_JOIN(&self.arena, ". ", self.error.message, advice));
  }
  /* Calls may be hours apart. */
  bf_reader_close(reader);
  bf_arena_free(&self.arena);
  return json_pack("{so so* sb}", "content", content, "structuredContent", document, "isError", has_failed);
}
