#include "collect/ingest/ingest.h"

bf_faults bf_faults_new(bool recur) {
  return (bf_faults){json_object(), recur};
}

void bf_faults_free(bf_faults *faults) {
  json_decref(faults->counts);
}

static json_int_t count_of(const bf_faults *faults, const char *task) {
  return json_integer_value(json_object_get(faults->counts, task));
}

bf_log_level bf_faults_count(bf_faults *faults, const char *task) {
  if (!faults->recur)
    return BF_ERROR;
  json_int_t count = count_of(faults, task) + 1;
  json_object_set_new(faults->counts, task, json_integer(count));
  return bf_log_is_due(count) ? BF_ERROR : BF_DEBUG;
}

bool bf_faults_has(const bf_faults *faults, const char *task) {
  return count_of(faults, task) > 0;
}

void bf_faults_clear(bf_faults *faults, const char *task, const char *url) {
  json_int_t count = count_of(faults, task);
  if (count && json_object_del(faults->counts, task) == 0)
    BF_LOG(BF_INFO, "fetch.recovered", BF_TEXT("url", url), BF_NUMBER("failures", count));
}
