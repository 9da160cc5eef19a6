/* /submissions: a kernel's list, of which the site shows the newest 50 rows. Filters by date and by user
 * reach older ones.
 *
 * The site may cut a list into pages. What the earlier pages held travels in the task's context, so that the
 * last page can emit one listing for all of them. */
#include "private.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_MIB_OF_RESULTS = 48 };

static sol_page open_page(const sol_reply *in) {
  return (sol_page){in, bf_json_integer(in->context, "id"), in->reply->task->scope,
                    bf_recall(in->sink, BF_THIS_SCOPE, "definition"),
                    bf_recall(in->sink, BF_THIS_SCOPE, BF_MERGED_NOTE)};
}

/* Fails once the reply's results take too much memory. */
static bool map_listed_row(sol_page *page, const json_t *row) {
  const sol_reply *in = page->in;
  if (in->arena->size > (size_t)MOST_MIB_OF_RESULTS << 20)
    return BF_FAIL(in->error, BF_ERROR_LIMIT, "the rows' records are larger than the limit of %d MiB",
                   MOST_MIB_OF_RESULTS);
  int64_t id = sol_id(row, "id");
  if (id != BF_NONE) {
    sol_map_submission(page, row, id);
    return true;
  }
  bf_error problem;
  bf_fail_member(&problem, row, "id", "a whole number");
  bf_reject_unnamed_row(in->sink, bf_unnamed_item(in->arena, in->reply->task->scope, row), problem.message);
  return true;
}

/* ---- Rows that have scrolled off the list ---- */

static bool kernel_of(const bf_scope *scope, int64_t *kernel) {
  return bf_text_starts_with(scope->key, "kernel/") &&
         bf_text_to_integer(scope->key + strlen("kernel/"), kernel);
}

/* The query that keeps a row of this time and its ties, and the limit in that query. */
typedef struct {
  const char *query, *before;
} date_filter;

static date_filter filter_up_to(bf_arena *arena, bf_time listed_at) {
  const char *before = bf_arena_text(arena, bf_time_format(listed_at + 1, 6).text);
  return (date_filter){
      bf_arena_format(arena, "offset=0&submitted_before_utc=%s", bf_url_escape(arena, before, "")), before};
}

/* The filter is undocumented. Asking for a microsecond past the lowest row keeps ties, and brings that row
 * back, which shows that the site understood. */
static void older(const bf_scope *scope, const bf_range *above, bf_sink *sink) {
  bf_arena *arena = bf_sink_arena(sink);
  int64_t kernel, count = BF_NONE;
  if (!kernel_of(scope, &kernel))
    return;
  bool may_be_all = scope->hint && bf_text_to_integer(scope->hint, &count) && count <= SOL_WINDOW;
  date_filter by_date = filter_up_to(arena, above->from_at);
  sol_follow_submissions(sink, kernel, bf_arena_format(arena, "/before/%" PRId64, above->from), by_date.query,
                         json_pack("{sI ss sb}", "below", (json_int_t)above->from, "before", by_date.before,
                                   "may_be_all", may_be_all));
}

static void find(const bf_scope *scope, const bf_wanted_row *row, bf_row_filter filter, bf_sink *sink) {
  bf_arena *arena = bf_sink_arena(sink);
  int64_t kernel, user;
  if (!kernel_of(scope, &kernel))
    return;
  if (filter == BF_BY_DATE) {
    date_filter by_date = filter_up_to(arena, row->listed_at);
    sol_follow_submissions(sink, kernel, bf_arena_format(arena, "/row/%" PRId64, row->ordinal), by_date.query,
                           json_pack("{s{ss}}", "find", "before", by_date.before));
  } else if (bf_text_to_integer(row->participant_id, &user)) {
    sol_follow_submissions(sink, kernel, bf_arena_format(arena, "/user/%" PRId64, user),
                           bf_arena_format(arena, "offset=0&user_id=%" PRId64, user),
                           json_pack("{s{sI}}", "find", "user", (json_int_t)user));
  }
}

