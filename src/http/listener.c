/* The HTTP server behind the pages and the metrics, on libmicrohttpd. It checks that a request is text, adds
 * the security headers, and closes idle connections when too many are open. */
#include "config/config.h"
#include "http/http.h"

#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

/* The difference is room for connections that are on their way out. All fit in the usual 1024 descriptors. */
enum { MOST_KEPT = 512, MOST_CONNECTIONS = 768 };
enum { BACKLOG = 128, IDLE_SECONDS = 20 };

typedef struct peer {
  TAILQ_ENTRY(peer) link;
  int fd;
  bool kept;
} peer;

struct bf_listener {
  struct MHD_Daemon *server;
  bf_http_handler handler;
  void *context;
  pthread_mutex_t lock;
  TAILQ_HEAD(, peer) kept; /* the one that has been silent for longest comes first */
  size_t kept_count;
};

struct bf_http_request {
  struct MHD_Connection *connection;
  const char *path;
};

const char *bf_http_path(const bf_http_request *request) {
  return request->path;
}

const char *bf_http_host(const bf_http_request *request) {
  const char *host = MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_HOST);
  return host && *host && !host[strspn(host, BF_URL_UNRESERVED ":[]")] ? host : NULL;
}

static enum MHD_Result add_parameter(void *all, enum MHD_ValueKind kind, const char *name,
                                     const char *value) {
  (void)kind;
  if (value && value[strspn(value, " \t")] && !json_object_get(all, name))
    json_object_set_new(all, name, json_string(value));
  return MHD_YES;
}

json_t *bf_http_parameters(const bf_http_request *request) {
  json_t *all = json_object();
  MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, add_parameter, all);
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

static enum MHD_Result check_parameter(void *all_text, enum MHD_ValueKind kind, const char *name,
                                       const char *value) {
  (void)kind;
  *(bool *)all_text &= bf_text_is_utf8(name) && (!value || bf_text_is_utf8(value));
  return MHD_YES;
}

static enum MHD_Result send_response(struct MHD_Connection *connection, bf_http_response *response) {
  static const char *const always[][2] = {
      {"Content-Security-Policy", "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
                                  "base-uri 'none'; frame-ancestors 'none'"},
      {"X-Content-Type-Options", "nosniff"},
      {"Referrer-Policy", "no-referrer"},
      {"Cache-Control", "no-cache"},
      {"Allow", "GET, HEAD"}};
  struct MHD_Response *answer =
      MHD_create_response_from_buffer(response->body.size, response->body.data, MHD_RESPMEM_MUST_COPY);
  MHD_add_response_header(answer, "Content-Type", response->content_type);
  for (size_t i = 0; i < BF_COUNT(always); i++)
    MHD_add_response_header(answer, always[i][0], always[i][1]);
  enum MHD_Result queued = MHD_queue_response(connection, response->status, answer);
  MHD_destroy_response(answer);
  bf_buffer_free(&response->body);
  return queued;
}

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

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_size, void **started) {
  bf_listener *listener = context;
  bool reads = strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0, all_text = bf_text_is_utf8(path);
  (void)version;
  (void)upload;
  /* Answering on the first call, before the request is whole, would close the connection. */
  if (reads && (!*started || *upload_size)) {
    *started = connection;
    *upload_size = 0;
    return MHD_YES;
  }
  keep(listener, MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context);
  bf_http_response response = {MHD_HTTP_OK, "text/plain; charset=utf-8"};
  MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, check_parameter, &all_text);
  if (!reads) {
    response.status = MHD_HTTP_METHOD_NOT_ALLOWED;
    bf_buffer_text(&response.body, "Only GET and HEAD are allowed.\n");
  } else if (!all_text) {
    response.status = MHD_HTTP_BAD_REQUEST;
    bf_buffer_text(&response.body, "The address is not UTF-8 text.\n");
  } else {
    listener->handler(listener->context, &(bf_http_request){connection, path}, &response);
  }
  return send_response(connection, &response);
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

bf_listener *bf_listener_start(const char *address, unsigned threads, bf_http_handler handler, void *context,
                               bf_error *error) {
  bf_address parsed;
  bf_error_set(error, BF_ERROR_USAGE, "expected HOST:PORT or a port");
  int fd = bf_address_parse(address, &parsed) ? open_socket(&parsed, error) : -1;
  if (fd < 0) {
    bf_error_wrap(error, "cannot listen on %s", address);
    return NULL;
  }
  bf_listener *listener = bf_alloc(sizeof *listener);
  *listener = (bf_listener){NULL, handler, context, PTHREAD_MUTEX_INITIALIZER};
  TAILQ_INIT(&listener->kept);
  listener->server =
      MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, on_request, listener,
                       MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_THREAD_POOL_SIZE, threads > 1 ? threads : 0U,
                       MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
                       (unsigned)IDLE_SECONDS, MHD_OPTION_UNESCAPE_CALLBACK, unescape, NULL,
                       MHD_OPTION_NOTIFY_CONNECTION, on_connection, listener, MHD_OPTION_END);
  if (!listener->server) {
    free(listener);
    bf_error_set(error, BF_ERROR_SYSTEM, "cannot start the HTTP server on %s", address);
    return NULL;
  }
  error->kind = BF_ERROR_NONE;
  log_address(fd, parsed);
  return listener;
}

void bf_listener_stop(bf_listener *listener) {
  if (listener)
    MHD_stop_daemon(listener->server);
  free(listener);
}
