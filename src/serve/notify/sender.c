/* Serves one target. An attempt reads the backlog, takes a short lease on the target so that no other process
 * posts the same events, posts one message, and moves the cursor or backs off. */
#include "private.h"
#include "read/view/view.h"

#include <inttypes.h>
#include <unistd.h>

enum { MOST_EVENTS_A_MESSAGE = 1000 };

#define LONGEST_BACKOFF (5 * BF_MINUTE)
#define LOOK_FOR_NEW_URL (5 * BF_SECOND)
#define WAIT_FOR_OTHER_SENDER (500 * BF_MILLISECOND)

/* One message on its way. */
typedef struct {
  bf_sender *sender;
  bf_arena arena;
  json_t *backlog, *events;
  bf_webhook webhook; /* read each time, so a file that changed needs no reload */
  bf_claim lease;
  bf_time leased_at;
  bf_duration retry_after;
  bool is_gone;
} attempt;

json_t *bf_target_backlog(bf_db *db, const bf_target *target, bf_error *error) {
  bf_arena arena = {0};
  bf_target_filter filter = {target->name,      NULL,          target->user,
                             target->benchmark, target->kinds, target->only_passed};
  if (target->source)
    filter.sources = bf_one_source(&arena, target->source);
  json_t *backlog = bf_backlog(db, &filter, error);
  bf_arena_free(&arena);
  return backlog;
}

bool bf_check_target_source(bf_db *db, const bf_config *config, const bf_target *target, bf_error *error) {
  if (bf_check_source_name(db, config, target->source, error))
    return true;
  if (error->kind == BF_ERROR_USAGE)
    bf_error_wrap(error, "%s: [notify %s]", target->origin, target->name);
  return false;
}

void bf_sender_close(bf_sender *self) {
  bf_db_close(self->db);
  self->db = NULL;
}

/* While the source is unknown the cursor stays, so the target gets what it missed once the name is right. */
static bool connect_to_database(bf_sender *self, bf_error *error) {
  if (self->db)
    return true;
  bf_db_options options = bf_db_options_from(self->config, true);
  self->db = bf_schema_open(&options, error);
  return self->db && bf_store_add_targets(self->db, self->target->name, error) &&
         bf_check_target_source(self->db, self->config, self->target, error);
}

/* ---- The message ---- */

static void renew_lease(void *context) {
  attempt *self = context;
  bf_error ignored; /* releasing it fails in the same way */
  if (bf_time_monotonic() - self->leased_at < BF_CLAIM_LENGTH / 5)
    return;
  (void)!bf_store_take_claim(self->sender->db, &self->lease, &ignored);
  self->leased_at = bf_time_monotonic();
}

/* Takes the message. */
static bool post(attempt *self, json_t *message, const char *identity, bf_error *error) {
  const bf_sender *sender = self->sender;
  bf_buffer body = {0};
  bf_json_write(&body, message, false);
  json_decref(message);
  const char *text = bf_buffer_finish(&body, &self->arena);
  if (!self->webhook.url && !bf_webhook_read(&self->arena, sender->target, &self->webhook, error))
    return false;
  bf_post request =
      bf_webhook_post(&self->arena, &self->webhook, &sender->config->settings,
                      bf_arena_format(&self->arena, "%s %s %s", sender->target->name, identity, text), text);
  if (self->lease.held)
    request.while_waiting = renew_lease;
  request.context = self;
  bf_post_answer answer;
  bool has_arrived = bf_post_send(&request, &answer, error);
  self->retry_after = answer.retry_after;
  if (!has_arrived)
    self->is_gone = bf_read_refusal(sender->target, self->webhook.url, &answer, error);
  bf_buffer_free(&answer.body);
  return has_arrived;
}

/* A chat message stands for its whole pass, while JSON goes on in the next. Sets how many it stands for. */
static json_t *compose(attempt *self, const json_t *next, size_t *count) {
  const bf_sender *sender = self->sender;
  bf_add_sentences(self->events);
  *count = json_array_size(self->events);
  if (sender->target->format == BF_TARGET_JSON)
    return json_pack("{sO}", "events", self->events);
  bf_message_lines lines = bf_message_lines_of(&self->arena, self->events, next);
  size_t more = json_array_size(next) - *count;
  *count += more;
  return bf_chat_message((bf_target_format)sender->target->format, &lines, more,
                         sender->config->settings.public_url);
}

