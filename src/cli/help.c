/* --help, written from the tables of commands and settings. The man page, the shell's completion and the
 * manual's tables are in turn made from this text. */
#include "adapter/core.h"
#include "private.h"

#include <string.h>

enum { WIDTH = 100, HELP_COLUMN = 30 };

const char *bf_name_arguments(bf_arena *arena, const bf_usage *usage) {
  const char *all = NULL;
  BF_EACH_PARAMETER (parameter, usage) {
    const char *name = parameter->placeholder;
    if (bf_takes_several(parameter))
      name = bf_arena_format(arena, "%s...", name);
    if (parameter->place == BF_OPTIONAL_ARGUMENT)
      name = bf_arena_format(arena, "[%s]", name);
    if (bf_is_argument(parameter))
      all = BF_JOIN(arena, " ", all, name);
  }
  return bf_text_or(all, "");
}

/* Continues a line that has reached `column`, and wraps to that column. */
static void print_wrapped(FILE *out, const char *text, int column) {
  for (int at = column; *text;) {
    int word = (int)strcspn(text, " \n");
    if (at > column && at + 1 + word > WIDTH)
      at = fprintf(out, "\n%*s", column, "") - 1;
    if (at > column)
      at += fprintf(out, " ");
    at += fprintf(out, "%.*s", word, text);
    text += word;
    if (*text == '\n')
      at = fprintf(out, "\n%*s", column, "") - 1;
    if (*text)
      text++;
  }
  fputc('\n', out);
}

static void print_entry(FILE *out, const char *prefix, const char *name, const char *value,
                        const char *help) {
  int width = fprintf(out, "  %s%s %s", prefix, name, bf_text_or(value, ""));
  if (width >= HELP_COLUMN)
    fprintf(out, "\n%*s", HELP_COLUMN, "");
  else
    fprintf(out, "%*s", HELP_COLUMN - width, "");
  print_wrapped(out, help, HELP_COLUMN);
}

static void print_option(const char *prefix, const char *name, const char *placeholder, const char *help,
                         const char *fallback) {
  bf_arena arena = {0};
  if (fallback && placeholder)
    help = bf_arena_format(&arena, "%s (default: %s)", help, fallback);
  print_entry(stdout, prefix, name, placeholder, help);
  bf_arena_free(&arena);
}

static void print_settings(unsigned audiences) {
  for (const bf_setting *setting = bf_setting_table; setting->key; setting++)
    if (setting->audience & audiences)
      print_option("--", setting->key, setting->placeholder, setting->help, setting->fallback);
}

/* clang-format off */
static const struct {
  const char *title, *names;
} groups[] = {
  {"Collect results", "local backfill daemon import"},
  {"Look at them", "find boards board runs show why compare events"},
  {"Compete", "beat score"},
  {"Share them", "serve mcp notify export snapshot"},
  {"Correct them", "note retract reinstate"},
};
/* clang-format on */

static void print_command(const bf_command *command, bf_arena *arena, FILE *out) {
  print_entry(out, "", command->usage.name, bf_name_arguments(arena, &command->usage),
              command->usage.summary);
}

/* A group's title is indented less than its commands, which is how the man page and the completion tell them
 * apart. A command that no group names comes in the last. */
static void print_commands(const bf_commands *commands, bf_arena *arena, FILE *out) {
  const char *printed = NULL;
  for (size_t i = 0; i < BF_COUNT(groups); i++) {
    fprintf(out, " %s\n", groups[i].title);
    for (char *rest = bf_arena_text(arena, groups[i].names), *name; (name = strsep(&rest, " "));)
      BF_EACH (command, *commands)
        if (strcmp(command->usage.name, name) == 0)
          print_command(command, arena, out);
    printed = BF_JOIN(arena, " ", printed, groups[i].names);
  }
  fputs(" Maintain the archive\n", out);
  BF_EACH (command, *commands)
    if (!bf_text_is_one_of(command->usage.name, printed))
      print_command(command, arena, out);
}

void bf_print_overview(const bf_commands *commands, FILE *out) {
  bf_arena arena = {0};
  fputs("benchfeed keeps the history of GPU-kernel leaderboards in PostgreSQL.\n\n"
        "Usage: benchfeed COMMAND [options]\n\nCommands:\n",
        out);
  print_commands(commands, &arena, out);
  fputs("\nSources:\n", out);
  for (const bf_adapter *const *adapter = bf_adapters; *adapter; adapter++)
    if (!(*adapter)->configurable)
      print_entry(out, "", (*adapter)->name, NULL, (*adapter)->title);
  print_entry(out, "", "NAME", NULL, "A table of your own timings: benchfeed import FILE --source NAME");
  fputs("\nExamples:\n"
        "  benchfeed backfill --since 7d\n"
        "  benchfeed boards --user NAME\n"
        "  benchfeed show submission/17405\n\n"
        "Exit codes: 0 done, 1 incomplete or not found, 2 bad usage or configuration, 3 database unusable.\n"
        "`benchfeed COMMAND --help` has each command's options and examples, and `benchfeed help settings` "
        "all\n"
        "settings. --version prints the version.\n",
        out);
  bf_arena_free(&arena);
}

void bf_print_command_help(const bf_usage *usage) {
  bf_arena arena = {0};
  const char *arguments = bf_name_arguments(&arena, usage);
  printf("Usage: benchfeed %s %s%s[options]\n\n%s.\n", usage->name, arguments, *arguments ? " " : "",
         usage->summary);
  if (usage->details)
    print_wrapped(stdout, usage->details, 0);
  bool has_options = usage->audiences;
  BF_EACH_PARAMETER (parameter, usage)
    has_options |= bf_is_option(parameter);
  if (has_options)
    puts("\nOptions:");
  BF_EACH_PARAMETER (parameter, usage)
    if (bf_is_option(parameter))
      print_option("--", parameter->name, parameter->placeholder, parameter->help, parameter->fallback);
  print_settings(usage->audiences);
  puts("\nCommon options:");
  print_option("--", "config", "FILE", "INI file", BF_DEFAULT_CONFIG_FILES);
  print_settings(BF_FOR_ALL);
  printf("\nExamples:\n  ");
  print_wrapped(stdout, usage->examples, 2);
  bf_arena_free(&arena);
}

static void print_keys(const char *heading, bool per_source) {
  printf("\n%s:\n", heading);
  for (const bf_setting *setting = bf_setting_table; setting->key; setting++)
    if (setting->per_source == per_source)
      print_option("", setting->key, setting->placeholder, setting->help, setting->fallback);
}

void bf_print_settings_help(void) {
  print_wrapped(
      stdout,
      "A setting such as base-url is a key of the configuration file, the variable BENCHFEED_BASE_URL, "
      "and for the commands that use it the flag --base-url.",
      0);
  print_keys("Before any section", false);
  print_keys("For all sources or in one source's section", true);
}
