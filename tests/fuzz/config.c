/* The config file's lines, and each value as every setting. Nothing is opened or connected to. */
#include "config/config.h"
#include "config/private.h"
#include "fuzz.h"

static void parse_as_every_setting(bf_arena *arena, const char *value) {
  for (const bf_setting *setting = bf_setting_table; setting->key; setting++) {
    bf_settings settings = {0};
    bf_error error = {0};
    require(bf_setting_parse(setting, value, &settings, &error) || error.kind == BF_ERROR_USAGE,
            "a bad value is a usage error");
    require_utf8(error.message);
    if (settings.base_url && bf_url_is_loopback(settings.base_url))
      require(strlen(bf_url_for_display(arena, value)) <= strlen(value), "display only leaves out");
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  bf_arena arena = {0};
  bf_ini ini = {0};
  bf_error error;
  require(bf_ini_parse(&arena, (bf_bytes){(const char *)data, size}, &ini, &error) || ini.count,
          "a failure names its line");
  BF_EACH (line, ini) {
    if (!line->value)
      continue;
    const bf_setting *setting = bf_setting_find(line->key);
    require(!setting || strlen(setting->key) == strlen(line->key), "only a whole key names a setting");
    parse_as_every_setting(&arena, line->value);
    require(bf_target_set(&arena, &(bf_target){0}, line->key, line->value, &error) ||
                error.kind == BF_ERROR_USAGE,
            "a bad line of a target is a usage error");
  }
  bf_arena_free(&arena);
  return 0;
}
