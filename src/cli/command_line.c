/* Reads the command line: the command, its parameters, and the settings, which may stand before the command
 * or after it. */
#include "adapter/core.h"
#include "http/http.h"
#include "private.h"
#include "serve/notify/notify.h"

#include <getopt.h>
#include <string.h>

/* What getopt_long returns for a word that is no option, and for the first of ours. */
enum { POSITIONAL = 1, LONG_OPTION = 256 };

typedef BF_LIST(struct option) option_list;

static void add_commands(bf_call *call, const bf_command *table) {
  for (const bf_command *command = table; command->usage.name; command++)
    BF_PUSH(&call->arena, call->commands, *command);
}

static void list_commands(bf_call *call) {
  add_commands(call, bf_collect_commands);
  for (const bf_question *question = bf_questions; question->usage.name; question++)
    if (!question->is_only_page)
      BF_PUSH(&call->arena, call->commands, bf_command_of(question));
  add_commands(call, bf_correct_commands);
  add_commands(call, bf_serve_commands);
  add_commands(call, bf_local_commands);
  add_commands(call, bf_check_commands);
  add_commands(call, bf_archive_commands);
}

static const bf_usage *usage_of(const bf_call *call) {
  static const bf_usage no_command = {0};
  if (!call->command)
    return &no_command;
  return &call->command->usage;
}

static void offer(bf_call *call, option_list *list, const char *name, bool takes_value) {
  BF_EACH (known, *list)
    if (strcmp(known->name, name) == 0)
      return;
  BF_PUSH(&call->arena, *list, (struct option){name, takes_value, NULL, LONG_OPTION + (int)list->count});
}

/* Every command takes the fetching settings, so that one set of flags suits all calls in a script. Each
 * takes --server too, if only to say why it cannot use it. */
static option_list list_options(bf_call *call) {
  const bf_usage *usage = usage_of(call);
  option_list list = {0};
  BF_EACH_PARAMETER (parameter, usage)
    if (bf_is_option(parameter))
      offer(call, &list, parameter->name, parameter->type != BF_TYPE_FLAG);
  for (const bf_setting *setting = bf_setting_table; setting->key; setting++)
    if (setting->audience & (BF_FOR_ALL | BF_FOR_FETCHING | BF_FOR_ASKING | usage->audiences))
      offer(call, &list, setting->key, setting->placeholder);
  offer(call, &list, "config", true);
  offer(call, &list, "help", false);
  offer(call, &list, "version", false);
  BF_PUSH(&call->arena, list, (struct option){0});
  return list;
}

static void take_option(bf_call *call, const char *name, const char *value) {
  const bf_parameter *parameter = bf_parameter_named(usage_of(call), name);
  if (!value)
    value = "true";
  if (parameter)
    BF_PUSH(&call->arena, call->given, (bf_given){parameter, value});
  else if (strcmp(name, "config") == 0)
    call->input.file = value;
  else if (strcmp(name, "help") == 0)
    call->wants_help = true;
  else if (strcmp(name, "version") == 0)
    call->wants_version = true;
  else
    BF_PUSH(&call->arena, call->input.flags, (bf_flag){bf_setting_find(name), value});
}

/* Errors here never repeat a value, which may hold a password. */
static bool take_word(bf_call *call, const char *word, bf_error *error) {
  if (call->command) {
    BF_PUSH(&call->arena, call->arguments, word);
    return true;
  }
  if (strcmp(word, "help") == 0) {
    call->wants_help = true;
    return true;
  }
  if (call->wants_help && strcmp(word, "settings") == 0) {
    call->wants_settings = true;
    return true;
  }
  BF_EACH (command, call->commands)
    if (strcmp(command->usage.name, word) == 0)
      call->command = command;
  if (call->command)
    return true;
  return BF_FAIL(error, BF_ERROR_USAGE, "unknown command '%.*s'; `benchfeed --help` lists them",
                 (int)strcspn(word, ":="), word);
}

static bool refuse_option(bf_call *call, const char *word, bool lacks_value, bf_error *error) {
  const char *help = BF_JOIN(&call->arena, " ", "benchfeed", usage_of(call)->name, "--help");
  int length = (int)strcspn(word, "=");
  if (lacks_value)
    return BF_FAIL(error, BF_ERROR_USAGE, "the option %.*s needs a value; see `%s`", length, word, help);
  return BF_FAIL(error, BF_ERROR_USAGE, "unknown option %.*s; see `%s`", length, word, help);
}

static bool refuse_arguments(bf_call *call, const char *too, bf_error *error) {
  const char *arguments = bf_name_arguments(&call->arena, usage_of(call));
  if (!*arguments)
    arguments = "[options]";
  return BF_FAIL(error, BF_ERROR_USAGE, "too %s arguments; usage: benchfeed %s %s", too, usage_of(call)->name,
                 arguments);
}

