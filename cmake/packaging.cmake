# Installs the manual and the completion, and describes the .deb and the tarball to CPack.
configure_file(packaging/trine.1.in trine.1 @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/trine.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/trine.bash RENAME trine
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "Trine's maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "assembler and emulator for AArch64, RISC-V and UCPU")
set(CPACK_PACKAGE_DESCRIPTION "Trine assembles, links, runs and explains assembly.
This package has the program, and the C library with its headers.")
string(TOLOWER trine-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}
  CPACK_PACKAGE_FILE_NAME)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
