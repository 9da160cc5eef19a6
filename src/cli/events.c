/* The command `events`. It prints page after page as they come, since there may be any number of events, and
 * with --follow it goes on polling for new ones, also across a lost connection. */
#include "private.h"

#include <inttypes.h>
#include <unistd.h>

enum { BATCH = 2000 };

#define POLL_PAUSE (200 * BF_MILLISECOND)
#define RECONNECT_PAUSE (500 * BF_MILLISECOND)
/* A follower's queries are short, so a longer silence means that the connection is dead. */
#define FOLLOWER_PATIENCE (10 * BF_SECOND)

typedef struct {
  const bf_call *call;
  bf_db *db;
  bf_query query;  /* `after` moves on with each page */
  bf_names filter; /* resolved once, so that a follower outlasts a rename */
  size_t printed;
} reader;

/* Without --follow the JSON is one array, which is written piece by piece. */
static void print_event(reader *self, const json_t *event) {
  if (self->call->config.settings.json) {
    bf_buffer line = {0};
    if (!self->query.follow)
      bf_buffer_char(&line, self->printed ? ',' : '[');
    bf_json_write(&line, event, false);
    bf_print_buffer(&line);
  } else {
    bf_print_line("%s  %7" PRId64 "  %-19s  %s", bf_time_format(bf_json_time(event, "at"), 0).text,
                  bf_json_integer(event, "id"), bf_json_text(event, "kind"), bf_json_text(event, "text"));
  }
  self->printed++;
}

/* Prints the next page, oldest first. `more` says whether newer events are waiting. */
static bool print_page(reader *self, bool *more, bf_error *error) {
  json_t *page = NULL;
  if (bf_begin_asking(self->db, error))
    page = bf_event_page(self->db, &self->query, &self->filter, error);
  bool read = bf_db_end(self->db, page, error), forwards = self->query.after != BF_NONE;
  if (read) {
    json_t *events = bf_json_get(page, "events");
    bf_add_sentences(events);
    for (size_t i = 0, count = json_array_size(events); i < count; i++)
      print_event(self, json_array_get(events, forwards ? i : count - 1 - i));
    self->query.after = bf_json_integer(page, "next");
    *more = forwards && bf_json_holds(page, "more");
    if (!forwards && !self->query.follow && bf_json_holds(page, "more"))
      BF_LOG(BF_WARN, "events.more", BF_NUMBER("shown", self->printed),
             BF_TEXT("hint", "there are older events; --limit 0 shows all"));
    bf_output_flush();
  }
  json_decref(page);
  return read;
}

static bool print_all_new(reader *self, bf_error *error) {
  self->query.limit = BATCH;
  for (bool more = true; more && bf_output_is_open() && !bf_stop_requested();)
    if (!print_page(self, &more, error))
      return false;
  return true;
}

/* A cursor or a follower's --since asks for everything from there on, unless --limit says otherwise. */
static bool print_backlog(reader *self, bf_error *error) {
  bf_query *query = &self->query;
  bool from_a_point = query->after != BF_NONE || (query->follow && query->period.since != BF_NONE), more;
  if (query->limit && (!from_a_point || bf_call_has(self->call, "limit")))
    return print_page(self, &more, error);
  query->after = BF_MAX(query->after, 0);
  return query->follow || print_all_new(self, error);
}

/* False once a signal has come or the reader of the output has gone. */
static bool pause_for(bf_duration duration) {
  return bf_output_is_open() &&
         bf_wait(STDOUT_FILENO, 0, bf_time_monotonic() + duration, 0) == BF_WAIT_TIMED_OUT;
}

static bool follow(reader *self, bf_error *error) {
  int64_t failures = 0;
  bf_duration pause = 0;
  while (pause_for(pause)) {
    if (!self->db)
      self->db = bf_call_open_db(self->call, false, error);
    if (self->db)
      bf_db_set_patience(self->db, FOLLOWER_PATIENCE);
    if (self->db && print_all_new(self, error)) {
      if (failures)
        BF_LOG(BF_INFO, "db.restored", BF_NUMBER("attempts", failures));
      failures = 0;
      pause = POLL_PAUSE;
      continue;
    }
    if (error->kind != BF_ERROR_DB_DOWN)
      return false;
    if (bf_log_is_due(++failures))
      BF_LOG(BF_WARN, "db.lost", BF_TEXT("error", error->message));
    *error = (bf_error){0};
    bf_db_close(self->db);
    self->db = NULL;
    pause = RECONNECT_PAUSE;
  }
  return true;
}

int bf_run_events(bf_call *call, bf_error *error) {
  bool follows = call->query.follow;
  if (follows)
    bf_stop_on_signals(0);
  reader self = {call, bf_call_open_db(call, false, error), call->query};
  bool done = self.db && bf_resolve_names(self.db, &call->arena, &self.query, &self.filter, error) &&
              print_backlog(&self, error);
  if (done && follows)
    done = follow(&self, error);
  bf_db_close(self.db);
  if (done && call->config.settings.json && !follows)
    bf_print_line("%s", self.printed ? "]" : "[]");
  if ((done || follows) && call->query.after != BF_NONE)
    bf_print_cursor(self.query.after);
  if (error->kind == BF_ERROR_INTERRUPTED)
    *error = (bf_error){0};
  return 0;
}
