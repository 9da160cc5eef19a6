/* What a source's index lists. Readers need it to tell a source that has one benchmark from one of whose
 * benchmarks only one was read. */
#include "private.h"

bool bf_indexed_scopes_save(bf_store *store, const bf_batch *batch, bf_error *error) {
  BF_EACH (each, batch->replies) {
    const bf_pending_reply *index = *each;
    if (*index->task.scope || index->task.pinned || index->fate != BF_REPLY_MAPPED ||
        !bf_reading_is_live(&index->reading))
      continue;
    bf_params params = bf_source_params(store);
    bf_params_text(&params, index->task.key);
    bf_params_time(&params, index->reading.seen_at);
    BF_EACH (scope, index->mapped.scopes) {
      bf_start_row(&params, scope->key);
      bf_params_text(&params, scope->name);
    }
    if (!bf_store_write_rows(store, bf_sql_save_indexed_scopes, &params, error))
      return false;
  }
  return true;
}
