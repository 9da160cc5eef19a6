/* Moves one member from a struct to JSON text, or from a JSON object to a struct, as the codec says. A fault
 * is noted in the codec, so that callers can list their fields without checking each. */
#include "adapter/core.h"
#include "private.h"

#include <inttypes.h>
#include <string.h>

void bf_field_expect(bf_fields fields, bool holds, const char *key, const char *problem) {
  if (!holds && !fields.codec->fault.kind)
    bf_error_set(&fields.codec->fault, BF_ERROR_INVALID, "%s %s", bf_text_or(key, "an item"), problem);
}

/* Writes all that comes before a value, and returns where that goes. No key needs escapes. */
static bf_buffer *put_key(bf_fields fields, const char *key) {
  bf_buffer *out = &fields.codec->text;
  if (out->size && !strchr("{[\n", out->data[out->size - 1]))
    bf_buffer_char(out, ',');
  if (key) {
    bf_buffer_char(out, '"');
    bf_buffer_text(out, key);
    bf_buffer_text(out, "\":");
  }
  return out;
}

static void put_text(bf_fields fields, const char *key, const char *text) {
  if (text)
    bf_text_add_quoted(put_key(fields, key), text);
}

/* False if the text is NULL or not JSON. */
static bool put_json(bf_fields fields, const char *key, const char *text) {
  json_t *value = bf_json_read_text(text);
  if (!value)
    return false;
  bf_json_write(put_key(fields, key), value, false);
  json_decref(value);
  return true;
}

static json_t *get(bf_fields fields, const char *key, bf_need need) {
  json_t *value = fields.object;
  if (key)
    value = bf_json_get(value, key);
  bf_field_expect(fields, value || need == BF_OPTIONAL, key, "is missing");
  return value;
}

static const char *get_text(bf_fields fields, const char *key, bf_need need) {
  const json_t *value = get(fields, key, need);
  const char *text = json_string_value(value);
  bf_field_expect(fields, !value || (text && strlen(text) == json_string_length(value)), key, "is not text");
  return text;
}

void bf_field_text(bf_fields fields, const char *key, const char **text, bf_need need) {
  if (fields.codec->writes)
    put_text(fields, key, *text);
  else
    *text = bf_arena_text(fields.codec->arena, get_text(fields, key, need));
}

void bf_field_key(bf_fields fields, const char *key, const char **text, bf_need need) {
  bf_field_text(fields, key, text, need);
  bf_field_expect(fields, !*text || strlen(*text) <= BF_MAX_KEY_BYTES, key, "is too long");
}

void bf_field_url(bf_fields fields, const char *key, const char **url) {
  bf_field_text(fields, key, url, BF_OPTIONAL);
  bool is_web = !*url || bf_text_starts_with(*url, "https://") || bf_text_starts_with(*url, "http://");
  bf_field_expect(fields, is_web, key, "is not a web address");
}

void bf_field_integer(bf_fields fields, const char *key, int64_t *integer, bf_need need) {
  if (fields.codec->writes) {
    if (*integer != BF_NONE)
      bf_buffer_format(put_key(fields, key), "%" PRId64, *integer);
    return;
  }
  const json_t *value = get(fields, key, need);
  bf_field_expect(fields, !value || json_is_integer(value), key, "is not a whole number");
  *integer = value ? json_integer_value(value) : BF_NONE;
}

void bf_field_number(bf_fields fields, const char *key, double *number) {
  if (fields.codec->writes) {
    if (isfinite(*number))
      bf_canonical_add_number(put_key(fields, key), *number);
    return;
  }
  const json_t *value = get(fields, key, BF_OPTIONAL);
  bf_field_expect(fields, !value || json_is_number(value), key, "is not a number");
  *number = bf_json_as_number(value);
  /* An earlier release stored any figure. */
  if (!bf_is_plausible(key, *number))
    *number = NAN;
}

void bf_field_flag(bf_fields fields, const char *key, bool *flag) {
  if (fields.codec->writes) {
    if (*flag)
      bf_buffer_text(put_key(fields, key), "true");
    return;
  }
  const json_t *value = get(fields, key, BF_OPTIONAL);
  bf_field_expect(fields, !value || json_is_boolean(value), key, "is not true or false");
  *flag = json_is_true(value);
}

void bf_field_digest(bf_fields fields, const char *key, bf_digest *digest, bf_need need) {
  if (fields.codec->writes) {
    if (bf_digest_is_set(*digest))
      put_text(fields, key, bf_digest_format(*digest).text);
    return;
  }
  const char *text = get_text(fields, key, need);
  *digest = bf_digest_parse(text);
  bf_field_expect(fields, !text || bf_digest_is_set(*digest), key, "is not a digest");
}

