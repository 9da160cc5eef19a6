/* The table of GPUs, and what the trace format makes of it. */
#include "trace_format/trace_format.h"
#include "unit.h"

static void names_have_their_vendor_and_model(void **state) {
  static const char *const cases[][3] = {{"NVIDIA H100 80GB HBM3", "nvidia", "H100"},
                                         {"NVIDIA_A100-SXM4-80GB", "nvidia", "A100"},
                                         {"l40s", "nvidia", "L40S"},
                                         {"8xH100", "nvidia", "H100"},
                                         {"L4x4", "nvidia", "L4"},
                                         {"RTX4090", "nvidia", NULL},
                                         {"Tesla M60", "nvidia", NULL},
                                         {"MI300x8", "amd", "MI300"},
                                         {"AMD Instinct MI300X VF", "amd", "MI300X"},
                                         {"Radeon RX 7900 XTX", "amd", NULL},
                                         {"gfx1100", "amd", NULL},
                                         {"Intel(R) Arc(TM) B580 Graphics", "intel", "B580"},
                                         {"Intel Arc Pro A40", "intel", NULL},
                                         {"Apple M3 Max", "unknown", NULL},
                                         {"Microsoft Maia 100", "unknown", NULL},
                                         {"A1000000000000000000000000000000000", "unknown", NULL},
                                         {"", "unknown", NULL}};
  (void)state;
  for (size_t i = 0; i < BF_COUNT(cases); i++) {
    bf_gpu gpu = bf_gpu_of(cases[i][0]);
    if (!bf_text_equal(gpu.vendor, cases[i][1]) || !bf_text_equal(gpu.model, cases[i][2]))
      fail_msg("%s is %s %s", cases[i][0], gpu.vendor, bf_text_or(gpu.model, "without a model"));
  }
}

/* Published digests depend on it. */
static void a_trace_has_an_architecture_only_under_the_short_names(void **state) {
  bf_arena arena = {0};
  (void)state;
  assert_string_equal(bf_hardware_of(&arena, "NVIDIA_B200").architecture, "sm_100");
  assert_string_equal(bf_hardware_of(&arena, "NVIDIA B200").architecture, "unknown");
  assert_string_equal(bf_hardware_of(&arena, "NVIDIA_L4").product, "NVIDIA L4");
  assert_string_equal(bf_hardware_of(&arena, "L4").product, "L4");
  bf_arena_free(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(names_have_their_vendor_and_model),
      cmocka_unit_test(a_trace_has_an_architecture_only_under_the_short_names)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
