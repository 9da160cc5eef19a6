/* The shape of each kind of manifest, as data: schemas.c states it, and validate.c checks it. */
#pragma once

#include "manifest/manifest.h"

typedef enum {
  BF_RULE_TEXT,   /* at most `limit` characters, all from `alphabet` if that is set */
  BF_RULE_CHOICE, /* one of the space-separated words in `alphabet` */
  BF_RULE_DIGEST,
  BF_RULE_COMMIT,
  BF_RULE_INSTANT,
  BF_RULE_BOOLEAN,
  BF_RULE_INTEGER,   /* at least `minimum` */
  BF_RULE_NUMBER,    /* at least `minimum` */
  BF_RULE_DIMENSION, /* a size, or an axis name that follows `item` */
  BF_RULE_ARRAY,     /* at least `minimum` of `item` */
  BF_RULE_MAP,       /* identifiers to `item` */
  BF_RULE_OBJECT,    /* `members` and nothing else */
} bf_rule_type;

typedef struct bf_rule {
  bf_rule_type type;
  size_t limit;
  const char *first, *alphabet; /* the characters allowed in front, and anywhere */
  double minimum;
  const struct bf_rule *item;
  const struct bf_member_rule *members; /* ends with a NULL key */
} bf_rule;

typedef struct bf_member_rule {
  const char *key;
  const bf_rule *rule;
  bool required;
} bf_member_rule;

extern const bf_rule bf_identifier_rule;
extern const bf_rule *const bf_metadata_rule;
extern const bf_rule *const bf_spec_rules[BF_KIND_COUNT];
