/* URLs to fetch from and addresses to listen on. */
#include "config/config.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <stdio.h>
#include <string.h>

bool bf_address_parse(const char *text, bf_address *address) {
  const char *colon = strrchr(text, ':'), *port = colon ? colon + 1 : text;
  size_t size = colon ? (size_t)(colon - text) : 0;
  int64_t number;
  if (size >= 2 && text[0] == '[' && text[size - 1] == ']') {
    text++;
    size -= 2;
  } else if (memchr(text, ':', size)) {
    return false;
  }
  if (size >= sizeof address->host || !bf_text_to_integer(port, &number) || number < 0 || number > UINT16_MAX)
    return false;
  snprintf(address->host, sizeof address->host, "%.*s", size ? (int)size : -1, size ? text : "127.0.0.1");
  snprintf(address->port, sizeof address->port, "%u", (unsigned)(uint16_t)number);
  return true;
}

/* NULL if the URL does not parse or lacks that part. The caller frees it with curl_free. */
static char *url_part(const char *url, CURLUPart part) {
  CURLU *parsed = curl_url();
  char *text = NULL;
  if (curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK)
    curl_url_get(parsed, part, &text, 0);
  curl_url_cleanup(parsed);
  return text;
}

bool bf_url_is_http(const char *url) {
  char *scheme = url_part(url, CURLUPART_SCHEME);
  bool valid = (bf_text_equal(scheme, "http") || bf_text_equal(scheme, "https")) && strstr(url, "://") &&
               !strchr(url, ' ');
  curl_free(scheme);
  return valid;
}

bool bf_url_is_valid(const char *url) {
  return bf_url_is_http(url) && !strpbrk(url, "?#");
}

bool bf_url_is_loopback(const char *url) {
  char *host = url_part(url, CURLUPART_HOST);
  struct in_addr ipv4;
  bool loopback = host && (strcasecmp(host, "localhost") == 0 || strcmp(host, "[::1]") == 0 ||
                           (inet_pton(AF_INET, host, &ipv4) == 1 && ntohl(ipv4.s_addr) >> 24 == 127));
  curl_free(host);
  return loopback;
}

const char *bf_url_for_display(bf_arena *arena, const char *url) {
  url = bf_arena_copy(arena, url, strcspn(url, "?"));
  const char *authority = strstr(url, "://");
  authority = authority ? authority + strlen("://") : url;
  const char *at = memrchr(authority, '@', strcspn(authority, "/"));
  return at ? bf_arena_format(arena, "%.*s%s", (int)(authority - url), url, at + 1) : url;
}
