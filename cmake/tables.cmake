# Runs tools/tablegen on each src/isa/NAME/table/*.txt. The public headers among its output are
# listed in TRINE_GENERATED_HEADERS.
file(GLOB tablegen_sources CONFIGURE_DEPENDS tools/tablegen/*.c)
list(APPEND tablegen_sources
  ${PROJECT_SOURCE_DIR}/src/base/arena.c ${PROJECT_SOURCE_DIR}/src/base/str.c)

if(CMAKE_CROSSCOMPILING)
  find_program(TRINE_BUILD_CC NAMES cc gcc clang REQUIRED NO_CMAKE_FIND_ROOT_PATH
    DOC "A C compiler for the machine that runs the build")
  set(tablegen ${PROJECT_BINARY_DIR}/tablegen)
  add_custom_command(OUTPUT ${tablegen}
    COMMAND ${TRINE_BUILD_CC} -O1 -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}/src ${tablegen_sources}
      -o ${tablegen}
    DEPENDS ${tablegen_sources} tools/tablegen/model.h src/isa/table.h
    VERBATIM)
else()
  set(tablegen tablegen)
  add_executable(tablegen ${tablegen_sources})
  target_link_libraries(tablegen PRIVATE trine_settings)
endif()

file(GLOB table_folders CONFIGURE_DEPENDS src/isa/*/table)
set(TRINE_GENERATED_HEADERS)
set(table_sources)
foreach(folder ${table_folders})
  string(REGEX REPLACE ".*/([^/]+)/table$" "\\1" name ${folder})
  file(GLOB tables CONFIGURE_DEPENDS ${folder}/*.txt)
  set(output ${TRINE_GENERATED}/isa/${name})
  set(emitters ${TRINE_GENERATED}/trine/${name}_instructions.h
    ${TRINE_GENERATED}/trine/${name}_bits.h)
  file(MAKE_DIRECTORY ${output} ${TRINE_GENERATED}/trine)
  add_custom_command(OUTPUT ${output}/table.c ${output}/table.h ${emitters}
    COMMAND ${tablegen} ${TRINE_GENERATED} ${name} ${tables}
    DEPENDS ${tablegen} ${tables}
    COMMENT "Generating the instruction tables of ${name}"
    VERBATIM)
  list(APPEND table_sources ${output}/table.c)
  list(APPEND TRINE_GENERATED_HEADERS ${emitters})
endforeach()

add_custom_target(trine_tables DEPENDS ${table_sources})
add_dependencies(trine_core trine_tables)
target_sources(trine_core PRIVATE ${table_sources})
