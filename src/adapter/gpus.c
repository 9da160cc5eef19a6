/* One table of GPUs for all adapters. A name is split into words. One word may say who made the GPU, and one
 * which model it is. What is found here enters digests, so a row that is changed changes stored runs. */
#include "adapter/gpus.h"
#include "base/base.h"

#include <ctype.h>
#include <string.h>

#define UNKNOWN "unknown"

/* Brands, and the starts of model numbers that only one vendor uses, as in RTX4090, MI210 and gfx942. */
static const struct {
  const char *vendor, *brands;
} vendors[] = {
    {"nvidia", "nvidia geforce tesla quadro titan rtx gtx jetson orin dgx hgx sm blackwell hopper ampere"},
    {"amd", "amd radeon instinct mi rx gfx"},
    {"intel", "intel arc gaudi iris"},
};

#define NVIDIA(model, architecture)                                                                          \
  { "nvidia", "NVIDIA " model, architecture, model }
#define INSTINCT(model, architecture)                                                                        \
  { "amd", "AMD Instinct " model, architecture, model }
#define ARC(model)                                                                                           \
  { "intel", "Intel Arc " model, UNKNOWN, model }

/* clang-format off */
static const bf_gpu models[] = {
    NVIDIA("K80", "sm_37"), NVIDIA("P100", "sm_60"), NVIDIA("P4", "sm_61"), NVIDIA("P40", "sm_61"),
    NVIDIA("V100", "sm_70"), NVIDIA("V100S", "sm_70"), NVIDIA("T4", "sm_75"), NVIDIA("T4G", "sm_75"),
    NVIDIA("A100", "sm_80"), NVIDIA("A800", "sm_80"), NVIDIA("A30", "sm_80"),
    NVIDIA("A2", "sm_86"), NVIDIA("A10", "sm_86"), NVIDIA("A10G", "sm_86"), NVIDIA("A16", "sm_86"),
    NVIDIA("A40", "sm_86"), NVIDIA("A2000", "sm_86"), NVIDIA("A4000", "sm_86"), NVIDIA("A4500", "sm_86"),
    NVIDIA("A5000", "sm_86"), NVIDIA("A6000", "sm_86"),
    NVIDIA("L2", "sm_89"), NVIDIA("L4", "sm_89"), NVIDIA("L20", "sm_89"), NVIDIA("L40", "sm_89"),
    NVIDIA("L40S", "sm_89"),
    NVIDIA("H20", "sm_90"), NVIDIA("H100", "sm_90"), NVIDIA("H200", "sm_90"), NVIDIA("H800", "sm_90"),
    NVIDIA("GH200", "sm_90"),
    NVIDIA("B100", "sm_100"), NVIDIA("B200", "sm_100"), NVIDIA("GB200", "sm_100"),
    NVIDIA("B300", "sm_103"), NVIDIA("GB300", "sm_103"), NVIDIA("GB10", "sm_121"),

    INSTINCT("MI100", "gfx908"),
    INSTINCT("MI210", "gfx90a"), INSTINCT("MI250", "gfx90a"), INSTINCT("MI250X", "gfx90a"),
    INSTINCT("MI300A", "gfx942"), INSTINCT("MI300X", "gfx942"), INSTINCT("MI325X", "gfx942"),
    INSTINCT("MI350X", "gfx950"), INSTINCT("MI355X", "gfx950"),
    {"amd", "AMD Instinct MI300X", "gfx942", "MI300"}, /* it also goes by the name of its series */

    ARC("A380"), ARC("A580"), ARC("A750"), ARC("A770"), ARC("B570"), ARC("B580"),
};
/* clang-format on */

/* Moves to the next run of letters and digits, and copies it in lower case. A longer one is no GPU's name. */
enum { WORD_ROOM = 24 };

static bool next_word(const char **rest, char word[WORD_ROOM]) {
  while (**rest && !isalnum((unsigned char)**rest))
    ++*rest;
  size_t size = 0;
  for (; isalnum((unsigned char)**rest); ++*rest)
    if (size + 1 < WORD_ROOM)
      word[size++] = (char)tolower((unsigned char)**rest);
  word[size] = '\0';
  return size > 0;
}

static const char *find_vendor(const char *name) {
  char word[WORD_ROOM];
  while (next_word(&name, word)) {
    word[strcspn(word, "0123456789")] = '\0';
    for (size_t i = 0; *word && i < BF_COUNT(vendors); i++)
      if (bf_text_is_one_of(word, vendors[i].brands))
        return vendors[i].vendor;
  }
  return NULL;
}

/* The number of GPUs in a machine may come before or after the model, as in 8xH100 and L4x4. */
static bool is_model(const char *word, const char *model) {
  size_t count = strspn(word, "0123456789"), size = strlen(model);
  if (count && word[count] == 'x')
    word += count + 1;
  if (strncasecmp(word, model, size) != 0)
    return false;
  const char *rest = word + size;
  if (rest[0] == 'x' && isdigit((unsigned char)rest[1]))
    rest += 1 + strspn(rest + 1, "0123456789");
  return !*rest;
}

bf_gpu bf_gpu_of(const char *name) {
  const char *vendor = find_vendor(name);
  char word[WORD_ROOM];
  for (const char *rest = name; next_word(&rest, word);) {
    /* Vendors share model numbers: Intel has an A40 too. */
    for (size_t i = 0; i < BF_COUNT(models); i++)
      if (is_model(word, models[i].model) && (!vendor || bf_text_equal(vendor, models[i].vendor)))
        return models[i];
  }
  return (bf_gpu){bf_text_or(vendor, UNKNOWN), name, UNKNOWN, NULL};
}
