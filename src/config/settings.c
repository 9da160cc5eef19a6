/* Every setting, in one table that serves flags, variables, the config file and --help. */
#include "config/config.h"

#include <ctype.h>
#include <libpq-fe.h>
#include <stdlib.h>
#include <string.h>

#define AT(member) offsetof(bf_settings, member)
#define LARGEST_SIZE (INT64_C(1) << 29)

/* clang-format off */
const bf_setting bf_setting_table[] = {
  {"database", "URL", NULL, "PostgreSQL URL or keyword string (default: libpq's, with the database benchfeed)",
   AT(database), BF_VALUE_DATABASE, BF_FOR_ALL, false},
  {"password-file", "FILE", NULL, "File with the database's password (default: the systemd credential database-password)",
   AT(password_file), BF_VALUE_TEXT, BF_FOR_ALL, false},
  {"source", "NAME", NULL, "Use only this source; may be repeated (default: the configured sources, else the first built in)",
   AT(sources), BF_VALUE_NAMES, BF_FOR_ALL, false},
  {"json", NULL, "false", "Print the result as one JSON document", AT(json), BF_VALUE_SWITCH, BF_FOR_ALL, false},
  {"log-format", "text|json", "text", "logfmt, or a JSON object per line", AT(log_format), BF_VALUE_CHOICE, BF_FOR_ALL, false},
  {"log-level", "debug|info|warn|error", "info", "The least that is logged", AT(log_level), BF_VALUE_CHOICE, BF_FOR_ALL, false},

  {"base-url", "URL", NULL, "Where the source's API is (default: the source's own)", AT(base_url), BF_VALUE_URL, BF_FOR_FETCHING, true},
  {"rate", "N", "5", "Requests a second; 0 is unlimited, and for loopback only", AT(rate), BF_VALUE_RATE, BF_FOR_FETCHING, true},
  {"timeout", "DURATION", "30s", "For a request, unless it brings 64 KiB a second, and for silence from the database (there at least 5s)",
   AT(timeout), BF_VALUE_DURATION, BF_FOR_FETCHING, true},
  {"retries", "N", "4", "Further tries of a request that failed", AT(retries), BF_VALUE_COUNT, BF_FOR_FETCHING, true},
  {"max-reply-size", "SIZE", "32MiB", "The largest reply, file or line of JSON Lines, also once decompressed", AT(max_reply_size), BF_VALUE_SIZE, BF_FOR_FETCHING, true},
  {"ca-file", "FILE", NULL, "Certificates to trust (default: as for curl)", AT(ca_file), BF_VALUE_TEXT, BF_FOR_FETCHING, true},
  {"token-file", "FILE", NULL, "File with a bearer token for the base URL's own host (default: the systemd credential token-SOURCE)",
   AT(token_file), BF_VALUE_TEXT, BF_FOR_FETCHING, true},
  {"keep-replies", "DURATION", "180d", "How long raw replies are kept for replay, or forever", AT(keep_replies), BF_VALUE_RETENTION,
   BF_FOR_FETCHING, true},

  {"interval", "DURATION", "60s", "Time between polls; a source may have its own default", AT(interval), BF_VALUE_DURATION, BF_FOR_DAEMON, true},
  {"sweep", "DURATION", "6h", "Time in which everything is read once, changed or not", AT(sweep), BF_VALUE_DURATION, BF_FOR_DAEMON, true},
  {"budget", "N", "10000", "Requests a day for second readings and the sweep", AT(budget), BF_VALUE_COUNT, BF_FOR_DAEMON, true},
  {"listen", "HOST:PORT", NULL, "Serve /metrics and /healthz there; a port alone means loopback", AT(listen), BF_VALUE_ADDRESS,
   BF_FOR_DAEMON, false},

  {"local-dir", "DIR", NULL, "Where `local start` keeps its data", AT(local_dir), BF_VALUE_TEXT, 0, false},
  {"serve-listen", "HOST:PORT", NULL, "Where serve listens, if listen is taken by the daemon", AT(serve_listen), BF_VALUE_ADDRESS, 0, false},
  {"serve-database", "URL", NULL, "The login of serve, in place of database", AT(serve_database), BF_VALUE_DATABASE, 0, false},
  {"serve-password-file", "FILE", NULL, "File with that login's password", AT(serve_password_file), BF_VALUE_TEXT, 0, false},
  {"server", "URL", NULL, "Ask this benchfeed serve, and not a database", AT(server), BF_VALUE_URL, BF_FOR_ASKING, false},
  {"report-url", "URL", NULL, "Where readers can report a problem with a run", AT(report_url), BF_VALUE_TEXT, BF_FOR_READERS, false},
  {"public-url", "URL", NULL, "Where the pages are served, for links to them", AT(public_url), BF_VALUE_URL, BF_FOR_READERS, false},
  {0},
};
/* clang-format on */

const bf_setting *bf_setting_find(const char *key) {
  return bf_setting_find_in(bf_setting_table, key);
}

