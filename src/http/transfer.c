/* One request of a client: its libcurl options, its redirects hop by hop, and the judgement of its response.
 * All but bf_transfer_new() and bf_transfer_decode() runs on the loop's thread. */
#include "adapter/datasets.h"
#include "private.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_VALIDATOR_BYTES = 512, STEADY_BYTES_A_SECOND = 65536 };

const char *const bf_fetch_outcome_names[BF_FETCH_OUTCOME_COUNT] = {"ok",     "not_modified", "transient",
                                                                    "denied", "refused",      "failed"};

/* ---- The request ---- */

/* The curl program honours these variables, but libcurl does not read them. */
static void trust(CURL *easy, const char *ca_file) {
  const char *const files[] = {ca_file, getenv("CURL_CA_BUNDLE"), getenv("SSL_CERT_FILE")};
  const char *file = NULL, *folder = getenv("SSL_CERT_DIR");
  for (size_t i = 0; i < BF_COUNT(files) && !file; i++)
    if (files[i] && *files[i])
      file = files[i];
  if (file) {
    curl_easy_setopt(easy, CURLOPT_CAINFO, file);
    curl_easy_setopt(easy, CURLOPT_PROXY_CAINFO, file);
  }
  if (folder && *folder)
    curl_easy_setopt(easy, CURLOPT_CAPATH, folder);
}

CURL *bf_easy_new(const char *url, const char *ca_file) {
  CURL *easy = curl_easy_init();
  if (!easy)
    abort();
  curl_easy_setopt(easy, CURLOPT_URL, url);
  curl_easy_setopt(easy, CURLOPT_USERAGENT, "benchfeed/" BF_VERSION);
  curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
#if LIBCURL_VERSION_NUM >= 0x075700
  /* Or a timeout would block the loop until a hanging name lookup ends. */
  curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
#endif
  trust(easy, ca_file);
  return easy;
}

static void add_header(bf_transfer *transfer, const char *name, const char *value) {
  bf_buffer line = {0};
  bf_buffer_format(&line, "%s: %s", name, value);
  transfer->headers = curl_slist_append(transfer->headers, line.data);
  bf_buffer_free(&line);
}

bf_transfer *bf_transfer_new(const bf_request *request, const bf_client_options *options) {
  bf_transfer *transfer = bf_alloc(sizeof *transfer);
  transfer->response.owner = request->owner;
  transfer->response.date = BF_NONE;
  transfer->most_hops = request->most_hops;
  transfer->streamed = request->streamed;
  transfer->version = request->version;
  transfer->options = options;
  transfer->url = bf_strdup(request->url);
  transfer->not_before = bf_time_monotonic() + request->delay;
  transfer->time_left = options->timeout;
  bool is_dated = request->last_modified && !bf_is_in_the_future(request->last_modified, NULL);
  transfer->conditional = request->etag || is_dated;
  /* Not CURLOPT_ACCEPT_ENCODING: libcurl's own decoder reports a cut gzip stream as whole. */
  add_header(transfer, "Accept-Encoding", "gzip");
  if (request->etag)
    add_header(transfer, "If-None-Match", request->etag);
  if (is_dated)
    add_header(transfer, "If-Modified-Since", request->last_modified);
  return transfer;
}

static bool is_plain_ascii(const char *text) {
  while (*text >= ' ' && *text <= '~')
    text++;
  return !*text;
}

static void forget(char **header) {
  free(*header);
  *header = NULL;
}

static void forget_headers(bf_transfer *transfer) {
  forget(&transfer->response.etag);
  forget(&transfer->response.last_modified);
  forget(&transfer->response.next_link);
  transfer->rate_limit_wait = 0;
  forget(&transfer->age);
  forget(&transfer->date);
}

/* The caller frees it. NULL for another header, and for a value that is empty or not plain. */
static char *value_of(const char *name, bf_bytes line) {
  size_t size = strlen(name);
  if (line.size <= size || strncasecmp(line.data, name, size) != 0)
    return NULL;
  const char *from = line.data + size, *to = line.data + line.size;
  while (from < to && (*from == ' ' || *from == '\t'))
    from++;
  while (to > from && (to[-1] == '\r' || to[-1] == '\n' || to[-1] == ' '))
    to--;
  char *value = strndup(from, (size_t)(to - from));
  if (value && (!*value || !is_plain_ascii(value)))
    forget(&value);
  return value;
}

