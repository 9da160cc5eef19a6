# What several adapters share.
bf_module(trace_format USES bf_adapter)

# One line per source. The first is the default.
bf_adapter(sol_execbench USES bf_trace_format)
bf_adapter(flashinfer_bench USES bf_trace_format)
bf_adapter(gpu_mode USES bf_trace_format)
bf_adapter(table USES bf_flashinfer_bench)
