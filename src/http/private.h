/* What the files of this folder share. client.c queues and paces transfers, transfer.c carries one out, and
 * response.c reads what libcurl leaves unread in it. */
#pragma once

#include "http/http.h"

#include <curl/curl.h>

/* ---- Reading a response. Each header may be NULL ---- */

/* The most that a reply with this Age header may have aged in a cache. Zero for a malformed one. */
bf_duration bf_age_of(const char *header);
/* Whether a Last-Modified is later than a reply's Date, or than now. A server would find nothing newer than
 * it, and answer 304 whatever changed. */
bool bf_is_in_the_future(const char *last_modified, const char *date);
/* The seconds until a RateLimit's spent quotas are reset, as in `"files";r=0;t=55`, or zero. */
int64_t bf_rate_limit_wait(const char *value);
/* The target of a Link's rel="next", which the caller frees, or NULL. */
char *bf_next_link(const char *value);
/* How a body begins, on one line and with a page's title, for the error about a reply that is not JSON. The
 * secret, which may be NULL, is left out: a refusal may quote it. */
void bf_first_words(bf_bytes body, const char *secret, char words[static BF_FIRST_WORDS_SIZE]);

/* ---- One request, from its submission until its response is released ---- */

/* A libcurl handle with what every request has in common. `ca_file` is NULL for the system's certificates. */
CURL *bf_easy_new(const char *url, const char *ca_file);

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
  const char *version;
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
