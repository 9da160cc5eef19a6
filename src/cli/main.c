#include "private.h"

#include <signal.h>
#include <stdlib.h>

/* An error in the settings must already come in the format that they ask for. */
static void guess_log_format(const bf_call *call) {
  const char *format = getenv("BENCHFEED_LOG_FORMAT");
  BF_EACH (flag, call->input.flags)
    if (bf_text_equal(flag->setting->key, "log-format"))
      format = flag->value;
  bf_log_configure(bf_text_equal(format, "json") ? BF_LOG_JSON : BF_LOG_TEXT, BF_INFO);
}

static int run(bf_call *call, int argc, char **argv, bf_error *error) {
  bool parsed = bf_call_parse(call, argc, argv, error);
  guess_log_format(call);
  if (!parsed)
    return 2;
  if (call->wants_version) {
    puts("benchfeed " BF_VERSION);
    return 0;
  }
  if (!call->command) {
    bf_print_overview(call->wants_help ? stdout : stderr);
    return call->wants_help ? 0 : 2;
  }
  if (call->wants_help) {
    bf_print_command_help(call->command);
    return 0;
  }
  if (call->command->skips_config)
    return call->command->run(call, error);
  call->input.for_pages = call->command->audiences & BF_FOR_PAGES;
  if (!bf_config_load(&call->config, &call->input, error))
    return 2;
  bf_log_configure((bf_log_format)call->config.settings.log_format,
                   (bf_log_level)call->config.settings.log_level);
  return call->command->run(call, error);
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
  bf_call_free(&call);
  return code;
}
