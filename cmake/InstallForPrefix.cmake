# Runs while installing, since only then is the prefix known. Packaging.cmake sets `deploy` and `bindir`.

set(readable OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)

# The units name the program by its absolute path.
get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
get_filename_component(program "${bindir}/benchfeed" ABSOLUTE BASE_DIR "${prefix}")
if(program MATCHES " ")
  set(program "\"${program}\"")
endif()
function(install_units from to)
  file(GLOB units RELATIVE "${from}" "${from}/*.service" "${from}/*.timer")
  foreach(unit IN LISTS units)
    file(INSTALL "${from}/${unit}" DESTINATION "${to}" FILE_PERMISSIONS ${readable})
    file(READ "${from}/${unit}" text)
    string(REPLACE "=/usr/bin/benchfeed" "=${program}" text "${text}")
    file(WRITE "$ENV{DESTDIR}${to}/${unit}" "${text}")
  endforeach()
endfunction()
install_units("${deploy}/systemd" "${prefix}/lib/systemd/system")
install_units("${deploy}/systemd/user" "${prefix}/lib/systemd/user")

# The program reads /etc whatever its prefix. An install elsewhere stays out of it, and none replaces a file there.
if(prefix MATCHES "^/usr(/local)?$" AND NOT EXISTS "$ENV{DESTDIR}/etc/benchfeed/benchfeed.conf")
  file(INSTALL "${deploy}/benchfeed.conf" DESTINATION /etc/benchfeed FILE_PERMISSIONS ${readable})
endif()
