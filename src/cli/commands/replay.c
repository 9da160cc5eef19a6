#include "base/stop.h"
#include "cli/commands.h"
#include "cli/summary.h"
#include "engine/offline.h"

static int run(bf_call *call, bf_error *error) {
  (void)error;
  bf_stop_on_signals(1);
  bf_crew crew;
  bf_crew_init(&crew, &call->config);
  for (size_t i = 0; i < crew.count && !bf_stop_requested(); i++)
    bf_replay(&crew.workers[i]);
  int code = bf_summarise(call, &crew);
  bf_crew_free(&crew);
  return code;
}

const bf_command bf_replay_command = {
    .name = "replay",
    .summary = "Map the stored replies again, without the network",
    .details = "After an upgrade that fixes a mapping, this recovers rows that were rejected and have since "
               "left the source. "
               "It never rolls a run's state back, and a second replay changes nothing.",
    .examples = "benchfeed replay\nbenchfeed replay --strict --json",
    .options = (const bf_option[]){{"strict", NULL, "Exit with 1 if a row is still rejected"}, {0}},
    .run = run,
};
