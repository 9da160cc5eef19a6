/* Finds where the parts of JSON text begin and end by counting brackets, so it also works on damaged text. */
#include "base/json.h"

#include <ctype.h>
#include <string.h>

typedef struct {
  const char *at, *end;
} cursor;

/* The next byte that is not white space, or NUL. */
static char peek(cursor *in) {
  while (in->at < in->end && isspace((unsigned char)*in->at))
    in->at++;
  return (char)(in->at < in->end ? *in->at : 0);
}

static bool take(cursor *in, char wanted) {
  bool found = peek(in) == wanted;
  in->at += found;
  return found;
}

static void skip_string(cursor *in) {
  while (in->at < in->end && *in->at != '\n') {
    char next = *in->at++;
    if (next == '"')
      return;
    if (next == '\\' && in->at < in->end)
      in->at++;
  }
}

static bf_bytes take_value(cursor *in) {
  peek(in);
  const char *start = in->at;
  for (size_t depth = 0; in->at < in->end && (depth || !strchr(",]}", *in->at));) {
    char next = *in->at++;
    if (next == '"')
      skip_string(in);
    depth += next == '{' || next == '[';
    depth -= next == '}' || next == ']';
    if (!depth && strchr("\"]}", next))
      break;
  }
  return (bf_bytes){start, (size_t)(in->at - start)};
}

static bool take_members(bf_arena *arena, cursor *in, bf_json_parts *parts) {
  do {
    bf_json_part part = {"", take_value(in)};
    if (parts->shape == BF_OBJECT) {
      if (part.text.size < 2 || !take(in, ':'))
        return false;
      part.key = bf_arena_copy(arena, part.text.data + 1, part.text.size - 2);
      part.text = take_value(in);
    }
    if (!part.text.size || parts->list.count == BF_JSON_MAX_VALUES)
      return false;
    BF_PUSH(arena, parts->list, part);
  } while (take(in, ','));
  return take(in, parts->shape == BF_OBJECT ? '}' : ']') && !peek(in) && in->at == in->end;
}

/* It ends before the next line that opens an object, so that an object that was cut short does not swallow
 * the next. */
static bf_bytes take_object(cursor *in, cursor *line) {
  if (line->end <= in->at) {
    const char *next = memmem(in->at, (size_t)(in->end - in->at), "\n{", 2);
    line->end = next ? next : in->end;
  }
  line->at = in->at;
  bf_bytes object = take_value(line);
  in->at = line->at;
  return object;
}

/* Whatever follows the last object or array is one more part. */
static bf_json_parts series_of(bf_arena *arena, cursor in) {
  bf_json_parts parts = {BF_SERIES};
  cursor line = {in.at, in.at};
  while ((peek(&in) == '{' || peek(&in) == '[') && parts.list.count < BF_JSON_MAX_VALUES) {
    bf_bytes text = *in.at == '{' ? take_object(&in, &line) : take_value(&in);
    BF_PUSH(arena, parts.list, (bf_json_part){"", text});
  }
  if (in.at < in.end)
    BF_PUSH(arena, parts.list, (bf_json_part){"", {in.at, (size_t)(in.end - in.at)}});
  if (parts.list.count < 2)
    return (bf_json_parts){0};
  return parts;
}

bf_json_parts bf_json_parts_of(bf_arena *arena, bf_bytes text) {
  if (!text.size)
    return (bf_json_parts){0};
  cursor start = {text.data, text.data + text.size}, in = start;
  bf_json_parts parts = {BF_NO_PARTS};
  if (take(&in, '{'))
    parts.shape = BF_OBJECT;
  else if (take(&in, '['))
    parts.shape = BF_ARRAY;
  if (parts.shape && take_members(arena, &in, &parts))
    return parts;
  return series_of(arena, start);
}