static void keep_header(char **into, const char *name, bf_bytes line) {
  char *value = line.size <= MAX_VALIDATOR_BYTES ? value_of(name, line) : NULL;
  if (!value)
    return;
  free(*into);
  *into = value;
}

static size_t on_header(char *data, size_t one, size_t size, void *argument) {
  bf_transfer *transfer = argument;
  bf_bytes line = {data, one * size};
  /* A status line starts the headers of another hop. */
  if (line.size > 5 && memcmp(data, "HTTP/", 5) == 0) {
    forget_headers(transfer);
    transfer->response.answered_at = bf_time_monotonic();
  }
  keep_header(&transfer->age, "Age:", line);
  keep_header(&transfer->date, "Date:", line);
  keep_header(&transfer->response.etag, "ETag:", line);
  keep_header(&transfer->response.last_modified, "Last-Modified:", line);
  char *links = value_of("Link:", line), *quotas = value_of("RateLimit:", line);
  if (!transfer->response.next_link)
    transfer->response.next_link = bf_next_link(links);
  transfer->rate_limit_wait = BF_MAX(transfer->rate_limit_wait, bf_rate_limit_wait(quotas));
  free(links);
  free(quotas);
  return line.size;
}

static size_t limit_of(const bf_transfer *transfer) {
  return transfer->streamed ? BF_MAX_STREAM_SIZE : transfer->options->max_reply_size;
}

/* A large body goes to a file, so no transfer has to be paused: libcurl 8.5 can stall one that was. */
static size_t on_data(char *data, size_t one, size_t count, void *argument) {
  bf_transfer *transfer = argument;
  bf_response *response = &transfer->response;
  size_t size = one * count;
  transfer->too_large = response->spool.size + size > limit_of(transfer);
  /* Data that comes extends the deadline, but never to more than one timeout from now. */
  transfer->deadline = BF_MIN(transfer->deadline + (bf_duration)size * BF_SECOND / STEADY_BYTES_A_SECOND,
                              bf_time_monotonic() + transfer->options->timeout);
  if (transfer->too_large || !bf_spool_add(&response->spool, (bf_bytes){data, size}, &response->error))
    return 0;
  return size;
}

static bool has_same_part(CURLU *one, CURLU *other, CURLUPart part) {
  char *ours = NULL, *theirs = NULL;
  bool same = !curl_url_get(one, part, &ours, CURLU_DEFAULT_PORT) &&
              !curl_url_get(other, part, &theirs, CURLU_DEFAULT_PORT) && strcasecmp(ours, theirs) == 0;
  curl_free(ours);
  curl_free(theirs);
  return same;
}

/* The token goes only to its own URL's origin, wherever a redirect leads. */
static void authorise(const bf_transfer *transfer) {
  CURLU *own = curl_url(), *hop = curl_url();
  if (!curl_url_set(own, CURLUPART_URL, transfer->options->token_url, 0) &&
      !curl_url_set(hop, CURLUPART_URL, transfer->url, 0) && has_same_part(own, hop, CURLUPART_SCHEME) &&
      has_same_part(own, hop, CURLUPART_HOST) && has_same_part(own, hop, CURLUPART_PORT)) {
    curl_easy_setopt(transfer->easy, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(transfer->easy, CURLOPT_XOAUTH2_BEARER, transfer->options->token);
  }
  curl_url_cleanup(own);
  curl_url_cleanup(hop);
}

CURL *bf_transfer_start(bf_transfer *transfer) {
  CURL *easy = bf_easy_new(transfer->url, transfer->options->ca_file);
  transfer->easy = easy;
  bf_time now = bf_time_monotonic();
  transfer->deadline = now + transfer->time_left;
  if (!transfer->response.redirects)
    transfer->response.started_at = now;
  bf_spool_free(&transfer->response.spool);
  curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer);
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, transfer->headers);
  curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_data);
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
  curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
  curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
  curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->curl_error);
  curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)BF_MAX(transfer->time_left / BF_MILLISECOND, 1));
  curl_easy_setopt(easy, CURLOPT_MAXFILESIZE_LARGE, (curl_off_t)limit_of(transfer));
  if (transfer->options->token)
    authorise(transfer);
  return easy;
}

