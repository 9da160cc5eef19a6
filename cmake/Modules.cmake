# Every module is a library that sees only the public headers of the libraries it names, so an include against
# the architecture fails to build.

# bf_module(<folder> [USES <library>...] [EMBED <glob>...]) builds a folder as a library that is named after its
# last part: db/store gives bf_store. Other modules include its headers as "<folder>/...", all but private.h.
function(bf_module folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;EMBED")
  get_filename_component(name ${folder} NAME)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(bf_${name} STATIC ${sources})
  target_link_libraries(bf_${name} PUBLIC ${arg_USES})

  set(visible "${CMAKE_BINARY_DIR}/include/${name}")
  file(REMOVE_RECURSE "${visible}/${folder}")
  file(MAKE_DIRECTORY "${visible}/${folder}")
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${folder}/*.h)
  list(FILTER headers EXCLUDE REGEX "/private\\.h$")
  foreach(header IN LISTS headers)
    file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${header}" "${visible}/${header}" SYMBOLIC)
  endforeach()
  target_include_directories(bf_${name} PUBLIC "${visible}")

  if(arg_EMBED)
    list(TRANSFORM arg_EMBED PREPEND "${folder}/")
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
       "#include \"adapter/core.h\"\n${declarations}const bf_adapter *const bf_adapters[] = {${entries}NULL};\n")
  list(TRANSFORM folders PREPEND bf_)
  add_library(${target} OBJECT "${source}")
  target_link_libraries(${target} PUBLIC ${folders})
endfunction()
