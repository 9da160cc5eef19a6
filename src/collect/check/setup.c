/* The list of findings, and the checks of our own side: the configuration and the database. */
#include "check_files.h"
#include "private.h"
#include "serve/notify/notify.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define HARMLESS_CLOCK_DIFFERENCE (30 * BF_SECOND)

void bf_findings_add(bf_findings *findings, bf_severity severity, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = bf_vformat(format, arguments);
  va_end(arguments);
  bf_buffer valid = {0};
  const char *rest = text;
  for (const char *at; findings->secret && (at = strstr(rest, findings->secret));
       rest = at + strlen(findings->secret)) {
    bf_text_add_valid(&valid, (bf_bytes){rest, (size_t)(at - rest)});
    bf_buffer_text(&valid, "***");
  }
  bf_text_add_valid(&valid, bf_bytes_of(rest));
  free(text);
  BF_PUSH(&findings->arena, findings->list,
          (bf_check_finding){severity, bf_buffer_finish(&valid, &findings->arena)});
}

void bf_findings_add_clock(bf_findings *findings, bf_duration ahead) {
  if (llabs(ahead) < 2 * BF_SECOND)
    bf_findings_add(findings, BF_FINE, "its clock agrees with this host's");
  else
    bf_findings_add(findings, llabs(ahead) > HARMLESS_CLOCK_DIFFERENCE ? BF_CAUTION : BF_FINE,
                    "its clock is %s %s this host's", bf_duration_format(llabs(ahead)).text,
                    ahead > 0 ? "ahead of" : "behind");
}

bool bf_findings_are_ok(const bf_findings *findings) {
  BF_EACH (finding, findings->list)
    if (finding->severity == BF_PROBLEM)
      return false;
  return true;
}

/* ---- The configuration ---- */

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
    if (setting->type == BF_VALUE_DATABASE)
      value = show_database(arena, value);
    else if (strstr(value, "://"))
      value = bf_url_for_display(arena, value);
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
                    target->url ? "its section" : bf_text_or(target->url_file, "a credential"));
}

void bf_check_config(const bf_config *config, bf_findings *findings) {
  bf_findings_add(findings, BF_FINE, "the file is %s",
                  bf_text_or(config->file, "absent: " BF_DEFAULT_CONFIG_FILES));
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

void bf_check_sources_of_targets(const bf_config *config, bool may_connect, bf_findings *findings) {
  bf_db_options options = bf_db_options_from(config, false);
  bf_db *db = NULL;
  BF_EACH (target, config->targets) {
    if (!target->source || bf_config_has_source(config, target->source))
      continue;
    bf_error error;
    if (may_connect)
      db = bf_schema_open(&options, &error);
    may_connect = false;
    if (!db)
      bf_findings_add(
          findings, BF_CAUTION,
          "[notify %s] has the source '%s', which is not configured; it gets nothing unless you import "
          "under that name",
          target->name, target->source);
    else if (!bf_check_target_source(db, config, target, &error))
      bf_findings_add(findings, BF_PROBLEM, "%s", error.message);
  }
  bf_db_close(db);
}

/* ---- The database ---- */

typedef struct {
  bf_arena *arena;
  const char *description;
  bf_duration clock_ahead;
  bool is_read_only, may_migrate, has_plpgsql;
  const char *unreadable, *unwritable; /* one such table */
} server;

static bool read_server(bf_record *record, void *context) {
  server *self = context;
  self->description = bf_arena_text(self->arena, bf_record_text(record));
  self->clock_ahead = bf_record_time(record) - bf_time_now();
  self->is_read_only = bf_record_boolean(record);
  self->may_migrate = bf_record_boolean(record);
  self->has_plpgsql = bf_record_boolean(record);
  self->unreadable = bf_arena_text(self->arena, bf_record_text(record));
  self->unwritable = bf_arena_text(self->arena, bf_record_text(record));
  return true;
}

static void add_schema(const server *found, int64_t version, bf_findings *findings) {
  int64_t latest = bf_schema_latest();
  if (version != latest && !found->has_plpgsql)
    bf_findings_add(
        findings, BF_PROBLEM,
        "this role may not use the language plpgsql, which creating or migrating the schema needs");
  else if (version == latest && found->may_migrate)
    bf_findings_add(findings, BF_FINE, "the schema is up to date");
  else if (version == latest)
    bf_findings_add(findings, BF_CAUTION,
                    "the schema is up to date; this role does not own it, and could not migrate it");
  else if (!version && found->may_migrate)
    bf_findings_add(findings, BF_FINE, "there is no schema yet; the first writer will create it");
  else if (!version)
    bf_findings_add(
        findings, BF_PROBLEM,
        "there is no schema yet, and this role may not create it; grant it CREATE on the database");
  else
    bf_findings_add(findings, found->may_migrate ? BF_CAUTION : BF_PROBLEM,
                    "the schema has version %" PRId64 " of %" PRId64 "; %s", version, latest,
                    found->may_migrate ? "the next writer will migrate it, so take a backup"
                                       : "this role does not own it, and cannot migrate it");
}

static void add_rights(const server *found, int64_t version, bf_findings *findings) {
  if (found->unreadable)
    bf_findings_add(findings, BF_PROBLEM, "this role may not read benchfeed.%s", found->unreadable);
  else if (found->is_read_only)
    bf_findings_add(findings, BF_PROBLEM,
                    "it is a standby or read-only: enough for the pages, not for polling");
  else if (found->unwritable)
    bf_findings_add(findings, BF_PROBLEM,
                    "this role may not write benchfeed.%s: enough for the pages, not for polling",
                    found->unwritable);
  else if (version)
    bf_findings_add(findings, BF_FINE, "this role may read and write every table");
}

static bool examine(bf_db *db, bf_findings *findings, bf_error *error) {
  server found = {&findings->arena};
  int64_t version;
  if (!bf_db_query(db, bf_sql_check_server, NULL, read_server, &found, error))
    return false;
  bf_findings_add(findings, BF_FINE, "connected to %s%s", found.description,
                  bf_db_is_pooled(db) ? ", through a pooler" : "");
  bf_findings_add_clock(findings, found.clock_ahead);
  if (!bf_schema_version(db, &version, error))
    return false;
  add_schema(&found, version, findings);
  add_rights(&found, version, findings);
  return true;
}

void bf_check_database(const bf_db_options *options, bf_findings *findings) {
  bf_db_options wanted = *options;
  bf_error error;
  /* Of several hosts the primary counts. Without one, a standby still has something to tell. */
  wanted.writes = true;
  bf_db *db = bf_db_open(&wanted, &error);
  if (!db) {
    wanted.writes = false;
    db = bf_db_open(&wanted, &error);
  }
  if (!db || !examine(db, findings, &error))
    bf_findings_add(findings, BF_PROBLEM, "%s", error.message);
  bf_db_close(db);
}
