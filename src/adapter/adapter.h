#pragma once

#include "base/json.h"
#include "manifest/manifest.h"

/* The whole contract between the core and a source. docs/adapters.md walks through it.
 *
 * An adapter does no I/O and has no clock: bytes go in, and records come out through the sink. The sink
 * copies what it is given, unless a comment says that it takes a JSON value. Absent is NULL, BF_NONE or NAN.
 */

typedef struct bf_sink bf_sink;

/* ---- What to read ---- */

/* What is scheduled and read together: a benchmark, as a rule, and then it has the benchmark's key. */
typedef struct {
  const char *key;
  const char *name; /* for --benchmark and logs */
  const char *hint; /* when it changes, the scope is due */
  bool exact;       /* the hint determines the content, so nothing else makes the scope due */
  bool late;        /* read after all other scopes of the pass */
  /* Optional, where no hint shows what is new. Until then and once after, a daemon reads it at every tick. It
   * gets no second readings. */
  bf_time live_until;
} bf_scope;

typedef struct {
  const char *key;     /* stays the same when the path changes */
  const char *scope;   /* "" for the root */
  const char *path;    /* below the base URL, already escaped */
  const char *context; /* handed back with the reply */
  int stage;           /* within a scope, a stage is fetched when the earlier ones have been mapped */
  bool optional;       /* a refusal (4xx) fails nothing */
  bool rare;           /* it hardly changes: read once, and then at most weekly */
  bool watched;        /* a second reading fetches this alone, and the rest only if its rows changed */
  bool can_wait;       /* left out while a live scope is read only for being live: the sweep fetches it */
  bool same_reply; /* the reply that follows it is mapped again at this stage, as a rule without a request */
  bool lines;      /* JSON Lines of any length: a long reply is mapped in pieces, and leaves no scope note */
  bool pinned;     /* the reply at this path never changes, so it is fetched once; only a 404 is a refusal */
  /* Optional, for a pinned task of a root that lists every file. Replies with one version are the same, so a
   * kept one stands in. An exact scope without a hint is due when its tasks' versions change, and the rejects
   * of a task that is no longer listed close. If its reply changes a source-wide note, the pass begins once
   * more from the root. */
  const char *version;
} bf_task;

void bf_announce(bf_sink *, const bf_scope *);
/* The task's scope is the reply's own, or one that has been announced and not yet read in this pass. */
void bf_follow(bf_sink *, const bf_task *);
/* Optional, in the root's reply: it announces every scope whose key has this prefix. A benchmark with such a
 * key that two readings lack is marked removed. */
void bf_announced_all(bf_sink *, const char *prefix);

/* ---- Notes, which are stored with the reply and can be recalled from the next one on ---- */

typedef enum { BF_THIS_SCOPE, BF_WHOLE_SOURCE } bf_note_reach;

/* Borrowed until map() returns. */
const json_t *bf_recall(bf_sink *, bf_note_reach, const char *key);
/* The notes whose keys start so, as an array that the caller owns. Unlike a note that was recalled by its
 * key, a new one does not have an unchanged reply mapped again, unless an import left it. */
json_t *bf_recall_all(bf_sink *, bf_note_reach, const char *prefix);
/* Takes the note. */
void bf_remember(bf_sink *, bf_note_reach, const char *key, json_t *note);

/* ---- What was read ---- */

/* Memory that lasts as long as the reply's records. */
bf_arena *bf_sink_arena(bf_sink *);
/* Validates and digests a manifest, without storing it yet. Takes both values. */
const bf_manifest *bf_seal(bf_sink *, bf_kind, json_t *metadata, json_t *spec, bf_error *);
/* Stores a manifest whether or not a run points to it. */
void bf_emit_manifest(bf_sink *, const bf_manifest *);

typedef struct {
  const char *key, *name;
  const bf_manifest *operation;
  const bf_manifest *suite; /* NULL where runs point to single cases */
  double floor_ms;          /* a run of this suite that is faster is held */
  double bound_ms;          /* the suite's speed-of-light bound */
  /* For display: `tags`, `description`, `collection`, and `cases` by the suite's order, each with
   * `baseline_latency_ms` and `bound_ms` if the source has those. */
  const json_t *facts;
} bf_benchmark;

