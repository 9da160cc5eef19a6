/* What the commands that read records share. */
#pragma once

#include "cli/command.h"
#include "view/layouts.h"

/* From the call's options and settings. The caller adds what its arguments say. */
BF_MUST_CHECK bool bf_call_question(bf_call *, int64_t default_limit, bf_question *, bf_error *);
/* Opens the database, asks, and prints the answer as text or as JSON. Returns the exit code. */
int bf_print_answer(bf_call *, const bf_question *, bf_answerer *, bf_layout *, bf_error *);

/* Options that several of them have. */
/* clang-format off */
#define BF_STACK_OPTION {"stack", "VERSION", "Only this evaluation stack"}
#define BF_GPU_OPTION {"gpu", "NAME", "Only this GPU"}
/* clang-format on */
