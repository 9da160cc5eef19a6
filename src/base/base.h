/* What every other folder builds on: memory, text, errors, time, the log, and stopping on a signal. Nothing
 * here knows about leaderboards. JSON is in json.h, and reading files is in stream.h. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define BF_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define BF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define BF_MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for sorting numbers. */
#define BF_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define BF_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define BF_MUST_CHECK __attribute__((warn_unused_result))

/* A text file compiled into the program; see cmake/Embed.cmake. */
typedef struct {
  const char *name, *text;
} bf_embedded_file;

/* ---- Memory ---- */

/* Running out of memory aborts, also inside jansson, so no caller checks for it. That is safe because input
 * sizes are bounded and every write is a transaction. */

/* The caller frees these. bf_alloc zeroes; bf_strdup passes NULL through. */
void *bf_alloc(size_t size) __attribute__((returns_nonnull));
void *bf_realloc(void *memory, size_t size) __attribute__((returns_nonnull));
char *bf_strdup(const char *text);
char *bf_vformat(const char *format, va_list) BF_PRINTF(1, 0) __attribute__((returns_nonnull));

/* Owns many allocations that die together. A zeroed arena is empty and ready. */
typedef struct {
  struct bf_arena_block *blocks;
  size_t size;
} bf_arena;

void *bf_arena_alloc(bf_arena *, size_t size) __attribute__((returns_nonnull));
/* The copy is followed by a NUL. */
void *bf_arena_copy(bf_arena *, const void *data, size_t size) __attribute__((returns_nonnull));
char *bf_arena_text(bf_arena *, const char *text);
char *bf_arena_format(bf_arena *, const char *format, ...) BF_PRINTF(2, 3) __attribute__((returns_nonnull));
void bf_arena_free(bf_arena *);

#define BF_NEW(arena, type) ((type *)bf_arena_alloc(arena, sizeof(type)))

/* A growing array in an arena. A push may move the items. */
#define BF_LIST(type)                                                                                        \
  struct {                                                                                                   \
    type *items;                                                                                             \
    size_t count;                                                                                            \
  }
void *bf_list_make_room(bf_arena *, void *items, size_t count, size_t item_size)
    __attribute__((returns_nonnull));
#define BF_PUSH(arena, list, ...)                                                                            \
  do {                                                                                                       \
    (list).items = bf_list_make_room(arena, (list).items, (list).count, sizeof(__typeof__(*(list).items)));  \
    (list).items[(list).count] = __VA_ARGS__;                                                                \
    (list).count++;                                                                                          \
  } while (0)
/* An empty list has no items, and qsort takes no NULL. */
#define BF_SORT(list, order)                                                                                 \
  ((list).count ? qsort((list).items, (list).count, sizeof(__typeof__(*(list).items)), order) : (void)0)
#define BF_EACH(item, list)                                                                                  \
  for (__typeof__((list).items + 0)(item) = (list).items; (item) && (item) < (list).items + (list).count;    \
       (item)++)

/* A hash map from text to pointers that lives in an arena and keeps insertion order. Zeroed is empty. */
typedef struct {
  const char *key;
  void *value;
} bf_map_entry;

/* BF_EACH walks a map. */
typedef struct {
  bf_map_entry *items;
  size_t count;
  unsigned *slots;
  size_t slot_count;
} bf_map;

void *bf_map_get(const bf_map *, const char *key);
/* The key is borrowed and must outlive the map. */
void bf_map_put(bf_map *, bf_arena *, const char *key, void *value);

/* ---- Bytes and buffers ---- */

/* Borrowed, and not always followed by a NUL. */
typedef struct {
  const char *data;
  size_t size;
} bf_bytes;

bf_bytes bf_bytes_of(const char *text);
/* Takes the first line off `rest`, with its newline if it has one. For files, see bf_lines in stream.h. */
bf_bytes bf_bytes_take_line(bf_bytes *rest);
/* Without the white space at its end. */
bf_bytes bf_bytes_trim_end(bf_bytes);
size_t bf_bytes_count_newlines(bf_bytes);

