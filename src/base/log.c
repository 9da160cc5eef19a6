/* Writes log lines to standard error or the journal, and keeps a progress line below them on a terminal. Any
 * thread may log. */
#include "base/base.h"

#include <ctype.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

enum { MAX_FIELDS = 32, MAX_VALUE_BYTES = 2048 };

static const char *const level_names[] = {"debug", "info", "warn", "error"};
static const int priorities[] = {LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERR};

static struct {
  pthread_mutex_t lock;
  bf_log_format format;
  bf_log_level level;
  bool journal;
  char progress[256];
} output = {PTHREAD_MUTEX_INITIALIZER, BF_LOG_TEXT, BF_INFO, false, ""};

static _Thread_local const char *context_source;
static _Thread_local int64_t context_pass = BF_NONE;

/* systemd names the stream that it connected; a child that redirected its own must not match. */
static bool stderr_is_journal(void) {
  struct stat status;
  char identity[64];
  if (fstat(STDERR_FILENO, &status) != 0)
    return false;
  snprintf(identity, sizeof identity, "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
  return bf_text_equal(getenv("JOURNAL_STREAM"), identity);
}

void bf_log_configure(bf_log_format format, bf_log_level level) {
  pthread_mutex_lock(&output.lock);
  output.format = format;
  output.level = level;
  output.journal = stderr_is_journal();
  pthread_mutex_unlock(&output.lock);
}

void bf_log_set_context(const char *source, int64_t pass) {
  context_source = source;
  context_pass = pass;
}

static bool is_bare_word(const char *text) {
  for (const char *at = text; *at; at++)
    if (!isgraph((unsigned char)*at) || strchr("\"\\=", *at))
      return false;
  return *text;
}

static void add_field(bf_buffer *line, bf_log_field field) {
  bool json = output.format == BF_LOG_JSON;
  if (json)
    bf_buffer_format(line, "%c\"%s\":", line->size ? ',' : '{', field.key);
  else
    bf_buffer_format(line, "%s%s=", line->size ? " " : "", field.key);
  if (!field.text)
    bf_buffer_format(line, "%" PRId64, field.number);
  else if (!json && is_bare_word(field.text))
    bf_buffer_text(line, field.text);
  else
    bf_text_add_quoted(line, field.text);
}

/* Printable text has no newline, which would end the field. */
static void add_journal_field(bf_buffer *entry, bf_log_field field) {
  for (const char *at = field.key; *at; at++)
    bf_buffer_char(entry, (char)toupper((unsigned char)*at));
  bf_buffer_char(entry, '=');
  if (field.text)
    bf_text_add_printable(entry, field.text);
  else
    bf_buffer_format(entry, "%" PRId64, field.number);
  bf_buffer_char(entry, '\n');
}

static bool send_to_journal(bf_log_level level, const char *line, const bf_log_field *fields, size_t count) {
  bf_buffer entry = {0};
  for (size_t i = 0; i < count; i++)
    add_journal_field(&entry, fields[i]);
  add_journal_field(&entry, BF_TEXT("message", line));
  add_journal_field(&entry, BF_NUMBER("priority", priorities[level]));
  add_journal_field(&entry, BF_TEXT("syslog_identifier", "benchfeed"));
  bool sent = bf_service_journal(bf_buffer_bytes(&entry));
  bf_buffer_free(&entry);
  return sent;
}

static size_t collect_fields(bf_arena *arena, const bf_log_field *from, bf_log_field *into, size_t count) {
  for (; from->key && count < MAX_FIELDS; from++) {
    if (!from->text && from->number == BF_NONE)
      continue;
    into[count] = *from;
    if (from->text)
      into[count].text = bf_arena_copy(arena, from->text, bf_text_prefix_bytes(from->text, MAX_VALUE_BYTES));
    count++;
  }
  return count;
}

static void write_line(bf_log_level level, const char *event, const bf_log_field *own_fields) {
  bf_arena arena = {0};
  bf_time_text now = bf_time_format(bf_time_now(), 3);
  bf_log_field common[] = {BF_TEXT("ts", now.text),          BF_TEXT("level", level_names[level]),
                           BF_TEXT("event", event),          BF_TEXT("source", context_source),
                           BF_NUMBER("cycle", context_pass), {0}};
  bf_log_field fields[MAX_FIELDS];
  size_t count = collect_fields(&arena, own_fields, fields, collect_fields(&arena, common, fields, 0));

  bf_buffer line = {0};
  for (size_t i = 0; i < count; i++)
    add_field(&line, fields[i]);
  if (output.format == BF_LOG_JSON)
    bf_buffer_char(&line, '}');
  if (!output.journal)
    fprintf(stderr, "%s%s\n%s", *output.progress ? "\r\033[K" : "", line.data, output.progress);
  else if (!send_to_journal(level, line.data, fields, count))
    fprintf(stderr, "<%d>%s\n", priorities[level], line.data);
  bf_buffer_free(&line);
  bf_arena_free(&arena);
}

void bf_log(bf_log_level level, const char *event, const bf_log_field *fields) {
  pthread_mutex_lock(&output.lock);
  if (level >= output.level)
    write_line(level, event, fields);
  pthread_mutex_unlock(&output.lock);
}

void bf_log_always(bf_log_level level, const char *event, const bf_log_field *fields) {
  pthread_mutex_lock(&output.lock);
  write_line(level, event, fields);
  pthread_mutex_unlock(&output.lock);
}

bool bf_log_has_terminal(void) {
  pthread_mutex_lock(&output.lock);
  bool text = output.format == BF_LOG_TEXT;
  pthread_mutex_unlock(&output.lock);
  return text && isatty(STDERR_FILENO) && !bf_text_equal(getenv("TERM"), "dumb");
}

void bf_log_progress(const char *line) {
  /* A line that wraps could not be erased. */
  struct winsize window = {0};
  int width = 79;
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col)
    width = window.ws_col - 1;
  pthread_mutex_lock(&output.lock);
  if (line || *output.progress) {
    snprintf(output.progress, sizeof output.progress, "%.*s", width, bf_text_or(line, ""));
    fprintf(stderr, "\r\033[K%s", output.progress);
  }
  pthread_mutex_unlock(&output.lock);
}

bool bf_log_is_due(int64_t occurrence) {
  return (occurrence & (occurrence - 1)) == 0;
}
