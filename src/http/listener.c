/* The HTTP server behind the pages and the metrics, on libmicrohttpd. It checks that a request is text, adds
 * the security headers, and closes idle connections when too many are open.
 *
 * A request in a lane is answered by a thread of its own, which hands its response over piece by piece. While
 * there is no piece, the connection is suspended, so that libmicrohttpd's threads never wait for it. */
#include "config/config.h"
#include "http/http.h"

#include <errno.h>
#include <inttypes.h>
#include <microhttpd.h>
#include <netdb.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

/* The difference is room for connections that are on their way out. All fit in the usual 1024 descriptors. */
enum { MOST_KEPT = 512, MOST_CONNECTIONS = 768 };
enum { BACKLOG = 128, IDLE_SECONDS = 20, RETRY_SECONDS = 1, BLOCK_SIZE = 32 << 10 };
/* A body of no stated length can be refused only at its end. After so many times the limit, it is cut off. */
enum { MOST_DISCARDED = 4 };

#define PLAIN_RESPONSE ((bf_http_response){MHD_HTTP_OK, "text/plain; charset=utf-8"})

typedef struct peer {
  TAILQ_ENTRY(peer) link;
  int fd;
  bool kept;
} peer;

struct bf_listener {
  struct MHD_Daemon *server;
  bf_http_service service;
  pthread_mutex_t lock;
  pthread_mutex_t lane_lock; /* for the next three, and for what a request's two threads share */
  pthread_cond_t changed;
  int workers;
  bool stopping;
  TAILQ_HEAD(, peer) kept; /* the one that has been silent for longest comes first */
  size_t kept_count;
};

struct bf_http_request {
  bf_listener *listener;
  struct MHD_Connection *connection;
  char *path, *host;
  json_t *pairs;
  bool is_text, takes_chunks;

  bf_http_lane *lane;
  bool has_place; /* in the lane */
  bf_time deadline;
  bf_buffer body;
  size_t body_size; /* with what was discarded */

  /* Shared between the connection and the worker. */
  enum { UNANSWERED, WORKING, STREAMING, ENDED } state;
  bf_http_response piece; /* the head, and the part of the body that is being sent */
  size_t sent;            /* of that part */
  bool is_streamed, is_suspended, has_worker, is_closed;
};

/* ---- Requests ---- */

const char *bf_http_path(const bf_http_request *request) {
  return request->path;
}

const char *bf_http_host(const bf_http_request *request) {
  return request->host;
}

const json_t *bf_http_pairs(const bf_http_request *request) {
  return request->pairs;
}

bf_bytes bf_http_body(const bf_http_request *request) {
  return (bf_bytes){bf_buffer_string(&request->body), request->body.size};
}

json_t *bf_http_parameters(const bf_http_request *request) {
  json_t *all = json_object();
  BF_JSON_EACH (pair, request->pairs) {
    const char *name = json_string_value(json_array_get(pair, 0));
    const char *value = json_string_value(json_array_get(pair, 1));
    if (value[strspn(value, " \t")] && !json_object_get(all, name))
      json_object_set_new(all, name, json_string(value));
  }
  return all;
}

/* A decoded NUL would cut the text short unnoticed, so it becomes a byte that is never UTF-8. */
static size_t unescape(void *context, struct MHD_Connection *connection, char *text) {
  (void)context;
  (void)connection;
  size_t size = MHD_http_unescape(text);
  for (char *nul; (nul = memchr(text, '\0', size));)
    *nul = (char)0xFF;
  return size;
}

static enum MHD_Result add_pair(void *context, enum MHD_ValueKind kind, const char *name, const char *value) {
  bf_http_request *request = context;
  (void)kind;
  value = bf_text_or(value, "");
  if (!bf_text_is_utf8(name) || !bf_text_is_utf8(value))
    request->is_text = false;
  else if (*name || *value)
    json_array_append_new(request->pairs, json_pack("[ss]", name, value));
  return MHD_YES;
}

