/* When an index has lost most of its benchmarks, this asks for those benchmarks themselves. A 404 confirms
 * that one is gone. Nothing else is taken from the replies. */
#include "private.h"

#include <string.h>

/* After a few that are still there, the index is at fault. The rest wait for a later pass. */
enum { MOST_STILL_THERE = 3 };
/* So that a daemon's pass stays short. */
enum { MOST_PER_PASS = 50 };

static bool load(bf_store *store, void *context, bf_error *error) {
  bf_pass *pass = context;
  return bf_store_load_absent_scopes(store, &pass->plan.arena, &pass->unindexed, error);
}

static bool remove_denied(bf_store *store, void *context, bf_error *error) {
  const bf_pass *pass = context;
  return bf_store_remove_denied_scopes(store, &pass->unindexed, pass->plan.root.reading.at, error);
}

/* Returns whether the source may be asked for another. */
static bool ask_for(bf_pass *pass, const char *scope, bf_absence *absence) {
  bf_arena *arena = &pass->plan.arena;
  const char *url =
      bf_arena_format(arena, "%s%s%s", pass->ingest.source->settings->base_url, pass->indexed_path,
                      bf_url_escape(arena, scope + strlen(pass->indexed_prefix), ""));
  bf_client_submit(pass->client, &(bf_request){url});
  bf_response *response = bf_client_next(pass->client, BF_NEVER);
  if (!response)
    return false;
  pass->ingest.report->requests++;
  pass->ingest.report->outcomes[response->outcome]++;
  absence->is_denied = response->status == 404 || response->status == 410;
  bool is_welcome = response->outcome != BF_FETCH_TRANSIENT;
  bf_client_release(pass->client, response);
  return is_welcome;
}

bool bf_unindexed_ask(bf_pass *pass, bf_error *error) {
  const bf_report *report = pass->ingest.report;
  if (!report->doubted_scopes || !pass->indexed_path)
    return true;
  if (!bf_ingest_use_store(&pass->ingest, load, pass, error))
    return false;
  const bf_map *absent = &pass->unindexed;
  size_t most = pass->poller ? BF_MIN(absent->count, (size_t)MOST_PER_PASS) : absent->count, denied = 0;
  for (size_t asked = 0; asked < most && asked - denied < MOST_STILL_THERE; asked++) {
    /* Each pass starts somewhere else. */
    size_t place = ((size_t)report->cycle * MOST_STILL_THERE + asked) % absent->count;
    bf_absence *absence = absent->items[place].value;
    if (!bf_text_starts_with(absent->items[place].key, pass->indexed_prefix) ||
        !ask_for(pass, absent->items[place].key, absence))
      break;
    denied += absence->is_denied;
  }
  return bf_may_go_on(error) && (!denied || bf_ingest_use_store(&pass->ingest, remove_denied, pass, error));
}
