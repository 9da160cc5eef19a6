/* The first half of an import: walks the paths and learns what each file is, before anything is stored. */
#include "private.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STANDARD_INPUT "/dev/stdin" /* only its name: opening that fails for a socket, or as another user */

enum { START_OF_A_PIPE = 1 << 19 }; /* as much as a file reader looks at */

/* ---- Checkouts ---- */

/* In a checkout of a source's repository, only some folders hold results. An entry's role is kept in its
 * fts_number, and a checkout's top folder has a `checkout` in its fts_pointer. */

typedef enum {
  ORDINARY,
  IN_CHECKOUT,     /* in one of the adapter's checkout_folders */
  BESIDE_CHECKOUT, /* JSON that may or may not belong to it */
  PASSED_OVER,
} entry_role;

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

static entry_role role_of(const FTSENT *entry) {
  if (entry->fts_level == FTS_ROOTLEVEL)
    return ORDINARY;
  if (entry->fts_name[0] == '.')
    return PASSED_OVER;
  const checkout *top = entry->fts_parent->fts_pointer;
  if (!top && entry->fts_parent->fts_number != BESIDE_CHECKOUT)
    return (entry_role)entry->fts_parent->fts_number;
  if (top && is_among(entry->fts_name, top->adapter->dataset->folders))
    return IN_CHECKOUT;
  bool is_unread = top && (top->is_whole || is_among(entry->fts_name, top->adapter->dataset->unread_folders));
  if (is_json_file(entry) || (entry->fts_info == FTS_D && !is_unread))
    return BESIDE_CHECKOUT;
  return PASSED_OVER;
}

static bool has_folder(const FTSENT *entry, const char *name, bf_arena *arena) {
  struct stat status;
  return stat(bf_arena_format(arena, "%s/%s", entry->fts_path, name), &status) == 0 &&
         S_ISDIR(status.st_mode);
}

/* One such folder alone does not make a checkout: people keep saved replies beside a folder of their own
 * solutions. */
static void note_if_checkout(FTSENT *entry, const bf_sources *sources, bool has_revision, bf_arena *arena) {
  BF_EACH (source, *sources) {
    bool is_own = source->adapter->configurable;
    if (!source->adapter->dataset || (is_own && !source->settings->sources))
      continue;
    const char *const *names = source->adapter->dataset->folders;
    size_t count = 0, present = 0;
    for (; entry->fts_number != IN_CHECKOUT && names[count]; count++)
      present += has_folder(entry, names[count], arena);
    if (present && (present == count || has_revision) && !entry->fts_pointer)
      entry->fts_pointer =
          bf_arena_copy(arena, &(checkout){source->adapter, present == count}, sizeof(checkout));
  }
}

static const char *path_in_checkout(const FTSENT *entry) {
  if (entry->fts_number != IN_CHECKOUT)
    return NULL;
  const FTSENT *top = entry;
  while (!top->fts_parent->fts_pointer)
    top = top->fts_parent;
  return entry->fts_path + top->fts_pathlen - top->fts_namelen;
}

/* ---- Files ---- */

static bf_unusable_file *set_aside(bf_scan *self, const char *path, const char *cause) {
  BF_PUSH(&self->arena, self->unusable,
          (bf_unusable_file){bf_text_valid_copy(&self->arena, path), bf_arena_text(&self->arena, cause)});
  return &self->unusable.items[self->unusable.count - 1];
}

/* The file itself is not resolved: a download cache links it to a nameless blob. */
static const char *absolute_path(bf_scan *self, const FTSENT *entry) {
  const char *name = basename(entry->fts_path);
  char *folder =
      realpath(bf_arena_format(&self->arena, "%.*s.", (int)(name - entry->fts_path), entry->fts_path), NULL);
  const char *path = bf_arena_format(&self->arena, "%s/%s", bf_text_or(folder, ""), name);
  free(folder);
  return bf_text_valid_copy(&self->arena, path);
}

