#include "config/config.h"
#include "collect/check/check.h"
#include "serve/notify/notify.h"

#include <string.h>

/* As keywords, without those that libpq marks as secret. */
static const char *show_database(bf_arena *arena, const char *text) {
  PQconninfoOption *options = PQconninfoParse(text, NULL);
  if (!options)
    return text; /* a database's name */
  bf_buffer shown = {0};
  for (const PQconninfoOption *option = options; option->keyword; option++)
    if (option->val)
      bf_buffer_format(&shown, "%s%s=%s", shown.size ? " " : "", option->keyword,
                       *option->dispchar == '*' ? "***" : option->val);
  PQconninfoFree(options);
  return bf_buffer_finish(&shown, arena);
}

static void add_settings(const bf_config *config, const bf_source_config *source, bf_findings *findings) {
  bf_arena *arena = &findings->arena;
  const char *section = source ? bf_arena_format(arena, "%s: ", source->name) : "";
  for (const bf_setting *setting = bf_setting_table; setting->key; setting++) {
    const bf_assignment *given = bf_config_assignment(config, source, setting);
    bool is_base_url = source && setting->offset == offsetof(bf_settings, base_url);
    if (setting->per_source != (source != NULL) || (!given && !is_base_url))
      continue;
    const char *value = given ? given->value : source->settings.base_url;
    value = setting->type == BF_VALUE_DATABASE ? show_database(arena, value)
            : strstr(value, "://")             ? bf_url_for_display(arena, value)
                                               : value;
    bf_findings_add(findings, BF_FINE, "%s%s = %s (%s)", section, setting->key, value,
                    given ? given->origin : "the default");
  }
}

/* A target's URL is its secret, host and all. */
static void check_targets(const bf_config *config, bf_findings *findings) {
  bf_error error;
  if (!bf_notify_check(config, &error)) {
    bf_findings_add(findings, BF_PROBLEM, "%s", error.message);
    return;
  }
  BF_EACH (target, config->targets)
    bf_findings_add(findings, BF_FINE,
                    "[notify %s] (%s) has its URL from %s; `benchfeed notify --test` tries it", target->name,
                    target->origin,
                    target->url        ? "its section"
                    : target->url_file ? target->url_file
                                       : "a credential");
}

void bf_check_config(const bf_config *config, bf_findings *findings) {
  bf_findings_add(findings, BF_FINE, "the file is %s",
                  config->file ? config->file : "absent: " BF_DEFAULT_CONFIG_FILE);
  add_settings(config, NULL, findings);
  if (config->password)
    bf_findings_add(findings, BF_FINE, "the database's password is read from %s", config->password_file);
  BF_EACH (source, config->sources) {
    if (!source->selected)
      continue;
    add_settings(config, source, findings);
    if (source->settings.token)
      bf_findings_add(findings, BF_FINE, "%s: a token is sent, from %s", source->name, source->token_origin);
  }
  bf_error error;
  if (!bf_config_check_ca_files(config, &error))
    bf_findings_add(findings, BF_PROBLEM, "%s", error.message);
  check_targets(config, findings);
}
