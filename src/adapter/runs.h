/* For a source that builds its own manifests.
 *
 * It emits a benchmark, and then each of the reply's rows as a run, as skipped or as rejected. A bad row
 * never fails the reply. src/manifest/ has the members that a manifest may have. */
#pragma once

#include "adapter/adapter.h"

/* Lower case with single hyphens, at most 100 characters. May be empty. */
const char *bf_kebab(bf_arena *, const char *text);
/* The same for a manifest's name, which must not be empty. */
const char *bf_name_part(bf_arena *, const char *text);
/* A time as manifests have it, cut to milliseconds. */
json_t *bf_instant(bf_time);
/* BF_NONE unless the result is an integer that JSON holds exactly. */
int64_t bf_nanoseconds(double milliseconds);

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
  int64_t ordinal;       /* its place in a list: higher is newer */
  bf_time listed_at;     /* the time that the list is ordered by */
  bf_time observed_at;
  const char *participant_id, *participant;
  bool is_undated; /* series.h: its time is that of a reading, and the core gives it */
} bf_row;

/* What the source says of a run that its manifests do not: two solutions may have one implementation
 * digest. Each member is optional. A run without an address links to its benchmark's page. */
typedef struct {
  const char *solution;
  bool is_baseline;
  const char *url, *solution_url; /* of the page that shows the run, and of the solution's code */
} bf_run_label;

enum { BF_MAX_RUN_PARTS = 5 };

typedef struct {
  json_t *metadata, *spec;                    /* the BenchmarkRun's; the sink takes both */
  const bf_manifest *parts[BF_MAX_RUN_PARTS]; /* stored if the run is; may have NULLs */
  const bf_manifest *project;                 /* stored in any case */
  bf_digest operation, correctness;           /* as in bf_comparison */
  const char *gpu, *stack; /* words of the environment, as `verify` checks; the stack may be NULL */
  double latency_ms, score;
  /* Digests of the row's own facts, and of the definition that it was mapped with. While the fingerprint
   * holds, a changed basis moves no stored run. A run that differs though both hold corrects the mapping. */
  bf_digest fingerprint, basis;

  /* The rest is optional. */
  /* For a leaderboard, in place of the basis: the core puts the run under the definition that was in force
   * when it finished, and keeps it until that is known. Map it with the last definition, or else with any
   * digests and no `operation`. */
  bool follows_definition;
  bf_run_label label;
  /* Runs of one row with the same measurement keep the parts of the first, whatever else changes. Without
   * this digest, the measurement is the same if the latency and the environment are. */
  bf_digest measurement;
  bf_digest revision;  /* of the commit that the reply belongs to, so that two can share a date */
  const char *variant; /* runs with one comparison key are ranked together only within a variant */
  /* A passed row is retracted if it has left its task's reply, and a failed row with the same slot has come
   * in any task. Those tasks' scope must be the row's benchmark. */
  bf_digest slot;
} bf_run;

/* Adds the digests of its parts that the spec lacks. Rejects the row if that is not a valid manifest. */
void bf_emit_run(bf_sink *, const bf_row *, const bf_run *);

typedef enum {
  BF_SKIP_OBJECTED,  /* the source does not accept the row: its run is retracted */
  BF_SKIP_IN_FLIGHT, /* no result yet: the scope is read again soon */
  BF_SKIP_UNJUDGED,  /* nothing to store, nothing to change */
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

/* Each member is optional. */
typedef struct bf_display {
  const bf_metric *metrics;     /* ends with a NULL key; metrics that it lacks follow as key=value */
  const char *about_ranks;      /* a sentence on why a rank by score can differ from a rank by latency */
  const char *reference_metric; /* the key of the metric that has a reference solution's time, in ms */
} bf_display;