static bf_file file_for_adapters(bf_scan *self, const FTSENT *entry) {
  const char *location = absolute_path(self, entry), *in_checkout = path_in_checkout(entry);
  const char *path = bf_text_valid_copy(&self->arena, bf_text_or(in_checkout, location));
  return (bf_file){path, .revision = self->revision, .location = location};
}

static bf_time date_of(const bf_scan *self, const struct stat *status) {
  if (self->fetched_at != BF_NONE)
    return self->fetched_at;
  bf_time now = bf_time_now();
  if (status->st_mtim.tv_sec > now / BF_SECOND)
    return now;
  return BF_MAX(status->st_mtim.tv_sec, 0) * BF_SECOND + status->st_mtim.tv_nsec / 1000;
}

/* Each source's own limit applies when the file is mapped. */
static size_t largest_file(const bf_scan *self) {
  size_t limit = 0;
  for (size_t i = 0; i < self->sources->count; i++)
    limit = BF_MAX(limit, (size_t)self->sources->items[i].settings->max_reply_size);
  return limit;
}

static const bf_file_reader *reader_of(const bf_input *input) {
  static const bf_file_reader *const readers[] = {&bf_snapshot_reader, &bf_catalog_reader};
  for (size_t i = 0; i < BF_COUNT(readers); i++)
    if (readers[i]->recognise(bf_input_open(input, BF_MAX_STREAM_SIZE)))
      return readers[i];
  return NULL;
}

static bool hand_over(bf_scan *self, const bf_file_reader *reader, const bf_found_file *file,
                      bf_error *error) {
  const bf_input *input = &file->input;
  if (input->pipe)
    bf_stream_refusing_bombs(input->pipe);
  if (!bf_input_spool(input, BF_MAX_STREAM_SIZE, error))
    return false;
  const char *path = input->path;
  if (input->piped)
    path = bf_spool_path(input->piped, &self->arena, error);
  if (path)
    BF_PUSH(&self->arena, self->handed,
            (bf_handed_file){reader, {path, file->shown, self->fetched_at, file->seen_at}, input->piped});
  return path;
}

static void add_content(bf_scan *self, bf_found_file file, const bf_content *content) {
  if (content->cause) {
    set_aside(self, file.shown, content->cause);
    return;
  }
  if (!file.is_dated && content->saved.fault) {
    set_aside(self, file.shown,
              bf_arena_format(&self->arena, "%s; give the time with --fetched-at", content->saved.fault));
    return;
  }
  if (!file.is_dated && content->saved.time != BF_NONE) {
    file.seen_at = content->saved.time;
    file.is_dated = true;
  }
  if (content->body.data) {
    bf_buffer inner = {0};
    bf_compress(content->body, &inner);
    file.inner.size = inner.size;
    file.inner.data = bf_buffer_finish(&inner, &self->arena);
  }
  file.source = content->source;
  file.task = bf_task_copy(&self->arena, &content->task);
  BF_PUSH(&self->arena, self->files, file);
}

static bool add_contents(bf_scan *self, bf_found_file file, bf_file offered, bool *needs_source,
                         bf_error *error) {
  bf_buffer body = {0};
  bf_contents contents = {self->sources};
  offered.is_for_named_source = self->sources->items->settings->sources;
  bool understood = bf_input_read(&file.input, self->sources, offered, largest_file(self), &body, error);
  offered.body = bf_buffer_bytes(&body);
  understood = understood && bf_contents_find(&contents, &offered, error);
  *needs_source = contents.needs_source;
  file.input.pipe = NULL;
  BF_EACH (content, contents.list)
    add_content(self, file, content);
  bf_arena_free(&contents.arena);
  bf_buffer_free(&body);
  return understood;
}

