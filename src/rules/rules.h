/* The rules: from readings of a source to runs, standings and events. Nothing here does any I/O.
 *
 * The rules work on a ledger, which is the part of the database that one transaction touches, in memory.
 * db/store loads it, the rules change it and mark what they changed as `dirty`, and db/store saves that.
 * This header has the readings, then what a ledger holds, then the rules, and last what merges need. */
#pragma once

#include "adapter/adapter.h"
#include "adapter/core.h"

/* ---- Readings, and what comes of them ---- */

/* Where a reading comes from, the most direct way first. A catalog is a third party's copy of a source's
 * runs, and whatever the source itself says outranks it. */
typedef enum {
  BF_POLLED,
  BF_IMPORTED,
  BF_IMPORTED_UNDATED,
  BF_CATALOG,
  BF_SNAPSHOT,
  BF_ORIGIN_COUNT
} bf_origin;

/* As a run shows them, for which an import is an import. */
extern const char *const bf_origin_names[BF_ORIGIN_COUNT];

/* A mapped reply with its date. */
typedef struct {
  const bf_mapped_reply *reply;
  bf_origin origin;
  bool replayed;
  bf_time seen_at;
  /* Decides which of two readings is newer. For an undated import it lies before the first poll. */
  bf_time effective_at;
  bf_period period;          /* nothing outside it changes */
  bf_time visited_at;        /* when a poll began to read the reply's scope; else zero */
  bf_duration source_behind; /* how far the source's clock is behind ours; zero or BF_NONE if unknown */
} bf_reading;

/* Whether it comes straight from the source: neither imported nor replayed. */
bool bf_reading_is_live(const bf_reading *);
/* Whether the reading may change something observed then. An unknown time is no reason to ignore it. */
bool bf_reading_covers(const bf_reading *, bf_time observed_at);

/* A catalog lacks the source's keys and participant ids. Until a benchmark's real key is known, its key is
 * this prefix and its name. */
#define BF_CATALOG_PREFIX "catalog/"

enum { BF_MAX_SKIP_REASONS = 12 };

typedef struct {
  char reason[24];
  int64_t count;
} bf_skip_count;

typedef struct {
  int64_t added, unchanged, superseded, retracted, reinstated, held, skipped, rejected, standings;
  int64_t left_out;                         /* by the period, and not stored before */
  bf_skip_count skips[BF_MAX_SKIP_REASONS]; /* those in use come first */
} bf_tally;

void bf_tally_skip(bf_tally *, const char *reason, int64_t count);
void bf_tally_add(bf_tally *, const bf_tally *more);

typedef struct {
  bf_tally tally;
  bool changed;        /* it brought something new */
  bool unfinished;     /* a replay could get more out of it */
  bool unsettled;      /* the same reply again could change more, so it must be mapped again */
  bool board_doubted;  /* it lacks so many entrants that it waits for a second reading */
  bool board_left_out; /* an undated board would have changed polled standings */
  int64_t doubted;     /* rows omitted in such numbers that none is withdrawn */
  bool has_gap;
  bf_range gap; /* both ends were read; what lies between was not */
} bf_outcome;

/* ---- Results and their runs ---- */

typedef enum { BF_LIVE, BF_HELD, BF_RETRACTED, BF_SUPERSEDED, BF_OUTDATED, BF_STATE_COUNT } bf_state;
typedef enum { BF_LISTED, BF_DOUBTED, BF_WITHDRAWN, BF_PRESENCE_COUNT } bf_presence;
typedef enum { BF_NO_OVERRIDE, BF_OVERRIDE_RETRACTED, BF_OVERRIDE_REINSTATED, BF_OVERRIDE_COUNT } bf_override;

extern const char *const bf_state_names[BF_STATE_COUNT];
extern const char *const bf_presence_names[BF_PRESENCE_COUNT];
extern const char *const bf_override_names[BF_OVERRIDE_COUNT];

