/* The core's side of the adapter contract: it calls an adapter, and gets all that came of one reply. Adapters
 * do not include this header. */
#pragma once

#include "adapter/boards.h"
#include "adapter/datasets.h"
#include "adapter/lists.h"
#include "adapter/scoring.h"
#include "adapter/settings.h"

#include <math.h>

enum {
  BF_MAX_KEY_BYTES = 600,    /* of anything that the database indexes */
  BF_MAX_FOLLOW_UPS = 50000, /* tasks from one reply */
  BF_MAX_RECORDS = 100000,   /* rows, entries and rejects from one reply */
  BF_MAX_BOARDS = 1000,      /* from one reply */
};

typedef struct {
  const bf_manifest *manifest, *project, *parts[BF_MAX_RUN_PARTS];
  bf_comparison comparison;
  bf_digest comparison_key, implementation, fingerprint, basis, measurement, revision, slot;
  const char *status, *gpu, *stack, *variant;
  const char *definition_name; /* if it follows the definition */
  bf_run_label label;
  int64_t latency_ns;
  double latency_ms, score;
} bf_mapped_run;

/* A row has a run, or was rejected, or else was skipped. */
typedef struct {
  bf_row row;
  const bf_mapped_run *run;
  bool rejected, orphan;
  bf_skip skip;
  const char *reason, *objection;
} bf_mapped_row;

typedef struct {
  bf_entry entry; /* its metrics are below, as text */
  const char *metrics;
  bf_digest fingerprint; /* of all but a participant's name */
} bf_mapped_entry;

#define BF_BLANK_ENTRY ((bf_entry){NULL, NULL, false, BF_NONE, BF_NONE, BF_NONE, NAN, BF_NONE, NULL})

/* Whether a figure is absent, zero, or of a size that sums and quotients of such figures can hold. Anything
 * else from a source is rejected. One whose name ends in _ms must also fit in whole nanoseconds. */
bool bf_is_plausible(const char *name, double figure);
/* These name the first figure that is not. `metrics` may be NULL. */
bool bf_check_figures(double score, const json_t *metrics, bf_error *);
/* A bound that is not plausible is removed, with all that was derived from it. */
bool bf_check_bounds(bf_benchmark *, json_t *facts, bf_error *);

bf_digest bf_entry_fingerprint(const bf_mapped_entry *);

typedef struct {
  bf_board board;
  BF_LIST(bf_mapped_entry) entries;
  BF_LIST(bf_entry) unreadable; /* as far as they could be read */
} bf_mapped_board;

typedef struct {
  bf_benchmark benchmark; /* its facts are below, as text */
  const char *facts;
} bf_mapped_benchmark;

typedef struct {
  const char *benchmark, *participant_id;
} bf_history;

typedef struct {
  const char *item, *reason;
  bool is_row; /* the item is an external id */
  bf_time observed_at;
  bool is_entry; /* its board has it as unreadable */
} bf_rejection;

typedef struct {
  bf_note_reach reach;
  const char *key;
  const char *value; /* JSON, if the reply changed the note */
} bf_note;

/* Objects from key to note, by reach. */
typedef struct {
  json_t *of[2];
  json_t *left; /* in its scope by this very reply, when it was mapped before; may be NULL */
} bf_notes;

typedef struct bf_sink {
  bf_arena arena;
  const bf_adapter *adapter;
  const char *task; /* its key */
  bf_notes known;
  bf_error error; /* the first breach of a limit */

  BF_LIST(bf_scope) scopes;
  const char *indexed_prefix; /* no scope with it is missing from the above; may be NULL */
  const char *indexed_path;   /* as bf_announced_all has it */
  BF_LIST(bf_task) tasks;
  BF_LIST(bf_note) notes; /* all that were recalled or remembered */
  bf_map note_places[2];  /* by reach, from a key to its index in the above */
  BF_LIST(const bf_manifest *) manifests;
  BF_LIST(bf_mapped_benchmark) benchmarks;
  bf_map benchmark_keys;
  BF_LIST(bf_mapped_row) rows;
  bf_map row_ids;
  size_t unnamed_rows;
  bf_map timing_parts; /* by the digest of their spec */
  BF_LIST(bf_rejection) rejects;
  const bf_listing *listing;
  bool no_more_rows;
  BF_LIST(bf_history) histories;
  BF_LIST(bf_mapped_board) boards;
  size_t entry_count; /* of all boards */
  const char *drift;  /* set when the rejects are stored, and yet the reply was not understood */
} bf_mapped_reply;

/* Maps a reply into zeroed memory and, on success, updates the notes. Free it either way. */
BF_MUST_CHECK bool bf_map_reply(bf_mapped_reply *, const bf_adapter *, const bf_reply *, bf_notes,
                                bf_error *);
void bf_mapped_reply_free(bf_mapped_reply *);
/* Equal for replies that say the same. */
bf_digest bf_reply_digest(const bf_adapter *, const bf_reply *);
/* Whether the row says something about its result: it has a run or an objection. */
bool bf_row_has_verdict(const bf_mapped_row *);
bool bf_row_is_in_flight(const bf_mapped_row *);
/* The highest ordinal in flight, or BF_NONE. */
int64_t bf_mapped_reply_in_flight(const bf_mapped_reply *);

bool bf_same_board(const bf_board *, const bf_board *);

bf_task bf_task_copy(bf_arena *, const bf_task *);
bf_scope bf_scope_copy(bf_arena *, const bf_scope *);

/* Asks the adapter which task's reply a file is. The answer is in the zeroed `found`; free it either way. */
BF_MUST_CHECK bool bf_recognise(bf_mapped_reply *found, const bf_adapter *, const bf_file *, bf_error *);

/* The adapters of this program, ending with NULL. CMake generates the list. The first is the default source.
 */
extern const bf_adapter *const bf_adapters[];

/* The built-in source of that name. NULL for any other, such as one that a section configures. Inline,
 * because the list is linked above this library. */
static inline const bf_adapter *bf_adapter_named(const char *name) {
  for (const bf_adapter *const *each = bf_adapters; *each; each++)
    if (!(*each)->configurable && bf_text_equal((*each)->name, name))
      return *each;
  return NULL;
}

/* The type of a source that has no section, among adapters that end with NULL; or NULL. */
static inline const bf_adapter *bf_table_type(const bf_adapter *const *adapters) {
  while (*adapters && !bf_text_equal((*adapters)->name, BF_TABLE_TYPE))
    adapters++;
  return *adapters;
}

/* The adapter of a configured source, made from a configurable one. It borrows the name and the values. */
const bf_adapter *bf_adapter_make(bf_arena *, const bf_adapter *type, const char *name, const bf_map *values,
                                  bf_error *);
