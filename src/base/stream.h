/* Reading files and large replies with little memory. A stream undoes compression and text encodings; it can
 * be read whole, line by line, or in batches of lines. A spool holds bytes until they are read, and a
 * draft replaces a file in one step. */
#pragma once

#include "base/base.h"

#include <stdio.h>
#include <sys/types.h>

/* ---- Streams ---- */

/* Bytes that are read a little at a time: plain, gzip or Zstandard, as their first bytes show. */

/* The limit on all of a streamed file, both before and after it is decompressed. */
#define BF_MAX_STREAM_SIZE ((size_t)2 << 30)

typedef struct bf_stream bf_stream;

/* Text loses its byte order mark, and is converted to UTF-8 if that names UTF-16 or UTF-32. Any other text is
 * taken as UTF-8 and left for bf_text_check(), so that the caller can reject only the line with a bad byte.
 */
typedef enum {
  BF_STREAM_BYTES,
  BF_STREAM_TEXT,
  BF_STREAM_RAW, /* as it is, even if compressed */
  BF_STREAM_UNPACKED_ONCE,
} bf_stream_mode;

/* These borrow their input. More than `limit` bytes fail as BF_ERROR_LIMIT. */
bf_stream *bf_stream_of_bytes(bf_bytes, bf_stream_mode, size_t limit);
bf_stream *bf_stream_of_descriptor(int fd, bf_stream_mode, size_t limit);
/* A file, or standard input for "-". One that cannot be opened fails at the first read. */
bf_stream *bf_stream_of_file(const char *path, bf_stream_mode, size_t limit);
void bf_stream_close(bf_stream *);
/* For a format that is never that repetitive: past its first 16 MiB, the stream fails as BF_ERROR_LIMIT once
 * it has unpacked to 4096 times the bytes read. Returns the stream. */
bf_stream *bf_stream_refusing_bombs(bf_stream *);

/* The next bytes, borrowed until the next call; none at the end. A stream that is cut short or damaged
 * fails as BF_ERROR_MALFORMED, after the bytes before the fault. */
BF_MUST_CHECK bool bf_stream_read(bf_stream *, bf_bytes *, bf_error *);
/* Appends all that is left. */
BF_MUST_CHECK bool bf_stream_read_all(bf_stream *, bf_buffer *, bf_error *);
/* Reads all that is left, to learn whether it is whole. */
BF_MUST_CHECK bool bf_stream_skip_rest(bf_stream *, bf_error *);

/* ---- Whole files and replies. Each function appends to its buffer ---- */

/* Reads a stream and closes it. `limit` is the stream's own, and the message calls it max-reply-size. */
BF_MUST_CHECK bool bf_read_whole(bf_stream *, size_t limit, bf_buffer *, bf_error *);

/* Zstandard, for stored replies. */
void bf_compress(bf_bytes, bf_buffer *);
BF_MUST_CHECK bool bf_decompress(bf_bytes, bf_buffer *, bf_error *);

/* Reads a file, or standard input for "-", which may be compressed. Its encoding is that of its byte order
 * mark, or else UTF-8; anything else in it is an error. The buffer must be empty, and gets UTF-8 without a
 * mark. */
BF_MUST_CHECK bool bf_read_text_file(const char *path, size_t limit, bf_buffer *, bf_error *);

/* ---- Lines ---- */

/* Lines and pieces fail as BF_ERROR_LIMIT once short lines, and white space at the ends of lines, exceed the
 * rest by 16 MiB. That packs into next to nothing, and would take minutes to read. */

/* The lines of a stream, one in memory at a time:
 *
 *   bf_lines lines = {bf_stream_of_file(path, BF_STREAM_TEXT, BF_MAX_STREAM_SIZE), longest};
 *   while (bf_lines_next(&lines))
 *     use(lines.text);
 *   bool whole = bf_lines_close(&lines, error);
 */

/* Set the first two, and zero the rest. */
typedef struct {
  bf_stream *stream; /* owned */
  size_t longest;    /* the limit on a line, in bytes */

  bf_bytes text; /* without white space at its end; borrowed until the next line, and not ended by a NUL */
  size_t number; /* from 1 */
  bool too_long; /* `text` is only its start. The caller may go on to the next line */

  bf_error fault;
  bf_bytes unread;
  bf_buffer joined;
  int64_t padding;
  bool within_line;
} bf_lines;