/* Before its runs. Of benchmarks with one key in a reply, the first counts. */
void bf_emit_benchmark(bf_sink *, const bf_benchmark *);

/* What every row has. Of rows with one external id in a reply, the first counts. */
typedef struct {
  const char *external_id;
  const char *benchmark; /* its key */
  int64_t ordinal;       /* its place in a listing: higher is newer */
  bf_time listed_at;     /* the time that the listing is ordered by */
  bf_time observed_at;
  const char *participant_id, *participant;
} bf_row;

enum { BF_MAX_RUN_PARTS = 5 };

typedef struct {
  json_t *metadata, *spec;                    /* the BenchmarkRun's; the sink takes both */
  const bf_manifest *parts[BF_MAX_RUN_PARTS]; /* stored if the run is; may have NULLs */
  const bf_manifest *project;                 /* stored in any case */
  bf_digest operation, correctness;           /* as in bf_comparison */
  const char *gpu, *stack; /* words of the environment, as `verify` checks; the stack may be NULL */
  double latency_ms, score;
  /* While the fingerprint of the row's own facts holds, a changed basis (the digest of the definition it
   * was mapped with) moves no stored run. A run that differs though both hold is a corrected mapping. */
  bf_digest fingerprint, basis;
  /* Optional. Runs of one row with the same measurement keep the parts of the first, whatever else changes.
   * Without this digest, it is the same if the latency and the environment are. */
  bf_digest measurement;
  bf_digest revision; /* optional: of the commit or the like that the reply belongs to */
  const char
      *variant; /* optional: of runs with one comparison key, only those of one variant are ranked together */
  /* Optional. If a passed row has left its task's reply, and a failed one with its slot has come in that or
   * another task, it is retracted. The tasks' scope must be the row's benchmark. */
  bf_digest slot;
} bf_run;

/* Puts the first four parts' digests in the spec: implementation, workload, protocol, environment. */
void bf_link_parts(bf_run *);
/* Rejects the row if the run is not a valid manifest. */
void bf_emit_run(bf_sink *, const bf_row *, const bf_run *);

typedef enum {
  BF_SKIP_OBJECTED,  /* the source does not accept the row: its run is retracted */
  BF_SKIP_IN_FLIGHT, /* no result yet: the scope is read again soon */
  BF_SKIP_UNJUDGED,  /* nothing to store, nothing to change */
  BF_SKIP_DEFERRED,  /* it cannot be mapped until another reply is: the reply is kept for replay */
  BF_SKIP_AWAITED,   /* finished, but the source has yet to judge it */
} bf_skip;

/* `reason` is a short word that skipped rows are counted by; `detail` may add the source's own words. */
void bf_skip_row(bf_sink *, const bf_row *, bf_skip, const char *reason, const char *detail);
/* Stays open until a row with that external id is understood. */
void bf_reject_row(bf_sink *, const bf_row *, const char *reason);
/* The same for a row that points to something unknown. However many there are, the format has not drifted. */
void bf_reject_orphan_row(bf_sink *, const bf_row *, const char *reason);
/* For a row without an external id. `item` must not change from one reading to the next. */
void bf_reject_unnamed_row(bf_sink *, const char *item, const char *reason);
/* For anything else. Like the above, it stays open until the task's reply no longer has it. */
void bf_reject(bf_sink *, const char *item, const char *reason);

/* A stretch of a listing with no row left out. */
typedef struct {
  int64_t from, to; /* `from` is BF_NONE if it reaches the very first row */
  bf_time from_at, to_at;
} bf_range;

typedef struct {
  const char *benchmark;
  bf_range range;
  bool newest;             /* the top of the listing, not a page from older() */
  bool withdraws;          /* a stored row in the range that is not among the ordinals was omitted */
  const int64_t *ordinals; /* of all its pages, skipped and rejected rows too */
  size_t count;
  /* Optional, for a source that lists only its newest rows. Once a page was `full`, even an imported one, a
   * top page that claims the very first row is believed only from its `lowest` row on, which is BF_NONE if it
   * has none. */
  bool full;
  int64_t lowest;
  bf_time lowest_at;
} bf_listing;

