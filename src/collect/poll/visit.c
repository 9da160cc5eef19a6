#include "collect/poll/poll.h"

#include <stdlib.h>

static bool is_left(const bf_job *job) {
  const bf_visit *visit = job->visit;
  if (job->state == BF_JOB_WAITING)
    return !visit->hung && (!visit->is_glance || job->task.watched) &&
           !(job->task.can_wait && visit->due == BF_DUE_LIVE);
  return job->state != BF_JOB_DONE;
}

static int current_stage(const bf_visit *visit) {
  int stage = INT32_MAX;
  BF_EACH (job, visit->jobs)
    if (is_left(*job))
      stage = BF_MIN(stage, (*job)->task.stage);
  return stage;
}

bf_job *bf_visit_next_job(const bf_visit *visit) {
  int stage = current_stage(visit);
  BF_EACH (each, visit->jobs) {
    bf_job *job = *each;
    if (is_left(job) && job->state != BF_JOB_SENT &&
        (job->task.stage == stage ||
         (visit->all_at_once && job->state == BF_JOB_WAITING && !job->task.pinned)))
      return job;
  }
  return NULL;
}

bool bf_visit_has_jobs_left(const bf_visit *visit) {
  BF_EACH (job, visit->jobs)
    if (is_left(*job))
      return true;
  return false;
}

bool bf_visit_has_versions(const bf_visit *visit) {
  BF_EACH (job, visit->jobs)
    if ((*job)->task.version)
      return true;
  return false;
}

bool bf_visit_has_watched_task(const bf_visit *visit) {
  BF_EACH (job, visit->jobs)
    if ((*job)->task.watched)
      return true;
  return false;
}

bool bf_job_awaits_earlier_stage(const bf_job *job) {
  return current_stage(job->visit) < job->task.stage;
}

void bf_job_hold(bf_job *job, bf_response *response) {
  job->state = BF_JOB_HELD;
  job->held = bf_alloc(sizeof *job->held);
  *job->held = *response;
  *response = (bf_response){response->owner, response->outcome};
}

void bf_held_response_free(bf_response *response) {
  if (!response)
    return;
  bf_response_clear(response);
  free(response);
}

/* A reply that still has to be confirmed is not cached, and a glance would pass it over. */
static bool is_settled(const bf_visit *visit) {
  BF_EACH (each, visit->jobs) {
    const bf_task *task = &(*each)->task;
    if (!task->optional && !task->rare && !bf_map_get(&visit->state.cached_replies, task->key))
      return false;
  }
  return !visit->schedule.failures;
}

void bf_visit_choose_manner(bf_visit *visit) {
  visit->all_at_once = visit->schedule.hung;
  visit->is_glance = (visit->due == BF_DUE_AGAIN || visit->joins_group || visit->is_one_of_many) &&
                     bf_visit_has_watched_task(visit) && is_settled(visit);
}

/* The pass goes by this before the ledger has drawn the same conclusion. */
static bool shows_that_list_was_cut(const bf_scope_state *state, const bf_listing *listing) {
  return listing->newest && listing->full && !state->has_filled_page && listing->lowest != BF_NONE &&
         listing->lowest < state->lowest_of_whole_list;
}

void bf_visit_note_reply(bf_visit *visit, const bf_mapped_reply *mapped, int64_t in_flight) {
  visit->in_flight_row = BF_MAX(visit->in_flight_row, in_flight);
  visit->failed |= mapped->drift != NULL;
  BF_EACH (note, mapped->notes)
    visit->held_is_stale |= note->value != NULL;
  if (mapped->listing) {
    visit->state.last_page = mapped->listing->range;
    visit->is_first_listing |= !visit->state.coverage.count;
    const bf_listing *listing = mapped->listing;
    visit->page_was_short = !listing->newest && !listing->full;
    visit->lowest_observed_at = BF_NONE;
    BF_EACH (each, mapped->rows)
      if (each->row.ordinal == listing->range.from)
        visit->lowest_observed_at = each->row.observed_at;
    if (shows_that_list_was_cut(&visit->state, listing))
      bf_coverage_cut(&visit->state.coverage, listing->lowest, listing->lowest_at);
    bf_range range = listing->range;
    if (!listing->newest || !visit->state.has_filled_page ||
        bf_range_begin_at(&range, listing->lowest, listing->lowest_at))
      bf_coverage_add(&visit->state.coverage, &visit->state.arena, range);
  }
}