/* One version of a result's figures. It waits until it has its definition; see assignment.c. */
typedef struct bf_ledger_run {
  struct bf_ledger_run *next;
  const bf_mapped_run *fresh; /* set until it is stored */
  const bf_mapped_run *whole; /* with its manifest; a stored run has it only where that is needed */
  bool dirty;
  bf_digest digest, fingerprint, basis, measurement, revision;
  bf_digest implementation, comparison_key, operation, workload, protocol, environment;
  const char *participant_id, *variant;
  bf_run_label label;
  int64_t latency_ns;
  double latency_ms, score;
  /* Set if its finish decides its definition. With a `basis` too, it is provisional: an earlier release gave
   * it a definition that was last read before it finished. */
  const char *definition_name;
  bf_time observed_at, first_seen_at;
  /* As the reading of `first_seen_at` had them, or BF_NONE. The second is `observed_at` by our clock. */
  bf_time visited_at, finished_at;
  bool under_floor;
  bf_origin origin;
  bf_state state;
  const char *reason;

  bool is_waiting;
  bool may_wait;                  /* for a later reading of the definition: only polls have seen it */
  bool is_newest;                 /* it is to be the current run */
  struct bf_ledger_run *replaces; /* a run with the same figures */
} bf_ledger_run;

typedef struct bf_ledger_benchmark bf_ledger_benchmark;

/* What a source reports under one id. A verdict is the source's word on it: figures, or an objection. */
typedef struct {
  bool stored, dirty;
  bool from_catalog; /* its verdict is */
  const char *external_id;
  bf_ledger_benchmark *benchmark;
  int64_t ordinal; /* its place in its benchmark's list */
  bf_time listed_at;
  const char *objection; /* why the source does not accept it, or NULL */
  bf_presence presence;
  bf_time absent_at; /* of the reading that made it doubted or withdrawn */
  bf_override override;
  const char *override_reason, *participant_name;
  const char *objected_participant_id; /* for a result that has no run to hold the id */
  bf_time verdict_at, figures_at;      /* of the newest readings; no catalog counts for the figures */
  const char *contradiction; /* why its board holds it, unless a verdict is later than `contradicted_at` */
  bf_time contradicted_at;
  const char *task; /* whose reply has it, if it has a slot */
  bf_digest slot, last_revision;
  bf_ledger_run *runs, *current;

  bf_ledger_run *waiting; /* for their definition; those that are left are saved as such */
  bf_ledger_run *next_current;
  bool waiting_dirty;
  bool needs_manifests; /* for bf_assign_definitions */
  bool is_history;      /* a merge brings it, so it raises no event */
} bf_ledger_result;

/* ---- Benchmarks and their lists ---- */

/* The ranges of a list that have been read, disjoint and ascending. What lies between them is a gap. */
typedef BF_LIST(bf_range) bf_coverage;

/* Joins the ranges that the new one touches. Returns whether that covers more than before. */
bool bf_coverage_add(bf_coverage *, bf_arena *, bf_range);
/* The highest range that starts below an ordinal and has a hole under it, or NULL. */
const bf_range *bf_coverage_above_hole(const bf_coverage *, int64_t below);
/* Forgets all that lies below an ordinal. */
void bf_coverage_cut(bf_coverage *, int64_t ordinal, bf_time listed_at);
/* Makes a range that reaches the start of its list begin at `lowest`. False if that is BF_NONE. */
bool bf_range_begin_at(bf_range *, int64_t lowest, bf_time lowest_at);

typedef BF_LIST(int64_t) bf_ordinals;

/* One reading of the top of a list. */
typedef struct {
  bool dirty;
  bf_time at;
  bool claims_start; /* it looks like the whole list */
  bool withdraws;    /* a row that it lacks counts as missed */
  bf_ordinals ordinals;
  int64_t lowest; /* where its range begins, if not at the start */
  bf_time lowest_at;
  bf_period period;
  bf_range covers; /* if `claims_start` is right; nothing if `to` is BF_NONE */
} bf_list_reading;