/* Grows as needed, and always ends in a NUL. Zeroed is empty; `data` is NULL until something is added. */
typedef struct {
  char *data;
  size_t size, capacity;
} bf_buffer;

bf_bytes bf_buffer_bytes(const bf_buffer *);
/* Never NULL. */
const char *bf_buffer_string(const bf_buffer *);

/* Returns room for `size` more bytes; bf_buffer_resize then says how much is in use. */
char *bf_buffer_reserve(bf_buffer *, size_t size);
void bf_buffer_resize(bf_buffer *, size_t size);
void bf_buffer_add(bf_buffer *, const void *data, size_t size);
void bf_buffer_char(bf_buffer *, char);
void bf_buffer_text(bf_buffer *, const char *text);
void bf_buffer_format(bf_buffer *, const char *format, ...) BF_PRINTF(2, 3);
/* Moves the text into the arena and frees the buffer. */
char *bf_buffer_finish(bf_buffer *, bf_arena *);
void bf_buffer_free(bf_buffer *);

/* ---- UTF-8 text ---- */

/* The text, or the fallback if it is NULL. */
static inline const char *bf_text_or(const char *text, const char *fallback) {
  return text ? text : fallback;
}

/* The word that goes with a count: bf_plural(n, "reply", "replies"). */
static inline const char *bf_plural(int64_t count, const char *one, const char *many) {
  return count == 1 ? one : many;
}

enum { BF_REPLACEMENT_CHARACTER = 0xFFFD };
#define BF_URL_UNRESERVED "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~"

/* Reads one character and moves `*at` past it. Returns -1 for an invalid sequence. */
int32_t bf_text_next(const char **at, const char *end);
/* How many bytes at the start are valid UTF-8. */
size_t bf_text_valid_size(bf_bytes);
bool bf_text_is_utf8(const char *text);
void bf_text_add_character(bf_buffer *, int32_t character);
/* Appends the bytes with U+FFFD for NUL and for what is not UTF-8. */
void bf_text_add_valid(bf_buffer *, bf_bytes);
const char *bf_text_valid_copy(bf_arena *, const char *text);
/* Appends the text with escapes such as \n and \u001b for whatever could steer a terminal or end a line. */
void bf_text_add_printable(bf_buffer *, const char *text);
/* Appends the text as a JSON string that is as safe to print. */
void bf_text_add_quoted(bf_buffer *, const char *text);
/* Percent-encodes all but unreserved characters and those in `kept`. NULL stays NULL. */
const char *bf_url_escape(bf_arena *, const char *text, const char *kept);

size_t bf_text_length(const char *text);
/* The size in bytes of the longest whole-character prefix within a limit. */
size_t bf_text_prefix_characters(const char *text, size_t characters);
size_t bf_text_prefix_bytes(const char *text, size_t bytes);

/* NULL equals only NULL. */
bool bf_text_equal(const char *, const char *);
/* By UTF-16 code unit, as JavaScript sorts. */
int bf_text_compare_utf16(bf_bytes, bf_bytes);
bool bf_text_starts_with(const char *text, const char *prefix);
/* A copy in which only A to Z change. */
char *bf_lower_case(bf_arena *, const char *text);
/* The index of the text among the choices, or -1. */
int bf_text_choice(const char *text, const char *const *choices, size_t count);
/* Whether the text is one of the words, which stand between spaces. NULL is none. */
bool bf_text_is_one_of(const char *text, const char *words);
/* An optional sign and decimal digits, nothing else. */
bool bf_text_to_integer(const char *text, int64_t *);

typedef enum { BF_MATCH_NONE, BF_MATCH_PART, BF_MATCH_GLOB, BF_MATCH_EXACT } bf_match;
/* How well a pattern that a user typed matches a key or a name. A later kind is a better match. */
bf_match bf_text_match(const char *pattern, const char *key, const char *name);

