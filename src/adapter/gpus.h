/* The GPUs that benchfeed knows, however a source spells them. */
#pragma once

typedef struct {
  const char *vendor;       /* "nvidia", "amd", "intel" or "unknown" */
  const char *product;      /* such as "AMD Instinct MI300X"; the given name if its model is not known */
  const char *architecture; /* such as "sm_90" or "gfx942", or "unknown" */
  const char *model;        /* such as "MI300X", or NULL */
} bf_gpu;

/* Takes any name: "H100", "h100x8", "NVIDIA_H100_80GB_HBM3" or "Intel(R) Arc(TM) B580 Graphics". A word that
 * is a GPU's name by itself has a model. */
bf_gpu bf_gpu_of(const char *name);
