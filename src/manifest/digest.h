/* SHA-256 digests, and their "sha256:..." text. */
#pragma once

#include "base/buffer.h"

#include <jansson.h>
#include <stdbool.h>

#define BF_DIGEST_PREFIX "sha256:"

typedef struct {
  unsigned char bytes[32];
} bf_digest;

typedef struct {
  char text[sizeof BF_DIGEST_PREFIX + 64];
} bf_digest_text;

bf_digest bf_digest_of_bytes(bf_bytes);
/* The digest of the value's RFC 8785 text. */
bf_digest bf_digest_of_json(const json_t *);
/* The same for a value made on the spot, which this releases. */
bf_digest bf_digest_of_new_json(json_t *);
bool bf_digest_equal(bf_digest, bf_digest);
/* A zeroed digest stands for "none". */
bool bf_digest_is_set(bf_digest);
bf_digest_text bf_digest_format(bf_digest);
/* Gives "none" unless the text is a whole digest. */
bf_digest bf_digest_parse(const char *text);
/* The first hex digits, without the prefix. They live in the arena. */
const char *bf_digest_start(bf_arena *, bf_digest, size_t digits);

/* Whether the text is a Git commit's 40 hex digits. False for NULL. */
bool bf_is_commit(const char *text);
