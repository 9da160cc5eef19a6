/* Resolves the settings: flags override the environment, which overrides the file. */
#include "base/stream.h"
#include "private.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
  bf_config *config;
  bf_error *error;
  const bf_adapter *const *adapters;
  bool for_polling;
} loader;

static void assign(loader *self, bf_assignment added) {
  BF_PUSH(&self->config->arena, self->config->assignments, added);
}

static bf_source_config *find_source(const loader *self, const char *name, size_t size) {
  bf_buffer known = {0};
  bf_source_config *found = NULL;
  BF_EACH (source, self->config->sources) {
    bf_buffer_format(&known, "%s%s", known.size ? ", " : "", source->name);
    if (strlen(source->name) == size && strncasecmp(source->name, name, size) == 0)
      found = source;
  }
  if (!found)
    bf_error_set(
        self->error, BF_ERROR_USAGE,
        "unknown source '%.*s'; the sources are %s. One of your own is named with letters, digits and "
        "hyphens; to configure or poll it, write a [source NAME] section with type = table",
        (int)size, name, bf_buffer_string(&known));
  bf_buffer_free(&known);
  return found;
}

static const char *section_name(bf_arena *arena, const char *header) {
  const char *name = header + strcspn(header, " \t");
  name += strspn(name, " \t\"'");
  return bf_arena_copy(arena, name, strcspn(name, "\"'"));
}

/* Adds the source that a section with `type` describes. Its adapter is made once all keys are read. */
static bool declare_source(const loader *self, const char *name, const char *type) {
  if (!bf_is_source_name(name))
    return BF_FAIL(self->error, BF_ERROR_USAGE,
                   "a source's name is up to 100 small letters, digits and hyphens");
  BF_EACH (source, self->config->sources)
    if (bf_text_equal(source->name, name))
      return BF_FAIL(self->error, BF_ERROR_USAGE, "the source %s already has a type", name);
  for (const bf_adapter *const *each = self->adapters; *each; each++) {
    if ((*each)->configurable && strcasecmp((*each)->name, type) == 0) {
      BF_PUSH(&self->config->arena, self->config->sources, (bf_source_config){name, .adapter = *each});
      return true;
    }
  }
  return BF_FAIL(self->error, BF_ERROR_USAGE, "unknown type of source '%.100s'", type);
}

/* Comes before any assignment to a source, since those point into the list. */
static bool declare_sources(const loader *self, const bf_ini *ini) {
  const char *header = "";
  BF_EACH (line, *ini) {
    if (line->section)
      header = line->section;
    bool is_type = line->key && line->value && strcasecmp(line->key, "type") == 0;
    if (is_type && strncasecmp(header, "source", strlen("source")) == 0 &&
        !declare_source(self, section_name(&self->config->arena, header), line->value)) {
      bf_error_wrap(self->error, "%s:%d", self->config->file, line->number);
      return false;
    }
  }
  return true;
}

/* False if the key is not one of the source's type. */
static bool take_own_key(bf_arena *arena, bf_source_config *source, const bf_ini_line *line) {
  if (!source->adapter->configurable)
    return false;
  for (const char *const *key = source->adapter->configurable->keys; *key; key++) {
    if (strcasecmp(*key, line->key) == 0) {
      bf_map_put(&source->own_values, arena, *key, bf_arena_text(arena, line->value));
      return true;
    }
  }
  return strcasecmp(line->key, "type") == 0;
}

/* The section that a line is in. Before the first, both are NULL. */
typedef struct {
  bf_source_config *source;
  bf_target *target;
} file_section;