const bf_lists sol_lists = {older, find};

static bool honours_filters(const sol_reply *in, const json_t *rows, bf_time before, int64_t user) {
  BF_JSON_EACH (row, rows) {
    if (user != BF_NONE && sol_id(row, "user_id") != user)
      return BF_FAIL(in->error, BF_ERROR_INVALID, "the site ignored the user filter");
    if (before != BF_NONE && bf_json_time(row, "submitted_at") >= before)
      return BF_FAIL(in->error, BF_ERROR_INVALID, "the site ignored the date filter");
  }
  return true;
}

/* A site may serve fewer rows than it was asked for, and then says so in `total` or `limit`. */
static bool is_last_page(const sol_reply *in, int64_t count) {
  int64_t total = sol_id(in->data, "total"), limit = sol_id(in->data, "limit");
  if (count >= SOL_WINDOW)
    return false;
  if (total != BF_NONE)
    return count >= total;
  return limit == BF_NONE || count < limit;
}

/* Both filters are undocumented, so a reply counts only if every row passes. It proves no coverage. */
static bool map_found_rows(const sol_reply *in) {
  const json_t *rows = bf_data_member(in->data, "submissions", JSON_ARRAY, in->error),
               *asked = bf_json_get(in->context, "find");
  bf_time before = bf_json_time(asked, "before");
  if (!rows || !honours_filters(in, rows, before, sol_id(asked, "user")))
    return false;
  sol_page page = open_page(in);
  BF_JSON_EACH (row, rows)
    if (!map_listed_row(&page, row))
      return false;
  int64_t count = (int64_t)json_array_size(rows);
  /* A site that filters only its newest rows would find none by date either. */
  if (is_last_page(in, count) && (count || (before != BF_NONE && in->reply->older_pages_work)))
    bf_no_more_rows(in->sink);
  return true;
}

/* ---- Pages ---- */

enum { MOST_STACKS = 16 };
/* Pages overlap, so that rows which move up between two requests are not passed over unnoticed. */
enum { OVERLAP = 2 };

typedef struct {
  sol_page page;
  const json_t *rows;
  json_t *ids; /* of this and earlier pages */
  size_t earlier_ids;
  int64_t row_count; /* up to the end of this page */
  bool has_unnamed_row;
  bool torn; /* two pages did not meet, and the range ends above that place */
  bf_range range;
} list;

static bool contains(const json_t *ids, int64_t id) {
  BF_JSON_EACH (each, ids)
    if (json_integer_value(each) == id)
      return true;
  return false;
}

static void widen(bf_range *range, int64_t id, bf_time at) {
  if (range->from == BF_NONE || id < range->from)
    *range = (bf_range){id, range->to, at, range->to_at};
  if (id > range->to)
    *range = (bf_range){range->from, id, range->from_at, at};
}

static bool meets_earlier_page(const list *self, const json_t *earlier) {
  BF_JSON_EACH (row, self->rows)
    if (contains(earlier, sol_id(row, "id")))
      return true;
  return !json_is_true(json_object_get(self->page.in->context, "overlaps"));
}

static bool map_rows(list *self) {
  const sol_reply *in = self->page.in;
  const json_t *earlier = json_object_get(in->context, "ids");
  self->torn |= !meets_earlier_page(self, earlier);
  BF_JSON_EACH (row, self->rows) {
    int64_t id = sol_id(row, "id"), kernel = sol_id(row, "kernel_id");
    if (contains(earlier, id))
      continue;
    /* The row that an older page starts from came with the newer one. */
    if ((id == BF_NONE || id != bf_json_integer(in->context, "below")) && !map_listed_row(&self->page, row))
      return false;
    self->has_unnamed_row |= id == BF_NONE;
    if (id == BF_NONE)
      continue;
    json_array_append_new(self->ids, json_integer(id));
    if (!self->torn && (kernel == BF_NONE || kernel == self->page.kernel_id))
      widen(&self->range, id, bf_json_time(row, "submitted_at"));
  }
  return true;
}