static const char *header_of(const bf_http_request *request, const char *name) {
  return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

/* It has copies of all that it needs, since its worker may outlast its connection. */
static bf_http_request *new_request(bf_listener *listener, struct MHD_Connection *connection,
                                    const char *path, const char *version) {
  bf_http_request *request = bf_alloc(sizeof *request);
  *request = (bf_http_request){listener,
                               connection,
                               bf_strdup(path),
                               .pairs = json_array(),
                               .is_text = bf_text_is_utf8(path),
                               .takes_chunks = strcmp(version, MHD_HTTP_VERSION_1_0) != 0};
  const char *host = header_of(request, MHD_HTTP_HEADER_HOST);
  if (host && *host && !host[strspn(host, BF_URL_UNRESERVED ":[]")])
    request->host = bf_strdup(host);
  MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_pair, request);
  if (listener->service.lane_of)
    request->lane = listener->service.lane_of(request);
  return request;
}

static void free_request(bf_http_request *request) {
  if (request->has_place)
    request->lane->in_use--;
  bf_buffer_free(&request->body);
  bf_buffer_free(&request->piece.body);
  json_decref(request->pairs);
  free(request->path);
  free(request->host);
  free(request);
}

static bool takes_body(const bf_http_request *request) {
  return request->lane && request->lane->largest_body;
}

/* ---- Responses ---- */

static enum MHD_Result queue(const bf_http_request *request, const bf_http_response *head,
                             struct MHD_Response *answer) {
  static const char *const always[][2] = {
      {"Content-Security-Policy", "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
                                  "base-uri 'none'; frame-ancestors 'none'"},
      {"X-Content-Type-Options", "nosniff"},
      {"Referrer-Policy", "no-referrer"},
      {"Cache-Control", "no-cache"}};
  MHD_add_response_header(answer, "Content-Type", head->content_type);
  MHD_add_response_header(answer, "Allow", takes_body(request) ? "POST" : "GET, HEAD");
  for (size_t i = 0; i < BF_COUNT(always); i++)
    MHD_add_response_header(answer, always[i][0], always[i][1]);
  if (head->header) {
    char number[24];
    snprintf(number, sizeof number, "%" PRId64, head->header_number);
    MHD_add_response_header(answer, head->header, number);
  }
  enum MHD_Result queued = MHD_queue_response(request->connection, head->status, answer);
  MHD_destroy_response(answer);
  return queued;
}

static enum MHD_Result send_whole(const bf_http_request *request, bf_http_response response) {
  enum MHD_Result queued =
      queue(request, &response,
            MHD_create_response_from_buffer(response.body.size, response.body.data, MHD_RESPMEM_MUST_COPY));
  bf_buffer_free(&response.body);
  return queued;
}

static bf_http_response refusal(const bf_http_request *request, unsigned status, const char *cause) {
  bf_http_response response = PLAIN_RESPONSE;
  response.status = status;
  if (status == MHD_HTTP_SERVICE_UNAVAILABLE) {
    response.header = MHD_HTTP_HEADER_RETRY_AFTER;
    response.header_number = RETRY_SECONDS;
  }
  if (request->listener->service.refuse)
    request->listener->service.refuse(request, cause, &response);
  if (!response.body.size)
    bf_buffer_format(&response.body, "Refused: %s.\n", cause);
  return response;
}

static enum MHD_Result refuse(const bf_http_request *request, unsigned status, const char *cause) {
  return send_whole(request, refusal(request, status, cause));
}

static enum MHD_Result refuse_as_busy(const bf_http_request *request) {
  return refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                "too many such requests are under way; try again shortly");
}

static enum MHD_Result refuse_as_large(const bf_http_request *request) {
  char cause[64];
  snprintf(cause, sizeof cause, "the body is larger than the limit of %zu MiB",
           request->lane->largest_body >> 20);
  return refuse(request, 413, cause);
}

/* ---- Lanes: the worker's side ---- */

