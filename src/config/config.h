/* Resolves the settings: flags override the environment, which overrides the file. */
#pragma once

#include "config/settings.h"

#define BF_DEFAULT_CONFIG_FILE "/etc/benchfeed/benchfeed.conf"

typedef struct {
  const bf_setting *setting;
  const char *value;
} bf_flag;

typedef struct {
  const char *name, *base_url;
} bf_known_source;

/* What the command line said. It must outlive the config, and is used again for a reload. */
typedef struct {
  const char *file;
  BF_LIST(bf_flag) flags;
  BF_LIST(bf_known_source) known_sources; /* the first is the default */
} bf_config_input;

typedef struct {
  const char *name;
  bf_settings settings; /* with a base URL, which ends in no slash */
  bool selected;        /* by --source, else by the file's sections, else as the default */
} bf_source_config;

typedef struct {
  bf_arena arena;
  bf_settings settings;
  const char *password;
  BF_LIST(bf_source_config) sources; /* every known one, in order */
} bf_config;

/* Free the config either way. */
BF_MUST_CHECK bool bf_config_load(bf_config *, const bf_config_input *, bf_error *);
/* For commands that send requests: refuses an unlimited rate to another host. */
BF_MUST_CHECK bool bf_config_check_rates(const bf_config *, bf_error *);
void bf_config_free(bf_config *);
