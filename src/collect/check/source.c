/* The check of one source. It reads one reply of each kind, starting from the index, and then tries the row
 * filters and the HTTP validators. Two tasks are of one kind if they have the same stage, and are both in the
 * root, both in late scopes, or both in ordinary ones. */
#include "private.h"

#include <limits.h>

enum { MOST_FURTHER_PAGES = 3, MOST_REQUESTS_WITHOUT_ROWS = 8, MOST_REASONS = 3 };

typedef struct {
  bf_task task;
  bool is_further_page; /* a reply of its own scope and stage asked for it */
  bool is_read;
} known_task;

/* The top of one list, as it was read. */
typedef struct {
  bf_scope scope;
  bf_notes notes;
  bf_range range;
  size_t size;
  BF_LIST(bf_wanted_row) rows;
} sampled_list;

typedef struct {
  sampled_list list; /* with the scope and its notes */
  BF_LIST(known_task) tasks;
  bool is_read;
} known_scope;

typedef struct {
  bf_sampler sampler;
  bf_arena *arena;
  json_t *source_notes;
  bf_map scopes, kinds_read;
  const sampled_list *list; /* the longest */
  bool has_rows;
} walk;

/* ---- What to read ---- */

static known_scope *scope_named(walk *self, const char *key) {
  known_scope *scope = bf_map_get(&self->scopes, key);
  if (!scope) {
    scope = BF_NEW(self->arena, known_scope);
    scope->list.scope.key = bf_arena_text(self->arena, key);
    scope->list.notes = (bf_notes){{[BF_THIS_SCOPE] = json_object(), [BF_WHOLE_SOURCE] = self->source_notes}};
    bf_map_put(&self->scopes, self->arena, scope->list.scope.key, scope);
  }
  return scope;
}

static void take_follow_ups(walk *self, const bf_task *read, const bf_mapped_reply *mapped) {
  BF_EACH (scope, mapped->scopes)
    scope_named(self, scope->key)->list.scope = bf_scope_copy(self->arena, scope);
  BF_EACH (task, mapped->tasks) {
    bool goes_on = !task->rare && task->stage == read->stage && bf_text_equal(task->scope, read->scope);
    known_scope *scope = scope_named(self, task->scope);
    BF_PUSH(self->arena, scope->tasks, (known_task){bf_task_copy(self->arena, task), goes_on});
  }
}

static bool is_root(const known_scope *scope) {
  return !*scope->list.scope.key;
}

static const char *kind_of(const walk *self, const known_scope *scope, int stage) {
  return bf_arena_format(self->arena, "%d %d %d", stage, is_root(scope), scope->list.scope.late);
}

static size_t count_new_kinds(const walk *self, const known_scope *scope) {
  bf_map kinds = {0};
  BF_EACH (each, scope->tasks) {
    const char *kind = kind_of(self, scope, each->task.stage);
    if (!bf_map_get(&self->kinds_read, kind))
      bf_map_put(&kinds, self->arena, kind, each);
  }
  return kinds.count;
}

/* Where a hint is a count, the busiest scope is the one that shows the window. */
static int64_t size_of(const known_scope *scope) {
  int64_t count;
  return scope->list.scope.hint && bf_text_to_integer(scope->list.scope.hint, &count) ? count : 0;
}

static known_scope *next_scope(const walk *self) {
  known_scope *best = NULL, *unread = NULL;
  size_t most = 0;
  BF_EACH (entry, self->scopes) {
    known_scope *scope = entry->value;
    size_t count = scope->is_read ? 0 : count_new_kinds(self, scope);
    if (count > most || (best && count == most && size_of(scope) > size_of(best))) {
      best = scope;
      most = count;
    }
    if (!unread && !scope->is_read && !scope->list.scope.late && scope->tasks.count)
      unread = scope;
  }
  /* A benchmark may be empty, and the rows are what matters most. */
  if (!best && !self->has_rows && self->sampler.requests < MOST_REQUESTS_WITHOUT_ROWS &&
      bf_findings_are_ok(self->sampler.findings))
    return unread;
  return best;
}