/* Gives the connection the next piece, once it has sent the last. False if nobody will read it. */
static bool hand_over(bf_http_request *request, bf_http_response *response, bool is_last) {
  bf_listener *listener = request->listener;
  pthread_mutex_lock(&listener->lane_lock);
  while (request->sent < request->piece.body.size && !request->is_closed && !listener->stopping)
    pthread_cond_wait(&listener->changed, &listener->lane_lock);
  bool is_wanted = request->state != ENDED && !request->is_closed && !listener->stopping;
  if (is_wanted) {
    bf_buffer spent = request->piece.body;
    request->piece = *response;
    request->sent = 0;
    request->is_streamed |= !is_last;
    response->body = spent;
  } else if (request->state != ENDED) {
    request->piece.is_cut = true;
  }
  request->state = is_wanted && !is_last ? STREAMING : ENDED;
  if (request->is_suspended)
    MHD_resume_connection(request->connection);
  request->is_suspended = false;
  pthread_mutex_unlock(&listener->lane_lock);
  bf_buffer_resize(&response->body, 0);
  return is_wanted;
}

bool bf_http_send(bf_http_request *request, bf_http_response *response) {
  if (request->takes_chunks)
    return hand_over(request, response, false);
  bf_buffer_free(&response->body);
  *response = refusal(request, MHD_HTTP_HTTP_VERSION_NOT_SUPPORTED,
                      "an answer this long needs HTTP/1.1, which can show whether it is whole");
  hand_over(request, response, true);
  return false;
}

static void *work(void *context) {
  bf_http_request *request = context;
  bf_listener *listener = request->listener;
  bf_http_response response = PLAIN_RESPONSE;
  listener->service.answer(listener->service.context, request, &response);
  hand_over(request, &response, true);
  bf_buffer_free(&response.body);
  pthread_mutex_lock(&listener->lane_lock);
  request->has_worker = false;
  if (request->is_closed)
    free_request(request);
  listener->workers--;
  pthread_cond_broadcast(&listener->changed);
  pthread_mutex_unlock(&listener->lane_lock);
  return NULL;
}

/* ---- Lanes: the connection's side ---- */

static bool enter_lane(bf_http_request *request) {
  if (request->has_place)
    return true;
  request->has_place = ++request->lane->in_use <= request->lane->width;
  if (!request->has_place)
    request->lane->in_use--;
  request->deadline = bf_time_monotonic() + request->lane->lifetime;
  return request->has_place;
}

static void suspend(bf_http_request *request) {
  request->is_suspended = true;
  MHD_suspend_connection(request->connection);
}

static ssize_t read_piece(void *context, uint64_t position, char *out, size_t room) {
  bf_http_request *request = context;
  (void)position;
  pthread_mutex_lock(&request->listener->lane_lock);
  ssize_t size = (ssize_t)BF_MIN(room, request->piece.body.size - request->sent);
  if (request->piece.is_cut || bf_time_monotonic() > request->deadline) {
    size = MHD_CONTENT_READER_END_WITH_ERROR;
  } else if (size) {
    memcpy(out, request->piece.body.data + request->sent, (size_t)size);
    request->sent += (size_t)size;
    pthread_cond_broadcast(&request->listener->changed);
  } else if (request->state == ENDED) {
    size = MHD_CONTENT_READER_END_OF_STREAM;
  } else {
    suspend(request);
  }
  pthread_mutex_unlock(&request->listener->lane_lock);
  return size;
}

/* Called when the request is whole, and again when its worker has handed over the first piece. */
static enum MHD_Result answer_in_lane(bf_http_request *request) {
  bf_listener *listener = request->listener;
  pthread_t worker;
  pthread_mutex_lock(&listener->lane_lock);
  if (request->state == UNANSWERED && !listener->stopping && enter_lane(request) &&
      pthread_create(&worker, NULL, work, request) == 0) {
    pthread_detach(worker);
    listener->workers++;
    request->has_worker = true;
    request->state = WORKING;
  }
  bool is_working = request->state == WORKING;
  if (is_working)
    suspend(request);
  bf_http_response head = request->piece;
  uint64_t size = request->is_streamed ? MHD_SIZE_UNKNOWN : head.body.size;
  pthread_mutex_unlock(&listener->lane_lock);
  if (is_working)
    return MHD_YES;
  if (!head.status)
    return refuse_as_busy(request);
  return queue(request, &head,
               MHD_create_response_from_callback(size, BLOCK_SIZE, read_piece, request, NULL));
}

