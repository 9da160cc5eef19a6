/* HTTP, in four parts: a client that reads the sources, a blocking POST for notifications, a blocking request
 * to another benchfeed, and a small server for the pages and the metrics. Nothing here knows what a reply
 * means. */
#pragma once

#include "base/json.h"
#include "base/stream.h"

#include <uv.h>

/* Once per process, before any thread starts. */
void bf_fetch_init(void);

/* ---- The client ---- */

/* Its transfers run on the libuv loop. Its source's thread submits requests, and waits for their responses in
 * plain sequential code. */

enum { BF_MAX_REDIRECTS = 5, BF_FIRST_WORDS_SIZE = 240 };
/* The longest Retry-After or RateLimit that is waited out. */
#define BF_LONGEST_HOLD BF_HOUR
/* A copy from a cache is believed to be this old at most. */
#define BF_GREATEST_AGE (7 * BF_DAY)

typedef struct bf_client bf_client;

typedef struct {
  double rate;         /* requests a second, redirects included; 0 is unlimited */
  bf_duration timeout; /* a transfer may take longer while it brings 64 KiB a second */
  size_t max_reply_size;
  const char *ca_file; /* borrowed; NULL for the system's */
  /* Borrowed, and may be NULL. The bearer token goes only to this URL's scheme, host and port. */
  const char *token, *token_url;
} bf_client_options;

typedef enum {
  BF_FETCH_OK,
  BF_FETCH_NOT_MODIFIED,
  BF_FETCH_TRANSIENT, /* worth another try */
  BF_FETCH_DENIED,    /* 401 or 403 */
  BF_FETCH_REFUSED,   /* any other 4xx */
  BF_FETCH_FAILED,    /* a limit, a certificate, a redirect that leads nowhere */
  BF_FETCH_OUTCOME_COUNT,
} bf_fetch_outcome;

extern const char *const bf_fetch_outcome_names[BF_FETCH_OUTCOME_COUNT];

typedef struct {
  const char *url;
  const char *etag, *last_modified;
  bf_duration delay; /* before it may start */
  void *owner;
  int most_hops;       /* requests that it may take, redirects included; 0 leaves that to BF_MAX_REDIRECTS */
  bool streamed;       /* the body may be as large as a stream, and stays in the response's spool */
  const char *version; /* of a listed file, which the body must match; may be NULL. Borrowed */
} bf_request;

typedef struct {
  void *owner;
  bf_fetch_outcome outcome;
  long status;
  bf_error error;
  bf_buffer body; /* decoded */
  bf_spool spool; /* instead, for a streamed request: as it came, and known to decode to its end */
  char *etag, *last_modified;
  char *next_link;         /* the URL of the next page, or NULL */
  bf_duration retry_after; /* zero if the server named none; the client is already waiting it out */
  bf_time started_at;      /* monotonic */
  bf_duration age;         /* how long a cache on the way had held it by then */
  bf_time date;            /* its Date header, or BF_NONE */
  bf_time answered_at;     /* monotonic: when its headers began to arrive */
  int redirects;
  char content_type[80], first_words[BF_FIRST_WORDS_SIZE]; /* empty if there are none */
} bf_response;

/* Adds what came instead to the error about a reply that is not JSON. */
void bf_response_describe(const bf_response *, bf_error *);
/* Whether the source declined the request. For a reply that never changes, only a 404 says so. */
bool bf_response_is_refusal(const bf_response *, bool is_pinned);

/* Frees what it holds. */
void bf_response_clear(bf_response *);

/* On the loop's thread. Close a client when its source's thread has ended; the loop then frees it. */
bf_client *bf_client_open(uv_loop_t *, const bf_client_options *);
void bf_client_close(bf_client *);

/* On the source's thread. The request is copied. */
void bf_client_submit(bf_client *, const bf_request *);
/* Waits for a response until a monotonic deadline or a stop request, and then returns NULL. */
bf_response *bf_client_next(bf_client *, bf_time deadline);
void bf_client_release(bf_client *, bf_response *);
/* Forgets every request that has not been handed back. */
void bf_client_cancel(bf_client *);

