/* Sends one request from the calling thread, and hands over the reply's body as it arrives. */
#include "private.h"

typedef struct {
  const bf_exchange *exchange;
  CURL *easy;
  bf_exchange_head *head;
  bf_time heard_at;
  curl_off_t sent;
  bool was_refused;
} progress;

static void read_head(const progress *self) {
  struct curl_header *header;
  curl_off_t seconds = 0;
  curl_easy_getinfo(self->easy, CURLINFO_RESPONSE_CODE, &self->head->status);
  curl_easy_getinfo(self->easy, CURLINFO_RETRY_AFTER, &seconds);
  self->head->retry_after = BF_MIN(BF_MAX(seconds, 0), BF_LONGEST_HOLD / BF_SECOND) * BF_SECOND;
  if (curl_easy_header(self->easy, self->exchange->header, 0, CURLH_HEADER, -1, &header) != CURLHE_OK ||
      !bf_text_to_integer(header->value, &self->head->number))
    self->head->number = BF_NONE;
}

/* The time that the taker needs is no silence of the server. */
static size_t on_body(char *data, size_t one, size_t count, void *argument) {
  progress *self = argument;
  read_head(self);
  self->was_refused =
      !self->exchange->take(self->exchange->context, self->head, (bf_bytes){data, one * count});
  self->heard_at = bf_time_monotonic();
  return self->was_refused ? 0 : one * count;
}

static int on_progress(void *argument, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                       curl_off_t sent) {
  progress *self = argument;
  (void)to_get, (void)got, (void)to_send;
  if (sent != self->sent)
    self->heard_at = bf_time_monotonic();
  self->sent = sent;
  return bf_stop_requested() || bf_time_monotonic() - self->heard_at > self->exchange->patience;
}

static bool judge(const progress *self, CURLcode code, const char *message, bf_error *error) {
  if (code == CURLE_OK)
    return true;
  if (self->was_refused || !bf_may_go_on(error))
    return false;
  if (code == CURLE_ABORTED_BY_CALLBACK)
    return BF_FAIL(error, BF_ERROR_SYSTEM, "it was silent for %s (timeout)",
                   bf_duration_format(self->exchange->patience).text);
  return BF_FAIL(error, BF_ERROR_SYSTEM, "%s%s",
                 self->head->status == 200 ? "its answer was cut short: " : "",
                 *message ? message : curl_easy_strerror(code));
}

bool bf_exchange_run(const bf_exchange *exchange, bf_exchange_head *head, bf_error *error) {
  char message[CURL_ERROR_SIZE] = "";
  CURL *easy = bf_easy_new(exchange->url, exchange->ca_file);
  progress self = {exchange, easy, head, bf_time_monotonic()};
  struct curl_slist *headers = NULL;
  if (exchange->body.size) {
    headers = curl_slist_append(NULL, "Content-Type: application/x-ndjson");
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, exchange->body.data);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)exchange->body.size);
  }
  curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
  curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, message);
  curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, &self);
  curl_easy_setopt(easy, CURLOPT_XFERINFOFUNCTION, on_progress);
  curl_easy_setopt(easy, CURLOPT_XFERINFODATA, &self);
  curl_easy_setopt(easy, CURLOPT_NOPROGRESS, 0L);
  CURLcode code = curl_easy_perform(easy);
  read_head(&self);
  curl_easy_cleanup(easy);
  curl_slist_free_all(headers);
  return judge(&self, code, message, error);
}
