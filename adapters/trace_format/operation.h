/* A definition as an OperationSpec. */
#pragma once

#include "adapter/runs.h"

/* The new spec, or NULL. `tags` stands in if the definition has none. */
json_t *bf_operation_spec(bf_arena *, const json_t *definition, const json_t *tags, bf_error *);
/* The spec is borrowed. */
const bf_manifest *bf_seal_operation(bf_sink *, const char *name, json_t *spec, bf_error *);
/* The set of the inputs' dtypes, as a new array. */
json_t *bf_input_dtypes(const json_t *operation_spec);
/* What pages show of a definition, as a new object. */
json_t *bf_definition_facts(const json_t *definition, const json_t *fallback);
/* Whether the tag names one of SOL-ExecBench's collections. */
bool bf_is_collection_tag(const char *tag);
/* A new array of the definition's own words, which stays the same when only the mapping changes. */
json_t *bf_definition_basis(const json_t *definition, const json_t *fallback);
