#include "base/json.h"
#include "manifest/manifest.h"
#include "private.h"

#define WEEK (7 * BF_DAY)

bool bf_rare_is_due(const bf_schedule *schedule, const char *task, bf_time now) {
  json_t *reads = bf_json_read_text(schedule->rare_reads);
  bf_time read_at = bf_json_time(reads, task);
  json_decref(reads);
  return read_at == BF_NONE || read_at + WEEK <= now || read_at - WEEK > now;
}

void bf_rare_note_reading(bf_schedule *schedule, bf_arena *arena, const char *task, bf_time now) {
  json_t *reads = schedule->rare_reads ? bf_json_read_text(schedule->rare_reads) : json_object();
  json_object_set_new(reads, task, bf_json_of_time(now));
  schedule->rare_reads = bf_canonical_text_of_new(arena, reads);
}
