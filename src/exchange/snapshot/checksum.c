#include "private.h"

#include <openssl/evp.h>
#include <stdlib.h>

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