/* ---- One attempt ---- */

static void back_off(bf_sender *self, bf_duration retry_after) {
  bf_duration wait = retry_after;
  if (!wait)
    wait = bf_backoff(BF_SECOND, self->failures, LONGEST_BACKOFF);
  self->retry_at = bf_time_monotonic() + wait;
  self->was_told_to_wait = retry_after;
  if (self->error.kind != BF_ERROR_INTERRUPTED && bf_log_is_due(++self->failures))
    BF_LOG(BF_WARN, "notify.failed", BF_TEXT("target", self->target->name),
           BF_TEXT("error", self->error.message), BF_NUMBER("attempt", self->failures),
           BF_NUMBER("backlog", self->knows_backlog ? self->backlog : BF_NONE),
           BF_NUMBER("retry_in_ms", self->is_stopped ? BF_NONE : wait / BF_MILLISECOND));
}

/* Logs it once, whether this sender has just heard it or finds it in the database. */
static void stop(bf_sender *self, const char *cause) {
  if (self->is_stopped)
    return;
  self->is_stopped = true;
  BF_LOG(BF_WARN, "notify.stopped", BF_TEXT("target", self->target->name), BF_TEXT("error", cause),
         BF_NUMBER("backlog", self->backlog));
}

/* A URL that cannot be read is no new one. Otherwise posting reports it. */
static bool is_still_gone(attempt *self) {
  bf_sender *sender = self->sender;
  const char *gone = bf_json_text(self->backlog, "gone_url_hash"),
             *cause = bf_json_text(self->backlog, "last_error");
  bf_error ignored;
  if (!bf_webhook_read(&self->arena, sender->target, &self->webhook, &ignored))
    self->webhook = (bf_webhook){0};
  if (!gone || (self->webhook.url && !bf_text_equal(gone, self->webhook.url_hash))) {
    sender->is_stopped = false;
    return false;
  }
  stop(sender, cause);
  if (!sender->failures)
    sender->failures = 1;
  bf_error_set(&sender->error, BF_ERROR_SYSTEM, "%s; " BF_WEBHOOK_IS_GONE, bf_text_or(cause, "it failed"));
  return true;
}

static bool send_message(attempt *self, const json_t *next, bf_error *error) {
  bf_sender *sender = self->sender;
  size_t count;
  json_t *message = compose(self, next, &count);
  int64_t last = bf_json_integer(json_array_get(next, count - 1), "id");
  bf_claim_outcome outcome = {BF_NONE};
  if (post(self, message, bf_arena_format(&self->arena, "%" PRId64, last), &sender->error)) {
    outcome.delivered_to = last;
    sender->error.kind = BF_ERROR_NONE;
    sender->failures = 0;
    sender->delivered += (int64_t)count;
    BF_LOG(BF_INFO, "notify.sent", BF_TEXT("target", sender->target->name), BF_NUMBER("events", count));
  } else if (sender->error.kind == BF_ERROR_LIMIT && sender->target->format == BF_TARGET_JSON && count > 1) {
    sender->error.kind = BF_ERROR_NONE;
    sender->most_events = count / 2;
  } else if (sender->error.kind != BF_ERROR_INTERRUPTED) {
    outcome.error = sender->error.message;
    outcome.retry_after = self->retry_after;
    sender->failed++;
    if (self->is_gone) {
      outcome.gone_url_hash = self->webhook.url_hash;
      stop(sender, outcome.error);
    }
    back_off(sender, self->retry_after);
  }
  return bf_store_release_claim(sender->db, &self->lease, outcome, error);
}

/* Loads the next message's events too, if it may go now. */
static bool read_backlog(attempt *self, bool whole_passes, bf_error *error) {
  bf_sender *sender = self->sender;
  self->backlog = bf_target_backlog(sender->db, sender->target, error);
  if (!self->backlog)
    return false;
  const json_t *next = bf_json_get(self->backlog, "next");
  bf_duration wait = bf_json_integer(self->backlog, "wait_us");
  sender->backlog = bf_json_integer(self->backlog, "backlog");
  sender->knows_backlog = true;
  if (wait)
    sender->retry_at = BF_MAX(sender->retry_at, bf_time_monotonic() + wait);
  bool waits_for_pass = whole_passes && !bf_json_holds(json_array_get(next, 0), "pass_has_ended");
  if (!sender->backlog || is_still_gone(self) || waits_for_pass || bf_time_monotonic() < sender->retry_at)
    return true;
  self->events = bf_backlog_events(sender->db, next,
                                   sender->most_events ? sender->most_events : MOST_EVENTS_A_MESSAGE, error);
  return self->events != NULL;
}

