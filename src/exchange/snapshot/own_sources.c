/* Finds the sources of someone's own in a snapshot, so that they can be made before it is merged. */
#include "private.h"

#include <string.h>

json_t *bf_snapshot_own_sources(const char *path) {
  enum { LONGEST_SOURCE_LINE = 1 << 16 };
  json_t *names = json_array();
  bf_error left_to_the_merge;
  bf_lines lines = {bf_stream_refusing_bombs(bf_stream_of_file(path, BF_STREAM_TEXT, BF_MAX_STREAM_SIZE)),
                    LONGEST_SOURCE_LINE};
  while (bf_lines_next(&lines)) {
    if (!memmem(lines.text.data, lines.text.size, "\"own\"", strlen("\"own\"")))
      continue;
    json_t *line = bf_json_read(lines.text, BF_JSON_STRICT, &left_to_the_merge);
    if (bf_text_equal(bf_json_text(line, "record"), bf_line_type_names[BF_LINE_SOURCE]) &&
        bf_json_holds(line, "own"))
      json_array_append_new(names, json_string(bf_json_text(line, "name")));
    json_decref(line);
  }
  (void)!bf_lines_close(&lines, &left_to_the_merge);
  return names;
}
