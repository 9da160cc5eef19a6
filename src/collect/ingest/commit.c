/* The second part of a reply's way. Replies are gathered into a batch, and each batch is one transaction:
 * load what it may change, apply the rules, and save.
 *
 * A full batch is committed on a second thread while the next is gathered. That thread has the connection
 * until bf_committer_wait(), which also repeats a commit that failed, and reports one that got through. */
#include "private.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/random.h>

/* Larger transactions gain little, and cost memory. */
#define BATCH_BYTES ((size_t)2 << 20)
/* How long what has been seen may wait for more to share its transaction. */
#define COMMIT_DELAY (250 * BF_MILLISECOND)

/* A dry run writes nothing, so it remembers the definitions and runs that a later batch would have loaded. */
typedef struct {
  bf_arena arena;
  bf_map benchmarks, run_digests;
} dry_run_memory;

struct bf_committer {
  bf_ingest *ingest;
  bf_source *source;
  bf_batch gathered;
  size_t gathered_bytes;
  bf_time due_at;
  json_t *unstored; /* scopes with a reply that the database refused */
  dry_run_memory dry_run;

  /* The batch before. While the thread runs, this and the connection are its alone. */
  bf_batch sent;
  enum { IDLE, UNTRIED, ON_THREAD } sent_state;
  pthread_t thread;
  bool thread_succeeded;
  bf_error thread_error;
};

bf_pending_reply *bf_pending_reply_new(const bf_task *task, const char *benchmark, const char *url,
                                       bf_reading reading) {
  bf_pending_reply *pending = bf_alloc(sizeof *pending);
  pending->task = bf_task_copy(&pending->arena, task);
  pending->url = bf_arena_text(&pending->arena, url);
  pending->benchmark = bf_arena_text(&pending->arena, benchmark);
  pending->reading = reading;
  pending->reading.reply = &pending->mapped;
  pending->mapped_at = reading.effective_at;
  return pending;
}

void bf_pending_reply_free(bf_pending_reply *pending) {
  bf_mapped_reply_free(&pending->mapped);
  bf_arena_free(&pending->arena);
  free(pending);
}

/* ---- Dry runs ---- */

static void copy_definition(bf_arena *arena, bf_ledger_benchmark *to, const bf_ledger_benchmark *from) {
  to->name = bf_arena_text(arena, from->name);
  to->operation = from->operation;
  to->suite = from->suite;
  to->definition_at = from->definition_at;
  to->suites.count = 0;
  BF_EACH (suite, from->suites)
    BF_PUSH(arena, to->suites, *suite);
}

static void keep_for_dry_run(dry_run_memory *dry_run, const bf_ledger *ledger) {
  BF_EACH (entry, ledger->results)
    for (const bf_ledger_run *run = ((const bf_ledger_result *)entry->value)->runs; run; run = run->next)
      if (run->fresh)
        bf_map_put(&dry_run->run_digests, &dry_run->arena,
                   bf_arena_text(&dry_run->arena, bf_digest_format(run->digest).text), dry_run);
  BF_EACH (entry, ledger->benchmarks) {
    const bf_ledger_benchmark *benchmark = entry->value;
    if (!benchmark->dirty)
      continue;
    bf_ledger_benchmark *kept = BF_NEW(&dry_run->arena, bf_ledger_benchmark);
    *kept = (bf_ledger_benchmark){.key = bf_arena_text(&dry_run->arena, benchmark->key)};
    copy_definition(&dry_run->arena, kept, benchmark);
    bf_map_put(&dry_run->benchmarks, &dry_run->arena, kept->key, kept);
  }
}

static void restore_for_dry_run(const dry_run_memory *dry_run, const bf_batch *batch, bf_ledger *ledger) {
  for (size_t i = 0; dry_run->run_digests.count && i < batch->replies.count; i++)
    BF_EACH (row, batch->replies.items[i]->mapped.rows)
      if (row->run && bf_map_get(&dry_run->run_digests, bf_digest_format(row->run->manifest->digest).text))
        bf_ledger_note_run_digest(ledger, row->run->manifest->digest);
  BF_EACH (entry, ledger->benchmarks) {
    const bf_ledger_benchmark *kept = bf_map_get(&dry_run->benchmarks, entry->key);
    if (kept)
      copy_definition(&ledger->arena, entry->value, kept);
  }
}

/* ---- One attempt: load, apply, save ---- */

static bool apply_rules(bf_committer *self, bf_ledger *ledger, bf_batch *batch, bf_error *error) {
  if (!bf_catalog_match_batch(&self->source->store, batch, error) ||
      !bf_series_date_batch(&self->source->store, batch, error) ||
      !bf_ledger_load(&self->source->store, ledger, batch, error))
    return false;
  ledger->is_dry_run = self->source->store.dry_run;
  restore_for_dry_run(&self->dry_run, batch, ledger);
  BF_EACH (pending, batch->replies)
    if ((*pending)->fate == BF_REPLY_MAPPED)
      (*pending)->outcome = bf_ledger_apply(ledger, &(*pending)->reading);
  static const bf_mapped_reply no_rows;
  bf_step last = {ledger,
                  &(bf_reading){&no_rows, .seen_at = bf_source_now(self->source), .period = BF_ALL_TIME}};
  if (!bf_ledger_assign_definitions(&self->source->store, &last, error))
    return false;
  batch->waited = last.outcome.tally;
  if (self->source->store.dry_run) {
    keep_for_dry_run(&self->dry_run, ledger);
    bf_dry_run_keep_boards(&self->source->store, ledger);
  }
  return true;
}

