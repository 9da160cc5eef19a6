#include "private.h"

bool bf_map_with_past_notes(bf_mapped_reply *mapped, const bf_adapter *adapter, const bf_reply *reply,
                            bf_notes notes, bf_notes replaced, bf_error *error) {
  bf_notes past = notes;
  for (size_t reach = 0; reach < BF_COUNT(past.of); reach++) {
    past.of[reach] = json_copy(notes.of[reach]);
    json_object_update(past.of[reach], replaced.of[reach]);
  }
  bool done = bf_map_reply(mapped, adapter, reply, past, error);
  BF_EACH (note, mapped->notes)
    if (done && note->value && !json_object_get(replaced.of[note->reach], note->key))
      json_object_set(notes.of[note->reach], note->key, json_object_get(past.of[note->reach], note->key));
  for (size_t reach = 0; reach < BF_COUNT(past.of); reach++)
    json_decref(past.of[reach]);
  mapped->known = notes;
  return done;
}
