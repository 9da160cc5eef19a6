/* Writes to standard output and standard error. It remembers the first write that failed, so that a command
 * can stop early and the program still reports a full disk. */
#include "private.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static int write_errno;

void bf_print_lines(bf_buffer *lines) {
  if (lines->size && fwrite(lines->data, 1, lines->size, stdout) != lines->size && !write_errno)
    write_errno = errno;
  bf_buffer_free(lines);
}

void bf_print_buffer(bf_buffer *line) {
  bf_buffer_char(line, '\n');
  bf_print_lines(line);
}

void bf_print_line(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = bf_vformat(format, arguments);
  va_end(arguments);
  bf_print_styled(BF_TONE_PLAIN, text);
  free(text);
}

void bf_print_json(const json_t *value) {
  bf_buffer text = {0};
  bf_json_write(&text, value, isatty(STDOUT_FILENO));
  bf_print_buffer(&text);
}

void bf_print_result(const bf_call *call, json_t *document, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = bf_vformat(format, arguments);
  va_end(arguments);
  if (call->config.settings.json)
    bf_print_json(document);
  else
    bf_print_styled(BF_TONE_PLAIN, text);
  free(text);
  json_decref(document);
}

bool bf_output_is_open(void) {
  return !write_errno && !ferror(stdout);
}

void bf_output_flush(void) {
  if (fflush(stdout) != 0 && !write_errno)
    write_errno = errno;
}

bool bf_output_finish(bf_error *error) {
  bf_output_flush();
  if (write_errno && write_errno != EPIPE)
    return BF_FAIL(error, BF_ERROR_SYSTEM, "cannot write the output: %s", strerror(write_errno));
  return true;
}

void bf_print_cursor(int64_t after) {
  bf_output_flush();
  if (bf_output_is_open())
    bf_log_always(BF_INFO, "cursor.next", (const bf_log_field[]){BF_NUMBER("after", after), {0}});
}

void bf_print_error(const bf_error *error) {
  if (!bf_log_has_terminal()) {
    BF_LOG(BF_ERROR, "command.failed", BF_TEXT("error", error->message));
    return;
  }
  bf_buffer line = {0};
  bf_text_add_printable(&line, error->message);
  fflush(stdout);
  fprintf(stderr, "benchfeed: %s\n", bf_buffer_string(&line));
  bf_buffer_free(&line);
}

static bool wants_colour(void) {
  const char *refusal = getenv("NO_COLOR");
  return isatty(STDOUT_FILENO) && !(refusal && *refusal) && !bf_text_equal(getenv("TERM"), "dumb");
}

void bf_add_styled(bf_buffer *out, bf_tone tone, const char *text) {
  static const char *const codes[] = {[BF_TONE_STRONG] = "1",
                                      [BF_TONE_FAINT] = "2",
                                      [BF_TONE_GOOD] = "32",
                                      [BF_TONE_WARNING] = "33",
                                      [BF_TONE_BAD] = "31"};
  bool coloured = tone != BF_TONE_PLAIN && wants_colour();
  if (coloured)
    bf_buffer_format(out, "\033[%sm", codes[tone]);
  bf_text_add_printable(out, text);
  if (coloured)
    bf_buffer_text(out, "\033[0m");
}

void bf_print_styled(bf_tone tone, const char *text) {
  bf_buffer line = {0};
  bf_add_styled(&line, tone, text);
  bf_print_buffer(&line);
}
