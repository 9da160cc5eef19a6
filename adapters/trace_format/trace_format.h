/* What several adapters share: above all, KernelIndex's conversion of the definitions and workloads that
 * FlashInfer-Bench and SOL-ExecBench both use. Text results live in the arena. */
#pragma once

#include "adapter/gpus.h"
#include "adapter/runs.h"

/* Lower case, with `_` for all but letters and digits. */
const char *bf_token(bf_arena *, const char *text);
const char *bf_argument_name(bf_arena *, const char *text);
const char *bf_dtype(bf_arena *, const char *text);

/* A GPU as KernelIndex describes it, but for the vendor. Only a few names get an architecture there. */
bf_gpu bf_hardware_of(bf_arena *, const char *name);
json_t *bf_hardware_json(bf_gpu);

/* Adds text to a sorted array without repeats. */
void bf_set_add(json_t *set, const char *text);
/* An array or an object in a reply's `data`, or NULL with the error set. */
json_t *bf_data_member(const json_t *data, const char *key, json_type, bf_error *);
/* Names a row without an id by its content, which stays the same as the row moves down its list. */
const char *bf_unnamed_item(bf_arena *, const char *owner, const json_t *row);
/* Rejects such an item of a list for a member that is not as expected. */
void bf_reject_member(bf_sink *, const char *owner, const json_t *row, const char *key, const char *expected);

/* The digest that a note has under the key, as a JSON string. Without the note it is a stand-in. */
json_t *bf_noted_digest(const json_t *note, const char *key);

/* ---- Definitions ---- */

/* The new spec, or NULL. `tags` stands in if the definition has none. */
json_t *bf_operation_spec(bf_arena *, const json_t *definition, const json_t *tags, bf_error *);
/* The spec is borrowed. */
const bf_manifest *bf_seal_operation(bf_sink *, const char *name, json_t *spec, bf_error *);
const char *bf_input_dtype(const json_t *input);
/* The set of the inputs' dtypes, as a new array. */
json_t *bf_input_dtypes(const json_t *operation_spec);
/* What pages show of a definition, as a new object. */
json_t *bf_definition_facts(const json_t *definition, const json_t *fallback);
/* Whether the tag names one of SOL-ExecBench's collections. */
bool bf_is_collection_tag(const char *tag);
/* A new array of the definition's own words, which stays the same when only the mapping changes. */
json_t *bf_definition_basis(const json_t *definition, const json_t *fallback);

/* ---- Workloads ---- */

/* The workload's uuid, else a hash of its axes. Call it only once bf_workload_axes has accepted them. */
const char *bf_case_key(bf_arena *, const json_t *workload);
/* The workload's own axes by axis name, as a new object, or NULL. */
json_t *bf_workload_axes(bf_arena *, const json_t *workload, bf_error *);
/* A new spec with every input's dimensions resolved, or NULL. */
json_t *bf_case_spec(bf_arena *, const json_t *operation_spec, bf_digest operation, const json_t *workload,
                     bf_error *);
/* Takes the spec, and passes NULL through. */
const bf_manifest *bf_seal_case(bf_sink *, const char *definition_name, const char *case_key, json_t *spec,
                                bf_error *);
