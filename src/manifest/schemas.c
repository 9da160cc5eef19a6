/* The part of KernelIndex's v1alpha1 schemas that adapters use. A member that is not here is refused, so
 * add it here, with the schema's limits, before an adapter writes it. */
#include "private.h"

#include <float.h>
#include <stdint.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

#define RULE(...) (&(const bf_rule){__VA_ARGS__})
#define TEXT(most) RULE(.type = BF_RULE_TEXT, .limit = (most))
#define WORD(most, front, rest)                                                                              \
  RULE(.type = BF_RULE_TEXT, .limit = (most), .first = (front), .alphabet = (rest))
#define CHOICE(words) RULE(.type = BF_RULE_CHOICE, .alphabet = (words))
#define INTEGER(least) RULE(.type = BF_RULE_INTEGER, .minimum = (least))
#define NUMBER(least) RULE(.type = BF_RULE_NUMBER, .minimum = (least))
#define ARRAY(least, of) RULE(.type = BF_RULE_ARRAY, .minimum = (least), .item = (of))
#define MAP(of) RULE(.type = BF_RULE_MAP, .item = (of))
#define OBJECT(...) RULE(.type = BF_RULE_OBJECT, .members = (const bf_member_rule[]){__VA_ARGS__, {0}})
#define MUST(key, rule)                                                                                      \
  { key, rule, true }
#define MAY(key, rule)                                                                                       \
  { key, rule, false }

#define ID (&bf_identifier_rule)
#define ANY (-DBL_MAX)
#define URL TEXT(2000)
#define SLUG WORD(100, LETTERS DIGITS, LETTERS DIGITS "-")
#define DIGEST RULE(.type = BF_RULE_DIGEST)
#define COMMIT RULE(.type = BF_RULE_COMMIT)
#define BOOLEAN RULE(.type = BF_RULE_BOOLEAN)
#define ARTIFACT OBJECT(MUST("uri", URL), MUST("digest", DIGEST))
#define EXPRESSION_CHARACTERS LETTERS DIGITS "_+-*%/() "

const bf_rule bf_identifier_rule = {BF_RULE_TEXT, .limit = SIZE_MAX, .first = LETTERS,
                                    .alphabet = LETTERS DIGITS "_"};

/* clang-format off */
const bf_rule *const bf_metadata_rule = OBJECT(
    MUST("name", WORD(200, LETTERS DIGITS, LETTERS DIGITS "._-")),
    MAY("title", TEXT(200)),
    MAY("description", TEXT(2000)),
    MAY("labels", MAP(TEXT(200))),
    MAY("authors", ARRAY(0, OBJECT(MAY("name", TEXT(200)), MAY("github", TEXT(100))))),
    MAY("sourceRefs", ARRAY(0, OBJECT(MUST("url", URL)))));

#define ARGUMENTS ARRAY(1, OBJECT( \
    MUST("name", ID), \
    MAY("tensor", OBJECT(MUST("shape", ARRAY(1, RULE(.type = BF_RULE_DIMENSION, .item = ID))), MUST("dtype", ID))), \
    MAY("scalar", OBJECT(MUST("dtype", ID)))))