/* Only older archives have deferred rows, which were not kept whole. */
typedef enum { BF_AWAITED, BF_DEFERRED, BF_LEFT_OUT, BF_IGNORED, BF_SKIPPED_KIND_COUNT } bf_skipped_kind;
extern const char *const bf_skipped_kind_names[BF_SKIPPED_KIND_COUNT];

/* A row that was seen without a verdict. */
typedef struct {
  bool dirty;
  bool answered; /* a verdict has come since, so it is deleted */
  bf_row row;
  bf_skipped_kind kind;
  const char *reason;
  bf_time seen_at, withdrawn_at;
} bf_skipped_row;

typedef struct {
  BF_LIST(bf_list_reading) readings; /* the last few, oldest first */
  bf_time filled_at;                 /* of the earliest reading that showed a full page */
  bf_map skipped;                    /* by external id */
} bf_list_state;

typedef struct {
  bool dirty;
  bf_digest digest;
  double floor_ms, bound_ms;
  bf_time read_at; /* of the newest reading that gave them */
} bf_ledger_suite;

typedef BF_LIST(bf_time) bf_times;

typedef struct {
  const char *name;
  bf_digest operation, suite;
} bf_definition;

/* Readings in a row that gave one definition. */
typedef struct {
  bf_definition definition;
  bf_times read_times; /* ascending, and at least one */
} bf_definition_period;

typedef BF_LIST(bf_definition_period) bf_definition_periods;

/* An adapter's note with the prefix BF_LASTING_NOTE, as it passes to another archive. */
typedef struct {
  const char *key, *value; /* the value is JSON */
  bf_time read_at;
} bf_lasting_note;

struct bf_ledger_benchmark {
  bool loaded, dirty, checked_dirty, listing_dirty, coverage_dirty, periods_dirty;
  const char *key, *name, *facts; /* no name until it is defined */
  bf_digest operation, suite;
  bool from_catalog; /* its present definition is */
  BF_LIST(bf_ledger_suite) suites;
  bf_definition_periods periods; /* oldest first; none where runs point to single cases */
  bf_time moves_runs_after;      /* those first seen later may need another definition; BF_NEVER for none */
  bf_time definition_at, listing_at, removed_at;
  bf_ordinals confirmed; /* the rows that had a verdict on the page of `listing_at` */
  bf_list_state list;
  bf_coverage coverage;
  BF_LIST(bf_lasting_note) notes;      /* only in an excerpt */
  BF_LIST(bf_ledger_result *) results; /* those in the ledger */
};

/* ---- Boards ---- */

typedef BF_LIST(bf_mapped_entry) bf_entries;

/* What a reading showed. Of an unreadable entry, at most its entrant and rank are known. */
typedef struct {
  bf_entries entries, unreadable;
  bf_digest fingerprint;
  bf_time newest_submission_at;
} bf_board_content;

/* Readings that showed the same, as they pass from one archive to another. */
typedef struct {
  bf_times read_times; /* ascending, and at least one */
  bf_time polled_at;   /* the last that came straight from the source */
  bf_board_content content;
} bf_equal_readings;

typedef BF_LIST(bf_equal_readings) bf_board_readings;

/* A period in which every reading showed the same. Ids are BF_NONE until stored, here and below. */
typedef struct {
  bool dirty;
  int64_t id;
  bf_time first_read_at, last_read_at;
  bool doubted; /* it lost most entrants at once, and no second reading agrees */
  bool has_unreadable;
  bf_time polled_at;        /* its last reading straight from the source */
  bf_board_content content; /* has entries only if doubted or unreadable: else see the standings */
} bf_board_period;

/* An entry, for as long as it stayed the same. */
typedef struct {
  bool dirty;
  int64_t id;
  bf_mapped_entry mapped;
  bf_time valid_from, valid_to; /* BF_NEVER while current */
} bf_ledger_standing;

typedef BF_LIST(bf_board_period) bf_board_periods;
typedef BF_LIST(bf_ledger_standing) bf_ledger_standings;
typedef BF_LIST(int64_t) bf_dropped_ids;

