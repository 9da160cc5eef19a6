#include "../private.h"
#include "collect/poll/poll.h"
#include "config/config.h"

#include <stdlib.h>

typedef struct {
  const bf_filter *filter;
  bf_finished_pass *passes;
} backfill;

static void read_source(bf_source *source, size_t place, bf_client *client, void *context) {
  const backfill *self = context;
  bf_finished_pass *pass = &self->passes[place];
  (void)!bf_poll_backfill(source, client, self->filter, &pass->report, &pass->error);
}

static int run(bf_call *call, bf_error *error) {
  bf_texts benchmarks = bf_call_options(call, "benchmark");
  bf_filter filter = {.benchmarks = benchmarks.items, .benchmark_count = benchmarks.count};
  if (!bf_call_period(call, &filter.period, error) || !bf_config_check_rates(&call->config, error) ||
      !bf_config_read_tokens(&call->config, error))
    return 2;
  bf_stop_on_signals(1);
  bf_fetch_init();
  bf_sources sources = bf_sources_new(&call->config, BF_MODE_BACKFILL, bf_call_option(call, "dry-run"));
  bf_finished_pass *passes = bf_alloc(sources.count * sizeof *passes);
  uv_loop_t loop;
  uv_loop_init(&loop);
  bf_threads_run(&sources, &loop, read_source, &(backfill){&filter, passes});
  uv_loop_close(&loop);
  int code = bf_summarise(call, passes, sources.count);
  free(passes);
  bf_sources_free(&sources);
  return code;
}

const bf_command bf_backfill_command = {
    .name = "backfill",
    .summary = "Read everything once, store it, and exit",
    .details = "WHEN is 2026-07-05, '2026-07-05 17:49', RFC 3339, or an age such as 36h or 7d; without a "
               "zone it is UTC. "
               "A pass with a filter changes nothing outside it.",
    .examples = "benchfeed backfill\nbenchfeed backfill --since 7d --benchmark '*attention*'\nbenchfeed "
                "backfill --dry-run --json",
    .options = (const bf_option[]){{"since", "WHEN", "Only runs observed at or after this time"},
                                   {"until", "WHEN", "Only runs observed before this time"},
                                   {"benchmark", "NAME",
                                    "A name, a unique part of one, kernel/4 or a glob; may be repeated"},
                                   {"dry-run", NULL, "Report what would be stored, and write nothing"},
                                   {"strict", NULL, "Exit with 1 if a row is rejected"},
                                   {0}},
    .audiences = BF_FOR_FETCHING,
    .run = run,
};
