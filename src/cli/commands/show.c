#include "../private.h"

static int run(bf_call *call, bf_error *error) {
  bf_query query;
  if (!bf_call_query(call, 0, &query, error))
    return 2;
  query.run = call->arguments.items[0];
  return bf_print_answer(call, &query, &bf_run_view, error);
}

const bf_command bf_show_command = {
    .name = "show",
    .arguments = "RUN",
    .summary = "Print all that is known of one run",
    .details = "RUN is an external id, its number, a digest or the start of one, or a link to its page. An "
               "id means its current run.",
    .examples = "benchfeed show 17405\nbenchfeed show sha256:c37324d6 --json",
    .audiences = BF_FOR_READERS,
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
