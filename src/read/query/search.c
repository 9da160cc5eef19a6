/* The search: from what a reader typed to benchmarks, solutions, participants and runs. Each word becomes a
 * condition on the index of schema/45_search.sql, which also says what a term is. */
#include "adapter/gpus.h"
#include "private.h"

#include <ctype.h>
#include <string.h>

enum {
  LONGEST_SEARCH = 300,
  SHORTEST_DIGEST_LISTED = 8,
  SHORTEST_ENDING = 4, /* GEMM also finds hgemm, but MM does not find comm */
};

/* ---- The words of the field ---- */

typedef enum { OPERATION, DTYPE, FILLER } word_kind;

typedef struct {
  word_kind kind;
  const char *synonyms; /* each finds the others */
  const char *kinds;    /* the synonyms find these too, but not the other way round */
} meaning;

/* These match whole words only, so GEMM does not find gemma. Two words may be typed for one, as in "matrix
 * multiplication". */
static const meaning vocabulary[] = {
    {OPERATION, "ATTENTION ATTN FLASHATTENTION FLASHATTN", "GQA MLA MHA MQA FMHA SDPA"},
    {OPERATION, "GQA GROUPEDQUERY"},
    {OPERATION, "MLA LATENTATTENTION"},
    {OPERATION, "GEMM MATMUL MM MATRIXMULTIPLICATION MATRIXMULTIPLY", "BMM"},
    {OPERATION, "CONV CONVOLUTION"},
    {OPERATION, "NORM NORMALIZATION NORMALISATION"},
    {OPERATION, "ROPE ROTARY"},
    {OPERATION, "MOE MIXTURE"},
    {OPERATION, "MLP FFN FEEDFORWARD"},
    {OPERATION, "SSM STATESPACE", "MAMBA"},
    {OPERATION, "QUANT QUANTIZATION QUANTISATION QUANTIZED"},
    {OPERATION, "FORWARD FWD"},
    {OPERATION, "BACKWARD BWD"},
    {DTYPE, "FP64 F64 FLOAT64"},
    {DTYPE, "FP32 F32 FLOAT32", "TF32"},
    {DTYPE, "FP16 F16 FLOAT16 HALF"},
    {DTYPE, "BF16 BFLOAT16 BFLOAT"},
    {DTYPE, "FP8 F8 FLOAT8", "E4M3 E5M2 MXFP8"},
    {DTYPE, "FP4 F4 FLOAT4", "E2M1 NVFP4 MXFP4"},
    {DTYPE, "E4M3 E4M3FN"},
    {DTYPE, "E2M1 E2M1FN"},
    {DTYPE, "FLOAT", "FP64 FP32 FP16 FP8 FLOAT4"},
    {DTYPE, "INT64 I64"},
    {DTYPE, "INT32 I32"},
    {DTYPE, "INT8 I8"},
    {DTYPE, "INT4 I4"},
    {FILLER, "KERNEL BENCHMARK BOARD LEADERBOARD GPU OP OPERATOR PRECISION BEST FASTEST "
             "THE AN AND FOR IN OF ON WITH"},
};

/* NULL unless the word ends in an S that may be a plural's. */
static const char *singular_of(bf_arena *arena, const char *word) {
  size_t size = strlen(word);
  if (size <= 3 || word[size - 1] != 'S')
    return NULL;
  return bf_arena_copy(arena, word, size - 1);
}

static const meaning *meaning_of(bf_arena *arena, const char *word) {
  const char *singular = singular_of(arena, word);
  for (size_t i = 0; i < BF_COUNT(vocabulary); i++)
    if (bf_text_is_one_of(word, vocabulary[i].synonyms) ||
        bf_text_is_one_of(singular, vocabulary[i].synonyms))
      return &vocabulary[i];
  return NULL;
}

/* ---- From words to a tsquery. No word has a quote or a backslash: words_of() splits at those ---- */

static void add_synonyms(bf_buffer *out, bf_arena *arena, const meaning *known) {
  char *rest = bf_arena_format(arena, "%s %s", known->synonyms, bf_text_or(known->kinds, ""));
  for (char *word; (word = strsep(&rest, " ")) && *word;) {
    bf_buffer_format(out, "%s'=%s'", out->size ? "|" : "", word);
    if (known->kind == OPERATION && strlen(word) >= SHORTEST_ENDING)
      bf_buffer_format(out, "|'%s'", word);
  }
}

