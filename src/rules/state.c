#include "private.h"

static void set_state(bf_ledger_run *run, bf_state state, const char *reason) {
  run->dirty |= run->state != state || !bf_text_equal(run->reason, reason);
  run->state = state;
  run->reason = reason;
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
  else if (follows_source && result->contradiction && result->verdict_at < result->contradicted_at)
    set_state(run, BF_HELD, result->contradiction);
  else
    set_state(run, BF_LIVE, NULL);
}

void bf_add_run_event(bf_step *step, const char *kind, const bf_ledger_result *result,
                      const bf_ledger_run *run, json_t *extra) {
  const bf_ledger_participant *participant =
      run->participant_id ? bf_map_get(&step->ledger->participants, run->participant_id) : NULL;
  json_t *detail = json_pack("{ss ss* ss* ss* so* so* ss*}", "run", bf_digest_format(run->digest).text,
                             "benchmark", result->benchmark->name, "participant",
                             participant ? participant->name : result->participant_name, "participant_id",
                             run->participant_id, "latency_ns", bf_json_of_integer(run->latency_ns), "score",
                             bf_json_of_number(run->score), "reason", run->reason);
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
  bf_add_run_event(step, kinds[run->state], result, run,
                   json_pack("{ss ss}", "was", bf_state_names[before], "by",
                             step->reading->reply ? "source" : "operator"));
  return true;
}
