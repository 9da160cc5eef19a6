# Writes FILES as C strings to STEM.c and STEM.h.
#
# A file with "-- name: x" lines is cut there into statements, each bf_sql_x. Any other file is whole, and
# listed by its file name in bf_MODULE_files, which ends with a NULL name.

function(to_c_bytes text out)
  string(HEX "${text}" hex)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
  set(${out} "{${bytes}0}" PARENT_SCOPE)
endfunction()

set(header "#pragma once\n#include \"base/base.h\"\n")
set(source "#include \"${MODULE}_files.h\"\n")
set(listed "")
set(marker "-- name: ")

foreach(path IN LISTS FILES)
  file(READ "${path}" rest)
  string(FIND "${rest}" "${marker}" at)
  if(at EQUAL -1)
    get_filename_component(file_name "${path}" NAME)
    string(MAKE_C_IDENTIFIER "file_${file_name}" symbol)
    to_c_bytes("${rest}" bytes)
    string(APPEND source "static const char ${symbol}[] = ${bytes};\n")
    string(APPEND listed "{\"${file_name}\", ${symbol}}, ")
  endif()
  while(NOT at EQUAL -1)
    math(EXPR at "${at} + 9")
    string(SUBSTRING "${rest}" ${at} -1 rest)
    string(REGEX MATCH "^[a-z0-9_]+" name "${rest}")
    string(FIND "${rest}" "${marker}" at)
    string(SUBSTRING "${rest}" 0 ${at} statement)
    to_c_bytes("-- ${statement}" bytes)
    string(APPEND header "extern const char bf_sql_${name}[];\n")
    string(APPEND source "const char bf_sql_${name}[] = ${bytes};\n")
  endwhile()
endforeach()

file(WRITE "${STEM}.h" "${header}extern const bf_embedded_file bf_${MODULE}_files[];\n")
file(WRITE "${STEM}.c" "${source}const bf_embedded_file bf_${MODULE}_files[] = {${listed}{0, 0}};\n")