/* With the last page. A source that has no listings never has a run withdrawn or a gap reported. */
void bf_emit_listing(bf_sink *, const bf_listing *);

/* For a source that has no listings, and serves a participant's whole history: the reply has every row of
 * theirs in this benchmark, so a stored one that it lacks was withdrawn. */
void bf_emit_history(bf_sink *, const char *benchmark, const char *participant_id);

/* For a reply that find() asked for: no row that passes the filter lies below this reply's rows. */
void bf_no_more_rows(bf_sink *);

typedef struct {
  const char *key, *name, *gpu, *stack; /* a benchmark's board has its key; the stack may be NULL */
  bool is_collection;
  bool is_default; /* the stack that the source shows unless asked for another */
  /* Of the scores of its entries, and of its benchmark's runs. */
  bool lower_wins;
  const char *unit;   /* "s", "ms", "us" and "ns" are shown as times, any other as it is; may be NULL */
  double bound_score; /* a reference entry with this score, or a better one, is the bound; 0 for none */
} bf_board;

typedef struct {
  const char *participant_id, *participant;
  bool is_reference;
  int64_t rank, latency_ns, submission_id;
  double score;
  bf_time submitted_at;
  const json_t *metrics;
} bf_entry;

/* A board, then its entries, then the next board. Any other reject than bf_reject_entry counts, on each board
 * of the reply, as an entry that could not be read. */
void bf_emit_board(bf_sink *, const bf_board *);
void bf_emit_entry(bf_sink *, const bf_entry *);
/* As bf_reject, with what could be read of whose entry it is and of its rank. That entrant stays. */
void bf_reject_entry(bf_sink *, const bf_entry *, const char *item, const char *reason);

/* ---- The adapter ---- */

typedef struct {
  const bf_task *task;
  bf_bytes body;
  bool imported;
  bool older_pages_work; /* the date filter has brought older rows in this pass */
  /* A retry is left, and none has brought this same body yet: if it may be cut short, fail as malformed. */
  bool can_ask_again;
  const char *next_page; /* the path that the Link header names, or NULL */
  bool is_piece;         /* of a longer reply with lines */
  int64_t lines_before;
  bool replayed; /* as for an import, nothing that it follows is fetched */
} bf_reply;

typedef struct {
  const char *path; /* absolute, or else relative to the checkout that it was found in */
  bf_bytes body;    /* UTF-8, without a byte order mark. map() gets none that is not valid, but for `lines` */
  const char *revision; /* --revision */
  const char *location; /* always absolute; it ends in "#2" or so for a reply that is a part of its file */
} bf_file;

typedef enum { BF_BY_DATE, BF_BY_PARTICIPANT, BF_ROW_FILTER_COUNT } bf_row_filter;

/* As in bf_row. What the filter needs is never absent. */
typedef struct {
  int64_t ordinal;
  bf_time listed_at;
  const char *participant_id;
} bf_wanted_row;

/* How a member of a run's or an entry's own metrics is shown: prefix, figure, suffix. */
typedef struct {
  const char *key;
  const char *prefix, *suffix; /* may be NULL */
  const char *unit;            /* as in bf_board; may be NULL */
  const char *out_of;          /* the key of the whole that it is a share of, as in 9/16; may be NULL */
  const char *column;          /* the title of its column in the standings; NULL for none */
  const char *about;           /* a sentence on what it means; may be NULL */
  int decimals;
  bool hidden; /* it repeats the latency or the score */
} bf_metric;

/* The members that the objects at a path are known to have, with spaces between them. A path has dots, passes
 * through lists, and is "" for the top; `*` in it is any key. */
typedef struct {
  int stage;
  const char *path, *names;
} bf_known_fields;

/* One workload as a competitor measured it. Text is in the arena. */
typedef struct {
  const char *benchmark; /* its name */
  const char *solution, *gpu;
  const char *case_id; /* tells apart workloads with equal axes */
  const char *failure; /* ends a sentence about the workload; NULL if the latency counts */
  json_t *axes;        /* named as in the suite; the caller owns them */
  double latency_ms;
  bf_time measured_at;
} bf_trace;

