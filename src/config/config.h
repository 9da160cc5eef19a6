/* The configuration: settings from flags, variables and a file, for the program and for each source. */
#pragma once

#include "adapter/core.h"
#include "base/base.h"

#include <stdbool.h>

/* ---- settings.c ---- */

typedef struct {
  const char *database, *password_file, *serve_database, *serve_password_file;
  const char *local_dir;
  const char *server;
  const char *sources; /* names, separated by commas */
  int64_t log_format, log_level;
  bool json;
  const char *listen, *serve_listen, *report_url;
  const char *public_url; /* ends in no slash */

  /* A source's own section may set these. */
  const char *base_url, *ca_file, *token_file;
  const char *token; /* once bf_config_read_tokens has run */
  double rate;
  bf_duration timeout, interval, sweep, keep_replies;
  int64_t retries, budget, max_reply_size;
} bf_settings;

typedef enum {
  BF_VALUE_TEXT,
  BF_VALUE_DATABASE,
  BF_VALUE_URL,
  BF_VALUE_ADDRESS,
  BF_VALUE_NAMES,
  BF_VALUE_CHOICE,
  BF_VALUE_SWITCH,
  BF_VALUE_COUNT,
  BF_VALUE_SIZE,
  BF_VALUE_RATE,
  BF_VALUE_DURATION,
  BF_VALUE_RETENTION,
} bf_value_type;

/* Which commands have the setting as a flag. */
typedef enum {
  BF_FOR_ALL = 1,
  BF_FOR_FETCHING = 2,
  BF_FOR_DAEMON = 4,
  BF_FOR_READERS = 8,
  BF_FOR_PAGES = 16,
  BF_FOR_ASKING = 32,
} bf_audience;

typedef struct {
  const char *key;
  const char *placeholder; /* for a choice, its words with | between them */
  const char *fallback, *help;
  size_t offset;
  bf_value_type type;
  bf_audience audience;
  bool per_source;
} bf_setting;

/* Ends with a NULL key. */
extern const bf_setting bf_setting_table[];

/* Letter case does not count, and `_` is as good as `-`. */
const bf_setting *bf_setting_find(const char *key);
const bf_setting *bf_setting_find_in(const bf_setting *table, const char *key);
/* `settings` is the struct that the setting's table describes. Text is borrowed. An error never repeats a
 * value that may hold a password. */
BF_MUST_CHECK bool bf_setting_parse(const bf_setting *, const char *text, void *settings, bf_error *);

/* ---- target.c ---- */

typedef enum { BF_TARGET_JSON, BF_TARGET_SLACK, BF_TARGET_DISCORD } bf_target_format;

/* The files that it names are read only by the commands that post: others may lack the right to. */
typedef struct {
  const char *name;   /* in lower case */
  const char *origin; /* the section's file and line */
  const char *url, *url_file, *secret_file;
  int64_t format;
  const char *source, *user, *benchmark;
  const char *kinds; /* between commas, without spaces */
  bool only_passed;
} bf_target;

typedef BF_LIST(bf_target) bf_targets;

/* No error of these repeats what may be a URL. */

/* Adds a target, which is valid until the next one is added. NULL on an error. */
bf_target *bf_targets_add(bf_arena *, bf_targets *, const char *name, const char *origin, bf_error *);
BF_MUST_CHECK bool bf_target_set(bf_arena *, bf_target *, const char *key, const char *value, bf_error *);
/* Whether the keys of each go together. */
BF_MUST_CHECK bool bf_targets_check(const bf_targets *, bf_error *);

/* ---- config.c ---- */

typedef struct {
  const bf_setting *setting;
  const char *value;
} bf_flag;

/* What the command line said. It must outlive the config, and is used again for a reload. */
typedef struct {
  const char *file;
  BF_LIST(bf_flag) flags;
  const bf_adapter *const *adapters; /* as bf_adapters */
  bool for_pages;                    /* serve-database and serve-password-file override all but flags */
  bool only_own_file;                /* read bf_config_own_file if it exists, and never the system's */
  bool for_polling;
} bf_config_input;