/* Holds the history that readings from `since` to `until` may change. A ledger takes one reply per board. */
typedef struct {
  bool dirty, became_default;
  int64_t id;
  bf_board board;
  const char *scope;         /* of the reading */
  const char *default_stack; /* of the benchmark on this GPU, if that is another board's */
  bf_time default_read_at, first_poll_at;
  bf_time unreported_since; /* a merge has added readings after this one; else BF_NONE */
  bf_entries reported;      /* as they were then */
  bf_digest fingerprint;    /* of the reading */
  bf_time since, until;
  bf_times new_read_times;
  bool needs_second_reading;
  bf_times read_times;      /* at least those next to the reading */
  bf_board_periods periods; /* oldest first */
  bf_ledger_standings standings;
  bf_dropped_ids dropped_periods, dropped_standings;
} bf_ledger_board;

/* ---- Participants, events and the ledger ---- */

/* When and where one of a participant's names was seen. */
typedef struct {
  const char *text;
  bf_time first_at, last_at;
  int64_t top_ordinal; /* the newest row that had it */
  bf_time top_first_at, top_last_at;
  bool took_over, gave_way; /* a row changed to it; from it */
  bool dirty;
} bf_ledger_name;

typedef struct {
  bool dirty;
  const char *id, *name;
  BF_LIST(bf_ledger_name) names; /* the present one too */
} bf_ledger_participant;

typedef struct {
  bf_time at;
  const char *kind, *subject, *benchmark, *participant_id;
  const char *rival_ids, *detail; /* JSON */
} bf_event;

/* Zeroed is empty. It borrows from the replies that were applied. */
typedef struct {
  bf_arena arena;
  bf_map benchmarks, results, participants, boards;
  bf_map run_digests; /* runs that exist, under any external id */
  bf_map manifests;   /* by digest; to be stored if they are new */
  BF_LIST(bf_event) events;
  bool is_dry_run;
} bf_ledger;

void bf_ledger_free(bf_ledger *);
/* These find the item, or add a blank one. */
bf_ledger_benchmark *bf_ledger_benchmark_of(bf_ledger *, const char *key);
bf_ledger_result *bf_ledger_result_of(bf_ledger *, const char *external_id, const char *benchmark);
bf_ledger_participant *bf_ledger_participant_of(bf_ledger *, const char *id);
bf_ledger_board *bf_ledger_board_of(bf_ledger *, const bf_board *);

/* The caller fills in the run. */
bf_ledger_run *bf_ledger_add_run(bf_ledger *, bf_ledger_result *);
/* NULL if the result has no such run. */
bf_ledger_run *bf_find_run(const bf_ledger_result *, bf_digest);
void bf_ledger_add_manifest(bf_ledger *, const bf_manifest *);
void bf_ledger_note_run_digest(bf_ledger *, bf_digest);
bool bf_ledger_has_run_digest(const bf_ledger *, bf_digest);
/* Takes both JSON values; `rival_ids` may be NULL. */
void bf_ledger_add_event(bf_ledger *, bf_event, json_t *detail, json_t *rival_ids);

/* ---- The rules ---- */

/* Readings may come in any order, and applying one twice changes nothing more. */
bf_outcome bf_ledger_apply(bf_ledger *, const bf_reading *);
/* An operator's decision. */
void bf_ledger_override(bf_ledger *, bf_ledger_result *, bf_override, const char *reason, bf_time at);

/* An item that readings lack, although they vouch for a range that it lies in. */
typedef struct {
  bf_time since, at; /* the first and the last of those readings, with none between that had it */
  bool is_exact; /* they come whole from one query, as a board does. A list or an index can skip an item */
  bool is_mass_loss;
  bool is_denied; /* a request for the item itself was answered with 404 */
} bf_absence;

/* Whether losing so many of its items at once makes a reading look like a fault at the source. */
bool bf_is_mass_loss(int64_t lost, int64_t had);
/* The one rule for absence: of a benchmark, a row, a board's entrant or a participant's results. */
bool bf_is_gone(bf_absence);

