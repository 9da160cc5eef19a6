#include "../private.h"

enum { DEFAULT_LIMIT = 50 };

static int run(bf_call *call, bf_error *error) {
  bf_query query;
  if (!bf_call_query(call, DEFAULT_LIMIT, &query, error))
    return 2;
  query.search =
      bf_format_or(bf_format_join(&call->arena, " ", call->arguments.items, call->arguments.count), "");
  return bf_print_answer(call, &query, &bf_find_view, error);
}

const bf_command bf_find_command = {
    .name = "find",
    .arguments = "WORD...",
    .summary = "Find kernels with their best known results, and participants",
    .details = "Each word must fit a kernel's name, a tag, a dtype or an axis value. A kernel comes with its "
               "lowest latency for each GPU and stack, from a stored run or from its board. Results under "
               "different comparison keys are listed apart.",
    .examples = "benchfeed find rmsnorm 4096 bf16\nbenchfeed find llama --gpu B200",
    .options =
        (const bf_option[]){BF_STACK_OPTION,
                            BF_GPU_OPTION,
                            {"limit", "N", "At most N kernels and N participants; 0 is all (default: 50)"},
                            {0}},
    .least_arguments = 1,
    .most_arguments = SIZE_MAX,
    .run = run,
};
