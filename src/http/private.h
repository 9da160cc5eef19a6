#pragma once

#include "http/http.h"

#include <curl/curl.h>
#include <uv.h>

/* ---- easy.c ---- */

/* What every request has in common. Private to this folder. */

/* The caller cleans it up. `ca_file` is NULL for the system's certificates. */
CURL *bf_easy_new(const char *url, const char *ca_file);

/* ---- freshness.c ---- */

/* What a reply's headers say about time. */

/* An Age is believed up to this. */
#define BF_GREATEST_AGE (7 * BF_DAY)

/* The most that a reply with this Age header may have aged in a cache. Zero for NULL or a malformed one. */
bf_duration bf_age_of(const char *header);
/* Whether a Last-Modified is later than a reply's Date, or than now. A server would find nothing newer than
 * it, and answer 304 whatever changed. Either may be NULL. */
bool bf_is_in_the_future(const char *last_modified, const char *date);

/* ---- headers.c ---- */

/* Headers that libcurl does not read. Each value may be NULL. */

/* The seconds until a RateLimit's spent quotas are reset, such as `"files";r=0;t=55`. Zero if none is spent.
 */
int64_t bf_rate_limit_wait(const char *value);
/* The target of a Link's rel="next", which the caller frees, or NULL. */
char *bf_next_link(const char *value);

/* ---- multi.c ---- */

/* Drives a libcurl multi handle from a libuv loop. Private to this folder. */

typedef struct {
  CURLM *handle;
  uv_timer_t timer;
  void (*on_progress)(void *owner); /* after each call into libcurl: look for finished transfers */
  void *owner;
} bf_multi;

void bf_multi_init(bf_multi *, uv_loop_t *, void (*on_progress)(void *owner), void *owner);
/* The callback gets the timer, whose `data` is the multi. */
void bf_multi_close(bf_multi *, uv_close_cb);

/* ---- transfer.c ---- */

/* One request, from its submission until its response is released. Private to this folder. */

typedef enum {
  BF_TRANSFER_QUEUED,
  BF_TRANSFER_RUNNING,
  BF_TRANSFER_DONE,
  BF_TRANSFER_TAKEN,
  BF_TRANSFER_DROPPED
} bf_transfer_state;

typedef struct bf_transfer {
  bf_response response; /* first, so that a response leads back here */
  struct bf_transfer *next;
  const bf_client_options *options;
  bf_transfer_state state;
  bool cancelled;
  char *url;
  struct curl_slist *headers;
  char *age, *date;        /* of this hop's reply */
  int64_t rate_limit_wait; /* likewise */
  bool conditional, streamed, too_large;
  int most_hops;
  bf_time not_before, deadline;
  bf_duration time_left;
  CURL *easy;
  char curl_error[CURL_ERROR_SIZE];
} bf_transfer;

bf_transfer *bf_transfer_new(const bf_request *, const bf_client_options *);
/* Makes the easy handle for the next hop. */
CURL *bf_transfer_start(bf_transfer *);
/* Reads the outcome off the easy handle. False if there is a redirect to follow. */
bool bf_transfer_finish(bf_transfer *, CURLcode);
/* Undoes the content encoding, on the source's thread, where it holds up no other transfer. */
void bf_transfer_decode(bf_transfer *);
void bf_transfer_free(bf_transfer *);
