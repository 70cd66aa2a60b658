cmake_minimum_required(VERSION 3.21)
project(trine VERSION 0.1.0 LANGUAGES C)

option(TRINE_TESTS "Build the tests" OFF)
option(TRINE_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Flags for a release build" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(TRINE_GENERATED ${PROJECT_BINARY_DIR}/generated)

# What every target that sees the internal headers is compiled with.
add_library(trine_settings INTERFACE)
target_include_directories(trine_settings INTERFACE src include ${TRINE_GENERATED})
target_compile_definitions(trine_settings INTERFACE _GNU_SOURCE)
target_compile_options(trine_settings INTERFACE
  -ffp-contract=off -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
  -Wformat=2 -Wno-format-nonliteral -Wundef -Wwrite-strings -Wpointer-arith
  $<$<BOOL:${TRINE_WERROR}>:-Werror>)

file(GLOB_RECURSE TRINE_SOURCES CONFIGURE_DEPENDS src/*.c)
list(FILTER TRINE_SOURCES EXCLUDE REGEX "/src/cli/")
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  list(FILTER TRINE_SOURCES EXCLUDE REGEX "/src/jit/no_host.c")
else()
  list(FILTER TRINE_SOURCES EXCLUDE REGEX "/src/jit/")
  list(APPEND TRINE_SOURCES src/jit/no_host.c)
endif()
add_library(trine_core STATIC ${TRINE_SOURCES})
target_link_libraries(trine_core PUBLIC trine_settings m)

# These pass vectors as two words. Packing those into one host vector makes each read wait.
set_source_files_properties(src/engine/interpreter.c src/ir/evaluate.c src/ir/evaluate_float.c
  src/ir/evaluate_lanes.c PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)

include(cmake/tables.cmake)
include(cmake/products.cmake)

if(TRINE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
