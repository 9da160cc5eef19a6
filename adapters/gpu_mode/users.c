/* Finds out whose a board's entries are, and which users' trends to read.
 *
 * A board names its users but has no ids, and a trend can only be requested by id. So /users is searched for
 * the names of new entries, and the trends of the users found show which entry is whose. */
#include "private.h"

#include <math.h>
#include <string.h>

/* ---- Searching by name ---- */

/* A search finds part of a name, and gives the first hundred. So names are looked for together, by the start
 * that they share, and are split by their next character where the reply is full. */
enum { FULL_REPLY = 100, LONGEST_SEARCH = 40 };

static const char *name_at(const json_t *names, size_t index) {
  return json_string_value(json_array_get(names, index));
}

/* In whole characters. */
static size_t shared_bytes(const char *a, const char *b) {
  size_t size = 0, limit = bf_text_prefix_characters(a, LONGEST_SEARCH);
  while (size < limit && a[size] == b[size])
    size++;
  return bf_text_prefix_bytes(a, size);
}

/* The server reads a backslash as an escape. Its wildcards only find more, and can stay. */
static const char *longest_piece_without_backslash(char *text) {
  const char *longest = "";
  for (const char *piece; (piece = strsep(&text, "\\"));)
    if (strlen(piece) > strlen(longest))
      longest = piece;
  return longest;
}

/* Takes the names, which are sorted. A user who has none is "". */
static void search(const gm_reply *in, json_t *names, const char *key, bool can_wait) {
  const char *first = name_at(names, 0);
  size_t size = shared_bytes(first, name_at(names, json_array_size(names) - 1));
  const char *text = longest_piece_without_backslash(bf_arena_copy(in->arena, first, size));
  gm_follow_on(in,
               (bf_task){.key = key,
                         .path = bf_arena_format(in->arena, "/users?q=%s&limit=%d",
                                                 bf_url_escape(in->arena, text, ""), FULL_REPLY),
                         .stage = GM_USERS,
                         .can_wait = can_wait},
               json_pack("{so sI}", "names", names, "shared", (json_int_t)size));
}

/* No search finds a user without a name, or one whose whole name is part of a hundred others. If they ever
 * held the record, that gives their id. */
static void follow_records(const gm_reply *in) {
  gm_follow(in->sink, in->board_id, (bf_task){.key = "/records", .path = "/fastest_trend", .stage = GM_TREND},
            NULL);
}

static void search_further(const gm_reply *in, const json_t *missing) {
  size_t shared = (size_t)bf_json_integer(in->context, "shared"), searches = 0;
  for (size_t i = 0; i < json_array_size(missing);) {
    const char *first = name_at(missing, i);
    if (shared_bytes(first, first) <= shared) {
      follow_records(in);
      i++;
      continue;
    }
    json_t *group = json_array();
    while (i < json_array_size(missing) && shared_bytes(first, name_at(missing, i)) > shared)
      json_array_append(group, json_array_get(missing, i++));
    search(in, group, bf_arena_format(in->arena, "/%zu", searches++), false);
  }
}

/* By name, the submissions that the board's changed entries count. */
static json_t *counts_by_name(const gm_reply *in) {
  json_t *counts = json_object(), *change;
  const char *key;
  json_object_foreach ((json_t *)bf_recall(in->sink, BF_THIS_SCOPE, "changes"), key, change) {
    const char *name = bf_json_text(change, "name");
    if (!name)
      continue;
    json_int_t sum = json_integer_value(json_object_get(counts, name)) + bf_json_integer(change, "count");
    json_object_set_new(counts, name, json_integer(BF_MIN(sum, BF_JSON_MAX_INTEGER)));
  }
  return counts;
}

