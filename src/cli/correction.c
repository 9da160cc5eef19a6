#include "private.h"
#include "read/query/query.h"

#include <string.h>

bf_db *bf_call_open_run(bf_call *call, bf_digest *run, bf_error *error) {
  bf_db *db = bf_call_open_db(call, true, error);
  if (db && bf_resolve_run(db, bf_call_sources(call), call->arguments.items[0], run, error))
    return db;
  bf_db_close(db);
  return NULL;
}

bool bf_check_wording(const char *what, const char *text, bf_error *error) {
  if (!text || !text[strspn(text, " \t\r\n")])
    return BF_FAIL(error, BF_ERROR_USAGE, "%s is missing or empty", what);
  return bf_text_is_utf8(text) || BF_FAIL(error, BF_ERROR_USAGE, "%s is not UTF-8 text", what);
}

static void print_correction(const bf_call *call, bf_digest run, bf_correction done) {
  const char *typed = call->arguments.items[0], *before = bf_state_names[done.before],
             *after = bf_state_names[done.after];
  if (call->config.settings.json) {
    json_t *document = json_pack("{ss ss ss}", "digest", bf_digest_format(run).text, "previous_state", before,
                                 "state", after);
    bf_print_json(document);
    json_decref(document);
  } else if (done.before == done.after) {
    bf_print_line("%s stays %s.", typed, after);
  } else {
    bf_print_line("%s was %s, and is now %s.", typed, before, after);
  }
}

int bf_correct_run(bf_call *call, bf_override override, const char *reason, bf_error *error) {
  bf_digest run;
  bf_correction done;
  bf_db *db = bf_call_open_run(call, &run, error);
  bool corrected = db && bf_store_override(db, run, override, reason, &done, error);
  bf_db_close(db);
  if (corrected)
    print_correction(call, run, done);
  return !corrected;
}