static void time_field(bf_fields fields, const char *key, bf_time *time, bf_need need) {
  if (fields.codec->writes) {
    if (*time != BF_NONE)
      put_text(fields, key, bf_time_format(*time, 6).text);
    return;
  }
  const char *text = get_text(fields, key, need);
  *time = BF_NONE;
  bf_field_expect(fields, !text || bf_time_parse(text, time), key, "is not a time");
}

void bf_field_time(bf_fields fields, const char *key, bf_time *time) {
  time_field(fields, key, time, BF_OPTIONAL);
}

void bf_field_reading(bf_fields fields, const char *key, bf_time *time, bf_need need) {
  time_field(fields, key, time, need);
  fields.codec->newest_reading = BF_MAX(fields.codec->newest_reading, *time);
}

void bf_field_json(bf_fields fields, const char *key, const char **text) {
  if (fields.codec->writes) {
    put_json(fields, key, *text);
    return;
  }
  *text = bf_canonical_text(fields.codec->arena, get(fields, key, BF_OPTIONAL));
}

void bf_field_facts(bf_fields fields, const char *key, const char **text) {
  if (!fields.codec->writes)
    (void)bf_check_bounds(&(bf_benchmark){0}, get(fields, key, BF_OPTIONAL), &(bf_error){0});
  bf_field_json(fields, key, text);
}

int bf_field_choice(bf_fields fields, const char *key, int choice, const char *const *names, size_t count) {
  if (fields.codec->writes) {
    put_text(fields, key, names[choice]);
    return choice;
  }
  choice = bf_text_choice(get_text(fields, key, BF_REQUIRED), names, count);
  bf_field_expect(fields, choice >= 0, key, "is not a known value");
  return BF_MAX(choice, 0);
}

/* Canonical text differs from what bf_json_write makes of it only in how characters are escaped. */
static bool is_plain_ascii(bf_bytes text) {
  unsigned char others = 0;
  for (size_t i = 0; i < text.size; i++) {
    unsigned char byte = (unsigned char)text.data[i];
    others |= (byte < ' ') | (byte > '~') | (byte == '\\');
  }
  return !others;
}

/* A body that has its digest is the canonical text that was sealed, so most need no parsing. */
static bool put_body(bf_fields fields, const char *key, const bf_manifest *manifest) {
  bf_bytes body = bf_bytes_of(bf_text_or(manifest->body, ""));
  if (!bf_digest_equal(bf_digest_of_bytes(body), manifest->digest))
    return false;
  if (!is_plain_ascii(body))
    return put_json(fields, key, body.data);
  bf_buffer_add(put_key(fields, key), body.data, body.size);
  return true;
}

void bf_field_manifest(bf_fields fields, const char *key, const bf_manifest *manifest) {
  bf_buffer *out = &fields.codec->text;
  bool is_whole = put_body(fields, key, manifest) && out->data[out->size - 1] == '}';
  if (is_whole) {
    bf_buffer_resize(out, out->size - 1);
    is_whole = put_json(fields, "metadata", manifest->metadata);
    bf_field_close_object(fields);
  }
  if (!is_whole)
    bf_field_expect(fields, false, bf_digest_format(manifest->digest).text,
                    "is damaged; run `benchfeed verify`");
}

bf_fields bf_field_object(bf_fields fields, const char *key) {
  if (!fields.codec->writes)
    return (bf_fields){fields.codec, get(fields, key, BF_REQUIRED)};
  bf_buffer_char(put_key(fields, key), '{');
  return fields;
}

void bf_field_close_object(bf_fields object) {
  if (object.codec->writes)
    bf_buffer_char(&object.codec->text, '}');
}

size_t bf_field_array(bf_fields fields, const char *key, size_t count) {
  if (fields.codec->writes) {
    if (count)
      bf_buffer_char(put_key(fields, key), '[');
    return count;
  }
  const json_t *array = get(fields, key, BF_OPTIONAL);
  bf_field_expect(fields, !array || json_is_array(array), key, "is not a list");
  return json_array_size(array);
}

bf_fields bf_field_open_item(bf_fields fields, const char *key, size_t index, bool is_object) {
  if (!fields.codec->writes)
    return (bf_fields){fields.codec, json_array_get(json_object_get(fields.object, key), index)};
  return is_object ? bf_field_object(fields, NULL) : fields;
}

void bf_field_close_item(bf_fields fields, bool is_object, bool is_last) {
  if (is_object)
    bf_field_close_object(fields);
  if (is_last && fields.codec->writes)
    bf_buffer_char(&fields.codec->text, ']');
}