/* ---- The response ---- */

/* Returns true, as bf_transfer_finish() does for a transfer that is over. */
static bool fail(bf_transfer *transfer, bf_fetch_outcome outcome, const char *message) {
  transfer->response.outcome = outcome;
  bf_error_set(&transfer->response.error, BF_ERROR_SYSTEM, "%s", message);
  return true;
}

static bool is_https(const char *url) {
  return strncasecmp(url, "https://", strlen("https://")) == 0;
}

/* Followed here, not by libcurl, so that each hop is paced and the scheme is judged hop by hop. */
static bool finish_redirect(bf_transfer *transfer, const char *target) {
  if (++transfer->response.redirects > BF_MAX_REDIRECTS)
    return fail(transfer, BF_FETCH_FAILED, "more redirects than the limit of 5");
  if (transfer->response.redirects == transfer->most_hops)
    return fail(transfer, BF_FETCH_FAILED, "no request is left to follow a redirect");
  if (!is_https(target) && strncasecmp(target, "http://", strlen("http://")) != 0)
    return fail(transfer, BF_FETCH_FAILED, "refused a redirect to something other than HTTP or HTTPS");
  if (!is_https(target) && is_https(transfer->url))
    return fail(transfer, BF_FETCH_FAILED, "refused a redirect from HTTPS down to HTTP");
  free(transfer->url);
  transfer->url = bf_strdup(target);
  transfer->time_left = transfer->deadline - bf_time_monotonic();
  return false;
}

static bool finish_broken(bf_transfer *transfer, CURLcode code) {
  bf_error *error = &transfer->response.error;
  const char *cause = *transfer->curl_error ? transfer->curl_error : curl_easy_strerror(code);
  /* libcurl quotes a proxy's URL that it cannot use, password and all. */
  if (strstr(cause, "proxy") && strchr(cause, '@'))
    cause = "cannot use the proxy: check its URL in https_proxy, http_proxy or all_proxy";
  fail(transfer, BF_FETCH_TRANSIENT, error->kind ? error->message : cause);
  if (transfer->too_large || code == CURLE_FILESIZE_EXCEEDED)
    bf_error_set(error, BF_ERROR_LIMIT, "the reply is larger than the limit of %zu bytes%s",
                 limit_of(transfer), transfer->streamed ? "" : " (max-reply-size)");
  if (code == CURLE_OPERATION_TIMEDOUT)
    bf_error_set(error, BF_ERROR_SYSTEM, "timed out after %s (timeout)",
                 bf_duration_format(transfer->options->timeout).text);
  if (error->kind == BF_ERROR_LIMIT || code == CURLE_PEER_FAILED_VERIFICATION ||
      code == CURLE_SSL_CACERT_BADFILE || code == CURLE_URL_MALFORMAT)
    transfer->response.outcome = BF_FETCH_FAILED;
  return true;
}

static bf_fetch_outcome outcome_of(long status, bool conditional) {
  if (status == 200 || status == 203)
    return BF_FETCH_OK;
  if (status == 304 && conditional)
    return BF_FETCH_NOT_MODIFIED;
  if (status == 408 || status == 429 || status >= 500)
    return BF_FETCH_TRANSIENT;
  if (status == 401 || status == 403)
    return BF_FETCH_DENIED;
  return status >= 400 ? BF_FETCH_REFUSED : BF_FETCH_FAILED;
}

static void note_headers(bf_transfer *transfer) {
  bf_response *response = &transfer->response;
  char *type = NULL;
  curl_easy_getinfo(transfer->easy, CURLINFO_CONTENT_TYPE, &type);
  if (type && is_plain_ascii(type))
    snprintf(response->content_type, sizeof response->content_type, "%s", type);
  time_t date = transfer->date ? curl_getdate(transfer->date, NULL) : -1;
  response->date = date == -1 ? BF_NONE : date * BF_SECOND;
  response->age = bf_age_of(transfer->age);
}

