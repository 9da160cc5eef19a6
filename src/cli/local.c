/* The command `local`, which starts and stops a PostgreSQL of the user's own and records it in the user's
 * configuration. That file need not exist yet, so the command loads the configuration itself. */
#include "db/local/local.h"
#include "private.h"

#include <string.h>
#include <sys/stat.h>

enum { LONGEST_NAME = 63 };

/* What the file says, whatever overrides it. */
static const char *value_in_file(const bf_config *config, const char *key) {
  const char *value = NULL;
  BF_EACH (each, config->assignments)
    if (each->is_in_file && each->setting == bf_setting_find(key))
      value = *each->value ? each->value : NULL;
  return value;
}

/* Sets `recorded` if the file names this database afterwards. /dev/null is a way to ask for no file. */
static bool record(bf_call *call, const bf_local *local, const char *file, bool *recorded, bf_error *error) {
  const char *database = value_in_file(&call->config, "database");
  struct stat status;
  *recorded = bf_text_equal(database, local->url);
  if (stat(file, &status) == 0 && !S_ISREG(status.st_mode))
    return true;
  if (database && !bf_local_has_moved(local, &call->arena, database))
    return true;
  *recorded = true;
  const bf_flag values[] = {{bf_setting_find("database"), local->url},
                            {bf_setting_find("local-dir"), local->dir}};
  return bf_config_record(file, values, call->path ? 2 : 1, error);
}

static json_t *describe(bf_call *call, const bf_local *local) {
  return json_pack("{ss? ss sb}", "url", local->url, "dir", bf_text_valid_copy(&call->arena, local->dir),
                   "was_running", local->was_running);
}

static int start(bf_call *call, bf_local *local, bf_error *error) {
  const char *file = bf_config_own_file(&call->arena, &call->input);
  bool recorded;
  if (!bf_local_start(local, &call->arena, error) || !record(call, local, file, &recorded, error))
    return 3;
  json_t *result = describe(call, local);
  json_object_set_new(result, "recorded", json_boolean(recorded));
  bf_print_result(call, result, "%s, with its data in %s.",
                  local->was_running ? "PostgreSQL is already running" : "Started PostgreSQL", local->dir);
  if (call->config.settings.json)
    return 0;
  const bf_assignment *in_force = bf_config_assignment(&call->config, NULL, bf_setting_find("database"));
  bool names_another = in_force && !bf_text_equal(in_force->value, local->url);
  if (names_another && !(recorded && in_force->is_in_file))
    bf_print_line("Commands still use the database that %s names. To use this one:", in_force->origin);
  else if (recorded)
    bf_print_line("Commands find it through %s. For other programs:", file);
  bf_print_line("export BENCHFEED_DATABASE='%s'", local->url);
  return 0;
}

static int stop(bf_call *call, bf_local *local, bf_error *error) {
  if (!bf_local_stop(local, &call->arena, error))
    return 3;
  if (local->was_running)
    bf_print_result(call, describe(call, local), "Stopped PostgreSQL. Its data stays in %s.", local->dir);
  else
    bf_print_result(call, describe(call, local), "No PostgreSQL is running in %s.", local->dir);
  return 0;
}

static bool check_arguments(const bf_call *call, bf_error *error) {
  const char *name = call->database_name, *dir = call->path;
  if (!bf_text_is_one_of(call->action, "start stop"))
    return BF_FAIL(error, BF_ERROR_USAGE, "write `benchfeed local start` or `benchfeed local stop`");
  if (!*name || strlen(name) > LONGEST_NAME || name[strspn(name, BF_URL_UNRESERVED)])
    return BF_FAIL(error, BF_ERROR_USAGE, "--name: write up to %d letters, digits, - and _", LONGEST_NAME);
  if (dir && (!*dir || strpbrk(dir, "\"\r\n") || !bf_text_is_utf8(dir)))
    return BF_FAIL(error, BF_ERROR_USAGE, "--dir: give a folder's name in UTF-8, without \" or a line break");
  return true;
}

static int run_local(bf_call *call, bf_error *error) {
  call->input.only_own_file = true;
  if (!check_arguments(call, error) || !bf_config_load(&call->config, &call->input, error))
    return 2;
  const bf_settings *settings = &call->config.settings;
  bf_log_configure((bf_log_format)settings->log_format, (bf_log_level)settings->log_level);
  bf_local local = {bf_text_or(call->path, settings->local_dir), call->database_name};
  if (!local.dir)
    local.dir = bf_user_folder(&call->arena, "XDG_DATA_HOME", ".local/share");
  if (bf_text_equal(call->action, "start"))
    return start(call, &local, error);
  return stop(call, &local, error);
}

/* clang-format off */
const bf_command bf_local_commands[] = {
  {{"local", "Start or stop a PostgreSQL of your own",
    "It needs no root, and only you can reach it. `start` creates what is missing, and records the database in "
    "your configuration unless that names one already. Run it again after a reboot.",
    "benchfeed local start\n"
    "benchfeed local start --dir /scratch/me/benchfeed\n"
    "benchfeed local stop",
    BF_PARAMETERS({"action", BF_TYPE_TEXT, BF_IN_CALL(action), BF_ARGUMENT, "start|stop"},
                  {"dir", BF_TYPE_TEXT, BF_IN_CALL(path), BF_OPTION, "DIR",
                   "Where the data is (default: the setting local-dir, else $XDG_DATA_HOME/benchfeed)"},
                  {"name", BF_TYPE_TEXT, BF_IN_CALL(database_name), BF_OPTION, "NAME", "The database's name",
                   "benchfeed"})},
   run_local, .skips_config = true},

  {{0}},
};
/* clang-format on */