/* ---- Errors ---- */

/* An error is a value. Whoever decides what happens next logs it, once. */

/* The order matters. After BF_ERROR_LEASE or a later kind, nothing more can be written. After a kind later
 * than BF_ERROR_DB_DOWN, waiting does not help either. */
typedef enum {
  BF_ERROR_NONE,
  BF_ERROR_USAGE,       /* a flag or a setting is wrong, or a name is ambiguous */
  BF_ERROR_NOT_FOUND,   /* a name matched nothing */
  BF_ERROR_MALFORMED,   /* bytes that are cut short or not of the format at all */
  BF_ERROR_LIMIT,       /* input past a stated limit */
  BF_ERROR_INVALID,     /* well-formed input with the wrong shape or value */
  BF_ERROR_SYSTEM,      /* a file, a socket or the network */
  BF_ERROR_INTERRUPTED, /* a signal asked the process to stop */
  BF_ERROR_LEASE,       /* another daemon polls the source now */
  BF_ERROR_CLOCK,       /* the database's clock cannot be trusted to date anything */
  BF_ERROR_DB_DOWN,     /* the database may work again later */
  BF_ERROR_DB_REFUSED,  /* the database needs an operator */
  BF_ERROR_DB_VALUE,    /* the database refused one statement's values */
} bf_error_kind;

typedef struct {
  bf_error_kind kind;
  char message[1024]; /* valid UTF-8 */
} bf_error;

void bf_error_set(bf_error *, bf_error_kind, const char *format, ...) BF_PRINTF(3, 4);
/* Puts "context: " in front of the message. */
void bf_error_wrap(bf_error *, const char *format, ...) BF_PRINTF(2, 3);
int bf_error_exit_code(const bf_error *);

/* For `return BF_FAIL(...)`. A macro, so that the analyser sees the result. */
#define BF_FAIL(error, kind, ...) (bf_error_set(error, kind, __VA_ARGS__), false)

/* Fails as BF_ERROR_MALFORMED, with the line and offset of the first byte that is not UTF-8. */
BF_MUST_CHECK bool bf_text_check(bf_bytes, bf_error *);
/* The same for a part of a file. The caller says where in the file that is. */
BF_MUST_CHECK bool bf_text_check_part(bf_bytes, bf_error *);

/* ---- Time ---- */

/* Instants and durations, both in microseconds. Neither the locale nor TZ has any effect. */

typedef int64_t bf_time; /* since 1970, UTC */
typedef int64_t bf_duration;

/* An absent integer or time. It sorts before every other, and is NULL in the database. */
#define BF_NONE INT64_MIN
#define BF_NEVER INT64_MAX

/* The integer or time, or the fallback if it is BF_NONE. */
static inline int64_t bf_integer_or(int64_t value, int64_t fallback) {
  return value == BF_NONE ? fallback : value;
}

#define BF_MILLISECOND INT64_C(1000)
#define BF_SECOND (1000 * BF_MILLISECOND)
#define BF_MINUTE (60 * BF_SECOND)
#define BF_HOUR (60 * BF_MINUTE)
#define BF_DAY (24 * BF_HOUR)

bf_time bf_time_now(void);
/* For deadlines: it never jumps. */
bf_time bf_time_monotonic(void);

/* A date and a time of day, with `T` or a space between them; UTC unless it has a zone. Digits past the
 * microsecond are cut. */
BF_MUST_CHECK bool bf_time_parse(const char *text, bf_time *);
/* What a user may type: the above, a date alone, `now`, or an age such as 7d. */
BF_MUST_CHECK bool bf_time_parse_when(const char *text, bf_time now, bf_time *, bf_error *);
BF_MUST_CHECK bool bf_duration_parse(const char *text, bf_duration *);

typedef struct {
  char text[48];
} bf_time_text;

