cmake_minimum_required(VERSION 3.18)
project(benchfeed VERSION 0.3.0 LANGUAGES C
        DESCRIPTION "Keeps the history of GPU-kernel leaderboards in PostgreSQL")

option(BENCHFEED_WERROR "Treat warnings as errors" OFF)
option(BENCHFEED_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(BENCHFEED_TESTS "Build the unit tests" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Installed, it still finds libraries that are outside the system's folders, as in a conda environment.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")

add_compile_definitions(_GNU_SOURCE BF_VERSION="${PROJECT_VERSION}")
# Contraction could fuse a multiplication with an addition, and so change a digest.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wformat=2
                    -Wno-missing-field-initializers -ffp-contract=off -fstack-protector-strong
                    "-ffile-prefix-map=${PROJECT_SOURCE_DIR}=.")
add_link_options(LINKER:-z,relro,-z,now LINKER:--as-needed)
if(BENCHFEED_WERROR)
  add_compile_options(-Werror)
endif()
if(BENCHFEED_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -g -O1)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(Iconv REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
foreach(library IN ITEMS jansson libcrypto libcurl libmicrohttpd libpq libutf8proc libuv libzstd zlib)
  pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()

include(cmake/Modules.cmake)
add_subdirectory(src)
add_subdirectory(adapters)

bf_adapter_registry(bf_registry)
add_executable(benchfeed src/cli/main.c)
target_link_libraries(benchfeed PRIVATE bf_cli bf_registry)

include(cmake/Packaging.cmake)

if(BENCHFEED_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