typedef struct {
  const char *name;
  bf_settings settings; /* with a base URL, which ends in no slash */
  bool selected;        /* by --source, else by the file's sections, else as the default */
  bool is_in_file;      /* it has a section, or the file's `source` names it */
  const bf_adapter *adapter;
  bf_map own_values;        /* of the keys that a configurable adapter has */
  const char *token_origin; /* the file or the variable, once a token has been read */
  bool lacks_section;       /* only --source names it, so it is a table or a mistake */
} bf_source_config;

/* One value, and where it came from. */
typedef struct {
  const bf_setting *setting;
  const char *value, *origin;
  const bf_source_config *only_for;
  bool is_in_file;
} bf_assignment;

typedef struct {
  bf_arena arena;
  const char *file;                   /* NULL if there is none */
  BF_LIST(bf_assignment) assignments; /* later ones win */
  bf_settings settings;
  const char *password, *password_file; /* the latter is where it was read */
  BF_LIST(bf_source_config) sources;    /* every known one, in order */
  bf_targets targets;
  const char *target_names; /* between commas; NULL without any */
} bf_config;

/* Free the config either way. */
BF_MUST_CHECK bool bf_config_load(bf_config *, const bf_config_input *, bf_error *);
/* Whether a source of one's own may have that name. */
bool bf_is_source_name(const char *);
/* Whether it is built in or has a section. Only the database knows the others. */
bool bf_config_has_source(const bf_config *, const char *name);
/* For commands that send requests: refuses an unlimited rate to another host. */
BF_MUST_CHECK bool bf_config_check_rates(const bf_config *, bf_error *);
/* Whether the certificates for the selected sources and the targets can be read. */
BF_MUST_CHECK bool bf_config_check_ca_files(const bf_config *, bf_error *);
/* The one in force for a source, or with NULL for all. NULL if the setting has no value. */
const bf_assignment *bf_config_assignment(const bf_config *, const bf_source_config *, const bf_setting *);
/* `file`, unless it is NULL or cannot be read and this process has that systemd credential: then its path. So
 * one setting serves both root and the units. */
const char *bf_config_secret_file(bf_arena *, const char *file, const char *credential);
void bf_config_free(bf_config *);

/* ---- file.c ---- */

#define BF_SYSTEM_CONFIG_FILE "/etc/benchfeed/benchfeed.conf"
#define BF_DEFAULT_CONFIG_FILES "$XDG_CONFIG_HOME/benchfeed/benchfeed.conf, else " BF_SYSTEM_CONFIG_FILE

/* benchfeed's folder below an XDG variable, or below that variable's default in the home. */
const char *bf_user_folder(bf_arena *, const char *variable, const char *below_home);
/* The file that --config or BENCHFEED_CONFIG names, else the user's. It need not exist. */
const char *bf_config_own_file(bf_arena *, const bf_config_input *);
/* Sets these keys in the file, which it creates if need be, and keeps all other lines. */
BF_MUST_CHECK bool bf_config_record(const char *path, const bf_flag *values, size_t count, bf_error *);

/* ---- address.c ---- */

typedef struct {
  char host[256];
  char port[6];
} bf_address;

/* HOST:PORT, [IPv6]:PORT, or a port alone for loopback. */
bool bf_address_parse(const char *text, bf_address *);

bool bf_url_is_http(const char *url);
/* The same, and a path can be appended to it. */
bool bf_url_is_valid(const char *url);
bool bf_url_is_loopback(const char *url);
/* The URL without its user, its password and its query. */
const char *bf_url_for_display(bf_arena *, const char *url);

/* ---- token.c ---- */

/* The sources' bearer tokens. Only the commands that send requests read them. */

/* Of each selected source: from token-file, else the credential token-SOURCE, else the source's own variable.
 * An error never quotes a token. */
BF_MUST_CHECK bool bf_config_read_tokens(bf_config *, bf_error *);