/* RFC 3339 in UTC, with 0, 3 or 6 fractional digits, cut rather than rounded. */
bf_time_text bf_time_format(bf_time, int digits);
/* Rounded for people: 250ms, 4.2s, 3m20s, 5h10m, 12d. */
bf_time_text bf_duration_format(bf_duration);

/* How long to wait before another try: `first`, doubled for each earlier failure, up to a limit. */
bf_duration bf_backoff(bf_duration first, int64_t failures, bf_duration limit);
/* From zero to `most`. Add it to a wait, so that clients that failed together do not return together. */
bf_duration bf_jitter(bf_duration most);

/* A filter on time: `since` is inclusive and `until` exclusive. */
typedef struct {
  bf_time since, until;
} bf_period;

#define BF_ALL_TIME ((bf_period){BF_NONE, BF_NEVER})

bool bf_period_is_all(bf_period);
bool bf_period_contains(bf_period, bf_time);

/* ---- The log ---- */

/* One line per event on standard error, as logfmt or JSON, or as fields when that is the journal. */

typedef enum { BF_DEBUG, BF_INFO, BF_WARN, BF_ERROR } bf_log_level;
typedef enum { BF_LOG_TEXT, BF_LOG_JSON } bf_log_format;

/* A field with NULL text or a BF_NONE number is left out. */
typedef struct {
  const char *key, *text;
  int64_t number;
} bf_log_field;

#define BF_TEXT(key, text) ((bf_log_field){key, text, BF_NONE})
#define BF_NUMBER(key, number) ((bf_log_field){key, NULL, (int64_t)(number)})
#define BF_LOG(level, event, ...) bf_log(level, event, (const bf_log_field[]){__VA_ARGS__, {0}})

void bf_log_configure(bf_log_format, bf_log_level);
/* Fields for every later line of this thread. The name is borrowed; NULL and BF_NONE clear them. */
void bf_log_set_context(const char *source, int64_t pass);
/* The fields end with a NULL key. */
void bf_log(bf_log_level, const char *event, const bf_log_field *fields);
/* Whatever the log level, for a line that is part of a command's result. */
void bf_log_always(bf_log_level, const char *event, const bf_log_field *fields);

/* Whether standard error is a terminal that can show a progress line. */
bool bf_log_has_terminal(void);
/* Shows a line below the log that the next call replaces. NULL removes it. */
void bf_log_progress(const char *line);

/* Whether to log a repeating fault: true for the 1st, 2nd, 4th, 8th and so on. */
bool bf_log_is_due(int64_t occurrence);

/* ---- systemd. Without it these do nothing ---- */

/* As sd_notify(3): "READY=1", for example. */
void bf_service_notify(const char *state);
/* The time within which systemd expects each "WATCHDOG=1", or zero. */
bf_duration bf_service_watchdog(void);
/* Lines of NAME=value. False if the journal did not take them. */
bool bf_service_journal(bf_bytes fields);

/* ---- Stopping ---- */

/* The process-wide request to stop, which every wait in the program watches. */

/* From now on SIGTERM and SIGINT request a stop. Should the process still be there 1.5 seconds later, it
 * exits with this code. Until this is called, they end it at once. */
void bf_stop_on_signals(int exit_code);

void bf_stop_request(void);
/* Withdraws a request that no signal made. False if a signal did. */
bool bf_stop_withdraw(void);
bool bf_stop_requested(void);
/* For a loop that does not wait. Fails as BF_ERROR_INTERRUPTED once a stop is requested. */
BF_MUST_CHECK bool bf_may_go_on(bf_error *);

typedef enum { BF_WAIT_READY, BF_WAIT_TIMED_OUT, BF_WAIT_STOPPED } bf_wait_result;

/* Waits for poll(2) events on a descriptor, or for nothing if it is -1, until a monotonic deadline. After a
 * stop request, all waits together last at most `grace` longer. */
bf_wait_result bf_wait(int fd, short events, bf_time deadline, bf_duration grace);
/* False if a stop was requested. */
bool bf_sleep(bf_duration);
