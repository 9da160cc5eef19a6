/* A listed file's version says what its bytes must be: "SIZE HASH PATH". A download is held against it before
 * anything is mapped, since a file of lines that was cut between two of them looks whole. */
#include "adapter/datasets.h"

#include <inttypes.h>
#include <openssl/evp.h>
#include <string.h>

enum { GIT_ID_DIGITS = 40, SHA256_DIGITS = 64 };

const char *bf_file_version(bf_arena *arena, const char *path, int64_t size, const char *hash) {
  return bf_arena_format(arena, "%" PRId64 " %.100s %s", BF_MAX(size, -1), hash, path);
}

/* NULL for a hash of an unknown kind. */
static EVP_MD_CTX *begin_hash(size_t digits, int64_t size) {
  if (digits != GIT_ID_DIGITS && digits != SHA256_DIGITS)
    return NULL;
  EVP_MD_CTX *hash = EVP_MD_CTX_new();
  if (!hash || !EVP_DigestInit_ex(hash, digits == GIT_ID_DIGITS ? EVP_sha1() : EVP_sha256(), NULL))
    abort();
  if (digits == GIT_ID_DIGITS) {
    char header[32];
    int length = snprintf(header, sizeof header, "blob %" PRId64, size);
    bf_checksum_add(hash, (bf_bytes){header, (size_t)length + 1});
  }
  return hash;
}

/* Frees the hash. */
static bool ends_as(EVP_MD_CTX *hash, const char *expected) {
  unsigned char bytes[EVP_MAX_MD_SIZE];
  char text[2 * EVP_MAX_MD_SIZE + 1];
  unsigned size;
  if (!EVP_DigestFinal_ex(hash, bytes, &size) ||
      !OPENSSL_buf2hexstr_ex(text, sizeof text, NULL, bytes, size, 0))
    abort();
  EVP_MD_CTX_free(hash);
  return strncasecmp(text, expected, 2 * (size_t)size) == 0;
}

static bool check_as(bf_stream_mode mode, const char *version, const bf_spool *body, bf_error *error) {
  char *listed_hash;
  int64_t listed_size = strtoll(version, &listed_hash, 10), size = 0;
  if (listed_size < 0 || *listed_hash++ != ' ')
    return true;
  bf_stream *stream = bf_spool_read(body, mode, BF_MAX_STREAM_SIZE);
  EVP_MD_CTX *hash = begin_hash(strspn(listed_hash, "0123456789abcdef"), listed_size);
  bf_bytes bytes;
  bool is_read;
  while ((is_read = bf_stream_read(stream, &bytes, error)) && bytes.size) {
    size += (int64_t)bytes.size;
    if (hash)
      bf_checksum_add(hash, bytes);
  }
  bf_stream_close(stream);
  bool has_hash = !hash || ends_as(hash, listed_hash);
  if (is_read && size != listed_size)
    return BF_FAIL(error, BF_ERROR_MALFORMED,
                   "%" PRId64 " bytes came, but the list of files gives its size as %" PRId64, size,
                   listed_size);
  if (is_read && !has_hash)
    return BF_FAIL(error, BF_ERROR_MALFORMED,
                   "what came does not have the hash that the list of files gives");
  return is_read;
}

/* The file itself may be compressed, or the server may have compressed it for the transfer, or both. */
bool bf_check_version(const char *version, const bf_spool *body, bf_error *error) {
  return check_as(BF_STREAM_RAW, version, body, error) ||
         check_as(BF_STREAM_UNPACKED_ONCE, version, body, error);
}
