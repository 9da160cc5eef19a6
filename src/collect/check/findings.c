#include "collect/check/check.h"

#include <stdlib.h>
#include <string.h>

#define HARMLESS_CLOCK_DIFFERENCE (30 * BF_SECOND)

void bf_findings_add(bf_findings *findings, bf_severity severity, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = bf_vformat(format, arguments);
  va_end(arguments);
  bf_buffer valid = {0};
  const char *rest = text;
  for (const char *at; findings->secret && (at = strstr(rest, findings->secret));
       rest = at + strlen(findings->secret)) {
    bf_text_add_valid(&valid, (bf_bytes){rest, (size_t)(at - rest)});
    bf_buffer_text(&valid, "***");
  }
  bf_text_add_valid(&valid, bf_bytes_of(rest));
  free(text);
  BF_PUSH(&findings->arena, findings->list,
          (bf_check_finding){severity, bf_buffer_finish(&valid, &findings->arena)});
}

void bf_findings_add_clock(bf_findings *findings, int64_t ahead) {
  if (llabs(ahead) < 2 * BF_SECOND)
    bf_findings_add(findings, BF_FINE, "its clock agrees with this host's");
  else
    bf_findings_add(findings, llabs(ahead) > HARMLESS_CLOCK_DIFFERENCE ? BF_CAUTION : BF_FINE,
                    "its clock is %s %s this host's", bf_duration_format(llabs(ahead)).text,
                    ahead > 0 ? "ahead of" : "behind");
}

bool bf_findings_are_ok(const bf_findings *findings) {
  BF_EACH (finding, findings->list)
    if (finding->severity == BF_PROBLEM)
      return false;
  return true;
}