/* Notes which boards the rows could be on, as "stacks": {gpu: [stack]}, and all stacks for the collections.
 */
static void note_stacks(const list *self) {
  bf_sink *sink = self->page.in->sink;
  const json_t *known = bf_recall(sink, BF_THIS_SCOPE, "stacks");
  json_t *by_gpu = known ? json_deep_copy(known) : json_object(), *added = json_array();
  BF_JSON_EACH (row, self->rows) {
    const char *gpu = bf_json_text(row, "gpu_type"), *stack = bf_json_text(row, "evaluation_stack_version");
    if (!gpu || !*gpu || !stack || !*stack || bf_text_length(gpu) > 50 || bf_text_length(stack) > 50)
      continue;
    if (!json_object_get(by_gpu, gpu) && json_object_size(by_gpu) < MOST_STACKS)
      json_object_set_new(by_gpu, gpu, json_array());
    json_t *stacks = json_object_get(by_gpu, gpu);
    if (stacks && json_array_size(stacks) < MOST_STACKS && bf_json_find_text(stacks, stack) < 0) {
      bf_set_add(stacks, stack);
      bf_set_add(added, stack);
    }
  }
  bf_remember(sink, BF_THIS_SCOPE, "stacks", by_gpu);
  if (json_array_size(added)) {
    const json_t *everywhere = bf_recall(sink, BF_WHOLE_SOURCE, "stacks");
    for (size_t i = 0; i < json_array_size(everywhere) && i < MOST_STACKS; i++)
      bf_set_add(added, json_string_value(json_array_get(everywhere, i)));
    if (!json_equal(added, everywhere))
      bf_remember(sink, BF_WHOLE_SOURCE, "stacks", json_incref(added));
  }
  json_decref(added);
}

static bool is_full(const list *self) {
  return self->row_count >= SOL_WINDOW || sol_id(self->page.in->data, "total") >= SOL_WINDOW;
}

static void emit_listing(const list *self, bf_range range, bool newest, bool withdraws) {
  size_t count = json_array_size(self->ids);
  int64_t *ids = bf_alloc(count * sizeof *ids);
  for (size_t i = 0; i < count; i++)
    ids[i] = json_integer_value(json_array_get(self->ids, i));
  bf_emit_listing(self->page.in->sink,
                  &(bf_listing){self->page.kernel_key, range, newest, withdraws, ids, count, is_full(self),
                                self->range.from, self->range.from_at});
  free(ids);
}

/* How many rows the site says it has for this request, or as many as it might have. */
static int64_t rows_on_offer(const list *self) {
  const json_t *data = self->page.in->data;
  int64_t total = sol_id(data, "total"), limit = sol_id(data, "limit");
  if (total != BF_NONE)
    return BF_MIN(total, SOL_WINDOW);
  if (limit > 0 && (int64_t)json_array_size(self->rows) >= limit)
    return SOL_WINDOW;
  return 0;
}

static void follow_next_page(const list *self) {
  bf_arena *arena = self->page.in->arena;
  int64_t overlap = BF_MIN((int64_t)json_array_size(self->rows) / 2, OVERLAP),
          offset = self->row_count - overlap;
  json_t *context =
      json_pack("{sO sI sb sb sb so* so* so* so*}", "ids", self->ids, "offset", (json_int_t)offset,
                "overlaps", overlap > 0, "torn", self->torn, "unnamed", self->has_unnamed_row, "from",
                bf_json_of_integer(self->range.from), "to", bf_json_of_integer(self->range.to), "from_at",
                bf_json_of_time(self->range.from_at), "to_at", bf_json_of_time(self->range.to_at));
  json_object_set(context, "name", json_object_get(self->page.in->context, "name"));
  sol_follow_submissions(self->page.in->sink, self->page.kernel_id,
                         bf_arena_format(arena, "/offset/%" PRId64, offset),
                         bf_arena_format(arena, "offset=%" PRId64, offset), context);
}

