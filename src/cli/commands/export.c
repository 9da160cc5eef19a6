#include "../private.h"
#include "manifest/manifest.h"
#include "read/query/query.h"

typedef enum { JSON_LINES, CSV, ONE_DOCUMENT } format;

typedef struct {
  const bf_export_view *view;
  format format;
  int64_t rows;
} writer;

static void write_start(const writer *self) {
  if (self->format == CSV)
    bf_print_csv_heading(self->view->columns);
  if (self->format == ONE_DOCUMENT)
    bf_print_line("[");
}

static bool write_row(void *context, json_t *row) {
  writer *self = context;
  if (self->rows++ == 0)
    write_start(self);
  if (self->format == CSV) {
    const json_t *manifest = json_object_get(row, "manifest");
    if (manifest)
      json_object_set(row, "kind", json_object_get(manifest, "kind"));
    bf_print_csv_row(self->view->columns, row);
  } else {
    bf_buffer line = {0};
    bf_buffer_text(&line, self->format == ONE_DOCUMENT && self->rows > 1 ? "," : "");
    bf_json_write(&line, row, false);
    bf_print_buffer(&line);
  }
  return bf_output_is_open();
}

static bool choose_writer(const bf_call *call, writer *self, bf_error *error) {
  static const char *const formats[] = {"jsonl", "csv"};
  const char *name = call->arguments.count ? call->arguments.items[0] : bf_export_views->name;
  const char *format_name = bf_call_option(call, "format");
  int chosen = format_name                  ? bf_text_choice(format_name, formats, BF_COUNT(formats))
               : call->config.settings.json ? ONE_DOCUMENT
                                            : JSON_LINES;
  if (chosen < 0)
    return BF_FAIL(error, BF_ERROR_USAGE, "--format: '%s' is neither jsonl nor csv", format_name);
  *self = (writer){bf_export_views, (format)chosen, 0};
  while (self->view->name && !bf_text_equal(self->view->name, name))
    self->view++;
  return self->view->name ||
         BF_FAIL(error, BF_ERROR_USAGE,
                 "cannot export '%s'; choose manifests, runs, standings, events, benchmarks or workloads",
                 name);
}

static int run(bf_call *call, bf_error *error) {
  writer self;
  bf_query query;
  bf_names names;
  if (!choose_writer(call, &self, error) || !bf_call_query(call, 0, &query, error))
    return 2;
  bf_db *db = bf_call_open_db(call, false, error);
  if (!db)
    return 3;
  int64_t cursor = 0;
  /* A large view is sorted before its first row comes. */
  bf_db_set_patience(db, BF_HOUR);
  bool exported = bf_resolve_names(db, &call->arena, &query, &names, error) &&
                  bf_export(db, self.view, &query, &names, write_row, &self, &cursor, error);
  bf_db_close(db);
  if (!exported)
    return 1;
  if (!self.rows)
    write_start(&self);
  if (self.format == ONE_DOCUMENT)
    bf_print_line("]");
  if (query.after != BF_NONE)
    bf_print_cursor(BF_MAX(cursor, query.after));
  return 0;
}

const bf_command bf_export_command = {
    .name = "export",
    .arguments = "[manifests|runs|standings|events|benchmarks|workloads]",
    .summary = "Write a view's rows, from one snapshot and in a fixed order",
    .details = "By default the manifests, one per line as {digest, manifest}, each after those it points to. "
               "To stay in step, "
               "start with --after 0 and then pass the cursor that standard error gets.",
    .examples = "benchfeed export > manifests.jsonl\nbenchfeed export runs --format csv --since 30d > "
                "runs.csv\nbenchfeed export runs --after 1200",
    .options =
        (const bf_option[]){
            {"format", "jsonl|csv", "JSON Lines (the default), or CSV for a spreadsheet"},
            {"after", "ID", "Only what was added or changed after this cursor"},
            {"since", "WHEN", "Only from this time on"},
            {"until", "WHEN", "Only before this time"},
            {"benchmark", "NAME", "A name, a unique part of one, kernel/4 or a glob; may be repeated"},
            {"user", "USER", "A present or former name, or id:5"},
            {0}},
    .most_arguments = 1,
    .run = run,
};
