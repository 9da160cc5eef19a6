/* The state of a result's runs. One of them is the current one, and its state follows from the result's
 * facts. Each change is an event. */
#include "private.h"

#include "adapter/series.h"

/* ---- State ---- */

static void set_state(bf_ledger_run *run, bf_state state, const char *reason) {
  run->dirty |= run->state != state || !bf_text_equal(run->reason, reason);
  run->state = state;
  run->reason = reason;
}

/* A later reading of the row ends a board's hold, unless it has other figures, which still wait. */
static bool is_held_by_board(const bf_ledger_result *result, const bf_ledger_run *run) {
  bool awaits_successor = run->state == BF_HELD && bf_newest_figures(result) != run;
  return result->contradiction && (result->verdict_at < result->contradicted_at || awaits_successor);
}

void bf_derive_state(const bf_ledger_result *result, bf_ledger_run *run) {
  bool follows_source = result->override == BF_NO_OVERRIDE;
  if (run != result->current)
    set_state(run, BF_SUPERSEDED, NULL);
  else if (result->override == BF_OVERRIDE_RETRACTED)
    set_state(run, BF_RETRACTED, result->override_reason);
  else if (follows_source && result->objection)
    set_state(run, BF_RETRACTED, result->objection);
  else if (follows_source && result->presence == BF_WITHDRAWN)
    set_state(run, BF_RETRACTED, "withdrawn: the source no longer lists it");
  else if (follows_source && run->under_floor)
    set_state(run, BF_HELD,
              "its latency is under the floor: the speed-of-light bound of the easiest workload");
  else if (follows_source && is_held_by_board(result, run))
    set_state(run, BF_HELD, result->contradiction);
  else if (run->state != BF_OUTDATED) /* series.c chooses between those two */
    set_state(run, BF_LIVE, NULL);
}

static void add_run_event(bf_step *step, const char *kind, const bf_ledger_result *result,
                          const bf_ledger_run *run, json_t *extra) {
  if (result->is_history) {
    json_decref(extra);
    return;
  }
  const bf_ledger_participant *participant = bf_find_participant(step->ledger, run->participant_id);
  json_t *detail = json_pack("{ss ss* ss* ss* so* so* ss*}", "run", bf_digest_format(run->digest).text,
                             "benchmark", result->benchmark->name, "participant",
                             participant ? participant->name : result->participant_name, "participant_id",
                             run->participant_id, "latency_ns", bf_json_of_integer(run->latency_ns), "score",
                             bf_json_of_number(run->score), "reason", run->reason);
  /* The id of a result in one's own table means nothing to a reader. */
  if (run->fresh && bf_series_of(&step->ledger->arena, result->external_id))
    json_object_update_new(detail, bf_describe_run(run->fresh));
  if (extra)
    json_object_update_new(detail, extra);
  bf_event event = {step->reading->seen_at, kind, result->external_id, result->benchmark->key,
                    run->participant_id};
  bf_ledger_add_event(step->ledger, event, detail, NULL);
}

bool bf_settle_state(bf_step *step, bf_ledger_result *result) {
  static const char *const kinds[BF_STATE_COUNT] = {"run.reinstated", "run.held", "run.retracted",
                                                    "run.superseded"};
  bf_ledger_run *run = result->current;
  if (!run)
    return false;
  bf_state before = run->state;
  bf_derive_state(result, run);
  if (run->state == before)
    return false;
  step->outcome.tally.reinstated += run->state == BF_LIVE;
  step->outcome.tally.held += run->state == BF_HELD;
  step->outcome.tally.retracted += run->state == BF_RETRACTED;
  add_run_event(step, kinds[run->state], result, run,
                json_pack("{ss ss}", "was", bf_state_names[before], "by",
                          step->reading->reply ? "source" : "operator"));
  return true;
}

bool bf_is_replaced(const bf_ledger_run *run) {
  return run->state == BF_SUPERSEDED && run->reason;
}

void bf_fill_participant_id(bf_ledger_result *result, const char *id) {
  for (const bf_ledger_run *run = result->runs; run && !id; run = run->next)
    id = run->participant_id;
  for (bf_ledger_run *run = result->runs; run; run = run->next) {
    if (id && !run->participant_id) {
      run->participant_id = id;
      run->dirty = true;
    }
  }
}

/* ---- Which run is the current one ---- */

/* `flag` names what is special about it, and may be NULL. */
static void add_superseded_event(bf_step *step, const bf_ledger_result *result, const bf_ledger_run *old,
                                 const char *flag) {
  json_t *detail = json_pack("{ss so* so* ss}", "previous_run", bf_digest_format(old->digest).text,
                             "previous_latency_ns", bf_json_of_integer(old->latency_ns), "previous_score",
                             bf_json_of_number(old->score), "state", bf_state_names[result->current->state]);
  if (flag)
    json_object_set_new(detail, flag, json_true());
  add_run_event(step, "run.superseded", result, result->current, detail);
}

static void add_first_event(bf_step *step, const bf_ledger_result *result) {
  const bf_ledger_run *run = result->current;
  const char *status = run->whole ? run->whole->status : NULL;
  add_run_event(step, run->state == BF_HELD ? "run.held" : "run.new", result, run,
                json_pack("{ss* so* sb}", "status", bf_text_equal(status, "passed") ? NULL : status,
                          "observed_at", bf_json_of_time(run->observed_at), "historic",
                          run->observed_at < step->reading->seen_at - BF_DAY));
  /* Its verdict came first, such as while it waited for its definition. */
  if (run->state == BF_RETRACTED)
    add_run_event(step, "run.retracted", result, run, json_pack("{ss ss}", "was", "live", "by", "source"));
}

void bf_make_current(bf_step *step, bf_ledger_result *result, bf_ledger_run *run, const char *flag) {
  bf_ledger_run *old = result->current;
  result->current = run;
  result->dirty = true;
  bf_derive_state(result, run);
  step->outcome.tally.held += run->state == BF_HELD;
  if (old) {
    bf_derive_state(result, old);
    step->outcome.tally.superseded++;
    add_superseded_event(step, result, old, flag);
  } else {
    add_first_event(step, result);
  }
}

void bf_report_late_run(bf_step *step, const bf_ledger_result *result, const bf_ledger_run *run) {
  if (step->reading->origin != BF_SNAPSHOT)
    add_superseded_event(step, result, run, "found_late");
}
