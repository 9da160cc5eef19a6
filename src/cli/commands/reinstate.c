#include "../private.h"

static int run(bf_call *call, bf_error *error) {
  return bf_correct_run(call, bf_call_option(call, "clear") ? BF_NO_OVERRIDE : BF_OVERRIDE_REINSTATED, NULL,
                        error);
}

const bf_command bf_reinstate_command = {
    .name = "reinstate",
    .arguments = "RUN",
    .summary = "Rank a retracted or held run again",
    .details = "The decision belongs to the run's external id, so it outlasts whatever later polls say.",
    .examples = "benchfeed reinstate 17405\nbenchfeed reinstate 17405 --clear",
    .options =
        (const bf_option[]){
            {"clear", NULL, "Drop the operator's decision instead, so that the source decides again"}, {0}},
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
