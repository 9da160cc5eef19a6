/* The adapter that BENCHFEED_FUZZ_SOURCE names, over a series of replies, so that later ones meet the notes
 * and contexts of earlier ones. Each reply is a path, a line break, a body and a form feed. One whose path
 * the adapter has asked for is mapped as polled, any other as an imported file. */
#include "adapter/core.h"
#include "fuzz.h"
#include "manifest/manifest.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

typedef struct {
  const bf_adapter *adapter;
  bf_arena arena;
  bf_map tasks; /* by path */
  bf_notes notes;
} crawl;

static const bf_adapter *chosen_adapter(void) {
  const bf_adapter *const *adapter = bf_adapters;
  while (*adapter && !bf_text_equal((*adapter)->name, getenv("BENCHFEED_FUZZ_SOURCE")))
    adapter++;
  require(*adapter, "BENCHFEED_FUZZ_SOURCE names a source");
  return *adapter;
}

static void check_manifest(bf_arena *arena, const bf_manifest *manifest) {
  if (!manifest)
    return;
  bf_error error;
  json_t *body = bf_json_read(bf_bytes_of(manifest->body), BF_JSON_STRICT, &error);
  require(bf_text_equal(bf_canonical_text(arena, body), manifest->body), "a manifest's body is canonical");
  require_utf8(manifest->metadata);
  json_decref(body);
}

/* What PostgreSQL would refuse. */
static void check_storable(bf_mapped_reply *mapped) {
  BF_EACH (manifest, mapped->manifests)
    check_manifest(&mapped->arena, *manifest);
  BF_EACH (row, mapped->rows) {
    check_manifest(&mapped->arena, row->run ? row->run->manifest : NULL);
    require(!row->run || row->row.observed_at != BF_NONE, "a run has a time");
    require_utf8(row->row.external_id);
    require_utf8(row->row.participant);
    require_utf8(row->objection);
  }
  BF_EACH (reject, mapped->rejects) {
    require_utf8(reject->item);
    require_utf8(reject->reason);
  }
  BF_EACH (shown, mapped->boards)
    BF_EACH (entry, shown->entries)
      require_utf8(entry->entry.participant);
  BF_EACH (defined, mapped->benchmarks) {
    json_t *facts = bf_json_read_text(defined->facts);
    require(bf_text_equal(bf_canonical_text(&mapped->arena, facts), defined->facts),
            "facts have no NUL, which jsonb refuses");
    json_decref(facts);
  }
}

static void ask_for(crawl *self, const bf_task *task) {
  bf_task copy = bf_task_copy(&self->arena, task);
  require_utf8(copy.key);
  require_utf8(copy.context);
  bf_map_put(&self->tasks, &self->arena, copy.path, bf_arena_copy(&self->arena, &copy, sizeof copy));
}

static void map(crawl *self, const bf_task *task, bf_bytes body, bool imported) {
  bf_mapped_reply mapped = {0};
  bf_error error = {0};
  if (bf_map_reply(&mapped, self->adapter, &(bf_reply){task, body, imported}, self->notes, &error)) {
    check_storable(&mapped);
    if (self->adapter->lists && mapped.listing && mapped.listing->range.from_at != BF_NONE)
      self->adapter->lists->older(&(bf_scope){.key = task->scope}, &mapped.listing->range, &mapped);
    BF_EACH (next, mapped.tasks)
      ask_for(self, next);
  } else {
    require(error.kind, "a failure has a cause");
  }
  bf_mapped_reply_free(&mapped);
}

static void import(crawl *self, const char *path, bf_bytes body) {
  bf_mapped_reply found = {0};
  bf_error error;
  bf_file file = {path, body, "0123456789abcdef0123456789abcdef01234567", path};
  if (bf_recognise(&found, self->adapter, &file, &error) && found.tasks.count)
    map(self, found.tasks.items, body, true);
  bf_mapped_reply_free(&found);
}

static void take_reply(crawl *self, const char *at, const char *end) {
  const char *line_end = memchr(at, '\n', (size_t)(end - at));
  if (!line_end)
    return;
  bf_buffer valid = {0};
  bf_text_add_valid(&valid, (bf_bytes){at, (size_t)(line_end - at)});
  const char *path = bf_buffer_finish(&valid, &self->arena);
  bf_bytes body = {line_end + 1, (size_t)(end - line_end - 1)};
  const bf_task *task = bf_map_get(&self->tasks, path);
  if (task)
    map(self, task, body, false);
  else
    import(self, path, body);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  crawl self = {.adapter = chosen_adapter(), .notes = {{json_object(), json_object()}}};
  ask_for(&self, &self.adapter->root);
  for (const char *at = (const char *)data, *end = at + size, *feed;
       (feed = memchr(at, '\f', (size_t)(end - at))); at = feed + 1)
    take_reply(&self, at, feed);
  json_decref(self.notes.of[BF_THIS_SCOPE]);
  json_decref(self.notes.of[BF_WHOLE_SOURCE]);
  bf_arena_free(&self.arena);
  return 0;
}

/* Most changes to bytes only break the syntax. So two times in three, a member gets an odd value instead, and
 * its own moves to an unknown key. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  static const char *const odd[] = {"null",
                                    "true",
                                    "false",
                                    "0",
                                    "-1",
                                    "0.5",
                                    "1e308",
                                    "5e-324",
                                    "NaN",
                                    "9007199254740991",
                                    "9223372036854775807",
                                    "\"\"",
                                    "\"7\"",
                                    "\"\\u0000\"",
                                    "\"é-_/ \"",
                                    "[]",
                                    "[null]",
                                    "[NaN]",
                                    "[[]]",
                                    "[\"\"]",
                                    "[{}]",
                                    "{}",
                                    "{\"\":{}}",
                                    "{\"a\":null}",
                                    "{\"a\":NaN}",
                                    "\"0001-01-01T00:00:00\"",
                                    "\"9999-12-31T23:59:59.999999\""};
  char member[64];
  size_t added = (size_t)snprintf(member, sizeof member, "%s,\"_\":", odd[seed / 3 % BF_COUNT(odd)]);
  size_t from = size ? seed / 3 / BF_COUNT(odd) % size : 0;
  uint8_t *colon = memmem(data + from, size - from, "\":", 2);
  if (seed % 3 == 0 || !colon || size + added > room)
    return LLVMFuzzerMutate(data, size, room);
  uint8_t *value = colon + 2;
  memmove(value + added, value, size - (size_t)(value - data));
  memcpy(value, member, added);
  return size + added;
}
