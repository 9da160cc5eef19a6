/* An import has two halves. First scan.c walks the paths and learns what each file is, with input.c to read
 * it and contents.c to find the replies in it. Then import.c stores them in order: replies through
 * collect/ingest, and the two other kinds of file through snapshot.c and catalog.c. */
#pragma once

#include "adapter/core.h"
#include "base/json.h"
#include "base/stream.h"
#include "collect/ingest/ingest.h"
#include "exchange/import/import.h"

/* ---- Files that are not replies (snapshot.c, catalog.c) ---- */

typedef struct {
  const char *path;   /* it can be opened any number of times */
  const char *shown;  /* its name in messages */
  bf_time fetched_at; /* --fetched-at, or BF_NONE */
  bf_time seen_at;    /* that, or else the file's own time */
} bf_whole_file;

typedef struct {
  /* Asked of every file before any adapter is, so it reads only the start. It closes the stream. */
  bool (*recognise)(bf_stream *);
  /* Adds a pass for each source. One that begins or gets an error is printed, and counts towards the exit
   * code. A source's `store.dry_run` says that nothing may be written. */
  void (*import)(const bf_sources *, const bf_whole_file *, bf_arena *, bf_finished_passes *);
} bf_file_reader;

/* Adds so many zeroed ones, and returns the first. */
static inline bf_finished_pass *bf_add_passes(bf_arena *arena, bf_finished_passes *passes, size_t count) {
  for (size_t i = 0; i < count; i++)
    BF_PUSH(arena, *passes, (bf_finished_pass){0});
  return passes->items + passes->count - count;
}

extern const bf_file_reader bf_snapshot_reader, bf_catalog_reader;

/* ---- The time that someone wrote beside a reply when saving it (saved_time.c) ---- */

typedef struct {
  bf_time time;      /* BF_NONE if there is none, or none that can be used */
  const char *fault; /* why a time that is there cannot be used */
} bf_saved_time;

/* From an object's members, or else `outer`. In a reply itself, only a name such as `fetched_at` counts. */
bf_saved_time bf_saved_time_of(bf_arena *, const bf_json_parts *object, bool is_reply, bf_saved_time outer);

/* ---- The replies in a file (contents.c) ---- */

/* A reply, or else the reason why a part of the file is not one. */
typedef struct {
  const char *cause;
  bf_source *source;
  bf_task task;
  bf_bytes body; /* without data if it is the whole file */
  bf_saved_time saved;
} bf_content;

/* Set the sources, and zero the rest. It borrows from the file's body. */
typedef struct {
  const bf_sources *sources;
  bf_arena arena;
  BF_LIST(bf_content) list;
  bool needs_source; /* after a failure: the file is a table, and --source is missing */
} bf_contents;

/* Fails if no source knows anything in the file, or with BF_ERROR_USAGE if one needs an option. */
BF_MUST_CHECK bool bf_contents_find(bf_contents *, const bf_file *, bf_error *);

/* ---- A file or a pipe that can be read more than once (input.c) ---- */

typedef struct {
  const char *path;
  bf_spool *piped; /* set for what cannot be opened twice, with what has come so far */
  bf_stream *pipe; /* what has yet to be spooled */
} bf_input;

/* Spools at least so much of a pipe, or all. It does nothing to a file. */
BF_MUST_CHECK bool bf_input_spool(const bf_input *, size_t size, bf_error *);
bf_stream *bf_input_open(const bf_input *, size_t limit);
/* Reads enough to recognise the file. That is all of it, unless it is large JSON Lines that a source can
 * stream: then it is the first line of each scope, and the limit applies to each line. */
BF_MUST_CHECK bool bf_input_read(const bf_input *, const bf_sources *, bf_file, size_t limit, bf_buffer *,
                                 bf_error *);

/* ---- What each file is (scan.c) ---- */

/* A file is read twice, to recognise and to map it, so that only one is in memory at a time. */
typedef struct {
  bf_input input;
  const char *shown; /* the path as valid UTF-8 */
  bf_bytes inner;    /* compressed: the reply, if it is only a part of the file */
  bf_source *source;
  bf_task task;
  bf_time seen_at;
  bool is_dated; /* by --fetched-at or by its wrapper, not by its modification time */
} bf_found_file;

typedef struct {
  const bf_file_reader *reader;
  bf_whole_file file;
  bf_spool *piped; /* what its path leads to, if it came through a pipe */
} bf_handed_file;

typedef struct {
  const char *shown, *cause;
  bool needs_source; /* it is a table, and --source is missing */
} bf_unusable_file;

typedef struct {
  const bf_sources *sources;
  bf_time fetched_at; /* BF_NONE: each file's own time */
  const char *revision;
  bf_arena arena;
  BF_LIST(bf_found_file) files;
  BF_LIST(bf_handed_file) handed;
  BF_LIST(bf_unusable_file) unusable;
} bf_scan;

/* Adds a file, a folder with all that is in it, or standard input for "-". Fails on bad usage and when
 * interrupted. */
BF_MUST_CHECK bool bf_scan_add(bf_scan *, const char *path, bf_error *);
