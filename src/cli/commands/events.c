#include "../private.h"
#include "manifest/manifest.h"
#include "read/query/query.h"
#include "read/view/view.h"

#include <inttypes.h>
#include <unistd.h>

enum { DEFAULT_LIMIT = 1000, BATCH = 2000 };

#define POLL_GAP (200 * BF_MILLISECOND)
#define RECONNECT_GAP (500 * BF_MILLISECOND)
/* A follower's queries are short, so a longer silence means that the connection is dead. */
#define FOLLOWER_PATIENCE (10 * BF_SECOND)

typedef struct {
  bf_call *call;
  bf_db *db;
  bf_query query; /* `after` moves on with each page */
  bf_names filter;
  bool follows;
  size_t printed;
} reader;

static void print_sentence(const json_t *event) {
  bf_time_text at = bf_time_format(bf_json_time(event, "at"), 0);
  bf_print_line("%s  %7" PRId64 "  %-19s  %s", at.text, bf_json_integer(event, "id"),
                bf_json_text(event, "kind"), bf_json_text(event, "text"));
}

/* Without --follow the JSON is one array, which is written piece by piece since it may be long. */
static void print_event(reader *self, const json_t *event) {
  if (self->call->config.settings.json) {
    bf_buffer line = {0};
    bf_buffer_text(&line, self->follows ? "" : self->printed ? "," : "[");
    bf_json_write(&line, event, false);
    bf_print_buffer(&line);
  } else {
    print_sentence(event);
  }
  self->printed++;
}

/* Prints the next page, oldest first. `more` says whether newer events are waiting. */
static bool print_page(reader *self, bool *more, bf_error *error) {
  json_t *page =
      bf_begin_asking(self->db, error) ? bf_event_page(self->db, &self->query, &self->filter, error) : NULL;
  bool read = bf_db_end(self->db, page, error), forwards = self->query.after != BF_NONE;
  if (read) {
    json_t *events = bf_json_get(page, "events");
    bf_add_sentences(events);
    for (size_t i = 0, count = json_array_size(events); i < count; i++)
      print_event(self, json_array_get(events, forwards ? i : count - 1 - i));
    self->query.after = bf_json_integer(page, "next");
    *more = forwards && bf_json_holds(page, "more");
    if (!forwards && !self->follows && bf_json_holds(page, "more"))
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
  bool from_a_point = query->after != BF_NONE || (self->follows && query->period.since != BF_NONE), more;
  if (query->limit && (!from_a_point || bf_call_option(self->call, "limit")))
    return print_page(self, &more, error);
  query->after = BF_MAX(query->after, 0);
  return self->follows || print_all_new(self, error);
}

/* False once a signal has come or the reader of the output has gone. */
static bool pause_for(bf_duration duration) {
  return bf_output_is_open() &&
         bf_wait(STDOUT_FILENO, 0, bf_time_monotonic() + duration, 0) == BF_WAIT_TIMED_OUT;
}

static bool follow(reader *self, bf_error *error) {
  int64_t failures = 0;
  for (bf_duration gap = 0; pause_for(gap); gap = failures ? RECONNECT_GAP : POLL_GAP) {
    self->db = self->db ? self->db : bf_call_open_db(self->call, false, error);
    if (self->db)
      bf_db_set_patience(self->db, FOLLOWER_PATIENCE);
    if (self->db && print_all_new(self, error)) {
      if (failures)
        BF_LOG(BF_INFO, "db.restored", BF_NUMBER("attempts", failures));
      failures = 0;
      continue;
    }
    if (error->kind != BF_ERROR_DB_DOWN)
      return false;
    if (bf_log_is_due(++failures))
      BF_LOG(BF_WARN, "db.lost", BF_TEXT("error", error->message));
    *error = (bf_error){0};
    bf_db_close(self->db);
    self->db = NULL;
  }
  return true;
}

static int run(bf_call *call, bf_error *error) {
  reader self = {call, .follows = bf_call_option(call, "follow")};
  if (!bf_call_query(call, DEFAULT_LIMIT, &self.query, error) ||
      !bf_check_event_kinds(self.query.kinds, error))
    return 2;
  self.query.no_historic = bf_call_option(call, "no-historic");
  if (self.follows)
    bf_stop_on_signals(0);
  self.db = bf_call_open_db(call, false, error);
  bool done = self.db && bf_resolve_names(self.db, &call->arena, &self.query, &self.filter, error) &&
              print_backlog(&self, error) && (!self.follows || follow(&self, error));
  bf_db_close(self.db);
  if (done && call->config.settings.json && !self.follows)
    bf_print_line("%s]", self.printed ? "" : "[");
  if ((done || self.follows) && bf_call_option(call, "after"))
    bf_print_cursor(self.query.after);
  if (error->kind == BF_ERROR_INTERRUPTED)
    *error = (bf_error){0};
  return 0;
}

const bf_command bf_events_command = {
    .name = "events",
    .summary = "Tell what changed",
    .details = "It prints the newest events, oldest first. With --after it prints every later one, and logs "
               "the next cursor as cursor.next. "
               "--follow then goes on until it is stopped, and skips none, also across a lost connection.",
    .examples =
        "benchfeed events --user id:5 --since 7d --no-historic\nbenchfeed events --kind leader.changed "
        "--follow\nbenchfeed events --after 1200 --json",
    .options =
        (const bf_option[]){
            {"since", "WHEN", "Only from this time on"},
            {"until", "WHEN", "Only before this time"},
            {"after", "ID", "Only events with a higher id"},
            {"kind", "KIND", "Only this kind, such as leader.changed; may be repeated"},
            {"user", "USER", "Only about this user, on either side of an overtake"},
            {"benchmark", "NAME", "Only about this benchmark or board; takes a glob, and may be repeated"},
            {"no-historic", NULL, "Leave out runs that were found more than a day after they ran"},
            {"limit", "N", "At most N; 0 is all (default: 1000, but all with --after)"},
            {"follow", NULL, "Keep printing new events; with --json, one object per line"},
            {0}},
    .run = run,
};
