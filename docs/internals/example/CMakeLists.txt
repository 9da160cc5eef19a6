# The line that a real source gets in adapters/CMakeLists.txt.
bf_adapter(toy_board)

# The whole program once more, with this source as well, for the tests.
bf_adapter_registry(bf_example_registry)
add_executable(benchfeed-example "${PROJECT_SOURCE_DIR}/src/cli/main.c")
target_link_libraries(benchfeed-example PRIVATE bf_cli bf_example_registry)
