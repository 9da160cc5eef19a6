/* Sources of one's own. One needs no section: its name in --source is enough to import into it and to read
 * it. To be polled it needs a section, which says where its table is. */
#include "private.h"

#include <ctype.h>
#include <string.h>

bool bf_is_source_name(const char *name) {
  size_t size = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-");
  return !name[size] && isalnum((unsigned char)*name) && size <= 100;
}

bool bf_config_has_source(const bf_config *config, const char *name) {
  BF_EACH (source, config->sources)
    if (!source->lacks_section && bf_text_equal(source->name, name))
      return true;
  return false;
}

static void declare_names(bf_config *config, const bf_adapter *type, const char *names) {
  for (size_t size; names && *(names += strspn(names, ", ")); names += size) {
    size = strcspn(names, ", ");
    char *name = bf_lower_case(&config->arena, bf_arena_copy(&config->arena, names, size));
    bool is_known = false;
    BF_EACH (source, config->sources)
      is_known |= bf_text_equal(source->name, name);
    if (!is_known && bf_is_source_name(name))
      BF_PUSH(&config->arena, config->sources,
              (bf_source_config){name, .adapter = type, .lacks_section = true});
  }
}

void bf_declare_named_sources(bf_config *config, const bf_config_input *input) {
  const bf_adapter *type = bf_table_type(input->adapters);
  if (!type || input->for_polling)
    return;
  declare_names(config, type, getenv("BENCHFEED_SOURCE"));
  BF_EACH (flag, input->flags)
    if (flag->setting->type == BF_VALUE_NAMES)
      declare_names(config, type, flag->value);
}

bool bf_take_table_url(const bf_source_config *source, const bf_assignment *given, bf_settings *settings) {
  bool is_table_url = source && bf_is_table(source->adapter, &source->adapter->root) &&
                      given->setting->offset == offsetof(bf_settings, base_url) &&
                      bf_url_is_http(given->value);
  if (is_table_url)
    settings->base_url = given->value;
  return is_table_url;
}

/* A base-url for all sources is a mirror of the leaderboards, unless --source says that it is the table's. */
bool bf_leave_out_unpolled(bf_config *config, bf_source_config *source, bf_error *error) {
  if (!bf_is_table(source->adapter, &source->adapter->root))
    return true;
  bool has_own_url = false;
  BF_EACH (given, config->assignments)
    has_own_url |= given->only_for == source && given->setting->offset == offsetof(bf_settings, base_url);
  if (!config->settings.sources)
    source->selected &= has_own_url && source->settings.base_url;
  if (!source->selected || source->settings.base_url)
    return true;
  return BF_FAIL(error, BF_ERROR_USAGE,
                 "the source %s has no base-url to poll; `benchfeed import FILE --source %s` reads a file",
                 source->name, source->name);
}
