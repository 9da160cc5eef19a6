#pragma once

#include "adapter/core.h"
#include "base/json.h"
#include "base/stream.h"
#include "collect/ingest/ingest.h"
#include "exchange/import/import.h"

#include <fts.h>

/* ---- file_reader.c ---- */

/* For a kind of file that is no reply of one source, and that import hands over whole. */

typedef struct {
  const char *path;   /* it can be opened any number of times */
  const char *shown;  /* its name in messages */
  bf_time fetched_at; /* --fetched-at, or BF_NONE */
  bf_time seen_at;    /* that, or else the file's own time */
} bf_whole_file;

typedef struct {
  /* Asked of every file before any adapter is, so it reads only the start. It closes the stream. */
  bool (*recognise)(bf_stream *);
  /* `passes` has a zeroed one for each source. One that gets a cycle or an error is printed, and counts
   * towards the exit code. A source's `store.dry_run` says that nothing may be written. */
  void (*import)(const bf_sources *, const bf_whole_file *, bf_finished_pass *passes);
} bf_file_reader;

/* Ends with NULL. */
extern const bf_file_reader *const bf_file_readers[];

/* ---- catalog.c ---- */

/* Imports the runs of KernelIndex's catalog export, for the sources whose adapters can read them. */

extern const bf_file_reader bf_catalog_reader;

/* ---- catalog_file.c ---- */

/* KernelIndex's catalog export: JSON Lines of {table, row}, nearly all of them of no use here. */

typedef struct {
  const char *path;
  size_t longest_line;
  bf_arena arena;
  bf_map parts;   /* from a published digest to a bf_catalog_part */
  bf_error fault; /* the first line that could not be read, or what cut the file short */
} bf_catalog;

/* A manifest that a wanted run points to, directly or not. */
typedef struct {
  const char *row;             /* JSON; NULL if the file lacks it */
  BF_LIST(const char *) cases; /* of an operation: rows, as JSON */
} bf_catalog_part;

/* Each returns whether to go on. The row is borrowed. */
typedef bool (*bf_catalog_visitor)(void *context, json_t *row, size_t line);

/* It closes the stream. */
bool bf_is_catalog(bf_stream *);
/* Reads the file once, for the rows of its runs. */
void bf_catalog_each_run(bf_catalog *, bf_catalog_visitor, void *context);
/* Name the runs that are wanted, and then load their parts. No other row stays in memory. */
void bf_catalog_want_parts(bf_catalog *, const json_t *run_row);
void bf_catalog_load_parts(bf_catalog *);
/* NULL unless it was wanted and found. */
bf_catalog_part *bf_catalog_find(const bf_catalog *, const char *digest);

/* ---- catalog_run.c ---- */

/* One run of a catalog as records, with every digest checked. */

/* Emits the run with its benchmark, or rejects it. `item` names it if it has no external id. */
void bf_map_catalog_run(bf_catalog *, const bf_adapter *, const json_t *row, const char *item,
                        bf_mapped_reply *);
/* Of its benchmark, until the real one is known. */
const char *bf_catalog_key_of(bf_arena *, const json_t *row);

/* ---- checkout.c ---- */

/* Which entries of a folder are read, where it or one within is a source's checkout. What is known of a
 * folder is kept in its entry, so each must come after its parent. */

typedef enum {
  BF_ORDINARY,
  BF_IN_CHECKOUT,     /* in one of the adapter's checkout_folders */
  BF_BESIDE_CHECKOUT, /* JSON that may or may not belong to it */
  BF_PASSED_OVER,
} bf_role;

bf_role bf_assign_role(FTSENT *);
/* For a folder that has its role. */
void bf_note_if_checkout(FTSENT *, const bf_sources *, bool has_revision, bf_arena *);
/* NULL unless its role is BF_IN_CHECKOUT. */
const char *bf_path_in_checkout(const FTSENT *);

/* ---- saved_time.c ---- */

/* The time that someone wrote beside a reply when saving it. */

typedef struct {
  bf_time time;      /* BF_NONE if there is none, or none that can be used */
  const char *fault; /* why the one that is there cannot be */
} bf_saved_time;

/* From an object's members, or else `outer`. In a reply itself, only a name such as `fetched_at` counts. */
bf_saved_time bf_saved_time_of(bf_arena *, const bf_json_parts *object, bool is_reply, bf_saved_time outer);

/* ---- contents.c ---- */

/* The replies in a file: the file itself as a rule, or else what an array, JSON Lines or a wrapper holds. */

/* A reply, or the cause for which a part of the file is none. */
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
} bf_contents;

/* Fails if no source knows anything in the file, or with BF_ERROR_USAGE if one needs an option. */
BF_MUST_CHECK bool bf_contents_find(bf_contents *, const bf_file *, bf_error *);

/* ---- input.c ---- */

/* A file or a pipe that import reads more than once: to recognise it, and to map it. */

typedef struct {
  const char *path;
  bf_spool *piped; /* set for what cannot be opened twice, with what has come so far */
  bf_stream *pipe; /* what has yet to be spooled */
} bf_input;

/* Spools at least so much of a pipe, or all. It does nothing to a file. */
BF_MUST_CHECK bool bf_input_spool(const bf_input *, size_t size, bf_error *);
bf_stream *bf_input_open(const bf_input *, size_t limit);
/* Reads what the file is recognised by: all of it, within the limit. Of large JSON Lines that a source
 * streams it is the first line for each scope, and the limit is on a line. */
BF_MUST_CHECK bool bf_input_read(const bf_input *, const bf_sources *, bf_file, size_t limit, bf_buffer *,
                                 bf_error *);

/* ---- saved_reply.c ---- */

/* A pass without the network, over saved replies that come with their own dates: import and replay. */

typedef struct {
  bf_ingest ingest;
  bf_scope_state source_wide;
  json_t *unwritten_notes; /* of a dry run, by scope */
} bf_saved_pass;

typedef struct {
  const bf_task *task;
  const char *url; /* or a file's path */
  bf_reading reading;
  bf_bytes body;
  bf_piece piece;        /* of a stored reply */
  const bf_input *lines; /* if set, the body is streamed from there */
} bf_saved_reply;

/* After success, end it. */
BF_MUST_CHECK bool bf_saved_pass_begin(bf_saved_pass *, bf_source *, bf_report *, bf_error *);
/* Hands a reply to the ingest with the notes of its time. False if the pass must end. */
BF_MUST_CHECK bool bf_saved_pass_add(bf_saved_pass *, const bf_saved_reply *, bf_error *);
/* The error says why the pass did not run to its end, unless `whole`. Returns whether all went well. */
BF_MUST_CHECK bool bf_saved_pass_end(bf_saved_pass *, bool whole, bf_error *);

/* ---- scan.c ---- */

/* The first half of an import: finds the files, and learns whose each is, before anything is stored. */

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

/* ---- snapshot.c ---- */

/* Merges a snapshot: it is checked whole first, and then stored an excerpt at a time. */

extern const bf_file_reader bf_snapshot_reader;
