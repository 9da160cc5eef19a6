# Sources that use a part of the adapter contract that no shipped one does.
bf_adapter(nested_board USES bf_toy_board)
bf_adapter(configured_board)

bf_adapter_registry(bf_nested_registry)
add_executable(benchfeed-nested "${PROJECT_SOURCE_DIR}/src/cli/main.c")
target_link_libraries(benchfeed-nested PRIVATE bf_cli bf_nested_registry)