static const char *states_a_dtype(bf_arena *arena) {
  bf_buffer any = {0};
  for (size_t i = 0; i < BF_COUNT(vocabulary); i++)
    if (vocabulary[i].kind == DTYPE)
      add_synonyms(&any, arena, &vocabulary[i]);
  return bf_buffer_finish(&any, arena);
}

static bool is_number(const char *word) {
  return !word[strspn(word, "0123456789")];
}

/* What the word must find among the terms. A number is never a part of a larger one: H12 is not H128. */
static const char *condition_of(bf_arena *arena, const char *word, const meaning *known) {
  bf_buffer any = {0};
  if (known && known->kind != FILLER) {
    add_synonyms(&any, arena, known);
  } else if (isdigit((unsigned char)word[strlen(word) - 1])) {
    bf_buffer_format(&any, "'=%s'", word);
  } else {
    bf_buffer_format(&any, "'=%s'|'%s':*", word, word);
    const char *singular = singular_of(arena, word);
    if (singular)
      bf_buffer_format(&any, "|'=%s'", singular);
  }
  return bf_buffer_finish(&any, arena);
}

/* {word, is_number, fits, passes}. A benchmark that states no dtype passes a dtype without fitting it. */
static json_t *wanted_word(bf_arena *arena, const char *word, const meaning *known) {
  while (is_number(word) && word[0] == '0' && word[1])
    word++;
  const char *fits = condition_of(arena, word, known), *passes = fits;
  if (known && known->kind == DTYPE)
    passes = bf_arena_format(arena, "%s|!(%s)", fits, states_a_dtype(arena));
  return json_pack("{ss sb ss ss}", "word", bf_lower_case(arena, word), "is_number", is_number(word), "fits",
                   fits, "passes", passes);
}

/* The words of a GPU's full name, such as its maker's, in capitals. */
static const char *product_of(bf_arena *arena, const char *gpu) {
  char *product = bf_arena_text(arena, gpu ? bf_gpu_of(gpu).product : "");
  for (char *at = product; *at; at++)
    *at = (char)toupper((unsigned char)*at);
  return product;
}

/* Fillers count only where nothing else was typed. The GPU that was asked for may be NULL. */
static json_t *wanted_words(bf_arena *arena, const json_t *words, const char *gpu) {
  const char *product = product_of(arena, gpu);
  json_t *wanted = json_array(), *fillers = json_array();
  for (size_t i = 0; i < json_array_size(words); i++) {
    const char *word = json_string_value(json_array_get(words, i));
    const char *next = json_string_value(json_array_get(words, i + 1));
    const char *pair = bf_arena_format(arena, "%s%s", word, bf_text_or(next, ""));
    if (next && meaning_of(arena, pair)) {
      word = pair;
      i++;
    }
    if (bf_text_is_one_of(word, product))
      continue;
    const meaning *known = meaning_of(arena, word);
    json_array_append_new(known && known->kind == FILLER ? fillers : wanted, wanted_word(arena, word, known));
  }
  if (!json_array_size(wanted) && !gpu)
    json_array_extend(wanted, fillers);
  json_decref(fillers);
  return wanted;
}

/* One condition from a member of each word. NULL without words. */
static const char *all_of(bf_arena *arena, const json_t *wanted, const char *member) {
  const char *all = NULL;
  BF_JSON_EACH (word, wanted)
    all = bf_arena_format(arena, "%s%s(%s)", bf_text_or(all, ""), all ? "&" : "", bf_json_text(word, member));
  return all;
}

/* ---- The answer ---- */

typedef struct {
  bf_query_context context;
  json_t *typed;  /* from the statement search_words */
  json_t *wanted; /* the words that count */
  bool words_name_the_gpu;
} search;

/* The parameters are described in sql/find.sql. */
static void fetch(search *self, const char *list, const char *sql) {
  bf_query_context *context = &self->context;
  bf_arena *arena = &context->arena;
  if (!context->document)
    return;
  const json_t *gpus = bf_json_get(self->typed, "gpus");
  bf_params params = bf_query_params(context);
  bf_params_text(&params, bf_canonical_text(arena, self->wanted));
  bf_params_text(&params, all_of(arena, self->wanted, "passes"));
  bf_params_text(&params, all_of(arena, self->wanted, "fits"));
  bf_params_text(&params, gpus ? bf_canonical_text(arena, gpus) : NULL);
  bf_params_boolean(&params, self->words_name_the_gpu);
  bf_query_add(context, list, bf_query_document(context->db, sql, &params, context->error));
}

