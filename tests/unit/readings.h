/* Made-up readings of one benchmark, and a ledger to apply them to. A zeroed field takes its default. */
#pragma once

#include "rules/rules.h"
#include "unit.h"

extern bf_ledger ledger;

/* Lists a test that starts with an empty ledger. All that this file hands out lasts until the test ends. */
#define LEDGER_TEST(name) cmocka_unit_test_teardown(name, forget_everything)
int forget_everything(void **state);

bf_time minute(int64_t count);

/* ---- Making a reading ---- */

typedef struct {
  bf_reading reading;
  bf_mapped_reply reply;
} draft;

draft *polled(bf_time at);
draft *imported(bf_time at);

typedef struct {
  const char *name, *operation, *suite; /* "gemm", "operation", "suite" */
  double floor_ms;
} made_benchmark;

typedef struct {
  int64_t id;                 /* also its ordinal, and the minute at which it was submitted */
  double latency_ms;          /* 1 */
  const char *user, *name;    /* "ada", and the user */
  const char *suite, *status; /* "suite", "passed" */
  int mapping;                /* another one gives another run for the same facts */
  const char *objection;      /* this and the next two leave it without a run */
  bool in_flight, rejected;
  int scoring; /* another one gives other facts for the same measurement */
} made_row;

typedef struct {
  const char *user, *name; /* the name defaults to the user */
  int64_t rank;            /* its place among the entries */
  int64_t submission;
  double score;
  bool is_reference;
} made_entry;

/* These return the draft. */
draft *with_benchmark(draft *, made_benchmark);
draft *with_row(draft *, made_row);
/* Plain rows, newest first. */
draft *with_rows(draft *, int64_t first, int64_t last);
/* The rows so far are the top of the listing: the whole of it, or a page that ends at the lowest of them. */
draft *as_whole_listing(draft *);
draft *as_top_page(draft *);
draft *with_entry(draft *, made_entry);
/* "ada:9 bob:7" ranks those users in that order. The digit is both the score and the submission. */
draft *with_board(draft *, const char *entries);
draft *with_reject(draft *);

/* ---- Applying it ---- */

/* Each is a transaction: as in the store, a change to a result or run lasts only if it was
 * marked dirty. */
bf_outcome apply(const draft *);
void override(int64_t id, bf_override, const char *reason, bf_time at);

/* ---- What came of it ---- */

/* These fail the test if there is none. */
bf_ledger_benchmark *the_benchmark(void);
bf_ledger_board *the_board(void);
bf_ledger_result *result_of(int64_t id);
bf_ledger_run *run_of(int64_t id); /* the current one */

/* "ada:9 bob:7", by rank. */
const char *board_at(bf_time);
/* Of the last transaction: "run.new 1, run.held 2". A board's event names the participant. */
const char *events(void);
/* A member of one event's detail, as JSON, or "" if it is absent. */
const char *detail(size_t event, const char *key);

#define assert_events(expected) assert_string_equal(events(), expected)
#define assert_state(id, expected) assert_string_equal(bf_state_names[run_of(id)->state], expected)