static bool open_section(const loader *self, const char *header, const char *origin, file_section *section) {
  bf_config *config = self->config;
  size_t word = strcspn(header, " \t");
  const char *kind = bf_arena_copy(&config->arena, header, word);
  const char *name = section_name(&config->arena, header);
  *section = (file_section){0};
  if (strcasecmp(kind, "notify") == 0)
    section->target = bf_targets_add(&config->arena, &config->targets, name, origin, self->error);
  else if (strcasecmp(kind, "source") == 0)
    section->source = find_source(self, name, strlen(name));
  else
    bf_error_set(self->error, BF_ERROR_USAGE,
                 "unknown section [%.100s]; write [source NAME] or [notify NAME]", header);
  if (section->source)
    section->source->selected = section->source->is_in_file = true;
  if (section->target)
    config->target_names = config->target_names ? bf_arena_format(&config->arena, "%s,%s",
                                                                  config->target_names, section->target->name)
                                                : section->target->name;
  return section->source || section->target;
}

static bool add_file_line(loader *self, const bf_ini_line *line, const char *origin, file_section *section) {
  if (line->section)
    return open_section(self, line->section, origin, section);
  if (section->target)
    return bf_target_set(&self->config->arena, section->target, line->key, line->value, self->error);
  if (section->source && take_own_key(&self->config->arena, section->source, line))
    return true;
  const bf_setting *setting = bf_setting_find(line->key);
  /* A line that lost its key may be a URL with a password. */
  if (!setting)
    return BF_FAIL(self->error, BF_ERROR_USAGE, "unknown key '%.*s'",
                   (int)BF_MIN(strcspn(line->key, ":"), (size_t)100), line->key);
  if (section->source && !setting->per_source)
    return BF_FAIL(self->error, BF_ERROR_USAGE, "%s is for all sources: put it before the first section",
                   setting->key);
  assign(self, (bf_assignment){setting, line->value, origin, section->source, .is_in_file = true});
  return true;
}

static bool read_file(loader *self, const char *path, bf_buffer *text) {
  if (bf_read_text_file(path, BF_LARGEST_CONFIG_FILE, text, self->error))
    return true;
  bf_buffer_free(text);
  return BF_FAIL(self->error, BF_ERROR_USAGE, "cannot read %s: %s", path, self->error->message);
}

static bool parse_file(loader *self, bf_ini *ini) {
  bf_buffer text = {0};
  if (!read_file(self, self->config->file, &text))
    return false;
  bool parsed = bf_ini_parse(&self->config->arena, bf_buffer_bytes(&text), ini, self->error);
  bf_buffer_free(&text);
  if (!parsed)
    bf_error_wrap(self->error, "%s:%d", self->config->file, ini->items[ini->count - 1].number);
  return parsed;
}

static bool add_file(loader *self, const bf_ini *ini) {
  file_section section = {0};
  BF_EACH (line, *ini) {
    const char *origin = bf_arena_format(&self->config->arena, "%s:%d", self->config->file, line->number);
    if (!add_file_line(self, line, origin, &section)) {
      bf_error_wrap(self->error, "%s", origin);
      return false;
    }
  }
  return bf_targets_check(&self->config->targets, self->error);
}

static void add_environment(loader *self) {
  for (const bf_setting *setting = bf_setting_table; setting->key; setting++) {
    char *name = bf_arena_format(&self->config->arena, "BENCHFEED_%s", setting->key);
    for (char *at = name; *at; at++)
      *at = (char)(*at == '-' ? '_' : toupper((unsigned char)*at));
    if (bf_config_variable(name))
      assign(self, (bf_assignment){setting, bf_config_variable(name), name});
  }
}

static void add_flags(loader *self, const bf_config_input *input) {
  bf_arena *arena = &self->config->arena;
  const char *names = NULL;
  BF_EACH (flag, input->flags) {
    const char *value = flag->value;
    if (flag->setting->type == BF_VALUE_NAMES)
      value = names = names ? bf_arena_format(arena, "%s,%s", names, value) : value;
    assign(self, (bf_assignment){flag->setting, value, bf_arena_format(arena, "--%s", flag->setting->key)});
  }
}

