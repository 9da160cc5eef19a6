# What `cmake --install` and `cpack -G DEB` lay down. Neither enables or starts anything.
include(GNUInstallDirs)
set(deploy "${PROJECT_SOURCE_DIR}/deploy")

file(GLOB man_sources "${deploy}/man/*")
add_custom_command(
  OUTPUT benchfeed.1.gz
  COMMAND "${deploy}/man/generate" "$<TARGET_FILE:benchfeed>" > benchfeed.1
  COMMAND gzip -9nf benchfeed.1
  DEPENDS benchfeed ${man_sources}
  VERBATIM)
add_custom_target(man ALL DEPENDS benchfeed.1.gz)

install(TARGETS benchfeed)
install(FILES "${CMAKE_BINARY_DIR}/benchfeed.1.gz" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES "${deploy}/benchfeed.bash" DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions"
        RENAME benchfeed)
install(FILES "${deploy}/benchfeed.conf" "${deploy}/roles.sql" "${deploy}/prometheus/alerts.yml"
        DESTINATION "${CMAKE_INSTALL_DATADIR}/benchfeed")
install(FILES "${deploy}/systemd/benchfeed.sysusers" DESTINATION lib/sysusers.d RENAME benchfeed.conf)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs/" TYPE DOC)
install(FILES "${deploy}/copyright" TYPE DOC)
install(CODE "set(deploy [[${deploy}]])\nset(bindir [[${CMAKE_INSTALL_BINDIR}]])")
install(SCRIPT "${CMAKE_CURRENT_LIST_DIR}/InstallForPrefix.cmake")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The benchfeed project")
set(CPACK_PACKAGE_DESCRIPTION "A daemon that polls leaderboards, stores each result as a canonical manifest,
and records every change of rank, with commands and pages to read them.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                                WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# passwd creates the users where systemd-sysusers is missing; pg_dump makes the backups.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, passwd")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS postgresql-client)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS postgresql)
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA CONFIGURE_DEPENDS "${deploy}/debian/*")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
