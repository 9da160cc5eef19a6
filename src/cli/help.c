#include "adapter/core.h"
#include "private.h"

#include <string.h>

enum { WIDTH = 100, HELP_COLUMN = 30 };

/* Continues a line that has reached `column`, and wraps to that column. */
static void print_wrapped(FILE *out, const char *text, int column) {
  for (int at = column; *text;) {
    int word = (int)strcspn(text, " \n");
    if (at > column && at + 1 + word > WIDTH)
      at = fprintf(out, "\n%*s", column, "") - 1;
    at += fprintf(out, "%s%.*s", at > column ? " " : "", word, text);
    text += word;
    if (*text == '\n')
      at = fprintf(out, "\n%*s", column, "") - 1;
    text += *text != '\0';
  }
  fputc('\n', out);
}

static void print_entry(FILE *out, const char *prefix, const char *name, const char *value,
                        const char *help) {
  int width = fprintf(out, "  %s%s %s", prefix, name, value ? value : "");
  if (width >= HELP_COLUMN)
    fprintf(out, "\n%*s", HELP_COLUMN, "");
  else
    fprintf(out, "%*s", HELP_COLUMN - width, "");
  print_wrapped(out, help, HELP_COLUMN);
}

static void print_settings(unsigned audiences) {
  for (const bf_setting *setting = bf_setting_table; setting->key; setting++) {
    if (!(setting->audience & audiences))
      continue;
    bf_buffer help = {0};
    bf_buffer_text(&help, setting->help);
    if (setting->fallback && setting->placeholder)
      bf_buffer_format(&help, " (default: %s)", setting->fallback);
    print_entry(stdout, "--", setting->key, setting->placeholder, help.data);
    bf_buffer_free(&help);
  }
}

void bf_print_overview(FILE *out) {
  fputs("benchfeed keeps the history of GPU-kernel leaderboards in PostgreSQL.\n\n"
        "Usage: benchfeed COMMAND [options]\n\nCommands:\n",
        out);
  for (const bf_command *const *command = bf_commands; *command; command++)
    print_entry(out, "", (*command)->name, (*command)->arguments, (*command)->summary);
  fputs("\nSources:\n", out);
  for (const bf_adapter *const *adapter = bf_adapters; *adapter; adapter++)
    if (!(*adapter)->configurable)
      print_entry(out, "", (*adapter)->name, NULL, (*adapter)->title);
  fputs("\nExamples:\n  benchfeed backfill --since 7d\n  benchfeed boards --user NAME\n  benchfeed show "
        "submission/17405\n\n"
        "Exit codes: 0 done, 1 incomplete or not found, 2 bad usage or configuration, 3 database unusable.\n"
        "`benchfeed COMMAND --help` has each command's options and examples; --version prints the version.\n",
        out);
}

void bf_print_command_help(const bf_command *command) {
  printf("Usage: benchfeed %s %s%s[options]\n\n%s.\n", command->name,
         command->arguments ? command->arguments : "", command->arguments ? " " : "", command->summary);
  if (command->details)
    print_wrapped(stdout, command->details, 0);
  if (command->options || command->audiences)
    puts("\nOptions:");
  for (const bf_option *option = command->options; option && option->name; option++)
    print_entry(stdout, "--", option->name, option->placeholder, option->help);
  print_settings(command->audiences);
  puts("\nCommon options:");
  print_entry(stdout, "--", "config", "FILE", "INI file (default: " BF_DEFAULT_CONFIG_FILE ", if it exists)");
  print_settings(BF_FOR_ALL);
  printf("\nExamples:\n  ");
  print_wrapped(stdout, command->examples, 2);
}
