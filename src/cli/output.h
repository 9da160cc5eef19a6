/* Results on standard output, errors on standard error. Text from a source never steers the terminal. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <jansson.h>
#include <stdint.h>

/* One line, with whatever could steer a terminal or break the line escaped. */
void bf_print_line(const char *format, ...) BF_PRINTF(1, 2);
/* Writes the buffer as it is, ends the line, and frees the buffer. */
void bf_print_buffer(bf_buffer *);
/* Indented on a terminal, else one line. */
void bf_print_json(const json_t *);

/* False once the reader has gone or a write has failed: stop producing. */
bool bf_output_is_open(void);
void bf_output_flush(void);
/* Flushes. A closed pipe is no error; a full disk is. */
BF_MUST_CHECK bool bf_output_finish(bf_error *);

/* Tells a consumer what to give --after next time, as the log event cursor.next, at any log level. After a
 * failed write it says nothing, since nobody can tell what arrived. */
void bf_print_cursor(int64_t after);

/* Plain on a terminal, else as the log event command.failed. */
void bf_print_error(const bf_error *);

typedef enum { BF_PLAIN, BF_BOLD, BF_DIM, BF_GOOD, BF_WARNING, BF_BAD } bf_style;

/* Appends printable text, in colour only on a terminal and without NO_COLOR. */
void bf_add_styled(bf_buffer *, bf_style, const char *text);
/* One line in a style. */
void bf_print_styled(bf_style, const char *text);
