/* Turns the descriptions in answers/ into JSON Schemas, for OpenAPI and for the Model Context Protocol.
 *
 *   Entry: One row of a board.          starts a type, or adds to one that another file has started
 *     ...OfParticipant                  takes in another type's members
 *     rank       int!     The rank      a member: its name, its type and what it means
 *     from,to    time     ...           several members alike
 *
 * A type is text, time, int, number, bool, object, any, another type's name, [T] for a list, or {T} for an
 * object whose members are all T. A member may be null or absent unless its type ends in `!`. An answer may
 * always have further members. */
#include "private.h"

#include <string.h>

typedef struct {
  const char *names, *type, *help;
} member;

typedef struct {
  const char *help;
  BF_LIST(member) members;
} described_type;

typedef struct {
  bf_arena arena;
  bf_map types;
  const char *prefix; /* of a reference to another type; NULL to say only that it is an object */
} descriptions;

static char *take_word(char **rest) {
  *rest += strspn(*rest, " ");
  char *word = *rest;
  *rest += strcspn(*rest, " ");
  if (**rest)
    *(*rest)++ = '\0';
  *rest += strspn(*rest, " ");
  return word;
}

static described_type *open_type(descriptions *all, char *line) {
  const char *name = strsep(&line, ":");
  described_type *type = bf_map_get(&all->types, name);
  if (!type) {
    type = BF_NEW(&all->arena, described_type);
    bf_map_put(&all->types, &all->arena, name, type);
  }
  if (line && *line)
    type->help = line + 1;
  return type;
}

static descriptions read_descriptions(const char *prefix) {
  descriptions all = {.prefix = prefix};
  for (const bf_embedded_file *file = bf_query_files; file->name; file++) {
    described_type *type = NULL;
    for (char *rest = bf_arena_text(&all.arena, file->text), *line; (line = strsep(&rest, "\n"));) {
      if (!*line || *line == '#')
        continue;
      if (*line != ' ') {
        type = open_type(&all, line);
      } else if (type) {
        const char *names = take_word(&line), *its_type = take_word(&line);
        BF_PUSH(&all.arena, type->members, (member){names, its_type, line});
      }
    }
  }
  return all;
}

static json_t *schema_of(descriptions *all, const char *type) {
  static const char *const plain[][2] = {{"text", "string"},
                                         {"int", "integer"},
                                         {"number", "number"},
                                         {"bool", "boolean"},
                                         {"object", "object"}};
  for (size_t i = 0; i < BF_COUNT(plain); i++)
    if (bf_text_equal(type, plain[i][0]))
      return json_pack("{ss}", "type", plain[i][1]);
  if (bf_text_equal(type, "any"))
    return json_object();
  if (bf_text_equal(type, "time"))
    return json_pack("{ss ss}", "type", "string", "format", "date-time");
  if (*type == '[' || *type == '{') {
    json_t *inner = schema_of(all, bf_arena_copy(&all->arena, type + 1, strlen(type) - 2));
    if (*type == '[')
      return json_pack("{ss so}", "type", "array", "items", inner);
    return json_pack("{ss so}", "type", "object", "additionalProperties", inner);
  }
  if (!all->prefix)
    return json_pack("{ss}", "type", "object");
  return json_pack("{ss+}", "$ref", all->prefix, type);
}

/* Takes the schema over. */
static json_t *or_null(json_t *schema) {
  if (bf_json_get(schema, "$ref"))
    return json_pack("{s[o {ss}]}", "anyOf", schema, "type", "null");
  json_object_set_new(schema, "type", json_pack("[O s]", bf_json_get(schema, "type"), "null"));
  return schema;
}

static void add_members(descriptions *all, const char *name, json_t *properties, json_t *required) {
  const described_type *type = bf_map_get(&all->types, name);
  if (!type)
    abort(); /* a slip in answers/, which the first test of any schema finds */
  BF_EACH (each, type->members) {
    if (bf_text_starts_with(each->names, "...")) {
      add_members(all, each->names + strlen("..."), properties, required);
      continue;
    }
    bool is_required = strchr(each->type, '!');
    json_t *schema = schema_of(all, bf_arena_copy(&all->arena, each->type, strcspn(each->type, "!")));
    if (!is_required)
      schema = or_null(schema);
    json_object_set_new(schema, "description", json_string(each->help));
    for (char *rest = bf_arena_text(&all->arena, each->names), *one; (one = strsep(&rest, ","));) {
      json_object_set(properties, one, schema);
      if (is_required && bf_json_find_text(required, one) < 0)
        json_array_append_new(required, json_string(one));
    }
    json_decref(schema);
  }
}

static json_t *object_schema(descriptions *all, const char *name) {
  json_t *properties = json_object(), *required = json_array();
  add_members(all, name, properties, required);
  const described_type *type = bf_map_get(&all->types, name);
  return json_pack("{ss ss* so so}", "type", "object", "description", type->help, "properties", properties,
                   "required", required);
}

json_t *bf_answer_schemas(const char *prefix) {
  descriptions all = read_descriptions(prefix);
  json_t *schemas = json_object();
  BF_EACH (entry, all.types)
    json_object_set_new(schemas, entry->key, object_schema(&all, entry->key));
  bf_arena_free(&all.arena);
  return schemas;
}

json_t *bf_answer_schema(const char *type, const char *prefix) {
  descriptions all = read_descriptions(prefix);
  json_t *schema =
      !prefix && bf_map_get(&all.types, type) ? object_schema(&all, type) : schema_of(&all, type);
  bf_arena_free(&all.arena);
  return schema;
}