static bool add_file(bf_scan *self, const char *path, bf_file offered, const struct stat *status,
                     bf_error *usage_error) {
  bool is_standard_input = strcmp(path, "-") == 0;
  bf_found_file file = {{bf_arena_text(&self->arena, path)},
                        is_standard_input ? STANDARD_INPUT : bf_text_valid_copy(&self->arena, path),
                        .seen_at = date_of(self, status),
                        .is_dated = self->fetched_at != BF_NONE};
  if (is_standard_input || !S_ISREG(status->st_mode)) {
    file.input.piped = BF_NEW(&self->arena, bf_spool);
    file.input.pipe = bf_stream_of_file(path, BF_STREAM_BYTES, BF_MAX_STREAM_SIZE);
  }
  bf_error error;
  size_t before = self->files.count + self->handed.count;
  bool needs_source = false, understood = bf_input_spool(&file.input, START_OF_A_PIPE, &error);
  if (understood) {
    const bf_file_reader *reader = reader_of(&file.input);
    if (reader)
      understood = hand_over(self, reader, &file, &error);
    else
      understood = add_contents(self, file, offered, &needs_source, &error);
  }
  bf_stream_close(file.input.pipe);
  if (file.input.piped && self->files.count + self->handed.count == before)
    bf_spool_free(file.input.piped);
  if (!understood && error.kind == BF_ERROR_USAGE)
    return BF_FAIL(usage_error, BF_ERROR_USAGE, "%s: %s", file.shown, error.message);
  if (!understood)
    set_aside(self, file.shown, error.message)->needs_source = needs_source;
  return true;
}

/* ---- The walk ---- */

/* A checkout has other JSON too, so a file that no source knows is only a warning. */
static bool add_loose_file(bf_scan *self, const FTSENT *entry, bf_error *error) {
  size_t unusable = self->unusable.count;
  bool usable = add_file(self, entry->fts_path, file_for_adapters(self, entry), entry->fts_statp, error);
  for (; self->unusable.count > unusable; self->unusable.count--)
    BF_LOG(BF_WARN, "import.failed", BF_TEXT("url", self->unusable.items[self->unusable.count - 1].shown),
           BF_TEXT("error", self->unusable.items[self->unusable.count - 1].cause));
  return usable;
}

static bool add_entry(bf_scan *self, FTS *walk, FTSENT *entry, bf_error *error) {
  if (entry->fts_info == FTS_DP || entry->fts_info == FTS_DC)
    return true;
  entry_role role = role_of(entry);
  entry->fts_number = role;
  if (role == PASSED_OVER)
    fts_set(walk, entry, FTS_SKIP);
  else if (entry->fts_info == FTS_D)
    note_if_checkout(entry, self->sources, self->revision, &self->arena);
  else if (role == BESIDE_CHECKOUT)
    return add_loose_file(self, entry, error);
  else if (entry->fts_info == FTS_F || (entry->fts_info == FTS_DEFAULT && entry->fts_level == FTS_ROOTLEVEL))
    return add_file(self, entry->fts_path, file_for_adapters(self, entry), entry->fts_statp, error);
  else
    set_aside(self, entry->fts_path, entry->fts_errno ? strerror(entry->fts_errno) : "not a regular file");
  return true;
}

static size_t count_found(const bf_scan *self) {
  return self->files.count + self->handed.count + self->unusable.count;
}

bool bf_scan_add(bf_scan *self, const char *path, bf_error *error) {
  if (strcmp(path, "-") == 0) {
    struct stat status = {0};
    fstat(STDIN_FILENO, &status); /* reading it reports any fault */
    return add_file(self, path,
                    (bf_file){STANDARD_INPUT, .revision = self->revision, .location = STANDARD_INPUT},
                    &status, error);
  }
  char *roots[] = {bf_arena_text(&self->arena, path), NULL};
  FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, NULL);
  if (!walk) {
    set_aside(self, path, strerror(errno));
    return true;
  }
  bool usable = true;
  size_t before = count_found(self);
  bool is_tree = false;
  for (FTSENT *entry; usable && (entry = fts_read(walk));) {
    is_tree |= entry->fts_info == FTS_D;
    usable = add_entry(self, walk, entry, error) && bf_may_go_on(error);
  }
  fts_close(walk);
  if (is_tree && count_found(self) == before)
    set_aside(self, path, "the folder has nothing to import");
  return usable;
}
