#include "../private.h"

static int run(bf_call *call, bf_error *error) {
  bf_query query;
  if (!bf_call_query(call, 0, &query, error))
    return 2;
  query.benchmark = call->arguments.items[0];
  return bf_print_answer(call, &query, &bf_board_view, error);
}

const bf_command bf_board_command = {
    .name = "board",
    .arguments = "NAME",
    .summary = "Print one board's official standings, now or then",
    .details = "NAME is a name, a unique part of one, or a key such as kernel/4. Without --stack it shows "
               "the current stack. A date alone means the start of that day, in UTC.",
    .examples =
        "benchfeed board 025_rmsnorm_h4096\nbenchfeed board kernel/4 --at 2026-07-05\nbenchfeed board l1 "
        "--user id:5",
    .options =
        (const bf_option[]){BF_STACK_OPTION,
                            BF_GPU_OPTION,
                            {"at", "WHEN", "The standings at that time"},
                            {"user", "USER", "Mark this user's row, and list how their rank has moved"},
                            {"limit", "N", "At most N rows (default: all)"},
                            {0}},
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
