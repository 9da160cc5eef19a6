/* Finds the replies in a file. Usually the file is one reply. If no adapter recognises it, its parts are
 * offered in turn, since people also save replies in arrays, as JSON Lines, or inside an object with a URL
 * and a date. */

#include "private.h"

#include <ctype.h>
#include <string.h>

#define OTHER_LINES "it is JSON Lines, but of a kind that no source reads"

enum { DEEPEST = 4 };
/* After so many parts without a reply, the rest is taken to have none. */
enum { MOST_UNKNOWN_PARTS = 1000 };

typedef struct {
  bf_contents *found;
  bf_file file; /* its body is the part that is looked at */
  int depth;
  bf_saved_time saved;
} place;

/* How helpful a refusal is. From 2 on, the adapter knew what kind of file it was. */
static int weight_of(const bf_error *error) {
  if (error->kind == BF_ERROR_USAGE)
    return 3;
  if (error->kind == BF_ERROR_INVALID)
    return 2;
  return error->kind != BF_ERROR_NOT_FOUND;
}

static void keep_most_telling(bf_error *kept, const bf_error *other) {
  if (weight_of(other) > weight_of(kept))
    *kept = *other;
}

/* Invalid UTF-8 is accepted only in JSON Lines, where the adapter rejects just the bad lines. */
static bool ask(const place *at, bf_source *source, bool is_valid, bf_error *refusal) {
  bf_contents *self = at->found;
  bf_mapped_reply answer = {0};
  bool recognised = bf_recognise(&answer, source->adapter, &at->file, refusal);
  if (recognised && answer.rejects.count)
    recognised = BF_FAIL(refusal, BF_ERROR_INVALID, "%s", answer.rejects.items[0].reason);
  BF_EACH (task, answer.tasks)
    recognised &= is_valid || task->lines;
  for (size_t i = 0; recognised && i < answer.tasks.count; i++)
    BF_PUSH(&self->arena, self->list,
            (bf_content){NULL, source, bf_task_copy(&self->arena, &answer.tasks.items[i]),
                         at->depth ? at->file.body : (bf_bytes){0}, at->saved});
  bf_mapped_reply_free(&answer);
  return recognised;
}

static bool offer(const place *at, bf_error *error) {
  bf_error_set(error, BF_ERROR_NOT_FOUND, "not a reply or a file of any source that is read");
  bf_error encoding;
  bool is_valid =
      at->depth ? bf_text_check_part(at->file.body, &encoding) : bf_text_check(at->file.body, &encoding);
  const char *taker = NULL;
  bool is_table_refused = false;
  BF_EACH (source, *at->found->sources) {
    bf_error refusal = {BF_ERROR_NOT_FOUND};
    bool is_own = source->adapter->configurable, is_taken = ask(at, source, is_valid, &refusal);
    if (is_taken && !is_own)
      return true;
    if (is_taken && taker)
      return BF_FAIL(error, BF_ERROR_USAGE, "it fits both %s and %s; choose one with --source", taker,
                     source->adapter->name);
    if (is_taken)
      taker = source->adapter->name;
    else if (is_own && at->file.is_for_named_source && weight_of(&refusal) >= weight_of(error))
      *error = refusal;
    else if (!is_own)
      keep_most_telling(error, &refusal);
    is_table_refused |= is_own && at->file.is_for_named_source && refusal.kind == BF_ERROR_INVALID;
  }
  if (taker)
    return true;
  /* Such a refusal says more than the encoding would. */
  if (!is_valid && error->kind != BF_ERROR_USAGE && !is_table_refused)
    bf_error_set(error, BF_ERROR_INVALID, "%s", encoding.message);
  return false;
}

/* Within JSON, a line can end only between tokens. */
static bf_bytes as_json_lines(bf_arena *arena, const bf_json_parts *array) {
  bf_buffer lines = {0};
  BF_EACH (item, array->list) {
    for (const char *at = item->text.data; at < item->text.data + item->text.size; at++)
      bf_buffer_char(&lines, (char)(*at == '\n' || *at == '\r' ? ' ' : *at));
    bf_buffer_char(&lines, '\n');
  }
  size_t size = lines.size;
  return (bf_bytes){bf_buffer_finish(&lines, arena), size};
}

/* A reply may have been kept as the text of a string. */
static bf_bytes unquoted(bf_arena *arena, bf_bytes text) {
  bf_error ignored;
  if (*text.data != '"' || !bf_text_check_part(text, &ignored))
    return text;
  json_t *string = bf_json_read(text, BF_JSON_REPAIR, &ignored);
  if (json_is_string(string) && *json_string_value(string) == '{')
    text = bf_bytes_of(bf_arena_text(arena, json_string_value(string)));
  json_decref(string);
  return text;
}

