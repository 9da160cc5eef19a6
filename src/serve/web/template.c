/* Fills the templates in assets/ from JSON, in a subset of Mustache:
 *
 *   {{a.b}}          a value, always escaped
 *   {{~a.b}}         the same for a sentence, whose times and dates are kept from breaking across lines
 *   {{#a}}...{{/a}}  repeats for an array's items, enters an object, or tests any other value
 *   {{^a}}...{{/a}}  is for what is absent
 *   {{>file}}        includes a template
 *
 * Names are not looked up in enclosing objects. */
#include "private.h"
#include "web_files.h"

#include <ctype.h>
#include <string.h>

const char *bf_asset(const char *name) {
  for (const bf_embedded_file *file = bf_web_files; file->name; file++)
    if (strcmp(file->name, name) == 0)
      return file->text;
  return NULL;
}

/* XML allows neither these nor controls, and the overrides would reverse the text around a name. */
static bool is_unfit(int32_t c) {
  return (c < 0x20 && c != '\n' && c != '\t') || (c >= 0x7F && c <= 0x9F) || c == 0xFFFE || c == 0xFFFF ||
         (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

static void add_escaped(bf_buffer *out, bf_bytes part) {
  static const char *const entities[] = {
      ['"'] = "&quot;", ['&'] = "&amp;", ['\''] = "&#39;", ['<'] = "&lt;", ['>'] = "&gt;"};
  for (const char *text = part.data, *end = text + part.size; text < end;) {
    int32_t character = bf_text_next(&text, end);
    if (is_unfit(character))
      bf_text_add_character(out, BF_REPLACEMENT_CHARACTER);
    else if ((size_t)character < BF_COUNT(entities) && entities[character])
      bf_buffer_text(out, entities[character]);
    else
      bf_text_add_character(out, character);
  }
}

/* The size of the date, or of the number and its unit of time, that the text starts with. Otherwise 0. */
static size_t figure_size(const char *text) {
  static const char *const units[] = {" ns", " µs", " ms", " s"};
  if (strspn(text, "0123456789-") == strlen("2026-07-05") && text[4] == '-')
    return strlen("2026-07-05");
  size_t digits = strspn(text, "0123456789.");
  for (size_t i = 0; digits && i < BF_COUNT(units); i++) {
    size_t size = digits + strlen(units[i]);
    if (bf_text_starts_with(text + digits, units[i]) && !isalnum((unsigned char)text[size]))
      return size;
  }
  return 0;
}

static void add_sentence(bf_buffer *out, const char *sentence) {
  for (const char *at = sentence; *at;) {
    size_t figure = figure_size(at);
    /* A figure that stands alone has its line to itself. */
    if (figure && (at > sentence || at[figure])) {
      bf_buffer_format(out, "<span class=\"whole\">%.*s</span>", (int)figure, at);
      at += figure;
      continue;
    }
    size_t word = strcspn(at, " (+");
    word += at[word] != '\0';
    add_escaped(out, (bf_bytes){at, word});
    at += word;
  }
}

typedef struct {
  char sign; /* one of "#^/>~", or 0 for a value */
  char name[32];
  const char *start, *end;
} tag;

static bool find_tag(const char *text, tag *found) {
  const char *start = strstr(text, "{{");
  if (!start)
    return false;
  const char *close = strstr(start, "}}");
  if (!close)
    return false;
  *found = (tag){.start = start, .end = close + 2};
  const char *name = start + 2;
  if (strchr("#^/>~", *name))
    found->sign = *name++;
  memcpy(found->name, name, BF_MIN((size_t)(close - name), sizeof found->name - 1));
  return true;
}

static const char *skip_section(const char *text) {
  tag next;
  for (int depth = 1; depth && find_tag(text, &next); text = next.end)
    depth += (next.sign == '#' || next.sign == '^') - (next.sign == '/');
  return text;
}

static bool is_present(const json_t *value) {
  return value && !json_is_false(value) && !(json_is_array(value) && !json_array_size(value));
}

/* Fills up to the end of the text, or of the section that it starts in. */
static void fill(bf_buffer *out, const char *text, const json_t *values) {
  tag next;
  while (find_tag(text, &next)) {
    const json_t *value = bf_json_at(values, next.name);
    bf_buffer_add(out, text, (size_t)(next.start - text));
    text = next.end;
    if (next.sign == '#' || next.sign == '^')
      text = skip_section(text);
    if (next.sign == '/')
      return;
    if (next.sign == '>') {
      bf_template_fill(out, next.name, values);
    } else if (!next.sign) {
      add_escaped(out, bf_bytes_of(bf_text_or(json_string_value(value), "")));
    } else if (next.sign == '~') {
      add_sentence(out, bf_text_or(json_string_value(value), ""));
    } else if (next.sign == '#' && json_is_array(value)) {
      BF_JSON_EACH (item, value)
        fill(out, next.end, item);
    } else if (is_present(value) == (next.sign == '#')) {
      fill(out, next.end, json_is_object(value) ? value : values);
    }
  }
  bf_buffer_text(out, text);
}

void bf_template_fill(bf_buffer *out, const char *name, const json_t *values) {
  fill(out, bf_asset(name), values);
}
