/* What a command asks of its call. */
#include "adapter/adapter.h"
#include "db/postgres/postgres.h"
#include "manifest/manifest.h"
#include "private.h"

#include <string.h>

void bf_call_free(bf_call *call) {
  bf_config_free(&call->config);
  bf_arena_free(&call->arena);
}

const char *bf_call_option(const bf_call *call, const char *name) {
  const char *value = NULL;
  BF_EACH (option, call->options)
    if (strcmp(option->name, name) == 0)
      value = option->value;
  return value;
}

bf_texts bf_call_options(bf_call *call, const char *name) {
  bf_texts values = {0};
  BF_EACH (option, call->options)
    if (strcmp(option->name, name) == 0)
      BF_PUSH(&call->arena, values, option->value);
  return values;
}

bool bf_call_time(const bf_call *call, const char *name, bf_time *time, bf_error *error) {
  const char *text = bf_call_option(call, name);
  if (!text || bf_time_parse_when(text, bf_time_now(), time, error))
    return true;
  bf_error_wrap(error, "--%s", name);
  return false;
}

bool bf_call_count(const bf_call *call, const char *name, int64_t *count, bf_error *error) {
  const char *text = bf_call_option(call, name);
  return !text || (bf_text_to_integer(text, count) && *count >= 0) ||
         BF_FAIL(error, BF_ERROR_USAGE, "--%s: '%s' is not a whole number, 0 or more", name, text);
}

bool bf_call_period(const bf_call *call, bf_period *period, bf_error *error) {
  *period = BF_ALL_TIME;
  return bf_call_time(call, "since", &period->since, error) &&
         bf_call_time(call, "until", &period->until, error) &&
         (period->since <= period->until || BF_FAIL(error, BF_ERROR_USAGE, "--since is later than --until"));
}

const char *bf_call_sources(bf_call *call) {
  if (!call->config.settings.sources)
    return NULL;
  json_t *names = json_array();
  BF_EACH (source, call->config.sources)
    if (source->selected)
      json_array_append_new(names, json_string(source->name));
  return bf_canonical_text_of_new(&call->arena, names);
}

bf_db_options bf_call_db_options(const bf_call *call, bool writes) {
  return (bf_db_options){call->config.settings.database, call->config.password, writes,
                         call->config.settings.timeout};
}

bf_db *bf_call_open_db(const bf_call *call, bool writes, bf_error *error) {
  bf_db_options options = bf_call_db_options(call, writes);
  return bf_schema_open(&options, error);
}
