#include "../private.h"

static int run(bf_call *call, bf_error *error) {
  bf_query query;
  if (!bf_call_query(call, 0, &query, error))
    return 2;
  query.run = call->arguments.items[0];
  return bf_print_answer(call, &query, &bf_why_view, error);
}

const bf_command bf_why_command = {
    .name = "why",
    .arguments = "RUN",
    .summary = "Say what became of a result, stored or not",
    .details = "RUN is an external id, its number, or a digest or the start of one. The answer is: stored, "
               "skipped, rejected, "
               "known only from a board, perhaps inside a gap, or never seen. Each exits with 0.",
    .examples = "benchfeed why 17405\nbenchfeed why submission/17405 --json",
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
