/* The FlashInfer-Bench trace dataset. docs/reference/sources/flashinfer-bench.md describes it and the
 * mapping. */
#pragma once

#include "adapter/datasets.h"
#include "adapter/series.h"
#include "trace_format/trace_format.h"

#define FIB_SOURCE "flashinfer-bench"
#define FIB_DATASET "/datasets/flashinfer-ai/flashinfer-trace"
#define FIB_HOST "https://huggingface.co"

/* Stands for the commit where the files are someone's own, and no part of the dataset. */
#define FIB_OWN "own"

/* A task's stage, which also says what its reply is. */
typedef enum { FIB_INDEX, FIB_DEFINITION, FIB_SOLUTION, FIB_TRACES } fib_stage;

/* ---- layout.c: where the dataset keeps what ---- */

/* The top folders that are read, in the order of their stages. Ends with NULL. */
extern const char *const fib_folders[];

typedef struct {
  fib_stage stage;
  const char *path;       /* within the dataset; the task's key */
  const char *definition; /* the one that the file belongs to */
  const char *location;   /* of an imported file */
  /* Traces of several definitions in one file are read once for each. Of an import, the first reports bad
   * lines. */
  enum { FIB_WHOLE_FILE, FIB_FIRST_SHARE, FIB_LATER_SHARE } share;
  const char *version; /* of a listed file */
} fib_place;

bool fib_is_named_json(const char *path);
/* False for a file that is not read. */
bool fib_locate(bf_arena *, const char *path, fib_place *);
/* Whether it is JSON of some form in one of the folders, though perhaps not with the usual ending. */
bool fib_may_hold_data(const char *path);
bf_task fib_task(bf_arena *, fib_place, const char *revision);
void fib_follow(bf_sink *, fib_place, const char *revision);
/* Follows a listed file, in a scope that it announces. */
void fib_announce(bf_sink *, fib_place, const char *revision);

/* One file at one commit, as fib_follow asked for it. */
typedef struct {
  const bf_reply *reply;
  bf_sink *sink;
  bf_arena *arena;
  bf_error *error;
  const char *path, *scope, *definition, *revision;
  const char *location; /* where an imported file lay, else empty */
  bool is_shared, is_later_share;
  const char *own_source; /* its name, or NULL for the dataset */
} fib_file;

fib_file fib_file_of(const bf_reply *, bf_sink *, bf_error *);
/* Its page at the Hub, at that commit. NULL for an imported file whose place in the dataset is not known. */
const char *fib_page_url(const fib_file *, const char *commit);
/* Fails unless a name in the file is the definition that its path promises. */
bool fib_check_definition(const fib_file *, const char *named, bf_error *);

typedef struct {
  bf_bytes rest, text;
  size_t number; /* of the line at which `text` starts */
  size_t lines_read;
} fib_lines;

/* Moves to the next line that is not blank, or to the next pretty-printed object. */
bool fib_next_line(fib_lines *);

/* What a file is, whatever its path. */
typedef struct {
  fib_stage stage;    /* FIB_INDEX for anything but a file of the dataset */
  bf_map definitions; /* all that it names, in its order */
  bool is_mixed;      /* its lines have a definition or a solution too */
} fib_contents;

/* Its stage is FIB_INDEX for anything but a file of the dataset. */
fib_place fib_place_by_document(bf_arena *, const json_t *);
fib_contents fib_contents_of(bf_arena *, bf_bytes body);

/* ---- One for each kind of reply ---- */

bool fib_map_index(const bf_reply *, bf_sink *, bf_error *);
/* Whether a polled document belongs elsewhere than its path says. The next list then treats it as a stray. */
bool fib_note_if_misfiled(const fib_file *, fib_stage, const json_t *document);
bool fib_map_definition(const fib_file *, const json_t *definition);
bool fib_map_solution(const fib_file *, const json_t *solution);
bool fib_map_traces(const fib_file *);

/* ---- notes.c: what later files need of a definition or a solution, its "subject" ---- */

#define FIB_THE_DEFINITION "definition"
const char *fib_solution_subject(bf_arena *, const char *name);
/* Adds to the facts their `content`, and the `commit` and `url` at which that content was first noted. */
bool fib_note(const fib_file *, const char *subject, bf_digest content, json_t *facts, bf_error *);
/* An imported file that holds the subject cannot be used, and no farther one may stand in for it. */
void fib_note_unusable(const fib_file *, const char *subject);
/* The subject's facts at the file's own commit, or NULL. Of imported files, the nearest gives them. */
const json_t *fib_recall(const fib_file *, const char *subject, bf_error *);

/* ---- definition.c ---- */

/* Both arguments are facts from notes. */
const bf_manifest *fib_seal_implementation(bf_sink *, const json_t *definition, const json_t *solution,
                                           bf_error *);
const char *fib_language(bf_arena *, const char *text);

/* ---- run.c: what the runs of one file point to, each sealed once ---- */

typedef struct {
  const bf_manifest *manifest;
  bf_digest facts;        /* of what the source said, for a run's fingerprint or basis */
  bf_digest correctness;  /* of a case */
  const char *label;      /* an implementation's author; an environment's PyTorch version */
  const json_t *solution; /* an implementation's facts */
} fib_part;

typedef struct {
  const fib_file *file;
  const json_t *definition; /* its facts, once an implementation has been found */
  const bf_manifest *protocol;
  bf_map implementations, cases, environments;
} fib_parts;

/* Of the solution with that name. BF_ERROR_NOT_FOUND says that it or the definition is missing. */
const fib_part *fib_implementation(fib_parts *, const char *name, bf_error *);
const fib_part *fib_case(fib_parts *, const json_t *workload, bf_error *);
const fib_part *fib_environment(fib_parts *, const json_t *environment, bf_error *);
const bf_manifest *fib_protocol(fib_parts *, bf_error *);
/* A new BenchmarkRun spec that lacks only the four digests, or NULL. */
json_t *fib_outcome(const fib_file *, const json_t *evaluation, bf_error *);
