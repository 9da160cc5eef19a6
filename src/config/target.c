/* A [notify NAME] section: where events are posted, and which. */
#include "config/config.h"

#include <string.h>

#define AT(member) offsetof(bf_target, member)
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-_"

enum { LONGEST_NAME = 64 };

static const bf_setting keys[] = {
    {"url", .offset = AT(url), .type = BF_VALUE_TEXT},
    {"url-file", .offset = AT(url_file), .type = BF_VALUE_TEXT},
    {"format", "json|slack|discord", .offset = AT(format), .type = BF_VALUE_CHOICE},
    {"user", .offset = AT(user), .type = BF_VALUE_TEXT},
    {"only-passed", .offset = AT(only_passed), .type = BF_VALUE_SWITCH},
    {"benchmark", .offset = AT(benchmark), .type = BF_VALUE_TEXT},
    {"source", .offset = AT(source), .type = BF_VALUE_TEXT},
    {"kinds", .offset = AT(kinds), .type = BF_VALUE_TEXT},
    {"secret-file", .offset = AT(secret_file), .type = BF_VALUE_TEXT},
    {0},
};

bf_target *bf_targets_add(bf_arena *arena, bf_targets *targets, const char *name, const char *origin,
                          bf_error *error) {
  name = bf_lower_case(arena, name);
  if (!*name || strlen(name) > LONGEST_NAME || name[strspn(name, NAME_CHARACTERS)]) {
    bf_error_set(error, BF_ERROR_USAGE, "write [notify NAME], with up to %d letters, digits, - and _",
                 LONGEST_NAME);
    return NULL;
  }
  BF_EACH (other, *targets) {
    if (strcmp(other->name, name) == 0) {
      bf_error_set(error, BF_ERROR_USAGE, "[notify %s] is at %s already", name, other->origin);
      return NULL;
    }
  }
  BF_PUSH(arena, *targets, (bf_target){name, origin});
  return &targets->items[targets->count - 1];
}

static const char *between_commas(bf_arena *arena, const char *words) {
  bf_buffer list = {0};
  for (size_t size; *(words += strspn(words, ", \t")); words += size) {
    size = strcspn(words, ", \t");
    bf_buffer_format(&list, "%s%.*s", list.size ? "," : "", (int)size, words);
  }
  return bf_buffer_finish(&list, arena);
}

bool bf_target_set(bf_arena *arena, bf_target *target, const char *key, const char *value, bf_error *error) {
  const bf_setting *setting = bf_setting_find_in(keys, key);
  if (!setting && bf_setting_find(key))
    return BF_FAIL(error, BF_ERROR_USAGE, "%s is not for a target: put it before the first section", key);
  if (!setting)
    return BF_FAIL(error, BF_ERROR_USAGE,
                   "unknown key '%.*s'; a target has url, url-file, format, user, only-passed, benchmark, "
                   "source, kinds and secret-file",
                   (int)BF_MIN(strcspn(key, ":/"), (size_t)100), key);
  if (setting->offset == AT(url) && !bf_url_is_http(value))
    return BF_FAIL(error, BF_ERROR_USAGE, "bad value for url: expected an http:// or https:// URL");
  if (setting->offset != AT(url) && setting->offset != AT(user) && strstr(value, "://"))
    return BF_FAIL(error, BF_ERROR_USAGE, "bad value for %s: a URL belongs under the key url", setting->key);
  if (setting->offset == AT(secret_file) && bf_text_starts_with(value, "whsec_"))
    return BF_FAIL(error, BF_ERROR_USAGE, "bad value for secret-file: expected a file that holds the secret");
  bool is_list = setting->offset == AT(kinds) || setting->offset == AT(source);
  if (is_list && *value && !*between_commas(arena, value))
    return BF_FAIL(error, BF_ERROR_USAGE, "bad value for %s: it names nothing", setting->key);
  if (is_list)
    value = between_commas(arena, bf_lower_case(arena, value));
  return bf_setting_parse(setting, value, target, error);
}

static const char *conflict(const bf_target *target) {
  if (target->url && target->url_file)
    return "has both url and url-file; keep one";
  if (target->only_passed && !target->user)
    return "has only-passed, which needs a user";
  if (target->only_passed && target->kinds && !strstr(target->kinds, "rank.changed") &&
      !strstr(target->kinds, "leader.changed"))
    return "has only-passed, which needs rank.changed or leader.changed among its kinds";
  return target->secret_file && target->format != BF_TARGET_JSON
             ? "has a secret-file, but only the format json is signed"
             : NULL;
}

bool bf_targets_check(const bf_targets *targets, bf_error *error) {
  BF_EACH (target, *targets)
    if (conflict(target))
      return BF_FAIL(error, BF_ERROR_USAGE, "%s: [notify %s] %s", target->origin, target->name,
                     conflict(target));
  return true;
}