static bool check_source_names(const loader *self, const char *names, bool select, bool is_in_file) {
  for (size_t size; *(names += strspn(names, ", ")); names += size) {
    size = strcspn(names, ", ");
    bf_source_config *source = find_source(self, names, size);
    if (!source)
      return false;
    source->selected |= select;
    source->is_in_file |= is_in_file;
  }
  return true;
}

static const char *without_last_slashes(bf_arena *arena, const char *url) {
  size_t size = url ? strlen(url) : 0;
  while (size > 0 && url[size - 1] == '/')
    size--;
  return url ? bf_arena_copy(arena, url, size) : NULL;
}

static bool resolve(const loader *self, const bf_source_config *source, bf_settings *settings) {
  BF_EACH (each, self->config->assignments) {
    if ((each->only_for && each->only_for != source) || bf_take_table_url(source, each, settings))
      continue;
    if (!bf_setting_parse(each->setting, each->value, settings, self->error) ||
        (each->setting->type == BF_VALUE_NAMES &&
         !check_source_names(self, each->value, false, each->is_in_file))) {
      bf_error_wrap(self->error, "%s", each->origin);
      return false;
    }
  }
  settings->public_url = without_last_slashes(&self->config->arena, settings->public_url);
  return true;
}

static bool resolve_sources(const loader *self) {
  bf_config *config = self->config;
  bool any_selected = false;
  BF_EACH (source, config->sources) {
    if (!resolve(self, source, &source->settings))
      return false;
    if (source->adapter->configurable)
      source->adapter =
          bf_adapter_make(&config->arena, source->adapter, source->name, &source->own_values, self->error);
    if (!source->adapter) {
      bf_error_wrap(self->error, "%s: [source %s]", config->file, source->name);
      return false;
    }
    const char *url = source->settings.base_url;
    url = url ? url : source->adapter->base_url;
    source->settings.base_url = without_last_slashes(&config->arena, url);
    source->selected &= !config->settings.sources;
  }
  if (config->settings.sources && !check_source_names(self, config->settings.sources, true, false))
    return false;
  BF_EACH (source, config->sources) {
    if (self->for_polling && !bf_leave_out_unpolled(config, source, self->error))
      return false;
    any_selected |= source->selected;
  }
  if (!any_selected && config->sources.count)
    config->sources.items[0].selected = true;
  return true;
}

const char *bf_config_secret_file(bf_arena *arena, const char *file, const char *credential) {
  const char *folder = bf_config_variable("CREDENTIALS_DIRECTORY");
  if (!folder || (file && access(file, R_OK) == 0))
    return file;
  const char *path = bf_arena_format(arena, "%s/%s", folder, credential);
  return access(path, F_OK) == 0 ? path : file;
}

static bool read_password_from(loader *self, const char *path) {
  bf_buffer text = {0};
  if (!path || !read_file(self, path, &text))
    return !path;
  bf_buffer_resize(&text, strcspn(bf_buffer_string(&text), "\r\n"));
  if (text.size) {
    self->config->password_file = path;
    self->config->password = bf_arena_text(&self->config->arena, text.data);
  }
  bf_buffer_free(&text);
  return true;
}

/* The units always get the credential. Where no file stands behind it, it is blank. */
static bool read_password(loader *self) {
  bf_config *config = self->config;
  const char *file = config->settings.password_file,
             *path = bf_config_secret_file(&config->arena, file, "database-password");
  return read_password_from(self, path) &&
         (config->password || path == file || read_password_from(self, file));
}

/* Another database setting means another login, to which password-file does not belong. */
static void use_login_of_pages(loader *self) {
  const bf_assignment *found = bf_config_assignment(self->config, NULL, bf_setting_find("serve-database"));
  bf_assignment database = found ? *found : (bf_assignment){0};
  if (database.value) {
    assign(self, (bf_assignment){bf_setting_find("database"), database.value, database.origin});
    assign(self, (bf_assignment){bf_setting_find("password-file"), "", database.origin});
  }
  if ((found = bf_config_assignment(self->config, NULL, bf_setting_find("serve-password-file"))))
    assign(self, (bf_assignment){bf_setting_find("password-file"), found->value, found->origin});
}

