/* The command line. Settings may stand before the command or after it. */
#include "adapter/core.h"
#include "private.h"

#include <getopt.h>
#include <string.h>

enum { POSITIONAL = 1, LONG_OPTION = 256 };

typedef BF_LIST(struct option) option_list;

static void offer(bf_call *call, option_list *list, const char *name, bool takes_value) {
  BF_EACH (known, *list)
    if (strcmp(known->name, name) == 0)
      return;
  BF_PUSH(&call->arena, *list, (struct option){name, takes_value, NULL, LONG_OPTION + (int)list->count});
}

static const bf_option *own_option(const bf_command *command, const char *name) {
  for (const bf_option *option = command ? command->options : NULL; option && option->name; option++)
    if (strcmp(option->name, name) == 0)
      return option;
  return NULL;
}

/* Every command takes the fetching settings, so that one set of flags suits all calls in a script. */
static option_list list_options(bf_call *call) {
  const bf_command *command = call->command;
  unsigned audiences = BF_FOR_ALL | BF_FOR_FETCHING | (command ? command->audiences : 0);
  option_list list = {0};
  for (const bf_option *option = command ? command->options : NULL; option && option->name; option++)
    offer(call, &list, option->name, option->placeholder);
  for (const bf_setting *setting = bf_setting_table; setting->key; setting++)
    if (setting->audience & audiences)
      offer(call, &list, setting->key, setting->placeholder);
  offer(call, &list, "config", true);
  offer(call, &list, "help", false);
  offer(call, &list, "version", false);
  BF_PUSH(&call->arena, list, (struct option){0});
  return list;
}

static void take_option(bf_call *call, const char *name, const char *value) {
  if (own_option(call->command, name))
    BF_PUSH(&call->arena, call->options, (bf_given_option){name, value ? value : ""});
  else if (strcmp(name, "config") == 0)
    call->input.file = value;
  else if (strcmp(name, "help") == 0)
    call->wants_help = true;
  else if (strcmp(name, "version") == 0)
    call->wants_version = true;
  else
    BF_PUSH(&call->arena, call->input.flags, (bf_flag){bf_setting_find(name), value ? value : "true"});
}

static bool take_word(bf_call *call, const char *word, bf_error *error) {
  if (call->command) {
    BF_PUSH(&call->arena, call->arguments, word);
    return true;
  }
  if (strcmp(word, "help") == 0) {
    call->wants_help = true;
    return true;
  }
  for (const bf_command *const *command = bf_commands; *command && !call->command; command++)
    call->command = strcmp((*command)->name, word) == 0 ? *command : NULL;
  return call->command ||
         BF_FAIL(error, BF_ERROR_USAGE, "unknown command '%.*s'; `benchfeed --help` lists them",
                 (int)strcspn(word, ":="), word);
}

/* Never repeats a value, which may hold a password. */
static bool refuse_option(const bf_call *call, const char *word, bool lacks_value, bf_error *error) {
  return BF_FAIL(error, BF_ERROR_USAGE, "%s %.*s%s; see `benchfeed %s%s--help`",
                 lacks_value ? "the option" : "unknown option", (int)strcspn(word, "="), word,
                 lacks_value ? " needs a value" : "", call->command ? call->command->name : "",
                 call->command ? " " : "");
}

static bool check_argument_count(const bf_call *call, bf_error *error) {
  const bf_command *command = call->command;
  if (call->wants_help || call->wants_version || !command)
    return true;
  if (call->arguments.count >= command->least_arguments && call->arguments.count <= command->most_arguments)
    return true;
  return BF_FAIL(error, BF_ERROR_USAGE, "too %s arguments; usage: benchfeed %s %s",
                 call->arguments.count < command->least_arguments ? "few" : "many", command->name,
                 command->arguments ? command->arguments : "[options]");
}

bool bf_call_parse(bf_call *call, int argc, char **argv, bf_error *error) {
  call->input.adapters = bf_adapters;
  option_list list = list_options(call);
  opterr = 0;
  for (int at = optind, found; (found = getopt_long(argc, argv, "-:h", list.items, NULL)) != -1;
       at = optind) {
    if (found == '?' || found == ':')
      return refuse_option(call, argv[at], found == ':', error);
    if (found != POSITIONAL)
      take_option(call, found == 'h' ? "help" : list.items[found - LONG_OPTION].name, optarg);
    else if (!take_word(call, optarg, error))
      return false;
    else if (!call->arguments.count)
      list = list_options(call);
  }
  for (; optind < argc; optind++)
    if (!take_word(call, argv[optind], error))
      return false;
  return check_argument_count(call, error);
}