bool bf_transfer_finish(bf_transfer *transfer, CURLcode code) {
  bf_response *response = &transfer->response;
  char *target = NULL;
  curl_off_t seconds = 0;
  curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &response->status);
  curl_easy_getinfo(transfer->easy, CURLINFO_REDIRECT_URL, &target);
  curl_easy_getinfo(transfer->easy, CURLINFO_RETRY_AFTER, &seconds);
  if (seconds <= 0)
    seconds = transfer->rate_limit_wait;
  if ((response->status == 429 || response->status == 503) && seconds > 0)
    response->retry_after = BF_MIN(seconds, 366 * BF_DAY / BF_SECOND) * BF_SECOND;
  if (code != CURLE_OK)
    return finish_broken(transfer, code);
  if (target && response->status != 304)
    return finish_redirect(transfer, target);
  note_headers(transfer);
  if (bf_is_in_the_future(response->last_modified, transfer->date))
    forget(&response->last_modified);
  response->outcome = outcome_of(response->status, transfer->conditional);
  bf_error_set(&response->error, BF_ERROR_SYSTEM, "HTTP %ld%s", response->status,
               response->status == 304 ? " Not Modified, though the request had no condition" : "");
  return true;
}

/* Decodes a streamed body to its end without keeping it, so that nothing is taken from a damaged one. */
static bool look_through(bf_transfer *transfer, bf_error *error) {
  bf_response *response = &transfer->response;
  bf_stream *stream = bf_spool_read(&response->spool, BF_STREAM_BYTES, BF_MAX_STREAM_SIZE);
  bf_bytes start;
  bool whole = bf_stream_read(stream, &start, error);
  bf_first_words(start, transfer->options->token, response->first_words);
  whole = whole && bf_stream_skip_rest(stream, error);
  bf_stream_close(stream);
  return whole;
}

static bool read_body(bf_transfer *transfer, bf_error *error) {
  bf_response *response = &transfer->response;
  size_t limit = transfer->options->max_reply_size;
  bool whole =
      bf_read_whole(bf_spool_read(&response->spool, BF_STREAM_BYTES, limit), limit, &response->body, error);
  bf_spool_free(&response->spool);
  bf_first_words(bf_buffer_bytes(&response->body), transfer->options->token, response->first_words);
  return whole;
}

static void add_description(const bf_response *response, const char *status, bf_error *error) {
  bf_error_set(error, error->kind, "%s (%s%s, %s%s)", error->message, status,
               *response->content_type ? response->content_type : "no content type",
               *response->first_words ? "begins: " : "empty", response->first_words);
}

void bf_response_describe(const bf_response *response, bf_error *error) {
  char status[32];
  snprintf(status, sizeof status, "HTTP %ld, ", response->status);
  add_description(response, status, error);
}

bool bf_response_is_refusal(const bf_response *response, bool is_pinned) {
  if (is_pinned)
    return response->status == 404;
  return response->outcome == BF_FETCH_REFUSED || response->outcome == BF_FETCH_DENIED;
}

void bf_transfer_decode(bf_transfer *transfer) {
  bf_response *response = &transfer->response;
  if (response->outcome != BF_FETCH_OK && response->status < 400)
    return;
  bf_error error;
  bool whole = response->outcome != BF_FETCH_OK || !transfer->version ||
               bf_check_version(transfer->version, &response->spool, &error);
  if (whole)
    whole = transfer->streamed ? look_through(transfer, &error) : read_body(transfer, &error);
  if (!whole && response->outcome == BF_FETCH_OK) {
    response->error = error;
    response->outcome = error.kind == BF_ERROR_LIMIT ? BF_FETCH_FAILED : BF_FETCH_TRANSIENT;
  }
  char first = *response->first_words;
  if (response->status >= 400 && first && first != '{' && first != '[')
    add_description(response, "", &response->error);
}

void bf_response_clear(bf_response *response) {
  bf_buffer_free(&response->body);
  bf_spool_free(&response->spool);
  forget(&response->etag);
  forget(&response->last_modified);
  forget(&response->next_link);
}

void bf_transfer_free(bf_transfer *transfer) {
  curl_slist_free_all(transfer->headers);
  bf_response_clear(&transfer->response);
  forget_headers(transfer);
  free(transfer->url);
  free(transfer);
}
