/* Sorts one solution's traces into attempts, so that no estimate blends two runs of the harness. The harness
 * gives every solution of a kernel the same name, so only the traces can tell where one run ends:
 *
 *   1. A file is cut into parts. All cases in their listed order are one part, and otherwise a part ends
 *      before a case that it already has.
 *   2. A part joins the attempt before it if they have no case in common, and else starts a new one. */
#include "private.h"
#include "read/view/view.h"

#define NO_CASE SIZE_MAX

typedef struct {
  bf_arena *arena;
  size_t case_count;
  size_t *first_alike; /* for each case, the first one with the same axes */
  bf_attempts found;
} sorter;

typedef struct {
  const bf_found_trace *found;
  size_t first_fit; /* the first case with its axes */
} placed_trace;

/* A trace may leave out the axes that the operation fixes or derives, and so may a case. */
static bool fits(const bf_trace *trace, json_t *axes, const json_t *declared) {
  const char *name;
  json_t *value;
  json_object_foreach (trace->axes, name, value) {
    const json_t *expected = bf_json_get(axes, name);
    if (!expected)
      expected = bf_json_get(bf_json_get(declared, name), "value");
    if (expected && bf_json_as_integer(expected) != json_integer_value(value))
      return false;
  }
  json_object_foreach (axes, name, value) {
    const json_t *axis = bf_json_get(declared, name);
    bool is_free = axis && !bf_json_get(axis, "value") && !bf_json_get(axis, "expression");
    if (is_free && !bf_json_get(trace->axes, name))
      return false;
  }
  return true;
}

static size_t first_fit(const json_t *contest, const bf_trace *trace) {
  BF_JSON_EACH (each, bf_json_get(contest, "cases"))
    if (fits(trace, bf_json_get(each, "axes"), bf_json_get(contest, "axes")))
      return each_index;
  return NO_CASE;
}

/* Cases with equal axes pair up in order. False if the trace's case is taken, which its id may show too. */
static bool take(const sorter *self, const bf_trace **of_case, const placed_trace *placed) {
  const bf_trace *trace = &placed->found->trace;
  for (size_t i = placed->first_fit; i < self->case_count; i++) {
    if (self->first_alike[i] != placed->first_fit)
      continue;
    if (!of_case[i]) {
      of_case[i] = trace;
      return true;
    }
    if (trace->case_id && bf_text_equal(of_case[i]->case_id, trace->case_id))
      return false;
  }
  return false;
}

static bool starts_whole_run(const sorter *self, const placed_trace *traces, size_t count) {
  if (count < self->case_count)
    return false;
  for (size_t i = 0; i < self->case_count; i++)
    if (traces[i].first_fit != self->first_alike[i] || traces[i].found->file != traces->found->file)
      return false;
  return true;
}

static const bf_trace **new_cases(const sorter *self) {
  return bf_arena_alloc(self->arena, self->case_count * sizeof(const bf_trace *));
}

/* Takes the traces up to the end of their first part, and returns how many those are. */
static size_t take_part(const sorter *self, const bf_trace **of_case, const placed_trace *traces,
                        size_t count) {
  bool is_whole = starts_whole_run(self, traces, count);
  size_t size = 0;
  for (; size < count && traces[size].found->file == traces->found->file; size++) {
    bool next_begins = size && !is_whole && starts_whole_run(self, traces + size, count - size);
    if (next_begins || !take(self, of_case, &traces[size]))
      break;
  }
  return size;
}

static bool join_last(sorter *self, const placed_trace *part, size_t size) {
  if (!self->found.list.count)
    return false;
  bf_attempt *last = &self->found.list.items[self->found.list.count - 1];
  const bf_trace **joined =
      bf_arena_copy(self->arena, last->of_case, self->case_count * sizeof(const bf_trace *));
  for (size_t i = 0; i < size; i++)
    if (!take(self, joined, &part[i]))
      return false;
  last->of_case = joined;
  return true;
}

/* By what tells them apart: the file if they have several, the time, and failing those a number. */
static void name_attempts(bf_arena *arena, bf_attempts *all) {
  bool in_several_files = false;
  BF_EACH (each, all->list)
    in_several_files |= each->first->file != all->list.items->first->file;
  bf_map taken = {0};
  BF_EACH (each, all->list) {
    bf_time at = each->first->trace.measured_at;
    const char *name = BF_JOIN(arena, ", ", in_several_files ? each->first->file : NULL,
                               at == BF_NONE ? NULL : bf_arena_text(arena, bf_time_format(at, 0).text));
    if (!name || bf_map_get(&taken, name))
      name = BF_JOIN(arena, ", ", name, bf_arena_format(arena, "attempt %td", each - all->list.items + 1));
    bf_map_put(&taken, arena, name, each);
    each->name = name;
  }
}

bf_attempts bf_attempts_of(bf_arena *arena, const json_t *contest, bf_trace_list traces) {
  const json_t *cases = bf_json_get(contest, "cases");
  sorter self = {arena, json_array_size(cases),
                 bf_arena_alloc(arena, json_array_size(cases) * sizeof(size_t))};
  BF_JSON_EACH (each, cases)
    self.first_alike[each_index] = first_fit(contest, &(bf_trace){.axes = bf_json_get(each, "axes")});

  BF_LIST(placed_trace) placed = {0};
  BF_EACH (each, traces) {
    size_t fit = first_fit(contest, &(*each)->trace);
    if (fit == NO_CASE || self.first_alike[fit] != fit)
      BF_PUSH(arena, self.found.strays, *each);
    else
      BF_PUSH(arena, placed, (placed_trace){*each, fit});
  }
  for (size_t at = 0, size; at < placed.count; at += size) {
    bf_attempt part = {new_cases(&self), placed.items[at].found};
    size = take_part(&self, part.of_case, placed.items + at, placed.count - at);
    if (!join_last(&self, placed.items + at, size))
      BF_PUSH(arena, self.found.list, part);
  }
  if (!placed.count)
    BF_PUSH(arena, self.found.list, (bf_attempt){new_cases(&self), traces.items[0]});
  if (self.found.list.count > 1)
    name_attempts(arena, &self.found);
  return self.found;
}
