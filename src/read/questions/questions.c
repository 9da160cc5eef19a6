/* The table of questions. Answerers are in read/query and read/estimate, and layouts in read/view. */
#include "read/questions/questions.h"
#include "config/config.h"
#include "read/estimate/estimate.h"

static bool check_sort(const bf_query *query, bf_error *error) {
  if (!bf_text_is_one_of(query->sort, BF_SORT_GAIN " " BF_SORT_GAP))
    return BF_FAIL(error, BF_ERROR_USAGE, "sort: '%s' is neither gap nor gain", query->sort);
  return true;
}

static bool check_one_target(const bf_query *query, bf_error *error) {
  return !query->user || BF_FAIL(error, BF_ERROR_USAGE, "give a rank or a rival, not both");
}

static bool check_period(const bf_query *query, bf_error *error) {
  return query->period.since <= query->period.until ||
         BF_FAIL(error, BF_ERROR_USAGE, "since is later than until");
}

static bool check_kinds(const bf_query *query, bf_error *error) {
  return bf_check_event_kinds(query->kinds, error);
}

static bool check_view(const bf_query *query, bf_error *error) {
  if (bf_export_columns(query->view))
    return true;
  return BF_FAIL(error, BF_ERROR_USAGE, "cannot export '%s'; choose one of " BF_EXPORT_VIEWS, query->view);
}

static bool check_format(const bf_query *query, bf_error *error) {
  if (bf_text_equal(query->format, "jsonl") || bf_text_equal(query->format, "csv"))
    return true;
  return BF_FAIL(error, BF_ERROR_USAGE, "format: '%s' is neither jsonl nor csv", query->format);
}

static bool score_fails(const bf_query *query, const json_t *document) {
  (void)query;
  return json_array_size(bf_json_get(document, "problems")) > 0;
}

static bool status_fails(const bf_query *query, const json_t *document) {
  if (query->strict && bf_json_holds(document, "incomplete"))
    return true;
  return (query->strict || query->check) && bf_json_holds(document, "stale");
}

/* clang-format off */

/* The parameters that several questions have. */
#define NAME {"name", BF_TYPE_TEXT, BF_IN_QUERY(benchmark), BF_ARGUMENT, "NAME", "A benchmark's name or key"}
#define RUN {"run", BF_TYPE_TEXT, BF_IN_QUERY(run), BF_ARGUMENT, "RUN", "A run's external id or digest"}
#define USER(help) {"user", BF_TYPE_TEXT, BF_IN_QUERY(user), BF_OPTION, "USER", help}
#define ANY_USER USER("A present or former name, or id:5")
#define STACK {"stack", BF_TYPE_TEXT, BF_IN_QUERY(stack), BF_OPTION, "VERSION", "Only this evaluation stack"}
#define GPU {"gpu", BF_TYPE_TEXT, BF_IN_QUERY(gpu), BF_OPTION, "NAME", \
             "Only this GPU, with or without its maker's name"}
#define SHAPE(place) {"shape", BF_TYPE_TEXT, BF_IN_QUERY(shape), place, "AXES", \
                      "Only the shapes with these axes, such as batch_size=8,seq_len=128"}
#define SOLUTION(place) {"solution", BF_TYPE_TEXT, BF_IN_QUERY(solution), place, "SOLUTION", \
                         "Only this solution, shape by shape and over time"}
#define GROUP(place) {"group", BF_TYPE_TEXT, BF_IN_QUERY(group), place, "KEY", \
                      "Only the group whose comparison key starts so"}
#define SORT {"sort", BF_TYPE_TEXT, BF_IN_QUERY(sort), BF_OPTION, "gap|gain", \
              "gain: by what matching the leader would add to the collection's score. gap: by the user's gap to " \
              "the next rank (the default)", .check = check_sort}
#define COLLECTION {"collection", BF_TYPE_TEXT, BF_IN_QUERY(collection), BF_OPTION, "NAME", \
                    "Only the kernels of this collection, such as L1"}
