/* What the commands that change one run share. */
#pragma once

#include "cli/command.h"
#include "store/operator.h"

/* Opens the database for writing, and finds the run that the first argument names. */
bf_db *bf_call_open_run(bf_call *, bf_digest *run, bf_error *);
/* Refuses text that is blank or not UTF-8. */
BF_MUST_CHECK bool bf_check_wording(const char *what, const char *text, bf_error *);
/* Sets or clears the override, and says what came of it. Returns the exit code. */
int bf_correct_run(bf_call *, bf_override, const char *reason, bf_error *);
