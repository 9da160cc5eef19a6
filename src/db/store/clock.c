/* The database's clock, which dates every reading, and what is remembered of each source's clock.
 * collect/poll/clock.c decides which of them to believe. */
#include "private.h"

#include <stdlib.h>

/* Hosts that keep time at all are closer than this. */
#define HOST_TOLERANCE BF_MINUTE

static bool read_clock(bf_record *record, void *context) {
  bf_store *store = context;
  store->stored_ahead = bf_record_integer(record);
  bf_time now = bf_record_time(record);
  store->clock_offset = now - bf_time_monotonic();
  store->host_ahead = bf_time_now() - now;
  if (llabs(store->host_ahead) <= HOST_TOLERANCE)
    store->host_ahead = 0;
  return true;
}

bool bf_clock_read(bf_store *store, bf_error *error) {
  return bf_db_query(store->db, bf_sql_read_clock, NULL, read_clock, store, error);
}

bool bf_store_distrust_clock(bf_store *store, bf_duration ahead, const char *witness, bf_error *error) {
  store->skew = ahead;
  return BF_FAIL(error, BF_ERROR_CLOCK,
                 "the database's clock is %s %s %s, so nothing is stored until that is put right",
                 bf_duration_format(llabs(ahead)).text, ahead > 0 ? "behind" : "ahead of", witness);
}

bool bf_clock_check(bf_store *store, bool asks_source, bf_error *error) {
  if (!bf_clock_read(store, error))
    return false;
  if (store->stored_ahead)
    return bf_store_distrust_clock(store, store->stored_ahead, "the stored readings", error);
  if (store->host_ahead && !asks_source)
    return bf_store_distrust_clock(store, store->host_ahead, "this host's clock", error);
  return true;
}

bf_time bf_store_time(const bf_store *store, bf_time monotonic) {
  return monotonic + store->clock_offset;
}

bf_time bf_store_now(const bf_store *store) {
  return bf_store_time(store, bf_time_monotonic());
}

static void source_clock_columns(bf_columns columns, bf_source_clock *clock) {
  bf_column_time(columns, &clock->date);
  bf_column_integer(columns, &clock->offset);
  bf_column_time(columns, &clock->odd_date);
  bf_column_integer(columns, &clock->odd_offset);
}

static bool read_source_clock(bf_record *record, void *clock) {
  source_clock_columns(BF_LOADING(record, NULL), clock);
  return true;
}

bool bf_store_load_clock(bf_store *store, bf_source_clock *clock, bf_error *error) {
  *clock = (bf_source_clock){BF_NONE, BF_NONE, BF_NONE, BF_NONE};
  if (store->source_id == BF_NONE)
    return true;
  bf_params params = bf_source_params(store);
  return bf_db_query(store->db, bf_sql_load_source_clock, &params, read_source_clock, clock, error);
}

bool bf_store_save_clock(bf_store *store, bf_source_clock *clock, bf_error *error) {
  if (store->dry_run)
    return true;
  bf_params params = bf_source_params(store);
  source_clock_columns(BF_SAVING(&params), clock);
  return bf_db_query(store->db, bf_sql_save_source_clock, &params, NULL, NULL, error);
}