const bf_setting *bf_setting_find_in(const bf_setting *table, const char *key) {
  for (const bf_setting *setting = table; setting->key; setting++) {
    size_t at = 0;
    while (key[at] && setting->key[at] == (key[at] == '_' ? '-' : tolower((unsigned char)key[at])))
      at++;
    if (!key[at] && !setting->key[at])
      return setting;
  }
  return NULL;
}

static bool parse_choice(const char *words, const char *text, int64_t *index) {
  text = strcasecmp(text, "warning") == 0 ? "warn" : text;
  for (*index = 0; *words; (*index)++) {
    size_t size = strcspn(words, "|");
    if (strlen(text) == size && strncasecmp(words, text, size) == 0)
      return true;
    words += size + (words[size] == '|');
  }
  return false;
}

static bool parse_switch(const char *text, bool *on) {
  int64_t index;
  bool known = parse_choice("false|true|no|yes|off|on|0|1", text, &index);
  *on = index % 2;
  return known;
}

static bool parse_size(const char *text, int64_t *size) {
  char *suffix;
  int64_t unit, count = strtoll(text, &suffix, 10);
  suffix += strspn(suffix, " ");
  if (!isdigit((unsigned char)*text) || !parse_choice("|b|b|k|kb|kib|m|mb|mib", suffix, &unit) ||
      count > LARGEST_SIZE)
    return false;
  *size = count << (unit / 3 * 10);
  return *size > 0 && *size <= LARGEST_SIZE;
}

static bool parse_rate(const char *text, double *rate) {
  char *end;
  *rate = strtod(text, &end);
  return end > text && !*end && !text[strspn(text, "0123456789.")] && (*rate == 0 || *rate >= 0.0001);
}

/* libpq's own messages quote the string, and so the password. An unescaped @ or / in a password would
 * turn its rest into a host or a database, which later errors name. */
static bool is_database(const char *text) {
  const char *authority = strstr(text, "://");
  if (!authority && !strchr(text, '='))
    return !strpbrk(text, "@:");
  PQconninfoOption *options = PQconninfoParse(text, NULL);
  bool valid = options != NULL;
  for (const PQconninfoOption *option = options; authority && option && option->keyword; option++) {
    bool is_place = !strcmp(option->keyword, "host") || !strcmp(option->keyword, "dbname") ||
                    !strcmp(option->keyword, "port");
    valid &= !(is_place && option->val && strchr(option->val + (*option->val == '@'), '@'));
  }
  PQconninfoFree(options);
  return valid;
}

/* Returns what was expected instead, or NULL. */
static const char *parse_value(const bf_setting *setting, const char *text, void *value) {
  bf_address address;
  switch (setting->type) {
  case BF_VALUE_CHOICE:
    return parse_choice(setting->placeholder, text, value) ? NULL : setting->placeholder;
  case BF_VALUE_SWITCH:
    return parse_switch(text, value) ? NULL : "true or false";
  case BF_VALUE_COUNT:
    return bf_text_to_integer(text, value) && *(int64_t *)value >= 0 && *(int64_t *)value <= INT32_MAX
               ? NULL
               : "a whole number, 0 or more";
  case BF_VALUE_SIZE:
    return parse_size(text, value) ? NULL : "a size such as 65536, 500KiB or 32MiB, at most 512MiB";
  case BF_VALUE_RATE:
    return parse_rate(text, value) ? NULL : "a number of requests a second, such as 5 or 0.5";
  case BF_VALUE_DURATION:
    return bf_duration_parse(text, value) && *(int64_t *)value >= BF_MILLISECOND
               ? NULL
               : "a duration above zero that ends in ms, s, m, h or d";
  case BF_VALUE_RETENTION:
    *(bf_duration *)value = BF_NEVER;
    return strcasecmp(text, "forever") == 0 || bf_duration_parse(text, value)
               ? NULL
               : "a duration such as 90d, or forever";
  default:
    break;
  }
  *(const char **)value = *text ? text : NULL;
  if (*text && setting->type == BF_VALUE_DATABASE && !is_database(text))
    return "a URL such as postgresql://user@host/benchfeed (with %40 for @ and %2F for / in a password) or "
           "keyword=value pairs";
  if (*text && setting->type == BF_VALUE_NAMES && !text[strspn(text, ", \t")])
    return "one name, or several between commas";
  if (*text && setting->type == BF_VALUE_URL && !bf_url_is_valid(text))
    return "an http:// or https:// URL without a query";
  return *text && setting->type == BF_VALUE_ADDRESS && !bf_address_parse(text, &address)
             ? "HOST:PORT or a port"
             : NULL;
}

bool bf_setting_parse(const bf_setting *setting, const char *text, void *settings, bf_error *error) {
  const char *expected = parse_value(setting, text, (char *)settings + setting->offset);
  if (!expected)
    return true;
  if (setting->type == BF_VALUE_DATABASE || strpbrk(text, "@="))
    return BF_FAIL(error, BF_ERROR_USAGE, "bad value for %s: expected %s", setting->key, expected);
  return BF_FAIL(error, BF_ERROR_USAGE, "bad value '%.200s' for %s: expected %s", text, setting->key,
                 expected);
}
