/* The command `check`. It tries the configuration, then the database, then each source, and prints what
 * collect/check found. It loads the configuration itself, so that a mistake there is a finding too. */
#include "collect/check/check.h"
#include "collect/poll/poll.h"
#include "private.h"

enum { CONFIGURATION, DATABASE, FIRST_SOURCE };

typedef struct {
  bf_findings *subjects;
  size_t count;
  const char *folder;
} check;

static void print_text(const bf_findings *findings) {
  static const struct {
    const char *mark;
    bf_tone tone;
  } marks[] = {[BF_FINE] = {"  ok    ", BF_TONE_GOOD},
               [BF_CAUTION] = {"  note  ", BF_TONE_WARNING},
               [BF_PROBLEM] = {"  FAIL  ", BF_TONE_BAD}};
  bf_print_styled(BF_TONE_STRONG, findings->subject);
  BF_EACH (finding, findings->list) {
    bf_buffer line = {0};
    bf_add_styled(&line, marks[finding->severity].tone, marks[finding->severity].mark);
    bf_add_styled(&line, BF_TONE_PLAIN, finding->text);
    bf_print_buffer(&line);
  }
}

static void print_json(const check *self, bool ok) {
  json_t *list = json_array();
  for (size_t i = 0; i < self->count; i++)
    BF_EACH (finding, self->subjects[i].list)
      json_array_append_new(list, json_pack("{ss sb sb ss}", "subject", self->subjects[i].subject, "ok",
                                            finding->severity != BF_PROBLEM, "note",
                                            finding->severity == BF_CAUTION, "text", finding->text));
  json_t *document = json_pack("{sb so}", "ok", ok, "findings", list);
  bf_print_json(document);
  json_decref(document);
}

/* Also frees the findings. Returns the exit code. */
static int conclude(const check *self, bool as_json) {
  static const int codes[] = {[CONFIGURATION] = 2, [DATABASE] = 3, [FIRST_SOURCE] = 1};
  int code = 0;
  for (size_t i = 0; i < self->count; i++) {
    if (!code && !bf_findings_are_ok(&self->subjects[i]))
      code = codes[BF_MIN(i, FIRST_SOURCE)];
    if (!as_json)
      print_text(&self->subjects[i]);
  }
  if (as_json)
    print_json(self, !code);
  else if (code)
    bf_print_line("Something is wrong: see the lines marked FAIL.");
  else
    bf_print_line("Nothing is wrong.");
  for (size_t i = 0; i < self->count; i++)
    bf_arena_free(&self->subjects[i].arena);
  return code;
}

static void check_source(bf_source *source, size_t place, bf_client *client, void *context) {
  const check *self = context;
  bf_findings *findings = &self->subjects[FIRST_SOURCE + place];
  findings->subject = source->adapter->name;
  bf_check_source(source, client, self->folder, findings);
}

static void check_database_and_sources(const bf_call *call, check *self) {
  bf_db_options options = bf_db_options_from(&call->config, true);
  self->subjects[DATABASE].subject = "database";
  bf_check_database(&options, &self->subjects[DATABASE]);
  bf_fetch_init();
  bf_sources sources = bf_sources_new(&call->config, BF_MODE_BACKFILL, true);
  uv_loop_t loop;
  uv_loop_init(&loop);
  bf_threads_run(&sources, &loop, check_source, self);
  uv_loop_close(&loop);
  self->count = FIRST_SOURCE + sources.count;
  bf_sources_free(&sources);
}

/* The error goes to standard error too, as with any other command. */
static int report_bad_config(const bf_call *call, const bf_error *error) {
  bool as_json = call->config.settings.json || bf_call_flag(call, "json");
  bf_findings findings = {"configuration"};
  bf_findings_add(&findings, BF_PROBLEM, "%s", error->message);
  return conclude(&(check){&findings, 1}, as_json);
}

static int run_check(bf_call *call, bf_error *error) {
  if (!bf_config_load(&call->config, &call->input, error) || !bf_config_check_rates(&call->config, error) ||
      !bf_config_read_tokens(&call->config, error))
    return report_bad_config(call, error);
  check self = {
      bf_arena_alloc(&call->arena, (FIRST_SOURCE + call->config.sources.count) * sizeof(bf_findings)), 1,
      call->path};
  if (self.folder && call->offline)
    return BF_FAIL(error, BF_ERROR_USAGE, "with --offline there are no replies for --save");
  if (self.folder && !bf_make_folder(self.folder, error))
    return 2;
  self.subjects[CONFIGURATION].subject = "configuration";
  bf_check_config(&call->config, &self.subjects[CONFIGURATION]);
  if (!call->offline && bf_findings_are_ok(&self.subjects[CONFIGURATION]))
    check_database_and_sources(call, &self);
  bool has_database = self.count > DATABASE && bf_findings_are_ok(&self.subjects[DATABASE]);
  bf_check_sources_of_targets(&call->config, has_database, &self.subjects[CONFIGURATION]);
  return conclude(&self, call->config.settings.json);
}

/* clang-format off */
const bf_command bf_check_commands[] = {
  {{"check", "Try the configuration, the database and each source, and store nothing",
    "Prints the settings in force and where each came from, looks up the database's rights, and reads each "
    "kind of reply once, with at most 12 requests per source. Exits with 2, 3 or 1 for the first of the three "
    "that is wrong.",
    "benchfeed check\n"
    "benchfeed check --offline --config new.conf\n"
    "benchfeed check --save replies --json",
    BF_PARAMETERS({"offline", BF_TYPE_FLAG, BF_IN_CALL(offline), BF_OPTION, NULL, "Try the configuration alone"},
                  {"save", BF_TYPE_TEXT, BF_IN_CALL(path), BF_OPTION, "DIR",
                   "Keep the replies there, for import or a private bug report"}),
    BF_FOR_FETCHING | BF_FOR_DAEMON | BF_FOR_READERS},
   run_check, .skips_config = true},

  {{0}},
};
/* clang-format on */
