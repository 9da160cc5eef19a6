#include "../private.h"
#include "exchange/import/import.h"

#include <stdlib.h>

static int run(bf_call *call, bf_error *error) {
  (void)error;
  bf_stop_on_signals(1);
  bf_sources sources = bf_sources_new(&call->config, BF_MODE_REPLAY, false);
  bf_finished_pass *passes = bf_alloc(sources.count * sizeof *passes);
  for (size_t i = 0; i < sources.count && !bf_stop_requested(); i++)
    (void)!bf_replay(&sources.items[i], &passes[i].report, &passes[i].error);
  int code = bf_summarise(call, passes, sources.count);
  free(passes);
  bf_sources_free(&sources);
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
