/* Times, ages and durations. */
#include "base/written_time.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const bf_time now = 20000 * BF_DAY;
  char *text = copy_as_text(data, size);
  bf_time time, again;
  bf_duration duration;
  bf_error error;
  if (bf_time_parse(text, &time))
    require(bf_time_parse(bf_time_format(time, 6).text, &again) && again == time,
            "a time reads back as itself");
  if (bf_duration_parse(text, &duration))
    require(duration >= 0 && *bf_duration_format(duration).text, "a duration is not negative");
  if (!bf_time_parse_when(text, now, &time, &error))
    require_utf8(error.message);
  if (bf_time_read_written(text, &time, &error))
    require(bf_time_parse(bf_time_format(time, 6).text, &again) && again == time,
            "a written time can be stored");
  free(text);
  return 0;
}
