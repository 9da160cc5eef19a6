/* Database connections for the threads that answer requests. They are opened when needed, so that the site
 * starts without the database and recovers with it. */
#include "private.h"

/* A reader is better served by 503 than by a longer wait. */
#define MOST_PATIENCE (8 * BF_SECOND)

void bf_pool_init(bf_pool *pool, bf_db_options options) {
  options.patience = BF_MIN(options.patience, MOST_PATIENCE);
  *pool = (bf_pool){options, PTHREAD_MUTEX_INITIALIZER};
}

static bf_db *take_idle(bf_pool *pool) {
  pthread_mutex_lock(&pool->lock);
  bf_db *db = NULL;
  if (pool->idle_count)
    db = pool->idle[--pool->idle_count];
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

static void give_back(bf_pool *pool, bf_db *db) {
  pthread_mutex_lock(&pool->lock);
  if (pool->idle_count < BF_POOL_SIZE)
    pool->idle[pool->idle_count++] = db;
  else
    bf_db_close(db);
  if (pool->failures)
    BF_LOG(BF_INFO, "db.restored", BF_NUMBER("attempts", pool->failures));
  pool->failures = 0;
  pthread_mutex_unlock(&pool->lock);
}

static void count_failure(bf_pool *pool, const bf_error *error) {
  pthread_mutex_lock(&pool->lock);
  if (error->kind != BF_ERROR_INTERRUPTED && bf_log_is_due(++pool->failures))
    BF_LOG(BF_WARN, "db.lost", BF_TEXT("error", error->message));
  pthread_mutex_unlock(&pool->lock);
}

json_t *bf_pool_ask(bf_pool *pool, const bf_question *question, const bf_query *query, bf_error *error) {
  for (;;) {
    bf_time start = bf_time_monotonic();
    bf_db *db = take_idle(pool);
    bool was_idle = db;
    if (!db)
      db = bf_schema_open(&pool->options, error);
    if (!db)
      break;
    json_t *document = bf_question_ask(db, question, query, error);
    if (document || !spoils_connection(error)) {
      give_back(pool, db);
      return document;
    }
    bf_db_close(db);
    /* An idle connection that fails at once has only missed a restart of the server. */
    if (!was_idle || error->kind != BF_ERROR_DB_DOWN || bf_time_monotonic() - start >= BF_SECOND)
      break;
  }
  count_failure(pool, error);
  return NULL;
}
