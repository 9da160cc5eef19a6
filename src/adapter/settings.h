/* For an adapter that serves any number of sources, each described by a section of the configuration:
 *
 *   [source NAME]
 *   type = the adapter's name
 *
 * Such an adapter is no source by itself. Each section gets a copy of it that has the section's name.
 * Its results are one's own: an import is news, and a snapshot leaves them out unless it is told otherwise.
 * Commands that only read never see the copy, so `display` and `scoring` do not apply. */
#pragma once

#include "adapter/adapter.h"
#include "base/stream.h"

/* The type of a source that only --source names. */
#define BF_TABLE_TYPE "table"

typedef struct bf_configurable {
  const char *const *keys; /* those that its sections may have, besides the usual ones; ends with NULL */
  /* Checks a section's values, which are text by key, and returns what bf_sink_settings will give. It may
   * also change the copy, such as its title or root. The arena and the values last as long as the copy. NULL
   * refuses the configuration. */
  const void *(*configure)(bf_adapter *copy, const bf_map *values, bf_arena *, bf_error *);

  /* The rest is optional. */
  /* For a reply that is text of any length in another form, if its task has `lines` and no scope: writes it
   * as the JSON Lines that map() gets and a replay reads. It closes the stream. */
  bool (*to_lines)(const void *settings, bf_stream *, bf_time now, bf_spool *lines, bf_error *);
  /* series.h: by how many per cent a result may be slower than the one before. */
  double (*regression)(const void *settings);
} bf_configurable;

/* Whether that task's reply goes through to_lines(). */
static inline bool bf_is_table(const bf_adapter *adapter, const bf_task *task) {
  return adapter->configurable && adapter->configurable->to_lines && task->lines && !*task->scope;
}

/* The name of the source that is being read. */
const char *bf_sink_source(bf_sink *);
/* What configure() returned for the source that is being read. */
const void *bf_sink_settings(bf_sink *);