static bool search(place, bf_error *);

/* An object's other members describe the reply. In a list, each item that is not a reply is reported. */
static bool search_parts(const place *at, const bf_json_parts *parts, bf_error *error) {
  bf_contents *self = at->found;
  size_t before = self->list.count, number = 0, known = 0, broken = 0;
  BF_EACH (part, parts->list) {
    place inner = {self, at->file, at->depth + 1, at->saved};
    inner.file.body = unquoted(&self->arena, part->text);
    inner.file.location = bf_arena_format(&self->arena, "%s#%zu", at->file.location, ++number);
    bf_error cause;
    if (search(inner, &cause)) {
      known++;
      continue;
    }
    if (cause.kind == BF_ERROR_USAGE || cause.kind == BF_ERROR_INVALID)
      keep_most_telling(error, &cause);
    broken += cause.kind == BF_ERROR_MALFORMED;
    if (cause.kind == BF_ERROR_USAGE || (!known && number == MOST_UNKNOWN_PARTS))
      break;
    if (parts->shape != BF_OBJECT || cause.kind == BF_ERROR_INVALID)
      BF_PUSH(&self->arena, self->list,
              (bf_content){bf_arena_format(&self->arena, "item %zu: %s", number, cause.message)});
  }
  if (known && error->kind != BF_ERROR_USAGE)
    return true;
  self->list.count = before;
  if (parts->shape == BF_SERIES && broken * 2 < number && weight_of(error) < 2)
    bf_error_set(error, BF_ERROR_NOT_FOUND, OTHER_LINES);
  return false;
}

static bool search(place at, bf_error *error) {
  bf_contents *self = at.found;
  size_t before = self->list.count;
  bool is_reply = offer(&at, error);
  if (!is_reply && (error->kind == BF_ERROR_USAGE || at.depth == DEEPEST))
    return false;
  bf_json_parts parts = bf_json_parts_of(&self->arena, at.file.body);
  if (parts.shape == BF_OBJECT)
    at.saved = bf_saved_time_of(&self->arena, &parts, is_reply, at.saved);
  for (size_t i = before; i < self->list.count; i++)
    self->list.items[i].saved = at.saved;
  if (is_reply)
    return true;
  if (parts.shape == BF_ARRAY && *parts.list.items->text.data == '{' && parts.list.count > 1) {
    place lines = {self, at.file, at.depth + 1, at.saved};
    lines.file.body = as_json_lines(&self->arena, &parts);
    bf_error cause;
    if (offer(&lines, &cause))
      return true;
    if (weight_of(&cause) >= 2)
      *error = cause;
  }
  return search_parts(&at, &parts, error);
}

static bool has_named_own_source(const bf_contents *self, const bf_file *file) {
  BF_EACH (source, *self->sources)
    if (source->adapter->configurable && file->is_for_named_source)
      return true;
  return false;
}

/* Whether a source without a section would take the file, or would miss only some columns in CSV. */
static bool looks_like_table(bf_bytes body) {
  if (!bf_table_type(bf_adapters))
    return false;
  bf_mapped_reply answer = {0};
  bf_error refusal = {0};
  const bf_adapter *table =
      bf_adapter_make(&answer.arena, bf_table_type(bf_adapters), "", &(bf_map){0}, &refusal);
  bool fits = bf_recognise(&answer, table, &(bf_file){"", body, .location = ""}, &refusal);
  bf_mapped_reply_free(&answer);
  return fits || (refusal.kind == BF_ERROR_INVALID && isalpha((unsigned char)*body.data));
}

bool bf_contents_find(bf_contents *self, const bf_file *file, bf_error *error) {
  if (search((place){self, *file, .saved.time = BF_NONE}, error))
    return true;
  if (!file->body.size)
    return BF_FAIL(error, BF_ERROR_INVALID, "it is empty");
  self->needs_source =
      weight_of(error) < 2 && !has_named_own_source(self, file) && looks_like_table(file->body);
  if (self->needs_source)
    return BF_FAIL(
        error, BF_ERROR_NOT_FOUND,
        "it looks like a table; to import it as timings of your own, give it a source, as in --source lab");
  /* One line looks like any JSON. */
  if (error->kind == BF_ERROR_NOT_FOUND && strcasestr(basename(file->location), ".jsonl"))
    bf_error_set(error, BF_ERROR_NOT_FOUND, OTHER_LINES);
  return false;
}
