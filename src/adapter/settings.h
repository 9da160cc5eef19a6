/* For an adapter that serves any number of sources, each described by a section of the configuration:
 *
 *   [source NAME]
 *   type = the adapter's name
 *
 * Such an adapter is no source by itself. Each section gets a copy of it that has the section's name.
 * Commands that only read never see the copy, so `display` and `scoring` do not apply. */
#pragma once

#include "adapter/adapter.h"

typedef struct bf_configurable {
  const char *const *keys; /* those that its sections may have, besides the usual ones; ends with NULL */
  /* Checks a section's values, which are text by key, and returns what bf_sink_settings will give. It may
   * also change the copy, such as its title or root. The arena and the values last as long as the copy. NULL
   * refuses the configuration. */
  const void *(*configure)(bf_adapter *copy, const bf_map *values, bf_arena *, bf_error *);
} bf_configurable;

/* What configure() returned for the source that is being read. */
const void *bf_sink_settings(bf_sink *);