/* Stage by stage, the first task and a few further pages. All of the root's tasks are pages of one index. */
static known_task *next_task(const known_scope *scope, int stage, bool takes_page) {
  known_task *next = NULL;
  BF_EACH (each, scope->tasks) {
    bool is_page = is_root(scope) || (each->task.stage == stage && each->is_further_page);
    bool is_due = is_page ? takes_page : each->task.stage > stage;
    if (is_due && !each->is_read && (!next || each->task.stage < next->task.stage))
      next = each;
  }
  return next;
}

/* ---- What came of it ---- */

static void add_count(bf_buffer *text, size_t count, const char *one, const char *many) {
  if (count)
    bf_buffer_format(text, "%s %zu %s", text->size ? "," : ":", count, count == 1 ? one : many);
}

static const char *some_rejects(bf_arena *arena, const bf_mapped_reply *mapped) {
  bf_map reasons = {0};
  bf_buffer text = {0};
  BF_EACH (reject, mapped->rejects) {
    if (reasons.count == MOST_REASONS || bf_map_get(&reasons, reject->reason))
      continue;
    bf_map_put(&reasons, arena, reject->reason, reject);
    bf_buffer_format(&text, "%s%s: %s", text.size ? "; " : "", reject->item, reject->reason);
  }
  return bf_buffer_finish(&text, arena);
}

static void report_mapped(bf_findings *findings, const char *path, const bf_mapped_reply *mapped) {
  size_t runs = 0, skipped = 0, orphans = 0;
  BF_EACH (row, mapped->rows) {
    runs += row->run != NULL;
    skipped += !row->run && !row->rejected;
    orphans += row->orphan;
  }
  bf_buffer text = {0};
  add_count(&text, mapped->tasks.count, "address to read", "addresses to read");
  add_count(&text, mapped->benchmarks.count, "definition", "definitions");
  add_count(&text, runs, "run", "runs");
  add_count(&text, skipped, "row skipped", "rows skipped");
  add_count(&text, orphans, "row that needs a reply which was not read",
            "rows that need replies which were not read");
  add_count(&text, mapped->entry_count, "board entry", "board entries");
  const char *counts = bf_buffer_finish(&text, &findings->arena);
  if (mapped->rejects.count <= orphans) {
    bf_findings_add(findings, BF_FINE, "%s was understood%s", path, counts);
    return;
  }
  const char *examples = some_rejects(&findings->arena, mapped);
  if (runs || mapped->entry_count || mapped->benchmarks.count || mapped->scopes.count)
    bf_findings_add(findings, BF_CAUTION, "%s was partly understood%s; %zu rejected, such as %s", path,
                    counts, mapped->rejects.count, examples);
  else
    bf_findings_add(findings, BF_PROBLEM, "%s was not understood; %zu rejected, such as %s", path,
                    mapped->rejects.count, examples);
}

static void report(bf_findings *findings, const bf_task *task, const bf_sample *sample) {
  bool is_harmless =
      sample->outcome == BF_SAMPLE_NOT_TRIED || (sample->outcome == BF_SAMPLE_DECLINED && task->optional);
  if (sample->outcome == BF_SAMPLE_MAPPED)
    report_mapped(findings, task->path, &sample->mapped);
  else if (is_harmless)
    bf_findings_add(findings, BF_CAUTION, "%s was not read: %s", task->path, sample->cause.message);
  else
    bf_findings_add(findings, BF_PROBLEM, "%s failed: %s", task->path, sample->cause.message);
  if (sample->unknown_fields)
    bf_findings_add(findings, BF_CAUTION, "%s has unknown fields: %s", task->path, sample->unknown_fields);
}

static void take_rows(walk *self, sampled_list *list, const bf_mapped_reply *mapped) {
  self->has_rows |= mapped->rows.count > 0;
  BF_EACH (each, mapped->rows)
    if (each->row.ordinal != BF_NONE)
      BF_PUSH(self->arena, list->rows,
              (bf_wanted_row){each->row.ordinal, each->row.listed_at,
                              bf_arena_text(self->arena, each->row.participant_id)});
  if (!mapped->listing || (self->list && self->list->size > mapped->listing->count))
    return;
  list->range = mapped->listing->range;
  list->size = mapped->listing->count;
  self->list = list;
}

