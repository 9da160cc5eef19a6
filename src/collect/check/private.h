#pragma once

#include "adapter/adapter.h"
#include "adapter/core.h"
#include "collect/check/check.h"
#include "collect/ingest/ingest.h"
#include "http/http.h"

/* ---- fields.c ---- */

/* Members of a reply that its adapter has never heard of: the first sign that a source has changed. */

/* Their paths on one line, or NULL if there are none. The body is JSON or JSON Lines. */
const char *bf_unknown_fields(bf_arena *, const bf_adapter *, int stage, bf_bytes body);

/* ---- sampler.c ---- */

/* Single requests to a source, within the few that a check may make, each through the real mapping. */

enum { BF_MOST_CHECK_REQUESTS = 12 }; /* redirects included */

typedef struct {
  const bf_source *source;
  bf_client *client;
  bf_findings *findings;
  const char *folder; /* to save replies in; may be NULL */

  int requests, replies, saved;
  bool must_stop;                       /* the source asked for a pause */
  const char *revision;                 /* that import will want for the saved files */
  bf_bytes kept;                        /* for a task that maps the same reply again */
  bf_request conditional;               /* repeats the first reply that had a validator; no URL if none had */
  bf_duration clock_ahead, oldest_copy; /* the first is BF_NONE until a reply has a date */
} bf_sampler;

/* What came of one task. Free its mapped reply. */
typedef struct {
  enum { BF_SAMPLE_MAPPED, BF_SAMPLE_DECLINED, BF_SAMPLE_FAILED, BF_SAMPLE_NOT_TRIED } outcome;
  bf_error cause;
  bf_mapped_reply mapped;
  const char *unknown_fields; /* may be NULL */
} bf_sample;

/* Without a retry. NULL if the requests ran out; otherwise release the response. */
bf_response *bf_sampler_request(bf_sampler *, bf_request);
bf_sample bf_sampler_read(bf_sampler *, const bf_task *, bf_notes);

/* ---- filters.c ---- */

/* How much of a list a source shows, and whether its filters reach the rest. */

/* The top of one list, as it was read. */
typedef struct {
  bf_scope scope;
  bf_notes notes;
  bf_range range;
  size_t size;
  BF_LIST(bf_wanted_row) rows;
} bf_sampled_list;

void bf_check_filters(bf_sampler *, const bf_sampled_list *);
