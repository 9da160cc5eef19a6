/* The commands that pass answers on: `serve` to browsers and programs, `mcp` to agents, and `notify` to
 * chats. */
#include "http/http.h"
#include "private.h"
#include "serve/mcp/mcp.h"
#include "serve/notify/notify.h"
#include "serve/web/web.h"

#include <signal.h>

static int run_serve(bf_call *call, bf_error *error) {
  const char *address = bf_text_or(call->listen, call->config.settings.serve_listen);
  if (!address)
    address = bf_text_or(call->config.settings.listen, "127.0.0.1:8080");
  bf_stop_on_signals(0);
  /* A SIGHUP that is meant for the daemon often goes to every process of this name. */
  signal(SIGHUP, SIG_IGN);
  bf_site *site = bf_site_start(address, bf_db_options_from(&call->config, false), &call->query, error);
  if (!site)
    return 1;
  bf_service_notify("READY=1");
  bf_wait(-1, 0, BF_NEVER, 0);
  bf_service_notify("STOPPING=1");
  bf_site_stop(site);
  return 0;
}

static bool send_message(const json_t *message) {
  bf_buffer line = {0};
  bf_json_write(&line, message, false);
  bf_print_buffer(&line);
  bf_output_flush();
  return bf_output_is_open();
}

static int run_mcp(bf_call *call, bf_error *error) {
  return !bf_mcp_serve(&call->reader, &call->query, stdin, send_message, error);
}

typedef struct {
  bf_call *call;
  bool all_done;
  json_t *targets;
  bf_error *error;
} summary;

static const char *in_words(bf_call *call, const bf_sender *sender, const char *problem) {
  bf_arena *arena = &call->arena;
  if (call->test)
    return bf_text_or(problem, "the trial message was accepted");
  const char *sent =
      bf_phrase(arena, NULL, "delivered %s", bf_format_count(arena, sender->delivered, "event"));
  const char *left = NULL;
  if (sender->backlog)
    left = bf_phrase(arena, NULL, "%s left", bf_format_count(arena, sender->backlog, "event"));
  return BF_JOIN(arena, "; ", sent, left, problem);
}

static void add_target(void *context, const bf_sender *sender) {
  summary *self = context;
  const char *problem = sender->error.kind ? sender->error.message : NULL;
  bool caught_up = sender->knows_backlog && !sender->backlog;
  bool done = !problem && (self->call->test || caught_up);
  self->all_done &= done;
  if (sender->error.kind == BF_ERROR_USAGE || sender->error.kind >= BF_ERROR_DB_DOWN)
    *self->error = sender->error;
  json_t *backlog = sender->knows_backlog ? json_integer(sender->backlog) : NULL;
  json_array_append_new(self->targets,
                        json_pack("{ss sb sI so* ss?}", "name", sender->target->name, "ok", done, "delivered",
                                  (json_int_t)sender->delivered, "backlog", backlog, "error", problem));
  if (!self->call->config.settings.json)
    bf_print_line("%s: %s", sender->target->name, in_words(self->call, sender, problem));
}

static int run_notify(bf_call *call, bf_error *error) {
  if (call->test && !call->config.targets.count)
    return BF_FAIL(error, BF_ERROR_USAGE,
                   "there is no target: add a [notify NAME] section to the configuration");
  if (!bf_notify_check(&call->config, error))
    return 2;
  bf_stop_on_signals(1);
  bf_fetch_init();
  bf_notifier notifier = BF_NOTIFIER;
  summary self = {call, true, json_array(), error};
  bf_notifier_start(&notifier, &call->config, call->test ? BF_NOTIFY_TRIAL : BF_NOTIFY_ONCE);
  bf_notifier_join(&notifier);
  bf_notifier_visit(&notifier, add_target, &self);
  bf_notifier_clear(&notifier);
  json_t *document = json_pack("{sb so}", "ok", self.all_done, "targets", self.targets);
  if (call->config.settings.json)
    bf_print_json(document);
  else if (!call->config.targets.count)
    bf_print_line("No [notify NAME] section is configured.");
  json_decref(document);
  return !self.all_done;
}

/* clang-format off */
const bf_command bf_serve_commands[] = {
  {{"serve", "Serve read-only pages, JSON and an Atom feed",
    "It only reads, so a role that may only SELECT, or a standby, is enough. While the database is down it "
    "answers 503. The settings serve-database and serve-password-file give it a login of its own.",
    "benchfeed serve\n"
    "benchfeed serve --listen 0.0.0.0:8080 --report-url mailto:ops@example.org",
    BF_PARAMETERS({"listen", BF_TYPE_TEXT, BF_IN_CALL(listen), BF_OPTION, "HOST:PORT",
                   "A port alone means loopback (default: serve-listen, else listen, else 127.0.0.1:8080)"}),
    BF_FOR_READERS | BF_FOR_PAGES},
   run_serve},

  {{"mcp", "Give an agent the reading commands as tools, by the Model Context Protocol",
    "An agent's program starts it, and talks to it on standard input and output. The tools only read.",
    "benchfeed mcp\n"
    "benchfeed mcp --server https://benchfeed.example.org",
    .audiences = BF_FOR_READERS | BF_FOR_ASKING},
   run_mcp},

  {{"notify", "Post the news to each [notify NAME] target, and exit",
    "The daemon does so by itself; run this after a backfill. A new target starts from now. The exit code is "
    "1 if a target failed or events are left, which the next call then delivers.",
    "benchfeed notify --test\n"
    "benchfeed backfill; benchfeed notify",
    BF_PARAMETERS({"test", BF_TYPE_FLAG, BF_IN_CALL(test), BF_OPTION, NULL,
                   "Send one test message to each target instead"}),
    BF_FOR_READERS},
   run_notify},

  {{0}},
};
/* clang-format on */
