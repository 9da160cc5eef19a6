#include "private.h"

#include <stdlib.h>

/* The variables are the curl program's; libcurl reads only those for proxies. */
static void trust(CURL *easy, const char *ca_file) {
  const char *const files[] = {ca_file, getenv("CURL_CA_BUNDLE"), getenv("SSL_CERT_FILE")};
  const char *file = NULL, *folder = getenv("SSL_CERT_DIR");
  for (size_t i = 0; i < BF_COUNT(files) && !file; i++)
    file = files[i] && *files[i] ? files[i] : NULL;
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