static void note_new_runs(const bf_ledger *ledger, bf_batch *batch) {
  batch->new_runs.count = 0;
  batch->waiting = (bf_map){0};
  BF_EACH (entry, ledger->results) {
    const bf_ledger_result *result = entry->value;
    if (result->waiting && result->waiting_dirty)
      bf_map_put(&batch->waiting, &batch->arena, bf_arena_text(&batch->arena, entry->key),
                 bf_arena_text(&batch->arena, result->benchmark->key));
  }
  BF_EACH (entry, ledger->results)
    for (const bf_ledger_run *run = ((const bf_ledger_result *)entry->value)->runs; run; run = run->next)
      if (run->fresh)
        BF_PUSH(&batch->arena, batch->new_runs,
                (bf_new_run){bf_arena_text(&batch->arena, entry->key), run->digest});
}

static bool attempt(bf_committer *self, bf_batch *batch, bf_error *error) {
  bf_store *store = &self->source->store;
  bf_ledger ledger = {0};
  bool done, was_committed = false;
  if (store->dry_run) {
    done = apply_rules(self, &ledger, batch, error);
  } else {
    bool written = bf_batch_begin(store, batch, &was_committed, error) && !was_committed &&
                   apply_rules(self, &ledger, batch, error) && bf_batch_save(store, &ledger, batch, error);
    if (written)
      note_new_runs(&ledger, batch);
    /* If an earlier attempt got through and only its answer was lost, the replies still have its outcomes. */
    done = bf_db_end(store->db, written, error) || was_committed;
  }
  bf_ledger_free(&ledger);
  return done;
}

static void *attempt_on_thread(void *argument) {
  bf_committer *self = argument;
  self->thread_succeeded = attempt(self, &self->sent, &self->thread_error);
  return NULL;
}

/* ---- Attempts until one succeeds ---- */

typedef struct {
  bf_committer *committer;
  bf_batch *batch;
  bool thread_has_tried; /* then its result stands for the first attempt */
} attempts;

static bool next_attempt(bf_store *store, void *context, bf_error *error) {
  attempts *self = context;
  (void)store;
  if (!self->thread_has_tried)
    return attempt(self->committer, self->batch, error);
  self->thread_has_tried = false;
  *error = self->committer->thread_error;
  return self->committer->thread_succeeded;
}

static bool commit(bf_committer *self, bf_batch *batch, bool thread_has_tried, bf_error *error) {
  if (!bf_source_use_store(self->source, next_attempt, &(attempts){self, batch, thread_has_tried}, error))
    return false;
  bf_report_batch(self->ingest, batch);
  return true;
}

/* Lets a second attempt find out whether the first was committed. */
static int64_t new_token(void) {
  uint64_t random = (uint64_t)bf_time_now();
  (void)!getrandom(&random, sizeof random, GRND_NONBLOCK);
  return (int64_t)(random >> 1 | 1);
}

/* A scope with a reply that the database refused counts as failed, so that it is read again. */
static void make_unstored_scopes_due(bf_committer *self) {
  bf_map stored = {0};
  BF_EACH (scope, self->sent.finished_scopes)
    if (!json_object_get(self->unstored, scope->key))
      bf_map_put(&stored, &self->sent.arena, scope->key, self);
  self->sent.finished_scopes = stored;
  BF_EACH (update, self->sent.schedules) {
    if (!json_object_get(self->unstored, update->scope) || update->schedule.failures)
      continue;
    update->schedule.failures = 1;
    update->schedule.retry_at = update->schedule.read_at + BF_MINUTE;
  }
}

/* A value that the database refuses costs the reply that has it, and no other. */
static bool commit_one_by_one(bf_committer *self, bf_error *error) {
  BF_EACH (pending, self->sent.replies) {
    bf_batch one = {.replies = {pending, 1}, .token = new_token()};
    bool committed = commit(self, &one, false, error);
    bf_arena_free(&one.arena);
    if (committed)
      continue;
    if (error->kind != BF_ERROR_DB_VALUE)
      return false;
    bf_ingest_fail(self->ingest, "store.failed", bf_pending_reply_name(*pending), error->message);
    json_object_set_new(self->unstored, (*pending)->task.scope, json_true());
  }
  make_unstored_scopes_due(self);
  /* What is left is the poller's state. This commit allocates in the batch's arena, so it gets no copy. */
  size_t count = self->sent.replies.count;
  self->sent.replies.count = 0;
  bool committed = commit(self, &self->sent, false, error);
  self->sent.replies.count = count;
  return committed;
}

