#include "../private.h"

static int run(bf_call *call, bf_error *error) {
  bf_query query;
  if (!bf_call_query(call, 0, &query, error))
    return 2;
  return bf_print_answer(call, &query, &bf_boards_view, error);
}

const bf_command bf_boards_command = {
    .name = "boards",
    .summary = "List every board with its leader, or with one user's place",
    .details = "With --user it shows the gaps to the next rank and to the leader, closest first, and then "
               "the boards that the user has not tried. --sort gain lists the benchmarks by what matching "
               "their leader would add to the user's collection score.",
    .examples = "benchfeed boards\nbenchfeed boards --user id:5 --sort gain",
    .options = (const bf_option[]){{"user", "USER", "A present or former name, or id:5"},
                                   {"sort", "gap|gain", "The order with --user (default: gap)"},
                                   BF_STACK_OPTION,
                                   BF_GPU_OPTION,
                                   {0}},
    .run = run,
};
