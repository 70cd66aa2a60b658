# What users get: the program, the static and shared libraries, and their installation.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

option(TRINE_PROGRAM "Build the trine program, which needs Jansson, libedit and ncursesw" ${PROJECT_IS_TOP_LEVEL})
option(TRINE_STATIC_PROGRAM "Link the program statically, so that it starts sooner" ON)
option(TRINE_BENCHMARKS "Build the benchmarks that are programs" OFF)
option(TRINE_FUZZERS "Add the libFuzzer targets" OFF)

set_source_files_properties(src/api/program.c PROPERTIES
  COMPILE_DEFINITIONS TRINE_VERSION="${PROJECT_VERSION}")

if(TRINE_PROGRAM)
  set(program_libraries)
  foreach(name jansson edit ncursesw tinfo bsd)
    find_library(TRINE_LIBRARY_${name} lib${name}.a REQUIRED)
    list(APPEND program_libraries ${TRINE_LIBRARY_${name}})
  endforeach()
  file(GLOB program_sources CONFIGURE_DEPENDS src/cli/*.c)
  add_executable(trine ${program_sources})
  target_link_libraries(trine PRIVATE trine_core ${program_libraries})
  # Position-independent either way: the guest's memory takes the low addresses.
  target_link_options(trine PRIVATE $<IF:$<BOOL:${TRINE_STATIC_PROGRAM}>,-static-pie,-pie>)
  install(TARGETS trine)
endif()

# Both libraries are made of one object in which only the trine_ names are still global, so that no
# internal name can clash with one of the user's.
set(sealed ${PROJECT_BINARY_DIR}/trine.o)
add_custom_command(OUTPUT ${sealed}
  COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:trine_core> -o ${sealed}
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=trine_* ${sealed}
  DEPENDS trine_core
  VERBATIM)
add_custom_target(trine_sealed DEPENDS ${sealed})

foreach(kind static shared)
  string(TOUPPER ${kind} type)
  add_library(trine_${kind} ${type} ${sealed})
  add_library(trine::${kind} ALIAS trine_${kind})
  add_dependencies(trine_${kind} trine_sealed)
  set_target_properties(trine_${kind} PROPERTIES
    OUTPUT_NAME trine EXPORT_NAME ${kind} LINKER_LANGUAGE C
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_link_libraries(trine_${kind} PRIVATE m)
  target_include_directories(trine_${kind} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${TRINE_GENERATED}>)
endforeach()
add_library(trine::trine ALIAS trine_static)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/trine)
install(TARGETS trine_static trine_shared EXPORT trine-targets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/trine TYPE INCLUDE)
install(FILES ${TRINE_GENERATED_HEADERS} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/trine)
install(EXPORT trine-targets NAMESPACE trine:: DESTINATION ${package_folder})
write_basic_package_version_file(trine-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/trine-config.cmake ${PROJECT_BINARY_DIR}/trine-config-version.cmake
  DESTINATION ${package_folder})

# trine.pc finds the other folders from its own, so the prefix may be chosen when installing.
file(RELATIVE_PATH include_from_library
  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/trine.pc.in trine.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/trine.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(TRINE_PROGRAM AND PROJECT_IS_TOP_LEVEL)
  include(cmake/packaging.cmake)
endif()
if(TRINE_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(TRINE_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
