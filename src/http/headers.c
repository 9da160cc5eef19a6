#include "private.h"

#include <stdlib.h>
#include <string.h>

/* Both headers are lists of members, each an item and then parameters. This is where one of those ends. */
static const char *end_of_part(const char *at) {
  for (; *at && *at != ',' && *at != ';'; at++) {
    const char *closer = *at == '"' ? strchr(at + 1, '"') : *at == '<' ? strchr(at, '>') : NULL;
    at = closer ? closer : at;
  }
  return at;
}

/* Where the value of a member's parameter starts, or NULL. */
static const char *parameter(const char *member, const char *name) {
  for (const char *at = end_of_part(member); *at == ';'; at = end_of_part(at)) {
    at += strspn(at, "; \t");
    if (strncasecmp(at, name, strlen(name)) == 0 && at[strlen(name)] == '=')
      return at + strlen(name) + 1;
  }
  return NULL;
}

static const char *next_member(const char *member) {
  const char *at = end_of_part(member);
  while (*at == ';')
    at = end_of_part(at + 1);
  return *at ? at + strspn(at, ", \t") : NULL;
}

int64_t bf_rate_limit_wait(const char *value) {
  int64_t longest = 0;
  for (const char *member = value; member; member = next_member(member)) {
    const char *left = parameter(member, "r"), *reset = parameter(member, "t");
    if (reset && (!left || strtoll(left, NULL, 10) <= 0))
      longest = BF_MAX(longest, strtoll(reset, NULL, 10));
  }
  return longest;
}

char *bf_next_link(const char *value) {
  for (const char *member = value; member; member = next_member(member)) {
    const char *relation = parameter(member, "rel");
    if (!relation || *member != '<')
      continue;
    relation += *relation == '"';
    if (strncasecmp(relation, "next", strlen("next")) == 0 && strchr("\";, ", relation[strlen("next")]))
      return strndup(member + 1, strcspn(member + 1, ">"));
  }
  return NULL;
}
