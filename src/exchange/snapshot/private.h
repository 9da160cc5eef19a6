#pragma once

#include "exchange/snapshot/snapshot.h"
#include "manifest/manifest.h"
#include "rules/rules.h"

/* ---- checksum.c ---- */

/* The SHA-256 of bytes that come a little at a time. */

typedef struct evp_md_ctx_st bf_checksum;

bf_checksum *bf_checksum_new(void);
void bf_checksum_add(bf_checksum *, bf_bytes);
/* Of what has been added so far. */
bf_digest bf_checksum_digest(const bf_checksum *);
void bf_checksum_free(bf_checksum *);

/* ---- references.c ---- */

/* Checks that a source's records point only to manifests and benchmarks that came before them. */

/* Zeroed is empty. */
typedef struct {
  bf_arena arena;
  bf_buffer manifests; /* the first eight bytes of each digest */
  bool is_sorted;
  bf_map benchmarks;
} bf_references;

/* Notes what the excerpt brings, too. */
BF_MUST_CHECK bool bf_references_check(bf_references *, const bf_excerpt *, bf_error *);
/* It is empty afterwards. */
void bf_references_free(bf_references *);