/* Moves to the next line that is not blank. False at the end, and at a fault; a line that the fault cut is
 * left out. */
bool bf_lines_next(bf_lines *);
/* False if a fault ended the lines. */
bool bf_lines_close(bf_lines *, bf_error *);
/* For a reader that goes on after a bad line: call it with each line, from a balance of zero. It fails once
 * the bad ones far outnumber the good. */
bool bf_lines_count_bad(int64_t *balance, bool is_bad, bf_error *);

/* ---- Pieces of JSON Lines ---- */

/* Cuts a stream of JSON Lines into pieces that can each be read alone. A piece begins at a line
 * that starts with a brace, so an object that a pretty-printer has spread over lines stays whole. */

/* BF_WHOLE is a stream's only piece. BF_TOO_LONG holds just the start of a line that exceeds the limit. */
typedef enum { BF_WHOLE, BF_MORE_FOLLOW, BF_LAST_PIECE, BF_TOO_LONG, BF_PIECE_KIND_COUNT } bf_piece_kind;

typedef struct {
  bf_piece_kind kind;
  int64_t lines_before;
} bf_piece;

static inline bool bf_piece_is_last(bf_piece piece) {
  return piece.kind == BF_WHOLE || piece.kind == BF_LAST_PIECE;
}

/* Set the first three, and zero the rest. */
typedef struct {
  bf_stream *stream; /* owned */
  size_t size;       /* from this size on, a piece ends before the next object */
  size_t longest;    /* the limit on a line */

  bf_piece piece;
  bf_bytes text; /* borrowed until the next piece */

  bf_error fault;
  bf_buffer held; /* the piece, and the start of the next */
  bf_bytes unread;
  int64_t lines, padding;
  bool started, skipping;
} bf_pieces;

/* False after the last piece, which may be empty, and at a fault. */
bool bf_pieces_next(bf_pieces *);
/* False if a fault ended the pieces. */
bool bf_pieces_close(bf_pieces *, bf_error *);

/* ---- Spools ---- */

/* Bytes put aside until they are read: the first mebibyte in memory, and more in a file without a name, under
 * $TMPDIR or /var/tmp. */

/* Zeroed is empty. */
typedef struct {
  size_t size;
  bf_buffer memory;
  FILE *file;
} bf_spool;

BF_MUST_CHECK bool bf_spool_add(bf_spool *, bf_bytes, bf_error *);
/* From the start, any number of times, but one stream at a time, and nothing is added meanwhile. */
bf_stream *bf_spool_read(const bf_spool *, bf_stream_mode, size_t limit);
/* Appends a part of it to the buffer. */
BF_MUST_CHECK bool bf_spool_copy(const bf_spool *, int64_t offset, size_t size, bf_buffer *, bf_error *);
/* A name that opens all of it, until it is freed; NULL on failure. Nothing is added afterwards. */
const char *bf_spool_path(bf_spool *, bf_arena *, bf_error *);
void bf_spool_free(bf_spool *);

/* ---- Writing files ---- */

/* With any parents that are missing. What it makes, only the user may enter. */
BF_MUST_CHECK bool bf_make_private_folder(const char *path, bf_error *);

/* A file that appears whole or not at all. It keeps the mode and the owner of a file that it replaces, and a
 * symbolic link to that file stays. */
typedef struct {
  bf_arena arena;
  const char *path, *name;
  FILE *file;
  bool has_name;
} bf_draft;

/* `mode` is for a new file, less the umask. Close the draft either way. */
BF_MUST_CHECK bool bf_draft_open(bf_draft *, const char *path, mode_t mode, bf_error *);
BF_MUST_CHECK bool bf_draft_write(bf_draft *, bf_bytes, bf_error *);
BF_MUST_CHECK bool bf_draft_finish(bf_draft *, bf_error *);
/* Discards it unless it was finished. */
void bf_draft_close(bf_draft *);
