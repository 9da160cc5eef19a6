/* The program: reads the command line and the configuration, runs one command, and reports its error. */
#include "private.h"

#include <signal.h>

/* An error in the settings must already come in the format that they ask for. */
static void guess_log_format(const bf_call *call) {
  const char *format = bf_call_flag(call, "log-format");
  if (!format)
    format = getenv("BENCHFEED_LOG_FORMAT");
  bf_log_configure(bf_text_equal(format, "json") ? BF_LOG_JSON : BF_LOG_TEXT, BF_INFO);
}

static int run(bf_call *call, int argc, char **argv, bf_error *error) {
  bool parsed = bf_call_parse(call, argc, argv, error);
  const bf_command *command = call->command;
  guess_log_format(call);
  if (!parsed)
    return 2;
  if (call->wants_version) {
    puts("benchfeed " BF_VERSION);
    return 0;
  }
  if (call->wants_help) {
    if (command)
      bf_print_command_help(&command->usage);
    else if (call->wants_settings)
      bf_print_settings_help();
    else
      bf_print_overview(&call->commands, stdout);
    return 0;
  }
  if (!command) {
    bf_print_overview(&call->commands, stderr);
    return 2;
  }
  call->input.for_polling = command->usage.audiences & BF_FOR_FETCHING;
  if (!command->skips_config) {
    call->input.for_pages = command->usage.audiences & BF_FOR_PAGES;
    if (!bf_config_load(&call->config, &call->input, error))
      return 2;
    bf_log_configure((bf_log_format)call->config.settings.log_format,
                     (bf_log_level)call->config.settings.log_level);
  }
  if (!bf_call_read_values(call, error))
    return 2;
  return command->run(call, error);
}

int main(int argc, char **argv) {
  bf_call call = {0};
  bf_error error = {0};
  /* A reader or a server that hangs up is dealt with where the write fails. */
  signal(SIGPIPE, SIG_IGN);
  int code = run(&call, argc, argv, &error);
  if (error.kind || !bf_output_finish(&error)) {
    bf_print_error(&error);
    code = bf_error_exit_code(&error);
  }
  bf_reader_close(&call.reader);
  bf_config_free(&call.config);
  bf_arena_free(&call.arena);
  return code;
}