/* ---- Connections ---- */

static void forget(bf_listener *listener, peer *known) {
  if (!known->kept)
    return;
  TAILQ_REMOVE(&listener->kept, known, link);
  listener->kept_count--;
  known->kept = false;
}

/* Idle connections must not lock others out, so the stalest makes room. Only its reading side is shut: a
 * request that it has sent is still answered. */
static void keep(bf_listener *listener, peer *active) {
  pthread_mutex_lock(&listener->lock);
  forget(listener, active);
  TAILQ_INSERT_TAIL(&listener->kept, active, link);
  active->kept = true;
  if (++listener->kept_count > MOST_KEPT) {
    peer *stalest = TAILQ_FIRST(&listener->kept);
    shutdown(stalest->fd, SHUT_RD);
    forget(listener, stalest);
  }
  pthread_mutex_unlock(&listener->lock);
}

static void on_connection(void *context, struct MHD_Connection *connection, void **slot,
                          enum MHD_ConnectionNotificationCode change) {
  bf_listener *listener = context;
  if (change == MHD_CONNECTION_NOTIFY_STARTED) {
    peer *added = *slot = bf_alloc(sizeof *added);
    added->fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    keep(listener, added);
    return;
  }
  pthread_mutex_lock(&listener->lock);
  forget(listener, *slot);
  pthread_mutex_unlock(&listener->lock);
  free(*slot);
}

