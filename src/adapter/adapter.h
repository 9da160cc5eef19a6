/* What a source must provide: a name, a first request, and a function that maps a reply to results.
 * docs/internals/adapters.md walks through an example.
 *
 * An adapter does no I/O and has no clock. Bytes go in, and results come out through the sink, which copies
 * what it is given unless a comment says that it takes it. An absent value is NULL, BF_NONE or NAN. */
#pragma once

#include "base/json.h"
#include "manifest/manifest.h"

typedef struct bf_sink bf_sink;
typedef struct bf_reply bf_reply;

/* One address to request. */
typedef struct {
  const char *key;     /* names the task, and stays the same when the path changes */
  const char *scope;   /* "" for the first task; polling.h has the others */
  const char *path;    /* below the base URL, already escaped */
  const char *context; /* any text; it comes back with the reply */
  int stage;           /* a scope's stages are read in order */

  /* All optional. polling.h and datasets.h say what they do. */
  bool optional, rare, watched, can_wait, same_reply, lines, pinned;
  const char *version;
  bf_time waits_until;
} bf_task;

/* Whom to thank for a source's data, and where it is. Each member is optional. An address is the public
 * site's, never the configured base URL, which may hold a secret. */
typedef struct {
  const char *url;
  const char *attribution, *terms;
  const char *benchmark_pages; /* a benchmark's key, put after this, gives the address of its page */
} bf_credit;

/* A folder adapters/NAME defines one of these as bf_NAME_adapter. */
typedef struct {
  const char *name, *title, *base_url;
  unsigned version; /* raise it when the mapping changes, and unchanged replies are mapped again */
  bf_task root;     /* requested first in each pass */
  /* If it fails, nothing that it emitted counts. BF_ERROR_MALFORMED has the reply requested again, and
   * BF_ERROR_INVALID reports that the source's format has changed. */
  bool (*map)(const bf_reply *, bf_sink *, bf_error *);

  /* Optional groups. */
  bf_credit credit;
  const struct bf_polling *polling;           /* polling.h: more requests, and when they are due */
  const struct bf_display *display;           /* runs.h: manifests and metrics of its own */
  const struct bf_lists *lists;               /* lists.h: paged lists, gaps and withdrawals */
  const struct bf_files *files;               /* files.h: `import` */
  const struct bf_dataset *dataset;           /* datasets.h: a repository of files */
  const struct bf_scoring *scoring;           /* scoring.h: `score` */
  const struct bf_configurable *configurable; /* settings.h: one adapter for several sources */
  const void *settings;                       /* filled in by the core */
} bf_adapter;

struct bf_reply {
  const bf_task *task;
  bf_bytes body;

  /* A simple source can ignore the rest. */
  bool imported;         /* it comes from a file */
  bool older_pages_work; /* lists.h: the date filter has brought older rows in this pass */
  const char *next_page; /* the path that the Link header names, or NULL */
  bool is_piece;         /* datasets.h: it is a part of a long reply of JSON Lines */
  int64_t lines_before;  /* that part */
  bf_time read_at;       /* the date of the reading */
  bool replayed;         /* as for an import, the tasks that it follows are not requested */
};

/* A result that is only a time. Text values are the source's own words. */
typedef struct {
  const char *id; /* unique in the source. New figures under an old id replace its run */
  const char *benchmark, *solution, *gpu;
  const char *statistic; /* "mean", "median", "minimum", "maximum", "p05" or "p95"; optional */
  double latency_ms;
  bf_time measured_at;
  json_t *shape;                     /* optional: such as {"n": 4096, "dtype": "bf16", "causal": true} */
  const char *version, *participant; /* optional: the solution's */
  bool is_baseline;                  /* speedups are measured against this solution */
  json_t *baselines; /* optional: the names of such solutions, of which the first that a shape has counts */
  bool in_series;    /* series.h: it then needs no id, and without a time the core dates it */
} bf_timing;

/* Stores it under the benchmark key "benchmark/NAME", or rejects it with the reason. runs.h has richer
 * results, and boards.h has standings. */
void bf_emit_timing(bf_sink *, const bf_timing *);
/* Memory that lasts until the reply's results are stored. */
bf_arena *bf_sink_arena(bf_sink *);
/* Reports something that could not be read. The reject stays open until the task's reply lacks the item. */
void bf_reject(bf_sink *, const char *item, const char *reason);
