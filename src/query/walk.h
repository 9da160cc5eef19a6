/* Ways through a document. */
#pragma once

#include "base/json.h"

/* Over an array's items, which are borrowed. Anything else has none. */
#define BF_JSON_EACH(item, array)                                                                            \
  for (size_t item##_index = 0, item##_done = 0; !item##_done; item##_done = 1)                              \
    for (json_t * (item); ((item) = json_array_get(array, item##_index)); item##_index++)

/* The value at a path such as "manifest.run.spec". NULL if it is absent or null. */
json_t *bf_json_at(const json_t *, const char *path);
const char *bf_json_text_at(const json_t *, const char *path);
bool bf_json_holds(const json_t *, const char *path);

/* A new object of all that is not an object or a list of objects in the value, each under its path. */
json_t *bf_json_flatten(const json_t *);