/* Hands the arguments to the positional parameters in order. One that takes several takes all the rest. */
static bool assign_arguments(bf_call *call, bf_error *error) {
  size_t next = 0;
  BF_EACH_PARAMETER (parameter, usage_of(call)) {
    if (parameter->place == BF_ARGUMENT && next == call->arguments.count)
      return refuse_arguments(call, "few", error);
    while (bf_is_argument(parameter) && next < call->arguments.count) {
      BF_PUSH(&call->arena, call->given, (bf_given){parameter, call->arguments.items[next++]});
      if (!bf_takes_several(parameter))
        break;
    }
  }
  if (next < call->arguments.count)
    return refuse_arguments(call, "many", error);
  return true;
}

bool bf_call_parse(bf_call *call, int argc, char **argv, bf_error *error) {
  list_commands(call);
  call->input.adapters = bf_adapters;
  option_list list = list_options(call);
  opterr = 0;
  for (int at = optind, found; (found = getopt_long(argc, argv, "-:h", list.items, NULL)) != -1;
       at = optind) {
    if (found == '?' || found == ':')
      return refuse_option(call, argv[at], found == ':', error);
    if (found == 'h')
      call->wants_help = true;
    else if (found != POSITIONAL)
      take_option(call, list.items[found - LONG_OPTION].name, optarg);
    else if (!take_word(call, optarg, error))
      return false;
    else if (!call->arguments.count)
      list = list_options(call); /* the word was the command, which has options of its own */
  }
  for (; optind < argc; optind++)
    if (!take_word(call, argv[optind], error))
      return false;
  return call->wants_help || call->wants_version || assign_arguments(call, error);
}

/* The sources named by --source, as a JSON array, or NULL for all that the database has. */
static const char *named_sources(bf_call *call) {
  if (!call->config.settings.sources)
    return NULL;
  json_t *names = json_array();
  BF_EACH (source, call->config.sources)
    if (source->selected)
      json_array_append_new(names, json_string(source->name));
  return bf_canonical_text_of_new(&call->arena, names);
}

/* The setting `server` counts for the commands that only ask, unless the flag --database alone is given. */
static bool choose_reader(bf_call *call, bf_error *error) {
  const char *flag = bf_call_flag(call, "server");
  bool only_asks = usage_of(call)->audiences & BF_FOR_ASKING;
  if (flag && !only_asks)
    return BF_FAIL(error, BF_ERROR_USAGE,
                   "%s cannot use --server: a server only answers questions, such as board, score or export",
                   usage_of(call)->name);
  call->reader.config = &call->config;
  if (only_asks && (flag || !bf_call_flag(call, "database")))
    call->reader.server = call->config.settings.server;
  if (call->reader.server)
    bf_fetch_init();
  return true;
}

/* A filter that is blank, as from a variable that is not set, must not pass for no filter. */
static bool read_given(bf_call *call, const bf_given *given, bf_error *error) {
  bool is_filter = call->command->question && given->parameter->place != BF_ARGUMENT;
  if (!bf_parameter_read(given->parameter, given->text, call, &call->arena, error))
    return false;
  if (is_filter && !given->text[strspn(given->text, " \t")])
    return BF_FAIL(error, BF_ERROR_USAGE, "the value is empty");
  return true;
}

bool bf_call_read_values(bf_call *call, bf_error *error) {
  call->fetched_at = BF_NONE;
  call->query = BF_QUERY;
  call->query.sources = named_sources(call);
  call->query.report_url = call->config.settings.report_url;
  call->query.public_url = call->config.settings.public_url;
  call->query.config = &call->config;
  call->query.ask_targets = bf_notify_status;
  call->query.as_command = true;
  BF_EACH (flag, call->input.flags)
    if (flag->setting->type == BF_VALUE_NAMES && !flag->value[strspn(flag->value, ", \t")])
      return BF_FAIL(error, BF_ERROR_USAGE, "--%s: '%s' names nothing", flag->setting->key, flag->value);
  if (!choose_reader(call, error))
    return false;
  bf_read_fallbacks(usage_of(call), call, &call->arena);
  BF_EACH (given, call->given) {
    if (!read_given(call, given, error)) {
      bf_error_wrap(error, "%s%s", bf_is_option(given->parameter) ? "--" : "", given->parameter->name);
      return false;
    }
  }
  if (call->query.period.since > call->query.period.until)
    return BF_FAIL(error, BF_ERROR_USAGE, "--since is later than --until");
  BF_EACH (given, call->given)
    if (given->parameter->check && !given->parameter->check(&call->query, error))
      return false;
  return true;
}

bool bf_call_has(const bf_call *call, const char *name) {
  BF_EACH (given, call->given)
    if (strcmp(given->parameter->name, name) == 0)
      return true;
  return false;
}

const char *bf_call_flag(const bf_call *call, const char *key) {
  const char *value = NULL;
  BF_EACH (flag, call->input.flags)
    if (strcmp(flag->setting->key, key) == 0)
      value = flag->value;
  return value;
}
