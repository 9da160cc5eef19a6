#include "serve/notify/notify.h"
#include "../private.h"
#include "base/json.h"
#include "http/http.h"
#include "read/view/view.h"

typedef struct {
  bf_call *call;
  bool is_trial, all_done;
  json_t *targets;
  bf_error *error;
} summary;

static const char *in_words(const summary *self, const bf_sender *sender) {
  bf_arena *arena = &self->call->arena;
  const char *problem = sender->error.kind ? sender->error.message : NULL;
  if (self->is_trial)
    return bf_format_or(problem, "the trial message was accepted");
  const char *sent =
      bf_format_around(arena, "delivered ", bf_format_count(arena, sender->delivered, "event"), "");
  const char *left = bf_format_around(arena, "", bf_format_count(arena, sender->backlog, "event"), " left");
  return BF_JOIN(arena, "; ", sent, sender->backlog ? left : NULL, problem);
}

static void add_target(void *context, const bf_sender *sender) {
  summary *self = context;
  bool done = !sender->error.kind && (self->is_trial || (sender->knows_backlog && !sender->backlog));
  self->all_done &= done;
  if (sender->error.kind >= BF_ERROR_DB_DOWN)
    *self->error = sender->error;
  json_array_append_new(self->targets, json_pack("{ss sb sI so* ss?}", "name", sender->target->name, "ok",
                                                 done, "delivered", (json_int_t)sender->delivered, "backlog",
                                                 sender->knows_backlog ? json_integer(sender->backlog) : NULL,
                                                 "error", sender->error.kind ? sender->error.message : NULL));
  if (!self->call->config.settings.json)
    bf_print_line("%s: %s", sender->target->name, in_words(self, sender));
}

static int run(bf_call *call, bf_error *error) {
  bool is_trial = bf_call_option(call, "test");
  if (is_trial && !call->config.targets.count)
    bf_error_set(error, BF_ERROR_USAGE,
                 "there is no target: add a [notify NAME] section to the configuration");
  if (error->kind || !bf_notify_check(&call->config, error))
    return 2;
  bf_stop_on_signals(1);
  bf_fetch_init();
  bf_notifier notifier = BF_NOTIFIER;
  summary self = {call, is_trial, true, json_array(), error};
  bf_notifier_start(&notifier, &call->config, is_trial ? BF_NOTIFY_TRIAL : BF_NOTIFY_ONCE);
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

const bf_command bf_notify_command = {
    .name = "notify",
    .summary = "Post the news to each [notify NAME] target, and exit",
    .details =
        "The daemon does so by itself; run this after a backfill. A new target starts from now. The exit "
        "code is 1 if a target failed or events are left, which the next call then delivers.",
    .examples = "benchfeed notify --test\nbenchfeed backfill; benchfeed notify",
    .options = (const bf_option[]){{"test", NULL, "Send one trial message to each target instead"}, {0}},
    .audiences = BF_FOR_READERS,
    .run = run,
};
