/* Posts one JSON message and waits for the answer, for webhooks. */
#include "private.h"

#include <math.h>
#include <stdlib.h>

enum { KEPT_BYTES = 4096 };

static size_t keep_start(char *data, size_t one, size_t count, void *argument) {
  bf_buffer *reply = argument;
  bf_buffer_add(reply, data, BF_MIN(one * count, KEPT_BYTES - reply->size));
  return one * count;
}

/* Its other parameters are counts of bytes. */
static int on_progress(void *argument, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d) {
  const bf_post *post = argument;
  (void)a, (void)b, (void)c, (void)d;
  if (post->while_waiting)
    post->while_waiting(post->context);
  return bf_stop_requested();
}

/* libcurl reads whole seconds off the header. Discord gives the fraction in the body. */
static bf_duration wait_asked_for(CURL *easy, const bf_buffer *reply) {
  curl_off_t header = 0;
  bf_error ignored;
  curl_easy_getinfo(easy, CURLINFO_RETRY_AFTER, &header);
  json_t *body = bf_json_read(bf_bytes_of(bf_buffer_string(reply)), BF_JSON_TRUSTED, &ignored);
  double seconds = fmax(fmax((double)header, bf_json_number(body, "retry_after")), 0);
  json_decref(body);
  return (bf_duration)fmin(seconds * (double)BF_SECOND, (double)BF_LONGEST_HOLD);
}

static const char *advice_on(long status) {
  if (status / 100 == 3)
    return ", a redirect: give the final URL";
  if (status == 401 || status == 403 || status == 404 || status == 410)
    return ": the URL or the secret is wrong, or was revoked";
  if (status == 400 || status == 415 || status == 422)
    return ": the receiver may expect another format";
  return "";
}

/* Neither libcurl's detailed message nor the reply is quoted: both may repeat the URL. */
static bool judge(const bf_post *post, CURLcode code, long status, bf_error *error) {
  if (status / 100 == 2)
    return true;
  if (status)
    return BF_FAIL(error, status == 413 ? BF_ERROR_LIMIT : BF_ERROR_SYSTEM, "HTTP %ld%s", status,
                   advice_on(status));
  if (code == CURLE_ABORTED_BY_CALLBACK)
    return BF_FAIL(error, BF_ERROR_INTERRUPTED, "interrupted");
  if (code == CURLE_OPERATION_TIMEDOUT)
    return BF_FAIL(error, BF_ERROR_SYSTEM, "timed out after %s (timeout)",
                   bf_duration_format(post->timeout).text);
  return BF_FAIL(error, BF_ERROR_SYSTEM, "%s", curl_easy_strerror(code));
}

bool bf_post_send(const bf_post *post, bf_post_answer *answer, bf_error *error) {
  CURL *easy = bf_easy_new(post->url, post->ca_file);
  struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
  for (const char *const *line = post->headers; *line; line++)
    headers = curl_slist_append(headers, *line);
  bf_buffer reply = {0};
  long status = 0;
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
  curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)(post->timeout / BF_MILLISECOND));
  curl_easy_setopt(easy, CURLOPT_POSTFIELDS, post->body.data);
  curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)post->body.size);
  curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, keep_start);
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, &reply);
  curl_easy_setopt(easy, CURLOPT_XFERINFOFUNCTION, on_progress);
  curl_easy_setopt(easy, CURLOPT_XFERINFODATA, post);
  curl_easy_setopt(easy, CURLOPT_NOPROGRESS, 0L);
  CURLcode code = curl_easy_perform(easy);
  curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
  *answer =
      (bf_post_answer){status, status == 429 || status == 503 ? wait_asked_for(easy, &reply) : 0, reply};
  curl_easy_cleanup(easy);
  curl_slist_free_all(headers);
  return judge(post, code, status, error);
}