/* Before any of the body is read. A response here closes the connection, so only a refusal is sent. */
static enum MHD_Result on_head(bf_http_request *request, const char *method) {
  int64_t length;
  if (!bf_text_is_one_of(method, takes_body(request) ? "POST" : "GET HEAD"))
    return refuse(request, MHD_HTTP_METHOD_NOT_ALLOWED,
                  takes_body(request) ? "only POST is allowed" : "only GET and HEAD are allowed");
  if (!request->is_text)
    return refuse(request, MHD_HTTP_BAD_REQUEST, "the address is not UTF-8 text");
  if (!takes_body(request))
    return MHD_YES;
  const char *stated = header_of(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
  if (stated && (!bf_text_to_integer(stated, &length) || length > (int64_t)request->lane->largest_body))
    return refuse_as_large(request);
  return enter_lane(request) ? MHD_YES : refuse_as_busy(request);
}

static enum MHD_Result on_body(bf_http_request *request, bf_bytes part) {
  if (!takes_body(request))
    return MHD_YES;
  request->body_size += part.size;
  if (request->body_size <= request->lane->largest_body)
    bf_buffer_add(&request->body, part.data, part.size);
  bool is_endless = request->body_size > MOST_DISCARDED * request->lane->largest_body;
  return is_endless || bf_time_monotonic() > request->deadline ? MHD_NO : MHD_YES;
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_size, void **slot) {
  bf_listener *listener = context;
  bf_http_request *request = *slot;
  keep(listener, MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context);
  if (!request) {
    *slot = new_request(listener, connection, path, version);
    return on_head(*slot, method);
  }
  if (*upload_size) {
    bf_bytes part = {upload, *upload_size};
    *upload_size = 0;
    return on_body(request, part);
  }
  if (request->body_size > request->body.size && takes_body(request))
    return refuse_as_large(request);
  if (request->lane)
    return answer_in_lane(request);
  bf_http_response response = PLAIN_RESPONSE;
  listener->service.answer(listener->service.context, request, &response);
  return send_whole(request, response);
}

/* Whichever of the connection and the worker ends last frees the request. */
static void on_end(void *context, struct MHD_Connection *connection, void **slot,
                   enum MHD_RequestTerminationCode how) {
  bf_listener *listener = context;
  bf_http_request *request = *slot;
  (void)connection, (void)how;
  if (!request)
    return;
  pthread_mutex_lock(&listener->lane_lock);
  request->is_closed = true;
  if (request->has_worker)
    pthread_cond_broadcast(&listener->changed);
  else
    free_request(request);
  pthread_mutex_unlock(&listener->lane_lock);
  *slot = NULL;
}

static int open_socket(const bf_address *address, bf_error *error) {
  struct addrinfo *found = NULL;
  int failure =
      getaddrinfo(address->host, address->port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
  if (failure) {
    bf_error_set(error, BF_ERROR_SYSTEM, "%s", gai_strerror(failure));
    return -1;
  }
  int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
      bind(fd, found->ai_addr, found->ai_addrlen) != 0 || listen(fd, BACKLOG) != 0) {
    bf_error_set(error, errno == EACCES ? BF_ERROR_USAGE : BF_ERROR_SYSTEM, "%s", strerror(errno));
    if (fd >= 0)
      close(fd);
    fd = -1;
  }
  freeaddrinfo(found);
  return fd;
}

static void log_address(int fd, bf_address address) {
  struct sockaddr_storage bound;
  socklen_t size = sizeof bound;
  if (getsockname(fd, (struct sockaddr *)&bound, &size) == 0)
    getnameinfo((struct sockaddr *)&bound, size, NULL, 0, address.port, sizeof address.port, NI_NUMERICSERV);
  bf_buffer url = {0};
  bf_buffer_format(&url, strchr(address.host, ':') ? "http://[%s]:%s" : "http://%s:%s", address.host,
                   address.port);
  BF_LOG(BF_INFO, "http.listening", BF_TEXT("url", url.data));
  bf_buffer_free(&url);
}

bf_listener *bf_listener_start(const char *address, bf_http_service service, bf_error *error) {
  bf_address parsed;
  bf_error_set(error, BF_ERROR_USAGE, "expected HOST:PORT or a port");
  int fd = bf_address_parse(address, &parsed) ? open_socket(&parsed, error) : -1;
  if (fd < 0) {
    bf_error_wrap(error, "cannot listen on %s", address);
    return NULL;
  }
  bf_listener *listener = bf_alloc(sizeof *listener);
  *listener = (bf_listener){NULL, service, PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
                            PTHREAD_COND_INITIALIZER};
  TAILQ_INIT(&listener->kept);
  listener->server = MHD_start_daemon(
      MHD_USE_AUTO_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, listener,
      MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_THREAD_POOL_SIZE, service.threads > 1 ? service.threads : 0U,
      MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
      (unsigned)IDLE_SECONDS, MHD_OPTION_UNESCAPE_CALLBACK, unescape, NULL, MHD_OPTION_NOTIFY_CONNECTION,
      on_connection, listener, MHD_OPTION_NOTIFY_COMPLETED, on_end, listener, MHD_OPTION_END);
  if (!listener->server) {
    free(listener);
    bf_error_set(error, BF_ERROR_SYSTEM, "cannot start the HTTP server on %s", address);
    return NULL;
  }
  error->kind = BF_ERROR_NONE;
  log_address(fd, parsed);
  return listener;
}

/* libmicrohttpd cannot stop while a connection is suspended, and each worker resumes its own as it ends. */
void bf_listener_stop(bf_listener *listener) {
  if (!listener)
    return;
  pthread_mutex_lock(&listener->lane_lock);
  listener->stopping = true;
  pthread_cond_broadcast(&listener->changed);
  while (listener->workers)
    pthread_cond_wait(&listener->changed, &listener->lane_lock);
  pthread_mutex_unlock(&listener->lane_lock);
  MHD_stop_daemon(listener->server);
  free(listener);
}