bool gm_map_users(const gm_reply *in) {
  const json_t *users = bf_data_member(in->data, "users", JSON_ARRAY, in->error),
               *names = json_object_get(in->context, "names");
  if (!users)
    return false;
  gm_trends trends = {0};
  json_t *counts = counts_by_name(in), *found = json_object(), *missing = json_array();
  const char *last = NULL;
  BF_JSON_EACH (user, users) {
    const char *id = gm_user_id(in->arena, json_object_get(user, "user_id"));
    last = bf_json_text(user, "username");
    if (!last || (bf_text_equal(last, id) && bf_json_find_text(names, last) < 0))
      last = "";
    if (!id) {
      bf_reject_member(in->sink, in->reply->task->scope, user, "user_id", "a string of digits");
    } else if (bf_json_find_text(names, last) >= 0) {
      gm_trends_add(&trends, id, bf_json_integer(counts, last));
      json_object_set_new(found, last, json_true());
    }
  }
  /* The last name may go on beyond the reply. */
  BF_JSON_EACH (name, names)
    if (!json_object_get(found, json_string_value(name)) || bf_text_equal(last, json_string_value(name)))
      json_array_append(missing, name);
  gm_follow_trends(in, trends);
  if (json_array_size(users) >= FULL_REPLY)
    search_further(in, missing);
  json_decref(counts);
  json_decref(found);
  json_decref(missing);
  return true;
}

/* ---- What has changed on a board ---- */

/* A board is mapped again once its users' trends are read, and once more if a search followed. */
enum { LAST_ROUND = 2 };

typedef struct {
  const gm_reply *in;
  const gm_results *entries;
  json_t *users, *changed_users; /* sets */
  json_t *changes;               /* as the note */
} comparison;

/* Also those of saved trends, whose runs may have been deleted before any board was polled. */
static json_t *known_users(const gm_reply *in) {
  json_t *owners = bf_recall_all(in->sink, BF_THIS_SCOPE, GM_SUBMISSION_NOTE), *users = json_array();
  BF_JSON_EACH (owner, owners)
    bf_set_add(users, json_string_value(owner));
  json_decref(owners);
  BF_JSON_EACH (user, json_object_get(bf_recall(in->sink, BF_THIS_SCOPE, BF_MERGED_NOTE), "participants"))
    bf_set_add(users, json_string_value(user));
  return users;
}

static const json_t *entries_read_for(const gm_reply *in, const char *user_id) {
  return bf_recall(in->sink, BF_THIS_SCOPE, gm_user_note(in->arena, user_id));
}

static const char *name_of(const gm_result *entry) {
  return bf_text_or(entry->name, "");
}

static json_int_t count_of(const gm_result *entry) {
  return BF_MAX(bf_json_integer(entry->fields, "submission_count"), 0);
}

static void compare_entry(comparison *self, const gm_result *entry, json_t *present) {
  const char *key = gm_entry_key(self->in->arena, entry);
  json_int_t count = count_of(entry);
  json_object_set_new(present, key, json_true());
  if (entry->user_id) {
    if (bf_json_integer(entries_read_for(self->in, entry->user_id), key) == count)
      return;
    bf_set_add(self->changed_users, entry->user_id);
  }
  json_object_set_new(self->changes, key, json_pack("{ss sI}", "name", name_of(entry), "count", count));
}

static void compare(comparison *self) {
  json_t *present = json_object(), *count;
  const char *key;
  BF_EACH (entry, *self->entries)
    if (entry->submission != BF_NONE)
      compare_entry(self, entry, present);
  BF_JSON_EACH (user, self->users) {
    /* A user who is known from a merge or an import may have left since. */
    if (!entries_read_for(self->in, json_string_value(user)))
      bf_set_add(self->changed_users, json_string_value(user));
    json_object_foreach ((json_t *)entries_read_for(self->in, json_string_value(user)), key, count) {
      if (json_object_get(present, key))
        continue;
      json_object_set_new(self->changes, key, json_null());
      bf_set_add(self->changed_users, json_string_value(user));
    }
  }
  json_decref(present);
}

static bool has_changed(const comparison *self, const char *user_id) {
  return bf_json_find_text(self->changed_users, user_id) >= 0;
}

static bf_time next_look_for(const gm_reply *in, const char *user_id) {
  return gm_next_look(bf_recall(in->sink, BF_THIS_SCOPE, gm_unserved_note(in->arena, user_id)));
}

