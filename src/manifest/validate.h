/* Checks manifests against rules.h. An error names the path of the first value that is wrong. */
#pragma once

#include "manifest/manifest.h"

BF_MUST_CHECK bool bf_validate_spec(bf_kind, const json_t *spec, bf_error *);
/* Cuts text that is too long, since metadata must never cost a run, and checks the rest. */
BF_MUST_CHECK bool bf_fit_metadata(json_t *metadata, bf_error *);
