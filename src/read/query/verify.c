/* Looks for damage: recomputes every digest, follows every reference, and holds every column against its
 * manifest. */
#include "private.h"

#include <math.h>
#include <string.h>

static void report(bf_verification *self, const char *subject, const char *problem) {
  self->problems++;
  self->report(self->context, subject, problem);
}

static bool check_manifest(bf_digest digest, const char *kind_name, const char *body, const json_t *document,
                           json_t *metadata, bf_error *error) {
  int kind = bf_text_choice(kind_name, bf_kind_names, BF_KIND_COUNT);
  bf_digest recomputed;
  if (!bf_digest_equal(bf_digest_of_bytes(bf_bytes_of(body)), digest))
    return BF_FAIL(error, BF_ERROR_INVALID, "the manifest was changed: its text no longer has this digest");
  if (!document || !bf_manifest_digest(document, &recomputed, error) || !bf_digest_equal(recomputed, digest))
    return BF_FAIL(error, BF_ERROR_INVALID, "its text is not a manifest in canonical form");
  if (kind < 0 || !bf_text_equal(bf_json_text(document, "kind"), kind_name))
    return BF_FAIL(error, BF_ERROR_INVALID, "the column kind disagrees with the manifest");
  return bf_validate_spec((bf_kind)kind, json_object_get(document, "spec"), error) &&
         bf_fit_metadata(metadata, error);
}

static bool read_manifest(bf_record *record, void *context) {
  bf_verification *self = context;
  bf_digest digest = bf_record_digest(record);
  const char *kind = bf_record_text(record), *body = bf_record_text(record);
  json_t *document = bf_json_read_text(body), *metadata = bf_json_read_text(bf_record_text(record));
  bf_error error;
  if (!check_manifest(digest, kind, body, document, metadata, &error))
    report(self, bf_digest_format(digest).text, error.message);
  self->manifests++;
  json_decref(document);
  json_decref(metadata);
  return true;
}

static bool points_to(const json_t *spec, const char *key, bf_digest digest) {
  return bf_digest_equal(bf_digest_parse(bf_json_text(spec, key)), digest);
}

static bool is_a_metric(const json_t *spec, double number) {
  json_t *metrics = json_object_get(json_object_get(spec, "sourceNative"), "metrics");
  for (void *at = json_object_iter(metrics); at; at = json_object_iter_next(metrics, at))
    if (json_number_value(json_object_iter_value(at)) == number)
      return true;
  return !metrics;
}

/* As whole parts between its slashes. */
static bool names_native_id(const char *external_id, const json_t *spec) {
  const char *native = bf_json_text(json_object_get(spec, "sourceNative"), "externalId");
  for (const char *at = external_id; native && *at && (at = strstr(at, native)); at++)
    if ((at == external_id || at[-1] == '/') && (!at[strlen(native)] || at[strlen(native)] == '/'))
      return true;
  return !native;
}

/* The first column that disagrees, in the order of the statement's columns. */
static const char *wrong_run_column(bf_record *record, const json_t *spec) {
  int64_t latency_ns = bf_run_latency_ns(spec);
  if (!names_native_id(bf_record_text(record), spec))
    return "external_id";
  if (!bf_text_equal(bf_record_text(record), bf_json_text(spec, "status")))
    return "status";
  if (bf_record_integer(record) != latency_ns)
    return "latency_ns";
  if (fabs(bf_record_number(record) * 1e6 - (double)latency_ns) > 1)
    return "latency_ms";
  double score = bf_record_number(record);
  if (!isnan(score) && !is_a_metric(spec, score))
    return "score";
  if (bf_record_time(record) != bf_json_time(spec, "observedAt"))
    return "observed_at";
  if (!points_to(spec, "implementationDigest", bf_record_digest(record)))
    return "implementation";
  bool in_its_group = points_to(spec, "workloadDigest", bf_record_digest(record)) &&
                      points_to(spec, "protocolDigest", bf_record_digest(record)) &&
                      points_to(spec, "environmentDigest", bf_record_digest(record));
  return in_its_group ? NULL : "comparison_key";
}

static void report_column(bf_verification *self, bf_digest subject, const char *column) {
  bf_error problem;
  bf_error_set(&problem, BF_ERROR_INVALID, "the column %s disagrees with the manifest", column);
  report(self, bf_digest_format(subject).text, problem.message);
}

static bool read_run(bf_record *record, void *context) {
  bf_verification *self = context;
  bf_digest digest = bf_record_digest(record);
  json_t *document = bf_json_read_text(bf_record_text(record));
  const char *column = document ? wrong_run_column(record, json_object_get(document, "spec")) : NULL;
  if (column)
    report_column(self, digest, column);
  self->runs++;
  json_decref(document);
  return true;
}

/* Sources spell a GPU or a stack in their own way, which the environment keeps but for underscores. */
static bool environment_names(const char *environment, const char *name) {
  bf_buffer quoted = {0};
  bf_canonical_add_string(&quoted, bf_bytes_of(bf_text_or(name, "")));
  bf_buffer_resize(&quoted, quoted.size - 1);
  bool found = strstr(environment, quoted.data + 1);
  for (char *at = quoted.data; (at = strchr(at, '_'));)
    *at = ' ';
  found = found || strstr(environment, quoted.data + 1);
  bf_buffer_free(&quoted);
  return found;
}

static bool read_group(bf_record *record, void *context) {
  bf_digest key = bf_record_digest(record);
  json_t *workload = bf_json_read_text(bf_record_text(record));
  const char *environment = bf_record_text(record);
  json_t *run = bf_json_read_text(bf_record_text(record));
  const json_t *workload_spec = json_object_get(workload, "spec");
  bf_comparison comparison = {.operation = bf_record_digest(record)};
  comparison.workload = bf_record_digest(record);
  comparison.protocol = bf_record_digest(record);
  comparison.environment = bf_record_digest(record);
  comparison.correctness = bf_correctness_digest(workload_spec);
  comparison.statistic =
      bf_json_text(json_object_get(json_object_get(run, "spec"), "timing"), "primaryStatistic");
  if (run && !bf_digest_equal(bf_comparison_key(&comparison), key))
    report_column(context, key, "comparison_key");
  if (!environment_names(environment, bf_record_text(record)))
    report_column(context, key, "gpu");
  if (!environment_names(environment, bf_record_text(record)))
    report_column(context, key, "stack");
  json_decref(workload);
  json_decref(run);
  return true;
}

static bool read_problem(bf_record *record, void *context) {
  const char *subject = bf_record_text(record);
  report(context, subject, bf_record_text(record));
  return true;
}

bool bf_verify(bf_db *db, bf_verification *self, bf_error *error) {
  bool read = bf_begin_long_read(db, error) &&
              bf_db_query(db, bf_sql_verify_manifests, NULL, read_manifest, self, error) &&
              bf_db_query(db, bf_sql_verify_runs, NULL, read_run, self, error) &&
              bf_db_query(db, bf_sql_verify_groups, NULL, read_group, self, error) &&
              bf_db_query(db, bf_sql_verify_references, NULL, read_problem, self, error);
  return bf_db_end(db, read, error);
}