static void read_scope(walk *self, known_scope *scope) {
  bf_task last = {.stage = INT_MIN};
  int pages = 0;
  scope->is_read = true;
  for (known_task *next; (next = next_task(scope, last.stage, pages < MOST_FURTHER_PAGES));) {
    bool is_page = last.key && (is_root(scope) || next->task.stage == last.stage);
    pages = is_page ? pages + 1 : 0;
    next->is_read = true;
    last = next->task; /* follow-ups move the list */
    bf_map_put(&self->kinds_read, self->arena, kind_of(self, scope, last.stage), scope);
    bf_sample sample = bf_sampler_read(&self->sampler, &last, scope->list.notes);
    report(self->sampler.findings, &last, &sample);
    if (sample.outcome == BF_SAMPLE_MAPPED) {
      take_follow_ups(self, &last, &sample.mapped);
      take_rows(self, &scope->list, &sample.mapped);
    }
    bf_mapped_reply_free(&sample.mapped);
  }
}

/* ---- How much of a list the source shows, and whether its filters reach the rest ---- */

static const char *const filter_names[BF_ROW_FILTER_COUNT] = {"date", "user"};

static size_t rows_between(const bf_mapped_reply *mapped, int64_t from, int64_t to) {
  size_t count = 0;
  BF_EACH (row, mapped->rows)
    count += row->row.ordinal >= from && row->row.ordinal <= to;
  return count;
}

/* The adapter fails a reply that ignores the filter. One that heeds it must also have the row that was asked
 * for, or without one, rows below the window. */
static void try_filter(bf_sampler *sampler, const sampled_list *list, bf_row_filter filter,
                       const bf_task *task, const bf_wanted_row *row) {
  bf_sample sample = bf_sampler_read(sampler, task, list->notes);
  bf_findings *findings = sampler->findings;
  const char *name = filter_names[filter];
  bool reaches_older = list->range.from != BF_NONE && rows_between(&sample.mapped, 0, list->range.from - 1);
  if (sample.outcome != BF_SAMPLE_MAPPED)
    bf_findings_add(findings, BF_CAUTION, "the %s filter %s: %s", name,
                    sample.outcome == BF_SAMPLE_NOT_TRIED ? "was not tried" : "does not work",
                    sample.cause.message);
  else if (reaches_older || (row && rows_between(&sample.mapped, row->ordinal, row->ordinal)))
    bf_findings_add(findings, BF_FINE, "the %s filter works%s", name,
                    reaches_older ? ", and reaches rows below the window" : "");
  else
    bf_findings_add(findings, BF_CAUTION, "the %s filter is accepted, but did not bring %s", name,
                    row ? "a row that passes it" : "rows below the window");
  bf_mapped_reply_free(&sample.mapped);
}

/* The oldest row by which the filter would leave another one out, so that ignoring it would show. */
static const bf_wanted_row *telling_row(const sampled_list *list, bf_row_filter filter) {
  const bf_wanted_row *oldest = NULL;
  BF_EACH (row, list->rows) {
    bool can_be_asked_for = filter == BF_BY_DATE ? row->listed_at != BF_NONE : row->participant_id != NULL;
    if (can_be_asked_for && (!oldest || row->ordinal < oldest->ordinal))
      oldest = row;
  }
  if (!oldest)
    return NULL;
  BF_EACH (row, list->rows) {
    if (filter == BF_BY_DATE && row->listed_at > oldest->listed_at)
      return oldest;
    if (filter == BF_BY_PARTICIPANT && !bf_text_equal(row->participant_id, oldest->participant_id))
      return oldest;
  }
  return NULL;
}

static void check_filter(bf_sampler *sampler, const sampled_list *list, bf_row_filter filter) {
  const bf_adapter *adapter = sampler->source->adapter;
  const bf_wanted_row *row = NULL;
  bf_mapped_reply asked = {.adapter = adapter};
  if (filter == BF_BY_DATE && adapter->lists && list->range.from_at != BF_NONE)
    adapter->lists->older(&list->scope, &list->range, &asked);
  else if (adapter->lists && (row = telling_row(list, filter)))
    adapter->lists->find(&list->scope, row, filter, &asked);
  else if (adapter->lists)
    bf_findings_add(sampler->findings, BF_CAUTION,
                    "the %s filter was not tried: the list has too few rows to tell", filter_names[filter]);
  if (asked.tasks.count)
    try_filter(sampler, list, filter, asked.tasks.items, row);
  bf_mapped_reply_free(&asked);
}