/* False if the database failed, or lacks the source. */
static bool try_next_message(attempt *self, bool whole_passes, bf_time *again_at, bf_error *error) {
  bf_sender *sender = self->sender;
  if (!connect_to_database(sender, error))
    return false;
  if (sender->resumes && !bf_store_resume_target(sender->db, sender->target->name, error))
    return false;
  sender->resumes = false;
  bool has_read = bf_begin_asking(sender->db, error) && read_backlog(self, whole_passes, error);
  if (!bf_db_end(sender->db, has_read, error))
    return false;
  int64_t cursor = bf_json_integer(self->backlog, "delivered_to"),
          newest = bf_json_integer(self->backlog, "newest");
  *again_at = BF_NEVER;
  if (!sender->backlog) {
    sender->error.kind = BF_ERROR_NONE;
    sender->failures = 0;
    sender->most_events = 0;
    sender->is_stopped = false;
    return cursor >= newest || bf_store_skip_events(sender->db, sender->target->name, newest, error);
  }
  if (bf_time_monotonic() < sender->retry_at)
    *again_at = sender->retry_at;
  if (sender->is_stopped)
    *again_at = bf_time_monotonic() + LOOK_FOR_NEW_URL;
  if (!self->events)
    return true;
  self->leased_at = bf_time_monotonic();
  self->lease = (bf_claim){sender->target->name,
                           bf_arena_format(&self->arena, "%d %" PRId64, (int)getpid(), bf_time_now()), cursor,
                           self->webhook.url_hash};
  if (!bf_store_take_claim(sender->db, &self->lease, error))
    return false;
  *again_at = self->leased_at;
  if (self->lease.held)
    return send_message(self, bf_json_get(self->backlog, "next"), error);
  *again_at += WAIT_FOR_OTHER_SENDER;
  return true;
}

bf_time bf_sender_deliver(bf_sender *self, bool whole_passes) {
  bf_time again_at = 0;
  while (again_at <= bf_time_monotonic() && !bf_stop_requested()) {
    attempt next = {self};
    bf_error error;
    bool was_connected = self->db;
    if (!try_next_message(&next, whole_passes, &again_at, &error)) {
      bf_sender_close(self);
      again_at = 0;
      /* A connection that died while it was idle is no failure. */
      if (!was_connected) {
        self->error = error;
        back_off(self, 0);
        again_at = self->retry_at;
      }
    }
    json_decref(next.backlog);
    json_decref(next.events);
    bf_arena_free(&next.arena);
  }
  return again_at;
}

void bf_sender_send_test(bf_sender *self) {
  bf_error ignored;
  bf_db_options options = bf_db_options_from(self->config, true);
  self->db = bf_schema_open(&options, &ignored);
  if (self->db && !bf_check_target_source(self->db, self->config, self->target, &self->error))
    return;
  attempt test = {self};
  const char *text = bf_arena_format(&test.arena, "This is a trial message from benchfeed to the target %s.",
                                     self->target->name);
  bf_message_lines lines = {&(bf_message_line){text, "/"}, 1};
  json_t *message;
  if (self->target->format == BF_TARGET_JSON)
    message = json_pack("{s[] sb}", "events", "test", true);
  else
    message =
        bf_chat_message((bf_target_format)self->target->format, &lines, 0, self->config->settings.public_url);
  if (!post(&test, message, bf_time_format(bf_time_now(), 6).text, &self->error))
    BF_LOG(BF_WARN, "notify.failed", BF_TEXT("target", self->target->name),
           BF_TEXT("error", self->error.message));
  if (self->db && !test.is_gone)
    (void)!bf_store_resume_target(self->db, self->target->name, &ignored);
  bf_arena_free(&test.arena);
}
