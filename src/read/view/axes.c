#include "read/view/view.h"

json_t *bf_varying_axes(const json_t *cases, const json_t *axes) {
  json_t *varying = json_object(), *value;
  const char *name;
  json_object_foreach ((json_t *)axes, name, value) {
    size_t agreeing = 0;
    while (json_equal(value, bf_json_get(bf_json_get(json_array_get(cases, agreeing), "axes"), name)))
      agreeing++;
    if (agreeing < json_array_size(cases))
      json_object_set(varying, name, value);
  }
  return varying;
}

const char *bf_format_varying_axes(bf_arena *arena, const json_t *cases, const json_t *axes) {
  json_t *varying = bf_varying_axes(cases, axes);
  const char *text = bf_format_list(arena, varying, ", ");
  json_decref(varying);
  return text;
}
