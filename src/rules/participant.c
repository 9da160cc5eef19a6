/* A participant is an id, and may change its name. The present name follows from when and on which rows each
 * name was seen, whatever the order in which the readings are applied. */
#include "private.h"

#include <string.h>

bf_ledger_participant *bf_find_participant(const bf_ledger *ledger, const char *id) {
  if (!id)
    return NULL;
  return bf_map_get(&ledger->participants, id);
}

static bf_ledger_name *find_name(const bf_ledger_participant *participant, const char *text) {
  BF_EACH (name, participant->names)
    if (bf_text_equal(name->text, text))
      return name;
  return NULL;
}

static void add_sighting(bf_step *step, bf_ledger_participant *participant, const char *text, bf_time at,
                         int64_t ordinal) {
  bf_ledger_name *name = find_name(participant, text);
  if (!name) {
    BF_PUSH(&step->ledger->arena, participant->names,
            (bf_ledger_name){text, at, at, ordinal, at, at, .dirty = true});
    participant->dirty = step->outcome.changed = true;
    return;
  }
  name->dirty |= at < name->first_at || at > name->last_at || ordinal > name->top_ordinal;
  name->first_at = BF_MIN(name->first_at, at);
  name->last_at = BF_MAX(name->last_at, at);
  if (ordinal > name->top_ordinal) {
    name->top_ordinal = ordinal;
    name->top_first_at = name->top_last_at = at;
  } else if (ordinal == name->top_ordinal) {
    name->dirty |= at < name->top_first_at || at > name->top_last_at;
    name->top_first_at = BF_MIN(name->top_first_at, at);
    name->top_last_at = BF_MAX(name->top_last_at, at);
  }
}

static void note_change(bf_ledger_participant *participant, const char *from, const char *to) {
  bf_ledger_name *earlier = find_name(participant, from), *later = find_name(participant, to);
  if (earlier && !earlier->gave_way)
    earlier->gave_way = earlier->dirty = true;
  if (!later->took_over)
    later->took_over = later->dirty = true;
}

/* Whether a row changed to this name. That is assumed of any name but the first that was itself changed
 * later, since the reading that shows it coming may not have been applied yet. */
static bool came_by_renaming(const bf_ledger_participant *participant, const bf_ledger_name *name) {
  BF_EACH (other, participant->names)
    if (name->gave_way && other->first_at < name->first_at)
      return true;
  return name->took_over;
}

static bool is_on_a_later_row(const bf_ledger_name *a, const bf_ledger_name *b) {
  if (a->top_ordinal != b->top_ordinal)
    return a->top_ordinal > b->top_ordinal;
  if (a->top_last_at != b->top_last_at)
    return a->top_last_at > b->top_last_at;
  return strcmp(a->text, b->text) > 0;
}

static bool was_seen_later(const bf_ledger_name *a, const bf_ledger_name *b) {
  if (a->last_at != b->last_at)
    return a->last_at > b->last_at;
  return is_on_a_later_row(a, b);
}

/* Old rows may keep an old name for good, so being read last proves nothing by itself. The newest row names
 * the participant, unless a row has changed its name since that row appeared. */
static const char *present_name(const bf_ledger_participant *participant) {
  const bf_ledger_name *top = participant->names.items, *renamed = NULL;
  BF_EACH (name, participant->names) {
    if (is_on_a_later_row(name, top))
      top = name;
    if (came_by_renaming(participant, name) && (!renamed || was_seen_later(name, renamed)))
      renamed = name;
  }
  if (renamed && (came_by_renaming(participant, top) || renamed->first_at > top->top_first_at))
    return renamed->text;
  return top->text;
}

static void settle_name(bf_step *step, bf_ledger_participant *participant) {
  const char *previous = participant->name, *name = present_name(participant);
  if (bf_text_equal(previous, name))
    return;
  participant->name = name;
  participant->dirty = true;
  if (previous)
    bf_ledger_add_event(
        step->ledger, (bf_event){step->reading->seen_at, "participant.renamed", name, NULL, participant->id},
        json_pack("{ss ss ss}", "participant_id", participant->id, "participant", name, "previous_name",
                  previous),
        NULL);
}

void bf_apply_name(bf_step *step, const char *id, const char *name, const char *was, int64_t ordinal) {
  if (!id || !name)
    return;
  bf_ledger_participant *participant = bf_ledger_participant_of(step->ledger, id);
  add_sighting(step, participant, name, step->reading->effective_at, ordinal);
  if (was && !bf_text_equal(was, name))
    note_change(participant, was, name);
  settle_name(step, participant);
}

void bf_apply_earlier_name(bf_step *step, const char *id, const char *name, const char *became,
                           bf_time became_at, int64_t ordinal) {
  if (!id || !name)
    return;
  bf_ledger_participant *participant = bf_ledger_participant_of(step->ledger, id);
  add_sighting(step, participant, name, step->reading->effective_at, ordinal);
  if (became && !bf_text_equal(became, name)) {
    add_sighting(step, participant, became, became_at, ordinal);
    note_change(participant, name, became);
  }
  settle_name(step, participant);
}

void bf_merge_names(bf_step *step, const bf_ledger_participant *theirs) {
  bf_ledger_participant *participant = bf_ledger_participant_of(step->ledger, theirs->id);
  BF_EACH (seen, theirs->names) {
    add_sighting(step, participant, seen->text, seen->top_first_at, seen->top_ordinal);
    add_sighting(step, participant, seen->text, seen->top_last_at, seen->top_ordinal);
    add_sighting(step, participant, seen->text, seen->first_at, BF_NONE);
    add_sighting(step, participant, seen->text, seen->last_at, BF_NONE);
    bf_ledger_name *name = find_name(participant, seen->text);
    name->dirty |= seen->took_over > name->took_over || seen->gave_way > name->gave_way;
    name->took_over |= seen->took_over;
    name->gave_way |= seen->gave_way;
  }
  settle_name(step, participant);
}

void bf_note_renaming(bf_step *step, const char *id, const char *was, const char *became) {
  bf_ledger_participant *participant = bf_find_participant(step->ledger, id);
  if (!participant || !was || bf_text_equal(was, became) || !find_name(participant, became))
    return;
  note_change(participant, was, became);
  settle_name(step, participant);
}