typedef struct {
  double latency_ms, baseline_ms, bound_ms, score;
} bf_timed_case;

typedef struct {
  double score, latency_ms;
} bf_estimate;

/* For a source whose scores follow from its cases' latencies, with the highest winning. A collection has the
 * benchmarks that are tagged with its name, and its score is the mean of theirs. */
typedef struct {
  /* BF_ERROR_NOT_FOUND says that the value is no trace. */
  bool (*read_trace)(bf_arena *, const json_t *, bf_trace *, bf_error *);
  const char *trace_mark; /* text that every trace has, by which a folder's files are chosen */
  /* Of a whole suite. Sets each case's score: 1 at its bound, and NAN where there is none. */
  bf_estimate (*estimate)(bf_timed_case *, size_t count);
  const char *about_slowdown;  /* why the source's times differ from local ones; no full stop */
  const char *collection_size; /* optional: the metric of a collection's entry that counts its benchmarks */
} bf_scoring;

typedef struct {
  const char *name, *title, *base_url;
  unsigned version; /* raise it when the mapping changes, and unchanged replies are mapped again */
  bf_task root;     /* read first in each pass; it announces the scopes */

  /* On failure nothing emitted counts. BF_ERROR_MALFORMED has the reply fetched again; BF_ERROR_INVALID is
   * reported as schema drift. */
  bool (*map)(const bf_reply *, bf_sink *, bf_error *);

  /* Optional. Follows one task for the rows just below a range. Its reply emits a listing if it can be
   * trusted, nothing if it proves nothing, and fails if the source ignored the request. */
  void (*older)(const bf_scope *, const bf_range *above, bf_sink *);

  /* Optional, for import. Follows the task whose reply the file is, one in each scope that it has rows for,
   * or none if the file is this source's but holds nothing. BF_ERROR_NOT_FOUND says that it is not this
   * source's. */
  bool (*recognise)(const bf_file *, bf_sink *, bf_error *);
  /* Optional, ends with NULL. Of a whole checkout, import reads only these subfolders. A folder is a checkout
   * if it has them all, or has one and --revision is given. */
  const char *const *checkout_folders;

  /* Optional. Follows one task for the rows listed up to a wanted row's time, or for those of its
   * participant, or none if the source has no such filter. Its reply emits the rows, newest first with none
   * left out, and no listing. It fails if the source ignored the filter. */
  void (*find)(const bf_scope *, const bf_wanted_row *, bf_row_filter, bf_sink *);

  /* Optional, ends with a NULL key. The line of native metrics; those not named follow as key=value. */
  const bf_metric *metrics;
  /* Optional. A sentence on why a rank by score can differ from a rank by latency. */
  const char *about_ranks;

  const char *interval; /* optional: its own default for that setting, such as "5m" */
  /* Optional, for replies with a part that changes by itself, such as a clock. Equal digests mean equal
   * replies. */
  bf_digest (*digest)(const bf_reply *);
  /* Optional, for a saved file that does not say which task's reply it is. Gets what recognise() followed,
   * may recall the whole source's notes, and follows the real task, or none if the given one is right. */
  bool (*place)(const bf_task *, bf_sink *, bf_error *);
  const char *token_variable; /* optional: where its users keep a bearer token, if token-file is not set */
  /* Optional, ends with a NULL path. `check` reports any other member at those paths. */
  const bf_known_fields *known_fields;
  const bf_scoring *scoring; /* optional, for `score` */
  /* Optional, for a source whose runs KernelIndex publishes with the digests that map() gives them. From the
   * run's `spec` and its environment's, fills in what map() would: the row's external id and ordinal, and the
   * run's GPU, stack, latency, score and fingerprint. The specs have not been checked. */
  bool (*read_published)(const json_t *environment, bf_arena *, bf_row *, bf_run *, bf_error *);
  /* Optional, ends with NULL. A folder with only some of the checkout_folders is someone's own, and import
   * reads the JSON in all its subfolders but these. */
  const char *const *unread_folders;
} bf_adapter;

/* Generated from adapters/CMakeLists.txt, and ends with NULL. The first is the default source. */
extern const bf_adapter *const bf_adapters[];