#define SLOWDOWN(help) {"slowdown", BF_TYPE_FACTOR, BF_IN_QUERY(slowdown), BF_OPTION, "FACTOR", help}
#define SEARCH {"q", BF_TYPE_TEXT, BF_IN_QUERY(search), BF_ADDRESS_OPTION, "WORDS", "Only what these words fit"}
#define SINCE(help) {"since", BF_TYPE_TIME, BF_IN_QUERY(period.since), BF_OPTION, "WHEN", help}
#define PERIOD SINCE("Only from this time on"), \
               {"until", BF_TYPE_TIME, BF_IN_QUERY(period.until), BF_OPTION, "WHEN", "Only before this time", \
                .check = check_period}
#define AFTER(help) {"after", BF_TYPE_COUNT, BF_IN_QUERY(after), BF_OPTION, "ID", help}
#define BENCHMARKS(help) {"benchmark", BF_TYPE_LIST, BF_IN_QUERY(benchmarks), BF_OPTION, "NAME", help, \
                          .alias = "kernel"}
#define LIMIT(fallback, help) {"limit", BF_TYPE_COUNT, BF_IN_QUERY(limit), BF_COMMAND_OPTION, "N", help, fallback}
#define PAGE {"page", BF_TYPE_PAGE, BF_IN_QUERY(page), BF_ADDRESS_OPTION, "N", "Which page of the list"}
#define FLAG(name, member, help) {name, BF_TYPE_FLAG, BF_IN_QUERY(member), BF_COMMAND_OPTION, NULL, help}

