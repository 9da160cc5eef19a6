/* The command `events`. It prints page after page as they come, since there may be any number of events, and
 * with --follow it goes on polling for new ones, also across a lost connection. */
#include "private.h"

#include <inttypes.h>
#include <unistd.h>

enum { BATCH = 2000 };

#define POLL_PAUSE (200 * BF_MILLISECOND)
#define SERVER_POLL_PAUSE BF_SECOND
#define RECONNECT_PAUSE (500 * BF_MILLISECOND)
/* A follower's queries are short, so a longer silence means that the connection is dead. */
#define FOLLOWER_PATIENCE (10 * BF_SECOND)

typedef struct {
  bf_call *call;
  bf_query query; /* `after` moves on with each page */
  bool has_ids;
  size_t printed;
} listing;

/* Without --follow the JSON is one array, which is written piece by piece. */
static void print_event(listing *self, const json_t *event) {
  if (self->call->config.settings.json) {
    bf_buffer line = {0};
    if (!self->query.follow)
      bf_buffer_char(&line, self->printed ? ',' : '[');
    bf_json_write(&line, event, false);
    bf_print_buffer(&line);
  } else {
    bf_print_line("%s  %7" PRId64 "  %-19s  %s",
                  bf_time_format(bf_integer_or(bf_json_time(event, "at"), 0), 0).text,
                  bf_json_integer(event, "id"), bf_text_or(bf_json_text(event, "kind"), ""),
                  bf_text_or(bf_json_text(event, "text"), ""));
  }
  self->printed++;
}

/* From the first page on, the filter goes by ids and keys, so that a follower outlasts a rename. A glob that
 * matches several benchmarks stays a glob. */
static void use_ids(listing *self, const json_t *ids) {
  bf_arena *arena = &self->call->arena;
  bf_query *query = &self->query;
  const json_t *benchmarks = bf_json_get(ids, "benchmarks");
  json_t *sources = json_pack("[s*]", bf_json_text(ids, "source"));
  query->user = bf_text_or(bf_phrase(arena, ids, "id:{participant_id}"), query->user);
  if (json_array_size(benchmarks) == query->benchmarks.count)
    query->benchmarks = (bf_texts){0};
  bool by_keys = !query->benchmarks.count;
  BF_JSON_EACH (each, benchmarks) {
    json_array_append_new(sources, json_string(bf_json_text(each, "source")));
    if (by_keys && bf_json_text(each, "benchmark_key"))
      BF_PUSH(arena, query->benchmarks, bf_arena_text(arena, bf_json_text(each, "benchmark_key")));
  }
  json_t *distinct = json_array();
  BF_JSON_EACH (each, sources)
    if (bf_json_find_text(distinct, json_string_value(each)) < 0)
      json_array_append(distinct, each);
  if (json_array_size(distinct))
    query->sources = bf_canonical_text(arena, distinct);
  json_decref(distinct);
  json_decref(sources);
  self->has_ids = true;
}

/* Prints the next page, oldest first. `more` says whether newer events are waiting. */
static bool print_page(listing *self, bool *more, bf_error *error) {
  json_t *page = bf_reader_ask(&self->call->reader, self->call->command->question, &self->query, error);
  if (!page)
    return false;
  int64_t after = self->query.after;
  if (!self->has_ids)
    use_ids(self, bf_json_get(page, "filter_ids"));
  BF_JSON_EACH (event, bf_json_get(page, "events"))
    print_event(self, event);
  self->query.after = BF_MAX(after, bf_json_integer(page, "next"));
  *more = after != BF_NONE && self->query.after > after && bf_json_holds(page, "more");
  if (after == BF_NONE && !self->query.follow && bf_json_holds(page, "more"))
    BF_LOG(BF_WARN, "events.more", BF_NUMBER("shown", self->printed),
           BF_TEXT("hint", "there are older events; --limit 0 shows all"));
  bf_output_flush();
  json_decref(page);
  return true;
}

static bool print_all_new(listing *self, bf_error *error) {
  self->query.limit = BATCH;
  for (bool more = true; more && bf_output_is_open() && !bf_stop_requested();)
    if (!print_page(self, &more, error))
      return false;
  return true;
}

/* A cursor or a follower's --since asks for everything from there on, unless --limit says otherwise. */
static bool print_backlog(listing *self, bf_error *error) {
  bf_query *query = &self->query;
  bool from_a_point = query->after != BF_NONE || (query->follow && query->period.since != BF_NONE), more;
  if (query->limit && (!from_a_point || bf_call_has(self->call, "limit")))
    return print_page(self, &more, error);
  query->after = BF_MAX(query->after, 0);
  query->limit = BATCH;
  /* A follower's further pages may meet a lost connection, which it outlasts. */
  return query->follow ? print_page(self, &more, error) : print_all_new(self, error);
}

/* False once a signal has come or the reader of the output has gone. */
static bool pause_for(bf_duration duration) {
  return bf_output_is_open() &&
         bf_wait(STDOUT_FILENO, 0, bf_time_monotonic() + duration, 0) == BF_WAIT_TIMED_OUT;
}

static bool follow(listing *self, bf_error *error) {
  int64_t failures = 0;
  bf_duration pause = 0;
  self->call->reader.patience = FOLLOWER_PATIENCE;
  while (pause_for(pause)) {
    if (print_all_new(self, error)) {
      if (failures)
        BF_LOG(BF_INFO, "db.restored", BF_NUMBER("attempts", failures));
      failures = 0;
      pause = self->call->reader.server ? SERVER_POLL_PAUSE : POLL_PAUSE;
      continue;
    }
    if (error->kind != BF_ERROR_DB_DOWN)
      return false;
    if (bf_log_is_due(++failures))
      BF_LOG(BF_WARN, "db.lost", BF_TEXT("error", error->message));
    *error = (bf_error){0};
    pause = RECONNECT_PAUSE;
  }
  return true;
}

int bf_run_events(bf_call *call, bf_error *error) {
  bool follows = call->query.follow;
  if (follows)
    bf_stop_on_signals(0);
  listing self = {call, call->query};
  bool done = print_backlog(&self, error);
  if (done && follows)
    done = follow(&self, error);
  if (done && call->config.settings.json && !follows)
    bf_print_line("%s", self.printed ? "]" : "[]");
  if ((done || follows) && call->query.after != BF_NONE)
    bf_print_cursor(self.query.after);
  if (error->kind == BF_ERROR_INTERRUPTED)
    *error = (bf_error){0};
  return 0;
}
