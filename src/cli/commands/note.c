#include "../private.h"

#include <pwd.h>
#include <unistd.h>

static const char *author_of(const bf_call *call) {
  const char *given = bf_call_option(call, "author");
  const struct passwd *account = given ? NULL : getpwuid(geteuid());
  return given ? given : account ? account->pw_name : "operator";
}

static int run(bf_call *call, bf_error *error) {
  const char *text = call->arguments.items[1], *author = author_of(call);
  if (!bf_check_wording("the note", text, error) || !bf_check_wording("--author", author, error))
    return 2;
  bf_digest digest;
  bf_db *db = bf_call_open_run(call, &digest, error);
  bool added = db && bf_store_add_note(db, digest, author, text, error);
  bf_db_close(db);
  if (added && call->config.settings.json) {
    json_t *document =
        json_pack("{ss ss ss}", "digest", bf_digest_format(digest).text, "author", author, "text", text);
    bf_print_json(document);
    json_decref(document);
  } else if (added) {
    bf_print_line("Added the note to %s.", call->arguments.items[0]);
  }
  return !added;
}

const bf_command bf_note_command = {
    .name = "note",
    .arguments = "RUN TEXT",
    .summary = "Add a note to a run",
    .details = "Every reader sees it, also on the pages. It changes neither the run's digest nor its rank.",
    .examples = "benchfeed note 17405 'Reproduced within 2% on another machine'",
    .options = (const bf_option[]){{"author", "NAME", "Who says so (default: your login name)"}, {0}},
    .least_arguments = 2,
    .most_arguments = 2,
    .run = run,
};