const bf_question bf_questions[] = {
  {{"find", "Find kernels with their best known results, and participants",
    "Each word must fit a kernel's name, a tag, a dtype or a size; synonyms such as matmul and gemm do too. "
    "A GPU's name keeps the kernels on that GPU. Each comes with its lowest latency for each GPU and stack. "
    "It also finds solutions, participants, a submission's number and a pasted citation.",
    "benchfeed find rmsnorm 4096 bf16\n"
    "benchfeed find attention b200",
    BF_PARAMETERS({"query", BF_TYPE_WORDS, BF_IN_QUERY(search), BF_ARGUMENT, "WORD", "What to look for",
                   .alias = "q"},
                  STACK, GPU, LIMIT("50", "At most N kernels and N participants; 0 is all"), PAGE)},
   .route = "/find", .has_no_page = true, .example = "?query=rmsnorm+bf16&gpu=B200",
   .advice = "Start here when you know an operation, a dtype or a shape but not a kernel's exact name. The names "
             "that it returns are the `name` of the other tools.",
   .answer = bf_answer_find, .word = bf_word_find, .schema = "Found", .lay_out = bf_lay_out_find},

  {{"boards", "List every board with its leader, or with one user's place",
    "With --user it shows the gaps to the next rank and to the leader, closest first, and then the boards "
    "that the user has not tried. --sort gain lists the benchmarks by what matching their leader would add "
    "to the collection's score, for that user or for a newcomer.",
    "benchfeed boards\n"
    "benchfeed boards --sort gain --collection L1\n"
    "benchfeed boards --user id:5 --sort gain",
    BF_PARAMETERS(ANY_USER, SORT, COLLECTION, STACK, GPU, SEARCH, LIMIT(NULL, "At most N boards (default: all)"),
                  PAGE)},
   .route = "/boards", .example = "?sort=gain&collection=L1&limit=10",
   .advice = "Use it to choose a kernel to work on (sort: gain, which needs no user), or to see where one user "
             "stands on all boards.",
   .answer = bf_answer_boards, .schema = "Boards", .lay_out = bf_lay_out_boards},

  {{"board", "Print one board's official standings, now or then",
    "NAME is a name, a unique part of one, or a key such as kernel/4. Without --stack it shows the current "
    "stack. A date alone means the start of that day, in UTC.",
    "benchfeed board 025_rmsnorm_h4096\n"
    "benchfeed board kernel/4 --at 2026-07-05\n"
    "benchfeed board l1 --user id:5",
    BF_PARAMETERS(NAME, STACK, GPU,
                  {"at", BF_TYPE_TIME, BF_IN_QUERY(at), BF_OPTION, "WHEN", "The standings at that time"},
                  USER("Mark this user's row, and list how their rank has moved"),
                  LIMIT(NULL, "At most N rows (default: all)"),
                  SHAPE(BF_ADDRESS_OPTION), GROUP(BF_ADDRESS_OPTION), PAGE)},
   .route = "/boards/", .example = "025_rmsnorm_h4096?at=2026-07-05",
   .advice = "Use it to see who leads one kernel or collection and with what score, now or on a past day.",
   .answer = bf_answer_board, .schema = "Board", .word = bf_word_legend,
   .lay_out = bf_lay_out_board},

  {{"runs", "Rank a kernel's solutions and stored runs by latency",
    "NAME is a name, a unique part of one, or a key such as kernel/4. Runs that are held, retracted or "
    "failed follow the ranked ones.",
    "benchfeed runs 025_rmsnorm_h4096\n"
    "benchfeed runs kernel/4 --stack v1.0 --user id:5",
    BF_PARAMETERS(NAME, STACK, GPU, USER("Only this user's runs, with their ranks among all"),
                  SOLUTION(BF_OPTION), SHAPE(BF_OPTION), GROUP(BF_OPTION),
                  LIMIT("200", "At most N runs of each group; 0 is all"), PAGE)},
   .route = "/benchmarks/", .example = "025_rmsnorm_h4096?stack=v1.1",
   .advice = "Use it to find the fastest stored results or the best solution for one kernel, also where the "
             "source has no board. Narrow it with gpu or shape.",
   .answer = bf_answer_groups, .schema = "Groups", .word = bf_word_legend,
   .lay_out = bf_lay_out_groups},

  {{"show", "Print all that is known of one run",
    "RUN is an external id, its number, a digest or the start of one, or a link to its page. An id means its "
    "current run.",
    "benchfeed show 17405\n"
    "benchfeed show sha256:c37324d6 --json",
    BF_PARAMETERS(RUN), BF_FOR_READERS},
   .route = "/runs/", .example = "17405",
   .advice = "Use it for the figures, state, ranks and citation of one run whose id or digest you have.",
   .answer = bf_answer_run, .schema = "Run", .word = bf_word_run, .explain = bf_explain_absent_run,
   .lay_out = bf_lay_out_run},

  {{"why", "Say what became of a result, stored or not",
    "RUN is an external id, its number, or a digest or the start of one. The answer is: stored, skipped, "
    "rejected, known only from a board, perhaps inside a gap, or never seen. Each exits with 0.",
    "benchfeed why 17405\n"
    "benchfeed why submission/17405 --json",
    BF_PARAMETERS(RUN)},
   .route = "/why/", .example = "17405",
   .advice = "Use it when a submission is missing or not ranked, or when `show` does not find it.",
   .answer = bf_answer_why, .schema = "Why", .word = bf_word_why, .lay_out = bf_lay_out_why},

  {{"compare", "Put two runs side by side, by default against latency rank 1",
    "Only ranked runs with one comparison key have a winner; for others it says which part of the key "
    "differs. Latency rank 1 itself is compared with the next best.",
    "benchfeed compare 17405\n"
    "benchfeed compare 17405 18319",
    BF_PARAMETERS(RUN, {"with", BF_TYPE_TEXT, BF_IN_QUERY(rival), BF_OPTIONAL_ARGUMENT, "RUN", "The other run"}),
    BF_FOR_READERS},
   .route = "/compare/", .example = "17405?with=18319",
   .advice = "Use it to learn whether one run is faster than another, and whether the two can be compared.",
   .answer = bf_answer_comparison, .schema = "Comparison", .word = bf_word_comparison,
   .lay_out = bf_lay_out_comparison},

  {{"beat", "Work out the time that each workload needs to pass an entry",
    "By default that is the best entry that is neither under the speed-of-light bound nor retracted. On a "
    "board of times it gives the time to beat, and the cases.",
    "benchfeed beat 025_rmsnorm_h4096 --slowdown 1.2\n"
    "benchfeed beat kernel/4 --rank 3\n"
    "benchfeed beat kernel/4 --rival id:5",
    BF_PARAMETERS(NAME,
                  {"rank", BF_TYPE_PAGE, BF_IN_QUERY(rank), BF_OPTION, "N", "Pass the entry at this rank",
                   .check = check_one_target},
                  {"rival", BF_TYPE_TEXT, BF_IN_QUERY(user), BF_OPTION, "USER", "Pass this user's entry",
                   .alias = "user"},
                  SLOWDOWN("Divide the needed times by this, to get those on your own machine"), STACK, GPU)},
   .route = "/beat/", .example = "025_rmsnorm_h4096?rank=3&slowdown=1.2",
   .advice = "Use it before you optimize a kernel: it gives each workload's axes, baseline, speed-of-light bound "
             "and target time.",
   .answer = bf_answer_beat, .schema = "Needs", .lay_out = bf_lay_out_needs},

  {{"score", "Estimate the score and rank of traces from your own machine",
    "A PATH is a file that the harness wrote, a folder with such files, or - for standard input. Nothing is "
    "stored. A workload that comes again starts a new attempt. An attempt with a failed or missing workload, "
    "another GPU or an unknown benchmark gets no estimate, and the exit code is 1; the others are still scored.",
    "benchfeed score traces.jsonl --slowdown 1.2\n"
    "benchfeed score out/ --user id:5",
    BF_PARAMETERS({"paths", BF_TYPE_LIST, BF_IN_QUERY(paths), BF_ARGUMENT, "PATH", "Files or folders of traces"},
                  SLOWDOWN("Multiply the local times by this"),
                  USER("Show the change for this user, whose own entry is no rival"))},
   .route = "/score", .has_no_page = true, .takes_traces = true, .example = "?slowdown=1.2&user=id:5",
   .advice = "Use it after a local run of the harness, before you submit: it reads the trace files, and says what "
             "they would score and which workloads lose the most. Nothing is stored or submitted.",
   .answer = bf_answer_score, .schema = "Estimates", .lay_out = bf_lay_out_estimates, .fails = score_fails},

  {{"events", "Tell what changed",
    "It prints the newest events, oldest first. With --after it prints every later one, and logs the next "
    "cursor as cursor.next. --follow then goes on until it is stopped, and skips none, also across a lost "
    "connection.",
    "benchfeed events --user id:5 --since 7d --no-historic\n"
    "benchfeed events --kind leader.changed --follow\n"
    "benchfeed events --after 1200 --json",
    BF_PARAMETERS(PERIOD, AFTER("Only events with a higher id"),
                  {"before", BF_TYPE_COUNT, BF_IN_QUERY(before), BF_ADDRESS_OPTION, "ID",
                   "Only events with a lower id"},
                  {"kind", BF_TYPE_COMMAS, BF_IN_QUERY(kinds), BF_OPTION, "KIND",
                   "Only this kind, such as leader.changed; may be repeated", .check = check_kinds},
                  USER("Only about this user, on either side of an overtake"),
                  BENCHMARKS("Only about this benchmark or board; takes a glob, and may be repeated"),
                  FLAG("no-historic", no_historic, "Leave out runs that were found more than a day after they ran"),
                  {"historic", BF_TYPE_ZERO_SETS, BF_IN_QUERY(no_historic), BF_ADDRESS_OPTION, "0|1",
                   "Whether to list runs that were found more than a day after they ran"},
                  LIMIT("1000", "At most N; 0 is all, and so is --after without a limit"),
                  FLAG("follow", follow, "Keep printing new events; with --json, one object per line"))},
   .route = "/events", .example = "?user=id:5&after=1200",
   .advice = "Use it to learn what is new, such as whether a user was passed. Give the `next` of the last "
             "answer as `after`, and you get each event once.",
   .answer = bf_answer_events, .schema = "Events", .word = bf_word_events, .lay_out = bf_lay_out_events},

  {{"status", "Show how polling is doing, and what history is missing", NULL,
    "benchfeed status\n"
    "benchfeed status --since 12h\n"
    "benchfeed status --check --strict",
    BF_PARAMETERS(SINCE("Add the passes, failures and outages from this time on"),
                  FLAG("check", check, "Exit with 1 if polling is stale"),
                  FLAG("strict", strict,
                       "As --check, and also if anything has a warning; with --since, only what went missing "
                       "since then"),
                  {"max-age", BF_TYPE_DURATION, BF_IN_QUERY(max_age), BF_OPTION, "DURATION",
                   "Stale is this long without a successful poll (default: three of the daemon's intervals, "
                   "or 18h with the timer)"})},
   .route = "/polling", .has_no_page = true, .is_unpaged = true, .example = "?since=12h",
   .advice = "Use it when figures look old or an answer has warnings, to learn how fresh and complete the archive is.",
   .answer = bf_answer_whole_status, .schema = "Status", .lay_out = bf_lay_out_status, .fails = status_fails},

  {{"rejects", "List what could not be understood, and why",
    "A reject is resolved when the source mends the row, or when a replay understands it. --json adds each "
    "one's URL.",
    "benchfeed rejects\n"
    "benchfeed rejects --all --json",
    BF_PARAMETERS({"all", BF_TYPE_FLAG, BF_IN_QUERY(with_resolved), BF_OPTION, NULL, "Include the resolved ones"})},
   .route = "/rejects", .has_no_page = true, .is_unpaged = true, .example = "?all=true",
   .answer = bf_answer_shown_rejects, .schema = "[Reject]", .lay_out = bf_lay_out_rejects},

  {{"export", "Write the data as JSON Lines or CSV",
    "The rows come from one snapshot of the database, in a fixed order. "
    "By default they are the manifests, one per line as {digest, manifest}, each after those it points to. To stay in "
    "step, start with --after 0 and then pass the cursor that standard error gets.",
    "benchfeed export > manifests.jsonl\n"
    "benchfeed export runs --format csv --since 30d > runs.csv\n"
    "benchfeed export runs --after 1200",
    BF_PARAMETERS({"view", BF_TYPE_TEXT, BF_IN_QUERY(view), BF_OPTIONAL_ARGUMENT, BF_EXPORT_VIEWS,
                   "What to export", "manifests", .check = check_view},
                  {"format", BF_TYPE_TEXT, BF_IN_QUERY(format), BF_OPTION, "jsonl|csv",
                   "JSON Lines (the default), or CSV for a spreadsheet", .check = check_format},
                  AFTER("Only what was added or changed after this cursor"), PERIOD,
                  BENCHMARKS("A name, a unique part of one, kernel/4 or a glob; may be repeated"), ANY_USER)},
   .route = "/export/", .has_no_page = true, .example = "runs?format=csv&after=0",
   .answer_in_rows = bf_answer_export, .schema = "Row"},

  {{"overview", "Show the sources, the latest news and the boards, or the results of a search",
    .parameters = BF_PARAMETERS(SEARCH, ANY_USER, SORT, COLLECTION, STACK, GPU, PAGE)},
   .is_only_page = true, .route = "/", .example = "?q=rmsnorm",
   .answer = bf_answer_overview, .schema = "Overview", .word = bf_word_overview,
   .lay_out = bf_lay_out_overview},

  {{"health", "Show what is missing or out of date, without the details that are the operator's alone",
    .parameters = BF_PARAMETERS(PAGE)},
   .is_only_page = true, .route = "/status", .answer = bf_answer_health, .schema = "Health",
   .lay_out = bf_lay_out_health},

  {{"participant", "Show one participant's places, latest runs and events",
    .parameters = BF_PARAMETERS({"user", BF_TYPE_TEXT, BF_IN_QUERY(user), BF_ARGUMENT, "USER",
                                 "A present or former name, or id:5"},
                                SORT, COLLECTION, STACK, GPU, SEARCH, PAGE)},
   .is_only_page = true, .route = "/users/", .example = "id:5?sort=gain",
   .answer = bf_answer_participant, .schema = "Participant", .word = bf_word_participant,
   .lay_out = bf_lay_out_participant},

  {{"participant-runs", "List one participant's runs, newest first",
    .parameters = BF_PARAMETERS(ANY_USER, STACK, GPU, SEARCH, PAGE)},
   .is_only_page = true, .route = "/runs", .example = "?user=id:5",
   .answer = bf_answer_participant_runs, .schema = "OwnRuns",
   .lay_out = bf_lay_out_participant_runs},

  {{0}},
};
/* clang-format on */

json_t *bf_question_ask(bf_db *db, const bf_question *question, const bf_query *query, bf_error *error) {
  if (!bf_check_sources(db, query, error))
    return NULL;
  json_t *document = bf_ask(db, question->answer, query, error);
  if (document && question->word)
    question->word(document);
  if (!document && question->explain && error->kind == BF_ERROR_NOT_FOUND)
    question->explain(db, query, error);
  return document;
}
