option(BENCHFEED_FUZZ "Link the fuzz targets with libFuzzer, which needs clang" OFF)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

# Tests may include a module's private header.
add_library(test_access INTERFACE)
target_include_directories(test_access INTERFACE "${PROJECT_SOURCE_DIR}/src")

add_library(unit_readings STATIC unit/readings.c)
target_link_libraries(unit_readings PUBLIC test_access bf_rules PkgConfig::cmocka)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source IN LISTS unit_tests)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE unit_readings bf_poll bf_trace_format PkgConfig::cmocka)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# Without libFuzzer the targets are still compiled, so that warnings and clang-tidy reach them.
add_custom_target(fuzzers)
file(GLOB fuzz_targets CONFIGURE_DEPENDS fuzz/*.c)
foreach(source IN LISTS fuzz_targets)
  get_filename_component(name "${source}" NAME_WE)
  if(BENCHFEED_FUZZ)
    add_executable(fuzz_${name} "${source}")
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT "${source}")
  endif()
  target_link_libraries(fuzz_${name} PRIVATE test_access bf_import bf_registry)
  add_dependencies(fuzzers fuzz_${name})
endforeach()

add_subdirectory(../docs/internals/example example)
add_subdirectory(adapters)