bool bf_config_load(bf_config *config, const bf_config_input *input, bf_error *error) {
  *config = (bf_config){0};
  loader self = {
      .config = config, .error = error, .adapters = input->adapters, .for_polling = input->for_polling};
  for (const bf_adapter *const *each = input->adapters; *each; each++)
    if (!(*each)->configurable)
      BF_PUSH(&config->arena, config->sources, (bf_source_config){(*each)->name, .adapter = *each});
  bf_ini ini = {0};
  config->file = bf_config_find_file(&config->arena, input);
  if (config->file && !(parse_file(&self, &ini) && declare_sources(&self, &ini)))
    return false;
  bf_declare_named_sources(config, input);
  for (const bf_setting *setting = bf_setting_table; setting->key; setting++)
    if (setting->fallback)
      assign(&self, (bf_assignment){setting, setting->fallback, "the default"});
  BF_EACH (source, config->sources) {
    const bf_polling *polling = source->adapter->polling;
    if (polling && polling->interval)
      assign(&self,
             (bf_assignment){bf_setting_find("interval"), polling->interval, "the source's default", source});
  }
  if (!add_file(&self, &ini))
    return false;
  add_environment(&self);
  if (input->for_pages)
    use_login_of_pages(&self);
  add_flags(&self, input);
  return resolve(&self, NULL, &config->settings) && resolve_sources(&self) &&
         bf_config_check_token_file(config, false, error) && read_password(&self);
}

bool bf_config_check_rates(const bf_config *config, bf_error *error) {
  BF_EACH (source, config->sources)
    if (source->selected && source->settings.rate == 0 && !bf_url_is_loopback(source->settings.base_url))
      return BF_FAIL(error, BF_ERROR_USAGE,
                     "rate 0 (unlimited) is allowed only with a base-url on loopback, and that of %s is not",
                     source->name);
  return true;
}

bool bf_config_check_token_file(const bf_config *config, bool of_selected, bf_error *error) {
  const bf_assignment *shared = bf_config_assignment(config, NULL, bf_setting_find("token-file"));
  const char *first = NULL;
  if (!shared)
    return true;
  BF_EACH (source, config->sources) {
    bool may_be_meant = (shared->is_in_file && source->is_in_file) || (of_selected && source->selected);
    if (may_be_meant && first)
      return BF_FAIL(
          error, BF_ERROR_USAGE,
          "%s: this token-file could be for %s or for %s; put token-file in the [source NAME] section of "
          "the source that the token is for",
          shared->origin, first, source->name);
    if (may_be_meant)
      first = source->name;
  }
  return true;
}

static bool check_ca_file(const char *path, bf_error *error) {
  return !path || access(path, R_OK) == 0 ||
         BF_FAIL(error, BF_ERROR_USAGE, "cannot read the ca-file %s: %s", path, strerror(errno));
}

bool bf_config_check_ca_files(const bf_config *config, bf_error *error) {
  BF_EACH (source, config->sources)
    if (source->selected && !check_ca_file(source->settings.ca_file, error))
      return false;
  return !config->targets.count || check_ca_file(config->settings.ca_file, error);
}

const bf_assignment *bf_config_assignment(const bf_config *config, const bf_source_config *source,
                                          const bf_setting *setting) {
  const bf_assignment *last = NULL;
  BF_EACH (each, config->assignments)
    if (each->setting == setting && (!each->only_for || each->only_for == source))
      last = each;
  return last && *last->value ? last : NULL;
}

void bf_config_free(bf_config *config) {
  bf_arena_free(&config->arena);
  *config = (bf_config){0};
}
