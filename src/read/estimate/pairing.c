#include "private.h"

/* A trace may leave out the axes that the operation fixes or derives, and so may a case. */
static bool fits(const bf_trace *trace, json_t *axes, const json_t *declared) {
  const char *name;
  json_t *value;
  json_object_foreach (trace->axes, name, value) {
    const json_t *own = bf_json_get(axes, name),
                 *expected = own ? own : bf_json_get(bf_json_get(declared, name), "value");
    if (expected && bf_json_as_integer(expected) != json_integer_value(value))
      return false;
  }
  json_object_foreach (axes, name, value) {
    const json_t *axis = bf_json_get(declared, name);
    if (axis && !bf_json_get(axis, "value") && !bf_json_get(axis, "expression") &&
        !bf_json_get(trace->axes, name))
      return false;
  }
  return true;
}

/* Among the traces with one set of axes: a known id keeps its turn, and any other trace takes the next. */
static size_t turn_of(bf_arena *arena, bf_trace_list *seen, const bf_trace *trace) {
  for (size_t i = 0; trace->case_id && i < seen->count; i++)
    if (bf_text_equal(seen->items[i]->case_id, trace->case_id))
      return i;
  BF_PUSH(arena, *seen, trace);
  return seen->count - 1;
}

bf_pairing bf_pair_traces(bf_arena *arena, const json_t *cases, const json_t *declared,
                          bf_trace_list traces) {
  size_t count = json_array_size(cases), *fitting = bf_arena_alloc(arena, count * sizeof *fitting);
  bf_pairing pairing = {bf_arena_alloc(arena, count * sizeof(const bf_trace *))};
  bf_trace_list *seen = bf_arena_alloc(arena, count * sizeof *seen);
  BF_EACH (item, traces) {
    const bf_trace *trace = *item;
    size_t found = 0;
    BF_JSON_EACH (each, cases)
      if (fits(trace, bf_json_get(each, "axes"), declared))
        fitting[found++] = each_index;
    if (!found) {
      BF_PUSH(arena, pairing.strays, trace);
      continue;
    }
    size_t turn = found > 1 ? turn_of(arena, &seen[fitting[0]], trace) % found : 0;
    const bf_trace **kept = &pairing.of_case[fitting[turn]];
    if (!*kept || trace->measured_at == BF_NONE || trace->measured_at >= (*kept)->measured_at)
      *kept = trace;
  }
  return pairing;
}
