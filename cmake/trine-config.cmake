# For find_package(trine): trine::static, trine::shared, and trine::trine, which is the static one.
include(${CMAKE_CURRENT_LIST_DIR}/trine-targets.cmake)
if(NOT TARGET trine::trine)
  add_library(trine::trine ALIAS trine::static)
endif()