static void clear(bf_batch *batch) {
  BF_EACH (pending, batch->replies)
    bf_pending_reply_free(*pending);
  bf_arena_free(&batch->arena);
  *batch = (bf_batch){0};
}

bool bf_committer_wait(bf_committer *self, bf_error *error) {
  if (self->sent_state == IDLE)
    return true;
  bool on_thread = self->sent_state == ON_THREAD;
  if (on_thread)
    pthread_join(self->thread, NULL);
  self->sent_state = IDLE;
  bf_error cause;
  bool committed = commit(self, &self->sent, on_thread, &cause);
  if (!committed && cause.kind == BF_ERROR_DB_VALUE)
    committed = commit_one_by_one(self, &cause);
  if (!committed)
    *error = cause;
  clear(&self->sent);
  return committed;
}

/* ---- Gathering ---- */

static bool send_gathered(bf_committer *self, bf_error *error) {
  if (!bf_committer_wait(self, error))
    return false;
  self->sent = self->gathered;
  self->sent.token = new_token();
  self->sent_state = UNTRIED;
  self->gathered = (bf_batch){0};
  self->gathered_bytes = 0;
  make_unstored_scopes_due(self);
  return true;
}

bool bf_committer_flush(bf_committer *self, bf_error *error) {
  self->due_at = BF_NEVER;
  return send_gathered(self, error) && bf_committer_wait(self, error);
}

static bool shares_board(const bf_batch *batch, const bf_mapped_reply *reply) {
  BF_EACH (shown, reply->boards)
    BF_EACH (pending, batch->replies)
      BF_EACH (other, (*pending)->mapped.boards)
        if (bf_same_board(&shown->board, &other->board))
          return true;
  return false;
}

static void start_waiting(bf_committer *self) {
  if (self->due_at == BF_NEVER)
    self->due_at = bf_time_monotonic() + COMMIT_DELAY;
}

bool bf_committer_add(bf_committer *self, bf_pending_reply *pending, bf_error *error) {
  /* A ledger takes one reading per board. */
  if (shares_board(&self->gathered, &pending->mapped) && !bf_committer_flush(self, error)) {
    bf_pending_reply_free(pending);
    return false;
  }
  BF_PUSH(&self->gathered.arena, self->gathered.replies, pending);
  self->gathered_bytes += sizeof *pending + pending->mapped.arena.size + pending->arena.size;
  start_waiting(self);
  /* With new replies the database is the slower side, so it does not stand idle until a batch is full. */
  bool starts_early = self->sent_state == IDLE && pending->fate != BF_REPLY_SAME;
  size_t enough = starts_early ? BATCH_BYTES / 4 : BATCH_BYTES;
  if (self->gathered_bytes < enough)
    return true;
  /* A very large reply is committed before the next is mapped, so that only one is in memory. */
  bf_duration delay = self->gathered_bytes < 4 * BATCH_BYTES ? COMMIT_DELAY : 0;
  if (!send_gathered(self, error))
    return false;
  if (self->source->store.db && pthread_create(&self->thread, NULL, attempt_on_thread, self) == 0)
    self->sent_state = ON_THREAD;
  self->due_at = bf_time_monotonic() + delay;
  return true;
}

void bf_committer_set_schedule(bf_committer *self, const char *scope, bf_schedule schedule) {
  BF_PUSH(&self->gathered.arena, self->gathered.schedules, (bf_schedule_update){scope, schedule});
  start_waiting(self);
}

void bf_committer_finish_scope(bf_committer *self, const char *scope) {
  bf_map_put(&self->gathered.finished_scopes, &self->gathered.arena, scope, self);
  self->gathered.read_all_their_tasks = bf_source_is_polled(self->source);
  start_waiting(self);
}

void bf_committer_set_swept_until(bf_committer *self, bf_time time) {
  self->gathered.swept_until = time;
}

void bf_committer_spend_budget(bf_committer *self) {
  self->gathered.budget_spent++;
}

bf_time bf_committer_due_at(const bf_committer *self) {
  return self->due_at;
}

static bool has_notes(const bf_batch *batch, const char *scope) {
  BF_EACH (pending, batch->replies)
    BF_EACH (note, (*pending)->mapped.notes)
      if (note->value && bf_text_equal((*pending)->task.scope, scope))
        return true;
  return false;
}

bool bf_committer_has_notes(const bf_committer *self, const char *scope) {
  return has_notes(&self->gathered, scope) || has_notes(&self->sent, scope);
}

bf_committer *bf_committer_new(bf_ingest *ingest) {
  bf_committer *self = bf_alloc(sizeof *self);
  *self = (bf_committer){ingest, ingest->source, .due_at = BF_NEVER, .unstored = json_object()};
  return self;
}

void bf_committer_free(bf_committer *self) {
  if (self->sent_state == ON_THREAD)
    pthread_join(self->thread, NULL);
  clear(&self->sent);
  clear(&self->gathered);
  bf_arena_free(&self->dry_run.arena);
  json_decref(self->unstored);
  free(self);
}
