/* Which configuration file is read, and how `local start` adds its settings to the user's. */
#include "base/stream.h"
#include "private.h"

#include <errno.h>
#include <libgen.h>
#include <pwd.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *bf_config_variable(const char *name) {
  const char *value = getenv(name);
  if (!value || !*value)
    return NULL;
  return value;
}

/* The XDG specification says to ignore a relative path. */
const char *bf_user_folder(bf_arena *arena, const char *variable, const char *below_home) {
  const char *base = bf_config_variable(variable), *home = bf_config_variable("HOME");
  if (base && *base == '/')
    return bf_arena_format(arena, "%s/benchfeed", base);
  if (!home) {
    const struct passwd *user = getpwuid(getuid());
    home = user ? user->pw_dir : "/nonexistent";
  }
  return bf_arena_format(arena, "%s/%s/benchfeed", home, below_home);
}

static const char *named_file(const bf_config_input *input) {
  return bf_text_or(input->file, bf_config_variable("BENCHFEED_CONFIG"));
}

const char *bf_config_own_file(bf_arena *arena, const bf_config_input *input) {
  if (named_file(input))
    return named_file(input);
  return bf_arena_format(arena, "%s/benchfeed.conf", bf_user_folder(arena, "XDG_CONFIG_HOME", ".config"));
}

/* A home that cannot be entered is normal for a service, and after `su`. /etc must be readable. */
const char *bf_config_find_file(bf_arena *arena, const bf_config_input *input) {
  const char *own = bf_config_own_file(arena, input);
  if (access(own, F_OK) == 0)
    return own;
  if (input->only_own_file)
    return NULL;
  if (named_file(input))
    return own;
  if (access(BF_SYSTEM_CONFIG_FILE, F_OK) == 0 || errno != ENOENT)
    return BF_SYSTEM_CONFIG_FILE;
  return NULL;
}

/* ---- Recording ---- */

static bool is_replaced(const bf_ini *ini, int number, const bf_flag *values, size_t count) {
  BF_EACH (line, *ini)
    for (size_t i = 0; line->number == number && line->key && i < count; i++)
      if (bf_setting_find(line->key) == values[i].setting)
        return true;
  return false;
}

/* The new lines go first, where they are above every section, and end as the file's own lines do. */
static void rewrite(const char *old, const bf_ini *ini, const bf_flag *values, size_t count, bf_buffer *out) {
  const char *newline = strstr(old, "\r\n") ? "\r\n" : "\n";
  for (size_t i = 0; i < count; i++) {
    const char *value = values[i].value;
    const char *quote = strpbrk(value, " \t'") ? "\"" : "";
    bf_buffer_format(out, "%s = %s%s%s%s", values[i].setting->key, quote, value, quote, newline);
  }
  for (int number = 1; *old; number++) {
    size_t size = strcspn(old, "\r\n");
    if (bf_text_starts_with(old + size, "\r\n"))
      size++;
    if (old[size])
      size++;
    if (!is_replaced(ini, number, values, count))
      bf_buffer_add(out, old, size);
    old += size;
  }
}

static bool save(const char *path, bf_bytes text, bf_error *error) {
  bf_draft draft;
  bool saved = bf_draft_open(&draft, path, S_IRUSR | S_IWUSR, error) && bf_draft_write(&draft, text, error) &&
               bf_draft_finish(&draft, error);
  bf_draft_close(&draft);
  return saved;
}

bool bf_config_record(const char *path, const bf_flag *values, size_t count, bf_error *error) {
  bf_arena arena = {0};
  bf_buffer old = {0}, new = {0};
  bf_ini ini = {0};
  bool done;
  if (access(path, F_OK) == 0)
    done = bf_read_text_file(path, BF_LARGEST_CONFIG_FILE, &old, error) &&
           bf_ini_parse(&arena, bf_buffer_bytes(&old), &ini, error);
  else
    done = bf_make_private_folder(dirname(bf_arena_text(&arena, path)), error);
  if (done) {
    rewrite(bf_buffer_string(&old), &ini, values, count, &new);
    done = save(path, bf_buffer_bytes(&new), error);
  }
  bf_buffer_free(&old);
  bf_buffer_free(&new);
  bf_arena_free(&arena);
  return done;
}