/* Changed users are read now, those whose run is awaited soonest at that time, and the rest in the sweep. */
static void follow_trends(const comparison *self) {
  const gm_reply *in = self->in;
  gm_trends counts = {0}, changed = {0}, awaited = {.can_wait = true, .waits_until = BF_NEVER},
            unchanged = {.can_wait = true};
  BF_EACH (entry, *self->entries)
    if (entry->user_id)
      gm_trends_add(&counts, entry->user_id, count_of(entry));
  BF_JSON_EACH (user, self->users)
    if (!has_changed(self, json_string_value(user)))
      awaited.waits_until = BF_MIN(awaited.waits_until, next_look_for(in, json_string_value(user)));
  BF_JSON_EACH (user, self->users) {
    const char *id = json_string_value(user);
    bf_time look = next_look_for(in, id);
    gm_trends *group = &unchanged;
    if (has_changed(self, id))
      group = &changed;
    else if (look != BF_NEVER && look <= BF_MAX(awaited.waits_until, in->reply->read_at))
      group = &awaited;
    gm_trends_add(group, id, bf_json_integer(counts.sizes, id));
  }
  gm_follow_trends(in, changed);
  gm_follow_trends(in, awaited);
  gm_follow_trends(in, unchanged);
  json_decref(counts.sizes);
}

/* Entries whose user is not known. */
typedef struct {
  size_t count;            /* not counting the unfound */
  json_t *names, *keys;    /* of those to search for */
  json_t *unfound, *again; /* as the note, and their names */
} unowned;

/* Most new entries are the new best of a known user, whose old entry is then gone. Their trends are read
 * anyway, so the first round searches only if there are more new entries than that explains. */
static bool trends_may_explain(const comparison *self, size_t unowned_count) {
  size_t gone = 0;
  const char *key;
  json_t *change;
  json_object_foreach (self->changes, key, change)
    gone += json_is_null(change);
  return unowned_count <= gone;
}

static unowned find_unowned(const comparison *self) {
  const gm_reply *in = self->in;
  const json_t *unfound = bf_recall(in->sink, BF_THIS_SCOPE, "unfound"),
               *searched = json_object_get(in->context, "searched");
  unowned found = {0, json_array(), json_object(), json_object(), json_array()};
  BF_EACH (entry, *self->entries) {
    if (entry->user_id || entry->submission == BF_NONE)
      continue;
    const char *key = gm_entry_key(in->arena, entry);
    const json_t *before = json_object_get(unfound, key);
    bool is_unfound = bf_json_integer(unfound, key) == count_of(entry) || json_object_get(searched, key);
    /* A search should find a user with a name, so a first miss may be a reply that lags behind. */
    if (is_unfound && (before || !entry->name))
      json_object_set_new(found.unfound, key, json_integer(count_of(entry)));
    else if (is_unfound || before)
      json_object_set_new(found.unfound, key, json_false());
    if (!is_unfound)
      json_object_set_new(found.keys, key, json_true());
    bf_set_add(is_unfound ? found.again : found.names, name_of(entry));
    found.count += !is_unfound;
  }
  return found;
}

/* Searches for their users. Returns whether the board waits for the answers. */
static bool follow_unowned(const comparison *self, int64_t round) {
  const gm_reply *in = self->in;
  unowned found = find_unowned(self);
  bool waits = found.count && round < LAST_ROUND, tries_again = !round && json_array_size(found.again);
  if (!round && trends_may_explain(self, found.count))
    json_object_clear(found.keys);
  else if (waits)
    search(in, json_deep_copy(found.names), "/users", false);
  if (tries_again)
    search(in, json_deep_copy(found.again), "/users", true);
  if (waits || tries_again)
    gm_follow(in->sink, in->board_id,
              (bf_task){.key = round ? "/again/again" : "/again",
                        .path = "",
                        .stage = GM_BOARD_AGAIN,
                        .can_wait = !waits,
                        .same_reply = waits},
              json_pack("{sI sO}", "round", (json_int_t)round + 1, "searched", found.keys));
  bf_remember(in->sink, BF_THIS_SCOPE, "unfound", found.unfound);
  json_decref(found.names);
  json_decref(found.keys);
  json_decref(found.again);
  return waits;
}

bool gm_follow_changes(const gm_reply *in, const gm_results *entries) {
  int64_t round = BF_MAX(bf_json_integer(in->context, "round"), 0);
  comparison self = {in, entries, known_users(in), json_array(), json_object()};
  compare(&self);
  /* A trend that has just failed is left to the next reading. */
  if (!round)
    follow_trends(&self);
  bool waits = follow_unowned(&self, round);
  bf_remember(in->sink, BF_THIS_SCOPE, "changes", self.changes);
  json_decref(self.users);
  json_decref(self.changed_users);
  return !waits;
}
