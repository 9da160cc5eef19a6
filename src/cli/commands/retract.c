#include "../private.h"

static int run(bf_call *call, bf_error *error) {
  const char *reason = bf_call_option(call, "reason");
  return bf_check_wording("--reason", reason, error)
             ? bf_correct_run(call, BF_OVERRIDE_RETRACTED, reason, error)
             : 2;
}

const bf_command bf_retract_command = {
    .name = "retract",
    .arguments = "RUN --reason TEXT",
    .summary = "Take a run out of the ranking",
    .details = "The run stays stored. The decision belongs to its external id, so it outlasts later polls "
               "and new figures.",
    .examples = "benchfeed retract 17405 --reason 'It caches its output'",
    .options = (const bf_option[]){{"reason", "TEXT", "Why; readers see it"}, {0}},
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
