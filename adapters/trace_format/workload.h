/* A workload as a WorkloadCase. */
#pragma once

#include "adapter/runs.h"

/* The workload's uuid, else a hash of its axes. Call it only once bf_workload_axes has accepted them. */
const char *bf_case_key(bf_arena *, const json_t *workload);
/* The workload's own axes by axis name, as a new object, or NULL. */
json_t *bf_workload_axes(bf_arena *, const json_t *workload, bf_error *);
/* A new spec with every input's dimensions resolved, or NULL. */
json_t *bf_case_spec(bf_arena *, const json_t *operation_spec, bf_digest operation, const json_t *workload,
                     bf_error *);
/* Takes the spec. */
const bf_manifest *bf_seal_case(bf_sink *, const char *definition_name, const char *case_key, json_t *spec,
                                bf_error *);
