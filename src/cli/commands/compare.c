#include "../private.h"

static int run(bf_call *call, bf_error *error) {
  bf_query query;
  if (!bf_call_query(call, 0, &query, error))
    return 2;
  query.run = call->arguments.items[0];
  query.rival = call->arguments.count > 1 ? call->arguments.items[1] : NULL;
  return bf_print_answer(call, &query, &bf_comparison_view, error);
}

const bf_command bf_compare_command = {
    .name = "compare",
    .arguments = "RUN [RUN]",
    .summary = "Put two runs side by side, by default against latency rank 1",
    .details = "Only ranked runs with one comparison key have a winner; for others it says which part of the "
               "key differs. Latency rank 1 itself is compared with the next best.",
    .examples = "benchfeed compare 17405\nbenchfeed compare 17405 18319",
    .audiences = BF_FOR_READERS,
    .least_arguments = 1,
    .most_arguments = 2,
    .run = run,
};
