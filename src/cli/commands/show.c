#include "cli/commands.h"
#include "cli/reading.h"

static int run(bf_call *call, bf_error *error) {
  bf_question question;
  if (!bf_call_question(call, 0, &question, error))
    return 2;
  question.run = call->arguments.items[0];
  return bf_print_answer(call, &question, bf_answer_run, bf_lay_out_run, error);
}

const bf_command bf_show_command = {
    .name = "show",
    .arguments = "RUN",
    .summary = "Print one run's record",
    .details =
        "RUN is an external id, its number, or a digest or the start of one. An id means its current run.",
    .examples = "benchfeed show 17405\nbenchfeed show sha256:c37324d6 --json",
    .audiences = BF_FOR_RECORDS,
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
