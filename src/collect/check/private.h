/* What the files of this folder share. setup.c checks the configuration and the database. source.c chooses
 * what to ask a source and reports on it; sampler.c makes each request, and maps and saves its reply. */
#pragma once

#include "collect/check/check.h"

/* Says how far the subject's clock is ahead of this host's. */
void bf_findings_add_clock(bf_findings *, bf_duration ahead);

enum { BF_MOST_CHECK_REQUESTS = 12 }; /* redirects included */

/* Makes the few requests that a check may send to one source, and gathers what their headers say. */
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
