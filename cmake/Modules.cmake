# Every folder is a library that sees only its own headers and those of the libraries it names, so an
# include against the architecture fails to build.

# bf_module(<name> [USES <library>...] [EMBED <glob>...]) builds the subfolder <name> as bf_<name>, whose
# headers are included as "<name>/...".
function(bf_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;EMBED")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  set(visible "${CMAKE_BINARY_DIR}/include/${name}")
  file(MAKE_DIRECTORY "${visible}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${name}" "${visible}/${name}" SYMBOLIC)
  add_library(bf_${name} STATIC ${sources})
  target_include_directories(bf_${name} PUBLIC "${visible}")
  target_link_libraries(bf_${name} PUBLIC ${arg_USES})
  if(arg_EMBED)
    file(GLOB files CONFIGURE_DEPENDS ${arg_EMBED})
    bf_embed(${name} ${files})
  endif()
endfunction()

# Compiles files into bf_<name>, declared in "<name>_files.h". Embed.cmake says under which names.
function(bf_embed name)
  set(stem "${CMAKE_BINARY_DIR}/include/${name}/${name}_files")
  set(script "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake")
  add_custom_command(
    OUTPUT "${stem}.c" "${stem}.h"
    COMMAND "${CMAKE_COMMAND}" "-DMODULE=${name}" "-DSTEM=${stem}" "-DFILES=${ARGN}" -P "${script}"
    DEPENDS ${ARGN} "${script}"
    VERBATIM)
  target_sources(bf_${name} PRIVATE "${stem}.c" "${stem}.h")
endfunction()

# bf_adapter(<folder> [USES <library>...]) builds adapters/<folder>, which defines bf_<folder>_adapter, and
# registers it. The first one registered is the default source.
function(bf_adapter folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  bf_module(${folder} USES bf_adapter ${arg_USES})
  set_property(GLOBAL APPEND PROPERTY BF_ADAPTERS ${folder})
endfunction()

# Builds the list of registered adapters as the library <target>.
function(bf_adapter_registry target)
  get_property(folders GLOBAL PROPERTY BF_ADAPTERS)
  set(declarations "")
  set(entries "")
  foreach(folder IN LISTS folders)
    string(APPEND declarations "extern const bf_adapter bf_${folder}_adapter;\n")
    string(APPEND entries "&bf_${folder}_adapter, ")
  endforeach()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${target}.c")
  file(CONFIGURE OUTPUT "${source}" CONTENT
       "#include \"adapter/adapter.h\"\n${declarations}const bf_adapter *const bf_adapters[] = {${entries}NULL};\n")
  list(TRANSFORM folders PREPEND bf_)
  add_library(${target} OBJECT "${source}")
  target_link_libraries(${target} PUBLIC ${folders})
endfunction()