static void check_filters(bf_sampler *sampler, const sampled_list *list) {
  const char *name = bf_text_or(list->scope.name, list->scope.key);
  if (list->range.from == BF_NONE)
    bf_findings_add(sampler->findings, BF_FINE, "the list of %s is whole, so any window is at least %zu rows",
                    name, list->size);
  else
    bf_findings_add(sampler->findings, BF_FINE, "the window is %zu rows: the list of %s shows no older ones",
                    list->size, name);
  for (bf_row_filter filter = 0; filter < BF_ROW_FILTER_COUNT; filter++)
    check_filter(sampler, list, filter);
}

/* ---- What the headers said ---- */

static void check_validators(bf_sampler *sampler) {
  const bf_request *request = &sampler->conditional;
  if (!request->url) {
    bf_findings_add(sampler->findings, BF_FINE,
                    "replies have no validators (ETag, Last-Modified), so unchanged ones come in full");
    return;
  }
  const char *names = request->etag ? "ETag" : "Last-Modified";
  if (request->etag && request->last_modified)
    names = "ETag, Last-Modified";
  bf_response *response = bf_sampler_request(sampler, *request);
  if (response && response->outcome == BF_FETCH_NOT_MODIFIED)
    bf_findings_add(sampler->findings, BF_FINE,
                    "replies have validators (%s), and a repeat is answered with 304", names);
  else
    bf_findings_add(sampler->findings, BF_CAUTION, "replies have validators (%s), but %s", names,
                    response ? "a repeat was not answered with 304" : "no request was left to try them");
  if (response)
    bf_client_release(sampler->client, response);
}

static void report_times(const bf_sampler *sampler) {
  if (sampler->clock_ahead == BF_NONE)
    bf_findings_add(sampler->findings, BF_FINE, "replies have no Date, so its clock is unknown");
  else
    bf_findings_add_clock(sampler->findings, sampler->clock_ahead);
  if (sampler->oldest_copy)
    bf_findings_add(sampler->findings, BF_CAUTION, "a cache on the way served a reply that was %s old",
                    bf_duration_format(sampler->oldest_copy).text);
}

static void report_saved(const bf_sampler *sampler) {
  bf_findings_add(sampler->findings, BF_CAUTION,
                  "the saved replies are the source's data, with names and source code, and may not be "
                  "published: send them privately");
  bf_findings_add(sampler->findings, BF_FINE, "to read them: benchfeed import --source %s%s%s %s",
                  sampler->source->adapter->name, sampler->revision ? " --revision " : "",
                  bf_text_or(sampler->revision, ""), sampler->folder);
}

void bf_check_source(const bf_source *source, bf_client *client, const char *folder, bf_findings *findings) {
  bf_arena *arena = &findings->arena;
  findings->secret = source->settings->token;
  if (folder)
    folder = bf_arena_format(arena, "%s/%s", folder, source->adapter->name);
  walk self = {{source, client, findings, folder, .clock_ahead = BF_NONE}, arena, json_object()};
  known_scope *scope = scope_named(&self, source->adapter->root.scope);
  BF_PUSH(arena, scope->tasks, (known_task){source->adapter->root});
  for (; scope && !self.sampler.must_stop; scope = next_scope(&self))
    read_scope(&self, scope);
  if (self.list)
    check_filters(&self.sampler, self.list);
  if (self.sampler.replies) {
    check_validators(&self.sampler);
    report_times(&self.sampler);
  }
  bf_findings_add(findings, BF_FINE, "requests made: %d", self.sampler.requests);
  if (self.sampler.saved)
    report_saved(&self.sampler);
  BF_EACH (entry, self.scopes)
    json_decref(((known_scope *)entry->value)->list.notes.of[BF_THIS_SCOPE]);
  json_decref(self.source_notes);
}