/* Returns whether the list goes on. */
static bool fetch_page(search *self, const char *list, const char *sql) {
  fetch(self, list, sql);
  bf_cut_to_limit(self->context.document, list, self->context.query.limit);
  return bf_json_holds(self->context.document, "more");
}

static bool has_any(const bf_query_context *self, const char *lists) {
  const char *name;
  json_t *value;
  json_object_foreach (self->document, name, value)
    if (json_array_size(value) && bf_text_is_one_of(name, lists))
      return true;
  return false;
}

/* A word such as bf16 is the start of many digests, and means none of them. */
static void add_runs_named(bf_query_context *self) {
  const char *typed = self->query.search;
  if (!self->document)
    return;
  json_t *runs = bf_find_runs(self->db, self->query.sources, typed, self->error);
  bool is_word = strlen(typed) < SHORTEST_DIGEST_LISTED && strpbrk(typed, "abcdefABCDEF");
  if (json_array_size(runs) == 1)
    bf_query_add(self, "run", json_incref(json_object_get(json_array_get(runs, 0), "digest")));
  else if (is_word)
    json_array_clear(runs);
  bf_query_add(self, "runs", json_is_null(runs) ? json_array() : runs);
}

/* For a submission that has no run. A number may be a size too, so "never seen" is said only where nothing
 * else was found. */
static void add_why(bf_query_context *self, bool found_nothing) {
  bf_query asked = self->query;
  asked.run = bf_plain_run_name(&self->arena, self->query.search);
  const char *slash = strchr(asked.run, '/');
  bool is_id = *asked.run && (is_number(asked.run) || (slash && isdigit((unsigned char)slash[1])));
  if (!self->document || !is_id || has_any(self, "runs"))
    return;
  json_t *why = bf_answer_why(self->db, &asked, self->error);
  if (!why || found_nothing || json_array_size(bf_json_get(why, "results")))
    bf_query_add(self, "why", why);
  else
    json_decref(why);
}

static void add_matches(search *self) {
  bf_query_context *context = &self->context;
  bool more = fetch_page(self, "benchmarks", bf_sql_find_kernels);
  more |= fetch_page(self, "solutions", bf_sql_find_solutions);
  more |= fetch_page(self, "participants", bf_sql_find_participants);
  bf_query_add(context, "more", json_boolean(more));
  fetch(self, "collections", bf_sql_find_collections);
  add_runs_named(context);
  bool found_nothing = !has_any(context, "benchmarks solutions participants collections runs");
  add_why(context, found_nothing);
  if (found_nothing && context->query.page <= 1)
    fetch(self, "failed_words", bf_sql_failed_words);
  BF_JSON_EACH (benchmark, json_object_get(context->document, "benchmarks"))
    bf_tell_apart(bf_json_get(benchmark, "results"));
  bf_query_warnings_of_each(context, json_object_get(context->document, "benchmarks"));
}

json_t *bf_answer_find(bf_db *db, const bf_query *query, bf_error *error) {
  bf_query words = *query;
  words.user = NULL;
  search self = {bf_query_begin(db, &words, error)};
  bf_query_context *context = &self.context;
  const char *typed = bf_text_or(query->search, "");
  typed = bf_text_or(bf_cited_digest(&context->arena, typed), typed);
  context->query.search = typed;
  if (bf_text_is_utf8(typed) && bf_text_length(typed) <= LONGEST_SEARCH) {
    bf_params params = bf_query_params(context);
    self.typed = bf_query_document(db, bf_sql_search_words, &params, error);
  } else {
    bf_error_set(error, BF_ERROR_USAGE, "a search is UTF-8 text of at most %d characters", LONGEST_SEARCH);
  }
  bf_query_add(context, "gpu", json_incref(json_object_get(self.typed, "gpu")));
  bf_query_add(context, "known_gpus", json_incref(json_object_get(self.typed, "choices")));
  context->query.gpu = bf_json_text(self.typed, "gpu");
  self.words_name_the_gpu = context->query.gpu && !query->gpu;
  self.wanted = wanted_words(&context->arena, bf_json_get(self.typed, "words"), context->query.gpu);
  add_matches(&self);
  json_decref(self.typed);
  json_decref(self.wanted);
  return bf_query_end(context);
}