static bool finish_newest(const list *self) {
  int64_t on_offer = rows_on_offer(self), distinct = (int64_t)json_array_size(self->ids);
  bool progressed = json_array_size(self->ids) > self->earlier_ids;
  if (!self->row_count && on_offer)
    return BF_FAIL(self->page.in->error, BF_ERROR_INVALID,
                   "data.submissions is empty, though its total is not 0");
  if (progressed && self->row_count < on_offer) {
    follow_next_page(self);
    return true;
  }
  /* Rows are missing between pages that shifted, or below a page that the site would not turn. */
  bool paged = self->earlier_ids > 0, cut_short = self->torn || (paged && distinct < on_offer);
  int64_t count = paged ? distinct : self->row_count;
  bool reaches_start = !cut_short && count < SOL_WINDOW;
  bf_range range = self->range;
  if (range.from == BF_NONE && self->row_count)
    return true;
  if (reaches_start)
    range = (bf_range){BF_NONE, BF_MAX(range.to, 0), BF_NONE, range.to_at};
  emit_listing(self, range, true, !self->has_unnamed_row && !(cut_short && progressed));
  return true;
}

static void finish_older(const list *self, int64_t below, bf_time before) {
  const sol_reply *in = self->page.in;
  bool is_last = self->row_count < SOL_WINDOW && self->row_count >= rows_on_offer(self);
  bool reached_further = self->range.from != BF_NONE && self->range.from < below;
  /* A short page may have been cut, so only the next one shows that. A site that filters only its newest rows
   * would find none older either. */
  bool nothing_is_older =
      is_last && !reached_further &&
      (in->reply->older_pages_work || json_is_true(json_object_get(in->context, "may_be_all")));
  if (!reached_further && !nothing_is_older)
    return;
  /* A page that stops short of the row that it was to start from may lack others too. */
  bf_range range = self->range;
  if (range.to >= below)
    range = (bf_range){range.from, below, range.from_at, before - 1};
  if (nothing_is_older)
    range = (bf_range){BF_NONE, range.to, BF_NONE, range.to_at};
  emit_listing(self, range, false, !self->has_unnamed_row);
}

bool sol_map_submissions(const sol_reply *in) {
  const json_t *context = in->context;
  if (bf_json_get(context, "find"))
    return map_found_rows(in);
  const json_t *earlier = json_object_get(context, "ids");
  bf_time before = bf_json_time(context, "before");
  list self = {
      .page = open_page(in),
      .rows = bf_data_member(in->data, "submissions", JSON_ARRAY, in->error),
      .earlier_ids = json_array_size(earlier),
      .has_unnamed_row = json_is_true(json_object_get(context, "unnamed")),
      .torn = json_is_true(json_object_get(context, "torn")),
      .range = {bf_json_integer(context, "from"), bf_json_integer(context, "to"),
                bf_json_time(context, "from_at"), bf_json_time(context, "to_at")},
  };
  if (!self.rows || !honours_filters(in, self.rows, before, BF_NONE))
    return false;
  if (before != BF_NONE && !json_array_size(self.rows))
    return BF_FAIL(in->error, BF_ERROR_INVALID,
                   "the date filter found nothing, not even the row that it starts from");
  self.ids = json_array();
  json_array_extend(self.ids, (json_t *)earlier);
  self.row_count =
      json_integer_value(json_object_get(context, "offset")) + (int64_t)json_array_size(self.rows);
  bool mapped = map_rows(&self);
  /* A saved page may have been filtered or cut short, so it says nothing about the rows that it lacks. */
  if (mapped && !in->reply->imported) {
    note_stacks(&self);
    if (before != BF_NONE)
      finish_older(&self, bf_json_integer(context, "below"), before);
    else
      mapped = finish_newest(&self);
  } else if (mapped && is_full(&self)) {
    emit_listing(&self, self.range, false, false);
  }
  json_decref(self.ids);
  return mapped;
}
