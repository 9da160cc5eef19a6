/* The commands with which an operator corrects one run: note, retract and reinstate. */
#include "db/store/store.h"
#include "private.h"

#include <pwd.h>
#include <string.h>
#include <unistd.h>

/* Opens the database for writing, and finds the run that the call names. */
static bf_db *open_run(bf_call *call, bf_digest *run, bf_error *error) {
  bf_db *db = bf_call_open_db(call, true, error);
  if (db && bf_resolve_run(db, &call->query, run, error))
    return db;
  bf_db_close(db);
  return NULL;
}

static bool check_text(const char *what, const char *text, bf_error *error) {
  if (!text || !text[strspn(text, " \t\r\n")])
    return BF_FAIL(error, BF_ERROR_USAGE, "%s is missing or empty", what);
  if (!bf_text_is_utf8(text))
    return BF_FAIL(error, BF_ERROR_USAGE, "%s is not UTF-8 text", what);
  return true;
}

static const char *author_of(const bf_call *call) {
  if (call->author)
    return call->author;
  const struct passwd *account = getpwuid(geteuid());
  if (account)
    return account->pw_name;
  return "operator";
}

static int run_note(bf_call *call, bf_error *error) {
  const char *author = author_of(call);
  if (!check_text("the note", call->note, error) || !check_text("--author", author, error))
    return 2;
  bf_digest run;
  bf_db *db = open_run(call, &run, error);
  bool added = db && bf_store_add_note(db, run, author, call->note, error);
  bf_db_close(db);
  if (!added)
    return 1;
  json_t *result =
      json_pack("{ss ss ss}", "digest", bf_digest_format(run).text, "author", author, "text", call->note);
  bf_print_result(call, result, "Added the note to %s.", call->query.run);
  return 0;
}

static int set_override(bf_call *call, bf_override override, bf_error *error) {
  bf_digest run;
  bf_correction done;
  bf_db *db = open_run(call, &run, error);
  bool corrected = db && bf_store_override(db, run, override, call->reason, &done, error);
  bf_db_close(db);
  if (!corrected)
    return 1;
  const char *before = bf_state_names[done.before], *after = bf_state_names[done.after];
  json_t *result =
      json_pack("{ss ss ss}", "digest", bf_digest_format(run).text, "previous_state", before, "state", after);
  if (done.before == done.after)
    bf_print_result(call, result, "%s stays %s.", call->query.run, after);
  else
    bf_print_result(call, result, "%s was %s, and is now %s.", call->query.run, before, after);
  return 0;
}

static int run_retract(bf_call *call, bf_error *error) {
  if (!check_text("--reason", call->reason, error))
    return 2;
  return set_override(call, BF_OVERRIDE_RETRACTED, error);
}

static int run_reinstate(bf_call *call, bf_error *error) {
  if (call->clear)
    return set_override(call, BF_NO_OVERRIDE, error);
  return set_override(call, BF_OVERRIDE_REINSTATED, error);
}

/* clang-format off */
#define RUN {"run", BF_TYPE_TEXT, BF_IN_QUERY(run), BF_ARGUMENT, "RUN"}

const bf_command bf_correct_commands[] = {
  {{"note", "Add a note to a run",
    "Every reader sees it, also on the pages. It changes neither the run's digest nor its rank.",
    "benchfeed note 17405 'Reproduced within 2% on another machine'",
    BF_PARAMETERS(RUN, {"text", BF_TYPE_TEXT, BF_IN_CALL(note), BF_ARGUMENT, "TEXT"},
                  {"author", BF_TYPE_TEXT, BF_IN_CALL(author), BF_OPTION, "NAME",
                   "Who says so (default: your login name)"})},
   run_note},

  {{"retract", "Take a run out of the ranking",
    "The run stays stored. The decision belongs to its external id, so it outlasts later polls and new figures.",
    "benchfeed retract 17405 --reason 'It caches its output'",
    BF_PARAMETERS(RUN, {"reason", BF_TYPE_TEXT, BF_IN_CALL(reason), BF_OPTION, "TEXT",
                        "Why; it is required, and readers see it"})},
   run_retract},

  {{"reinstate", "Rank a retracted or held run again",
    "The decision belongs to the run's external id, so it outlasts whatever later polls say.",
    "benchfeed reinstate 17405\n"
    "benchfeed reinstate 17405 --clear",
    BF_PARAMETERS(RUN, {"clear", BF_TYPE_FLAG, BF_IN_CALL(clear), BF_OPTION, NULL,
                        "Drop the operator's decision instead, so that the source decides again"})},
   run_reinstate},

  {{0}},
};
/* clang-format on */
