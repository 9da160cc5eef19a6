/* SHA-256 digests of bytes and of JSON, and their text form. */
#include "manifest/manifest.h"

#include <openssl/evp.h>
#include <pthread.h>

#include <string.h>

static const char hex_digits[] = "0123456789abcdef";

/* Looking the algorithm up on each call costs more than hashing a manifest. */
static EVP_MD *sha256;
static pthread_once_t sha256_once = PTHREAD_ONCE_INIT;

static void fetch_sha256(void) {
  sha256 = EVP_MD_fetch(NULL, "SHA256", NULL);
}

bf_digest bf_digest_of_bytes(bf_bytes bytes) {
  bf_digest digest;
  pthread_once(&sha256_once, fetch_sha256);
  if (!EVP_Digest(bytes.data, bytes.size, digest.bytes, NULL, sha256, NULL))
    abort();
  return digest;
}

bf_checksum *bf_checksum_new(void) {
  EVP_MD_CTX *checksum = EVP_MD_CTX_new();
  if (!checksum || !EVP_DigestInit_ex(checksum, EVP_sha256(), NULL))
    abort();
  return checksum;
}

void bf_checksum_add(bf_checksum *checksum, bf_bytes bytes) {
  if (!EVP_DigestUpdate(checksum, bytes.data, bytes.size))
    abort();
}

bf_digest bf_checksum_digest(const bf_checksum *checksum) {
  bf_digest digest;
  EVP_MD_CTX *copy = bf_checksum_new();
  if (!EVP_MD_CTX_copy_ex(copy, checksum) || !EVP_DigestFinal_ex(copy, digest.bytes, NULL))
    abort();
  bf_checksum_free(copy);
  return digest;
}

void bf_checksum_free(bf_checksum *checksum) {
  EVP_MD_CTX_free(checksum);
}

bf_digest bf_digest_of_json(const json_t *value) {
  bf_buffer text = {0};
  bf_canonical_add(&text, value);
  bf_digest digest = bf_digest_of_bytes(bf_buffer_bytes(&text));
  bf_buffer_free(&text);
  return digest;
}

bf_digest bf_digest_of_new_json(json_t *value) {
  bf_digest digest = bf_digest_of_json(value);
  json_decref(value);
  return digest;
}

bool bf_digest_equal(bf_digest a, bf_digest b) {
  return memcmp(a.bytes, b.bytes, sizeof a.bytes) == 0;
}

bool bf_digest_is_set(bf_digest digest) {
  return !bf_digest_equal(digest, (bf_digest){0});
}

bf_digest_text bf_digest_format(bf_digest digest) {
  bf_digest_text out = {BF_DIGEST_PREFIX};
  char *at = out.text + strlen(BF_DIGEST_PREFIX);
  for (size_t i = 0; i < sizeof digest.bytes; i++) {
    *at++ = hex_digits[digest.bytes[i] >> 4];
    *at++ = hex_digits[digest.bytes[i] & 15];
  }
  return out;
}

static int hex_value(char digit) {
  if (digit <= '9')
    return digit - '0';
  return digit - 'a' + 10;
}

bf_digest bf_digest_parse(const char *text) {
  bf_digest digest = {0};
  if (!text || !bf_text_starts_with(text, BF_DIGEST_PREFIX))
    return digest;
  text += strlen(BF_DIGEST_PREFIX);
  if (strspn(text, hex_digits) != 2 * sizeof digest.bytes || text[2 * sizeof digest.bytes])
    return digest;
  for (size_t i = 0; i < sizeof digest.bytes; i++)
    digest.bytes[i] = (unsigned char)(hex_value(text[2 * i]) << 4 | hex_value(text[2 * i + 1]));
  return digest;
}

const char *bf_digest_start(bf_arena *arena, bf_digest digest, size_t digits) {
  return bf_arena_copy(arena, bf_digest_format(digest).text + strlen(BF_DIGEST_PREFIX), digits);
}

bool bf_is_commit(const char *text) {
  enum { DIGITS = 40 };
  return text && strspn(text, hex_digits) == DIGITS && !text[DIGITS];
}
