/* Manifests are the JSON documents that describe a run: its operation, workload, implementation and so on.
 * Each is identified by the SHA-256 of its canonical text, which must equal KernelIndex's byte for byte. */
#pragma once

#include "base/base.h"

#include <jansson.h>

/* ---- Digests ---- */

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

/* The digest of bytes that come a little at a time. */
typedef struct evp_md_ctx_st bf_checksum;

bf_checksum *bf_checksum_new(void);
void bf_checksum_add(bf_checksum *, bf_bytes);
/* Of what has been added so far. */
bf_digest bf_checksum_digest(const bf_checksum *);
void bf_checksum_free(bf_checksum *);

/* Whether the text is a Git commit's 40 hex digits. False for NULL. */
bool bf_is_commit(const char *text);

/* ---- Saying what is wrong with a value ---- */

/* These fail as BF_ERROR_INVALID, with "score is not a number: 'fast'", or "score is missing" for NULL. */
bool bf_fail_value(bf_error *, const char *name, const json_t *value, const char *expected);
/* For an object's member; the key may be a path with dots. If there is no object, the error says that. */
bool bf_fail_member(bf_error *, const json_t *object, const char *key, const char *expected);

/* ---- Manifests ---- */

/* A manifest is {apiVersion, kind, metadata, spec}. Its digest covers all but the metadata. */

#define BF_API_VERSION "kernelindex.dev/v1alpha1"

/* In an order in which a manifest points only to earlier kinds. */
typedef enum {
  BF_SOFTWARE_PROJECT,
  BF_OPERATION_SPEC,
  BF_WORKLOAD_CASE,
  BF_WORKLOAD_SUITE,
  BF_IMPLEMENTATION_REVISION,
  BF_BENCHMARK_PROTOCOL,
  BF_EXECUTION_ENVIRONMENT,
  BF_BENCHMARK_RUN,
  BF_KIND_COUNT,
} bf_kind;

extern const char *const bf_kind_names[BF_KIND_COUNT];

/* A validated manifest, ready to store. */
typedef struct {
  bf_kind kind;
  bf_digest digest;
  const char *body; /* the hashed text */
  const char *metadata;
} bf_manifest;

/* Validates and digests. The result lives in the arena. Metadata that is too long is cut in place first. */
const bf_manifest *bf_manifest_seal(bf_arena *, bf_kind, json_t *metadata, const json_t *spec, bf_error *);
/* The digest of a whole manifest document, of any kind. */
BF_MUST_CHECK bool bf_manifest_digest(const json_t *manifest, bf_digest *, bf_error *);
/* The member of latencyNs for a statistic. It has none for "unspecified", whose figure stands under `mean`.
 */
const char *bf_latency_member(const char *statistic);
/* A run's latency by its primary statistic, or BF_NONE without a timing. */
int64_t bf_run_latency_ns(const json_t *run_spec);

/* These check a manifest's parts against schemas.c. An error names the path of the first wrong value. */
BF_MUST_CHECK bool bf_validate_spec(bf_kind, const json_t *spec, bf_error *);
/* Cuts text that is too long, since a long title is no reason to reject a run. */
BF_MUST_CHECK bool bf_fit_metadata(json_t *metadata, bf_error *);

/* What two runs must share to be ranked against each other. */
typedef struct {
  bf_digest operation, workload, protocol, environment;
  bf_digest correctness; /* bf_correctness_digest of the workload */
  const char *statistic; /* the run's primary one; NULL without timing */
} bf_comparison;

bf_digest bf_correctness_digest(const json_t *workload_spec);
bf_digest bf_comparison_key(const bf_comparison *);

/* ---- The same figures with other parts. The results live in the arena. ---- */

const bf_manifest *bf_rewrite_implementation(bf_arena *, const bf_manifest *, const bf_manifest *operation);
/* `benchmark` is its name, or NULL to leave that. */
const bf_manifest *bf_rewrite_run(bf_arena *, const bf_manifest *, bf_digest implementation,
                                  const bf_comparison *, const char *benchmark);
/* Takes the correctness and the statistic from the manifests. */
bf_digest bf_comparison_key_of_run(const bf_manifest *run, const bf_manifest *workload, bf_comparison);

/* ---- Writing JSON ---- */

/* The canonical form is RFC 8785, the JSON Canonicalization Scheme. */
void bf_canonical_add(bf_buffer *, const json_t *);
/* A finite double as ECMAScript prints it. */
void bf_canonical_add_number(bf_buffer *, double);
void bf_canonical_add_string(bf_buffer *, bf_bytes);
/* The text lives in the arena. NULL for NULL. */
char *bf_canonical_text(bf_arena *, const json_t *);
/* The same, and takes the value. */
char *bf_canonical_text_of_new(bf_arena *, json_t *);

/* JSON for people and programs to read. Unlike jansson's, it writes 0.1 as 0.1; unlike the canonical form, it
 * keeps the order of keys and escapes what could steer a terminal. */
void bf_json_write(bf_buffer *, const json_t *, bool indented);