/* These tell which results a ledger needs. The lowest ordinal that a reading of a list should show; and the
 * lowest that a new reading, with the kept ones after it, can withdraw, or BF_NEVER. */
int64_t bf_lowest_due_ordinal(const bf_list_reading *);
int64_t bf_lowest_judged_ordinal(const bf_ledger_benchmark *, const bf_reading *);

/* One reading being applied to a ledger, and what has come of it so far. */
typedef struct {
  bf_ledger *ledger;
  const bf_reading *reading;
  bf_outcome outcome;
} bf_step;

/* Stores the result's waiting runs, and replaces runs whose definition has turned out to be another. If it
 * then `needs_manifests`, call it again with its runs whole, and with their implementations and their
 * benchmark's operations and suites among the ledger's manifests. */
void bf_assign_definitions(bf_step *, bf_ledger_result *);
/* The stored or waiting run that the newest reading with figures gave, or NULL. */
bf_ledger_run *bf_newest_figures(const bf_ledger_result *);

/* What a board says against a run that has scrolled off its list. */
typedef struct {
  const char *reason;    /* NULL if there is no contradiction */
  int64_t entry_ordinal; /* the row that the board has for the run's participant */
  bf_time first_read_at; /* of the boards that were read after the row's verdict */
  bf_time read_again_at; /* a later one that said the same, if that is ground to hold the run */
  bool holds;
} bf_contradiction;

typedef struct {
  int64_t ordinal, latency_ns;
  double score;
} bf_row_figures;

/* A run beside its participant's entry. */
typedef struct {
  bf_row_figures run, entry;
  bool has_entry;
  bool has_scrolled_out; /* and the source has neither objected to it nor withdrawn it */
  bool belongs_on_board; /* the board has ranked its participant, and ranks its suite */
  bool lower_wins, score_has_unit;
  bf_time verdict_at, board_read_at, entry_since;
  bf_contradiction known;
} bf_run_and_entry;

/* The contradiction as it is now. Its reason may be in the arena. */
bf_contradiction bf_compare_with_board(bf_arena *, const bf_run_and_entry *);
/* Whether one that no later verdict has settled unranks its run. `cannot_ask`: the source has no filter. */
bool bf_contradiction_holds(const bf_contradiction *, int64_t ordinal, bool cannot_ask);

/* What has come of a contradiction. */
typedef struct {
  const char *external_id;
  const char *reason;    /* to hold it for; NULL if nothing holds it */
  bf_time first_read_at; /* of the boards that contradict it */
  bf_time absent_at;     /* when a filtered page left it out too, or BF_NONE */
} bf_finding;

/* Withdraws, holds or releases the run, which must be in the ledger. */
void bf_apply_finding(bf_step *, const bf_finding *);

/* A passed row whose slot a failed one has taken: the source has changed its verdict. */
typedef struct {
  const char *external_id;
  const char *status; /* of the failed row */
  bf_time at;         /* of the reading that first had it */
} bf_displaced;

void bf_apply_displaced(bf_step *, const bf_displaced *);
/* Holds or releases those of the benchmark's runs that are in the ledger, by the floors as they are now. */
void bf_judge_floors(bf_step *, bf_ledger_benchmark *);
/* Gives the id to the result's runs that have none. NULL stands for the id that another of them has. */
void bf_fill_participant_id(bf_ledger_result *, const char *id);

/* ---- Rows that have scrolled off their list, and are fetched again with a filter ---- */

/* Out of reach: the page neither has the row nor shows that it is gone. */
typedef enum { BF_FOUND, BF_ABSENT, BF_OUT_OF_REACH, BF_ANSWER_COUNT } bf_answer;

extern const char *const bf_answer_names[BF_ANSWER_COUNT];
extern const char *const bf_row_filter_names[BF_ROW_FILTER_COUNT];

typedef struct {
  const char *benchmark;
  bf_wanted_row row;
  bool is_entry;                         /* only a board has it; the rest were listed once */
  bool may_ask[BF_ROW_FILTER_COUNT];     /* with that filter */
  bf_time asked_at[BF_ROW_FILTER_COUNT]; /* the date of this pass's answer; zero if none came */
  bf_answer answers[BF_ROW_FILTER_COUNT];
} bf_want;

