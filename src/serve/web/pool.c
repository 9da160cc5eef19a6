#include "db/postgres/postgres.h"
#include "private.h"

/* A reader is better served by 503 than by a longer wait. */
#define MOST_PATIENCE (8 * BF_SECOND)

void bf_pool_init(bf_pool *pool, bf_db_options options) {
  options.patience = BF_MIN(options.patience, MOST_PATIENCE);
  *pool = (bf_pool){options, PTHREAD_MUTEX_INITIALIZER};
}

static bf_db *take_idle(bf_pool *pool) {
  pthread_mutex_lock(&pool->lock);
  bf_db *db = pool->idle_count ? pool->idle[--pool->idle_count] : NULL;
  pthread_mutex_unlock(&pool->lock);
  return db;
}

void bf_pool_free(bf_pool *pool) {
  for (bf_db *db; (db = take_idle(pool));)
    bf_db_close(db);
}

static bool spoils_connection(const bf_error *error) {
  return error->kind == BF_ERROR_INTERRUPTED || error->kind == BF_ERROR_DB_DOWN ||
         error->kind == BF_ERROR_DB_REFUSED;
}

static void note_outcome(bf_pool *pool, bf_db *sound, const bf_error *error) {
  pthread_mutex_lock(&pool->lock);
  if (sound) {
    pool->idle[pool->idle_count++] = sound;
    if (pool->failures)
      BF_LOG(BF_INFO, "db.restored", BF_NUMBER("attempts", pool->failures));
    pool->failures = 0;
  } else if (error->kind != BF_ERROR_INTERRUPTED && bf_log_is_due(++pool->failures)) {
    BF_LOG(BF_WARN, "db.lost", BF_TEXT("error", error->message));
  }
  pthread_mutex_unlock(&pool->lock);
}

json_t *bf_pool_ask(bf_pool *pool, const bf_view *view, const bf_query *query, bf_error *error) {
  for (;;) {
    bf_time start = bf_time_monotonic();
    bf_db *reused = take_idle(pool), *db = reused ? reused : bf_schema_open(&pool->options, error);
    json_t *document = db ? bf_view_ask(db, view, query, error) : NULL;
    bool sound = db && (document || !spoils_connection(error));
    if (!sound)
      bf_db_close(db);
    /* An idle connection that fails at once has only missed a restart of the server. */
    if (!sound && reused && error->kind == BF_ERROR_DB_DOWN && bf_time_monotonic() - start < BF_SECOND)
      continue;
    note_outcome(pool, sound ? db : NULL, error);
    return document;
  }
}
