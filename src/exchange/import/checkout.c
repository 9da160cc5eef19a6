#include "private.h"

#include <string.h>
#include <sys/stat.h>

typedef struct {
  const bf_adapter *adapter;
  bool is_whole;
} checkout;

static bool is_among(const char *name, const char *const *names) {
  while (names && *names && strcmp(*names, name) != 0)
    names++;
  return names && *names;
}

static bool is_json_file(const FTSENT *entry) {
  const char *extensions = strchr(entry->fts_name, '.');
  return entry->fts_info == FTS_F && extensions && strcasestr(extensions, "json");
}

static bf_role role_of(const FTSENT *entry) {
  if (entry->fts_level == FTS_ROOTLEVEL)
    return BF_ORDINARY;
  if (entry->fts_name[0] == '.')
    return BF_PASSED_OVER;
  const checkout *top = entry->fts_parent->fts_pointer;
  if (!top && entry->fts_parent->fts_number != BF_BESIDE_CHECKOUT)
    return (bf_role)entry->fts_parent->fts_number;
  if (top && is_among(entry->fts_name, top->adapter->dataset->folders))
    return BF_IN_CHECKOUT;
  bool is_unread = top && (top->is_whole || is_among(entry->fts_name, top->adapter->dataset->unread_folders));
  return is_json_file(entry) || (entry->fts_info == FTS_D && !is_unread) ? BF_BESIDE_CHECKOUT
                                                                         : BF_PASSED_OVER;
}

bf_role bf_assign_role(FTSENT *entry) {
  entry->fts_number = role_of(entry);
  return (bf_role)entry->fts_number;
}

static bool has_folder(const FTSENT *entry, const char *name, bf_arena *arena) {
  struct stat status;
  return stat(bf_arena_format(arena, "%s/%s", entry->fts_path, name), &status) == 0 &&
         S_ISDIR(status.st_mode);
}

/* One such name alone proves nothing: people keep saved replies beside a folder of their own solutions. */
void bf_note_if_checkout(FTSENT *entry, const bf_sources *sources, bool has_revision, bf_arena *arena) {
  BF_EACH (source, *sources) {
    if (!source->adapter->dataset)
      continue;
    const char *const *names = source->adapter->dataset->folders;
    size_t count = 0, present = 0;
    for (; entry->fts_number != BF_IN_CHECKOUT && names[count]; count++)
      present += has_folder(entry, names[count], arena);
    if (present && (present == count || has_revision) && !entry->fts_pointer)
      entry->fts_pointer =
          bf_arena_copy(arena, &(checkout){source->adapter, present == count}, sizeof(checkout));
  }
}

const char *bf_path_in_checkout(const FTSENT *entry) {
  if (entry->fts_number != BF_IN_CHECKOUT)
    return NULL;
  const FTSENT *top = entry;
  while (!top->fts_parent->fts_pointer)
    top = top->fts_parent;
  return entry->fts_path + top->fts_pathlen - top->fts_namelen;
}