const bf_rule *const bf_spec_rules[BF_KIND_COUNT] = {
  [BF_SOFTWARE_PROJECT] = OBJECT(
    MUST("name", TEXT(200)),
    MAY("kind", CHOICE("library individual vendor")),
    MAY("repository", URL),
    MAY("homepage", URL),
    MAY("host", OBJECT(MUST("kind", CHOICE("github huggingface gitlab other")), MUST("id", TEXT(200))))),

  [BF_OPERATION_SPEC] = OBJECT(
    MUST("family", SLUG),
    MUST("axes", MAP(OBJECT(
      MUST("role", CHOICE("variable constant derived")),
      MUST("type", CHOICE("integer")),
      MAY("value", INTEGER(ANY)),
      MAY("expression", WORD(200, EXPRESSION_CHARACTERS, EXPRESSION_CHARACTERS))))),
    MUST("inputs", ARGUMENTS),
    MUST("outputs", ARGUMENTS),
    MUST("semantics", OBJECT(
      MUST("mutation", CHOICE("none in_place destination")),
      MUST("determinism", CHOICE("deterministic nondeterministic unspecified")))),
    MAY("reference", OBJECT(MUST("language", ID), MAY("artifact", ARTIFACT)))),

  [BF_WORKLOAD_CASE] = OBJECT(
    MUST("operationSpecDigest", DIGEST),
    MUST("axes", MAP(INTEGER(ANY))),
    MUST("tensors", MAP(OBJECT(
      MUST("shape", ARRAY(1, INTEGER(0))),
      MUST("dtype", ID),
      MAY("data", OBJECT(MUST("generator", ID), MAY("seed", INTEGER(0))))))),
    MAY("scalars", MAP(OBJECT(MUST("dtype", ID), MUST("value", NUMBER(ANY))))),
    MUST("correctness", OBJECT(
      MUST("comparator", ID),
      MAY("maxAbsoluteError", NUMBER(0)),
      MAY("maxRelativeError", NUMBER(0))))),

  [BF_WORKLOAD_SUITE] = OBJECT(
    MUST("operationSpecDigest", DIGEST),
    MUST("cases", ARRAY(1, OBJECT(MUST("externalId", TEXT(200)), MUST("axes", MAP(INTEGER(ANY)))))),
    MUST("correctness", OBJECT(MUST("comparator", ID), MAY("description", TEXT(500)))),
    MUST("aggregation", OBJECT(MUST("metric", ID), MUST("statistic", ID)))),

  [BF_IMPLEMENTATION_REVISION] = OBJECT(
    MUST("projectRevision", OBJECT(MAY("repository", URL), MAY("commit", COMMIT), MAY("version", TEXT(100)))),
    MUST("operation", OBJECT(MUST("specDigest", DIGEST))),
    MUST("callable", OBJECT(MUST("language", ID), MAY("path", TEXT(500)), MAY("symbol", TEXT(200)))),
    MUST("support", OBJECT(
      MUST("hardwareArchitectures", ARRAY(0, ID)),
      MAY("productsTested", ARRAY(0, TEXT(100))),
      MUST("dtypes", ARRAY(0, ID)))),
    MAY("source", OBJECT(MUST("contentDigest", DIGEST), MAY("fileName", TEXT(200)), MAY("sizeBytes", INTEGER(1)))),
    MUST("licensing", OBJECT(MAY("declared", TEXT(200)), MAY("concluded", TEXT(200))))),

  [BF_BENCHMARK_PROTOCOL] = OBJECT(
    MUST("harness", OBJECT(
      MUST("name", TEXT(200)), MAY("version", TEXT(100)), MAY("repository", URL), MAY("commit", COMMIT))),
    MUST("measurement", OBJECT(
      MUST("timer", ID),
      MUST("primaryStatistic", ID),
      MAY("compileIncluded", BOOLEAN),
      MAY("warmupIterations", INTEGER(0)),
      MAY("measuredIterations", INTEGER(1)))),
    MAY("correctness", OBJECT(MUST("reference", TEXT(500)), MUST("comparator", ID))),
    MAY("comparability", OBJECT(MUST("family", ID), MAY("notes", TEXT(1000))))),

  [BF_EXECUTION_ENVIRONMENT] = OBJECT(
    MUST("hardware", OBJECT(
      MUST("vendor", ID), MUST("product", TEXT(200)), MUST("architecture", ID),
      MAY("formFactor", TEXT(100)))),
    MUST("software", OBJECT(
      MAY("driver", TEXT(100)),
      MAY("cudaToolkit", TEXT(100)),
      MAY("framework", OBJECT(MUST("name", ID), MUST("version", TEXT(100)))),
      MAY("libraries", MAP(TEXT(100)))))),

  [BF_BENCHMARK_RUN] = OBJECT(
    MUST("implementationDigest", DIGEST),
    MUST("workloadDigest", DIGEST),
    MUST("protocolDigest", DIGEST),
    MUST("environmentDigest", DIGEST),
    MUST("status", CHOICE("passed incorrect_shape incorrect_dtype incorrect_numerical compile_error runtime_error "
                          "timeout resource_exceeded invalid_reference policy_violation suspected_reward_hack "
                          "incomplete_evidence revoked")),
    MAY("correctness", OBJECT(
      MUST("comparator", ID),
      MAY("maximumAbsoluteError", NUMBER(0)),
      MAY("maximumRelativeError", NUMBER(0)))),
    MAY("timing", OBJECT(
      MUST("primaryStatistic", ID),
      MAY("samples", INTEGER(1)),
      MUST("latencyNs", OBJECT(MAY("mean", INTEGER(0)), MAY("median", INTEGER(0)), MAY("minimum", INTEGER(0)),
                               MAY("maximum", INTEGER(0)), MAY("p05", INTEGER(0)), MAY("p95", INTEGER(0)))))),
    MAY("sourceNative", OBJECT(
      MUST("source", SLUG),
      MAY("benchmark", TEXT(200)),
      MAY("externalId", TEXT(500)),
      MAY("metrics", MAP(NUMBER(ANY))))),
    MAY("evidence", OBJECT(MAY("logs", ARTIFACT))),
    MUST("observedAt", RULE(.type = BF_RULE_INSTANT))),
};
/* clang-format on */
