#include "../private.h"

enum { DEFAULT_LIMIT = 200 };

static int run(bf_call *call, bf_error *error) {
  bf_query query;
  if (!bf_call_query(call, DEFAULT_LIMIT, &query, error))
    return 2;
  query.shape = bf_call_option(call, "shape");
  query.benchmark = call->arguments.items[0];
  return bf_print_answer(call, &query, &bf_groups_view, error);
}

const bf_command bf_runs_command = {
    .name = "runs",
    .arguments = "NAME",
    .summary = "List a benchmark's comparison groups, ranked by latency",
    .details = "NAME is a name, a unique part of one, or a key such as kernel/4. Runs that are held, "
               "retracted or failed follow the ranked ones.",
    .examples = "benchfeed runs 025_rmsnorm_h4096\nbenchfeed runs kernel/4 --stack v1.0 --user id:5",
    .options = (const bf_option[]){BF_STACK_OPTION,
                                   BF_GPU_OPTION,
                                   {"user", "USER", "Only this user's runs, with their ranks among all"},
                                   {"shape", "AXES",
                                    "Only the shapes with these axes, such as batch_size=8,seq_len=128"},
                                   {"group", "KEY", "Only the group whose comparison key starts so"},
                                   {"limit", "N", "At most N runs of each group; 0 is all (default: 200)"},
                                   {0}},
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