typedef BF_LIST(bf_want) bf_wants;

/* A page was requested with a filter to find `asked`. Notes what it says about this row of the same list. */
void bf_want_take_answer(bf_want *, const bf_wanted_row *asked, bf_row_filter, const bf_mapped_reply *,
                         bf_time at);
/* Whether a filtered page goes down as far as the row would be. */
bool bf_page_reaches(const bf_mapped_reply *, const bf_wanted_row *);

/* ---- Merging archives ---- */

typedef struct {
  bf_board board;
  bf_time first_poll_at, last_read_at; /* of all its readings, not only these */
  bool cuts;                           /* its standings began anew with the first poll */
  bf_board_readings readings;          /* oldest first */
} bf_board_excerpt;

typedef struct {
  const char *benchmark;
  bf_ledger_result facts;
  BF_LIST(bf_ledger_run) runs; /* each with its `whole`; the last is the current one */
  BF_LIST(bf_ledger_run) waiting;
} bf_result_excerpt;

typedef struct {
  const char *benchmark;
  bf_time filled_at;
  bf_coverage coverage;
  BF_LIST(bf_list_reading) readings; /* oldest first */
  BF_LIST(bf_skipped_row) skipped;
} bf_list_excerpt;

/* A row that was seen and not understood. Coverage counts it as read, so nothing else says that it is
 * missing. */
typedef struct {
  const char *external_id, *reason;
  bf_time first_seen_at, seen_at;
} bf_rejected_row;

/* A part of what one archive has learned from a source, as it passes to another: facts and their times, and
 * nothing that is derived from them. Zeroed is empty. An archive's batches come in the order of these
 * members, since each needs those above. */
typedef struct {
  bf_arena arena;
  const char *title; /* of the source */
  bf_credit credit;
  BF_LIST(bf_manifest) manifests; /* but for those of runs */
  BF_LIST(bf_ledger_participant) participants;
  BF_LIST(bf_board_excerpt) boards;
  BF_LIST(bf_ledger_benchmark) definitions;
  BF_LIST(bf_result_excerpt) results;
  BF_LIST(bf_list_excerpt) lists;
  BF_LIST(bf_rejected_row) rejects;
} bf_excerpt;

/* These add to a batch, and borrow from the ledger. */
void bf_archive_participant(bf_excerpt *, bf_ledger_participant *);
/* Fills in the readings. */
void bf_archive_board(bf_excerpt *, bf_board_excerpt, bf_ledger_board *);
void bf_archive_definition(bf_excerpt *, bf_ledger_benchmark *);
void bf_archive_result(bf_excerpt *, bf_ledger_result *);
/* The ledger must have the results of the list's skipped rows. */
void bf_archive_list(bf_excerpt *, bf_ledger *, bf_ledger_benchmark *);

/* Sets the run's `whole`, and all that its manifest says. The caller fills in the GPU, the stack and any
 * parts.
 */
bf_mapped_run *bf_run_from_manifest(bf_arena *, bf_ledger_run *, const bf_manifest *, const json_t *spec);

typedef struct {
  /* What a ledger has no way to save. */
  BF_LIST(const bf_ledger_result *) held;        /* by their board */
  BF_LIST(const bf_ledger_benchmark *) removals; /* whose `removed_at` has changed */
} bf_merged;

/* The ledger must have all that the batch may change. The step's reading has the origin BF_SNAPSHOT, and
 * dates the events, which tell only of what was stored before. */
bf_merged bf_merge(bf_step *, const bf_excerpt *);

/* Adds another archive's readings. `cuts` says that its standings began anew with the board's first poll. */
void bf_board_add_readings(bf_step *, bf_ledger_board *, const bf_board_readings *, bool cuts);
/* The readings of the periods that begin from the board's `since` to its `until`. */
bf_board_readings bf_board_list_readings(bf_arena *, bf_ledger_board *);
