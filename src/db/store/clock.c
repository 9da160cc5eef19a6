/* The database's clock, which dates every reading. */
#include "private.h"

/* Mending reads every table. */
#define MENDING_PATIENCE BF_HOUR

typedef struct {
  bf_store *store;
  bf_duration skew; /* BF_NONE if no stored reading lies in the future */
} clock_reading;

static bool read_clock(bf_record *record, void *context) {
  clock_reading *clock = context;
  clock->skew = bf_record_integer(record);
  clock->store->clock_offset = bf_record_time(record) - bf_time_monotonic();
  return true;
}

static bool mend(clock_reading *clock, bf_error *error) {
  bf_db *db = clock->store->db;
  bf_duration patience = bf_db_set_patience(db, MENDING_PATIENCE);
  bool mended = bf_db_query(db, bf_sql_mend_clock_skew, NULL, read_clock, clock, error);
  bf_db_set_patience(db, patience);
  return mended;
}

bool bf_clock_check(bf_store *store, bf_error *error) {
  clock_reading clock = {store};
  if (!bf_db_query(store->db, bf_sql_read_clock, NULL, read_clock, &clock, error) ||
      (clock.skew != BF_NONE && !store->dry_run && !mend(&clock, error)))
    return false;
  /* Also if another writer has just mended it. */
  if (clock.skew == BF_NONE)
    return true;
  if (store->dry_run)
    store->clock_offset += clock.skew;
  BF_LOG(BF_WARN, "clock.skew", BF_NUMBER("ahead_ms", clock.skew / BF_MILLISECOND),
         BF_TEXT("reason", "stored readings lie in the future: the database's clock has gone back"),
         BF_TEXT("action", store->dry_run ? "none in a dry run" : "their times were moved back, in order"));
  return true;
}

bf_time bf_store_time(const bf_store *store, bf_time monotonic) {
  return monotonic + store->clock_offset;
}

bf_time bf_store_now(const bf_store *store) {
  return bf_store_time(store, bf_time_monotonic());
}