/* ---- Posting ---- */

/* Posts JSON from the calling thread. The URL may be a secret, so no error has any part of it. */

typedef struct {
  const char *url, *ca_file;
  const char *const *headers; /* whole lines, up to a NULL */
  bf_bytes body;
  bf_duration timeout;
  void (*while_waiting)(void *context); /* called about once a second or more; may be NULL */
  void *context;
} bf_post;

typedef struct {
  long status;             /* zero if none came */
  bf_duration retry_after; /* zero unless the receiver named a wait */
  bf_buffer body;          /* its start, which may repeat the URL; the caller frees it */
} bf_post_answer;

/* True for a 2xx; a redirect is not followed, and a body that is too large is BF_ERROR_LIMIT. */
BF_MUST_CHECK bool bf_post_send(const bf_post *, bf_post_answer *, bf_error *);

/* ---- One request and its reply ---- */

typedef struct {
  long status;
  bf_duration retry_after; /* zero if the server named none */
  int64_t number;          /* in the header that was asked for, or BF_NONE */
} bf_exchange_head;

typedef struct {
  const char *url, *ca_file;
  bf_bytes body;        /* it is a POST if there is one */
  bf_duration patience; /* the longest silence */
  const char *header;   /* the name of one with a number */
  bool (*take)(void *context, const bf_exchange_head *,
               bf_bytes); /* gets the body; false ends the exchange */
  void *context;
} bf_exchange;

/* True for a whole reply, whatever its status; a redirect is not followed. If `take` ended it, the error is
 * left alone. */
BF_MUST_CHECK bool bf_exchange_run(const bf_exchange *, bf_exchange_head *, bf_error *);

/* ---- The server ---- */

/* An HTTP server on libmicrohttpd. A few threads answer the quick requests, which are GET and HEAD. A request
 * that may take long belongs to a lane, where it gets a thread of its own, or 503 if the lane is full. */

typedef struct bf_listener bf_listener;
typedef struct bf_http_request bf_http_request;

typedef struct {
  int width;            /* how many requests it takes at once */
  bf_duration lifetime; /* after this a request is cut off, however slowly its client sends or reads */
  size_t largest_body;  /* if set, its requests are POSTs */
  _Atomic int in_use;
} bf_http_lane;

typedef struct {
  unsigned status;
  const char *content_type; /* static text */
  bf_buffer body;
  const char *header; /* the static name of a further one, or NULL */
  int64_t header_number;
  bool is_cut; /* after bf_http_send: the body is not whole, and the client must see that */
} bf_http_response;

typedef struct {
  /* Called on any thread, with a response that is 200 and empty plain text. */
  void (*answer)(void *context, bf_http_request *, bf_http_response *);
  void *context;
  unsigned threads;
  /* NULL for a quick request. May itself be NULL. */
  bf_http_lane *(*lane_of)(const bf_http_request *);
  /* Words a refusal by the listener, whose status is set. Plain text is sent if it is NULL or writes nothing.
   */
  void (*refuse)(const bf_http_request *, const char *cause, bf_http_response *);
} bf_http_service;

/* Logs http.listening with the address, which tells the port if 0 was asked for. The error is
 * BF_ERROR_USAGE unless a later try may work. */
bf_listener *bf_listener_start(const char *address, bf_http_service, bf_error *);
void bf_listener_stop(bf_listener *);

/* Decoded, and valid UTF-8 without NUL: any other request gets 400. Absent ones are NULL. */
const char *bf_http_path(const bf_http_request *);
/* The host and port that were asked for. NULL if the request names none that is well formed. */
const char *bf_http_host(const bf_http_request *);
/* A new object with the first value of each. A form sends its blank fields too, which are left out. */
json_t *bf_http_parameters(const bf_http_request *);
/* All of them as they came, as an array of [name, value]. Borrowed. */
const json_t *bf_http_pairs(const bf_http_request *);
bf_bytes bf_http_body(const bf_http_request *);
/* In a lane: sends the body so far and empties it, waiting for a slow client. The first call sends the status
 * and the headers too. False once the client has gone. */
bool bf_http_send(bf_http_request *, bf_http_response *);
