# Every test_*.c is a cmocka program and every test_*.py a unittest module. A test's name is its
# folder and subject: tests/base/test_map.c is base_map.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC trine_core ${CMOCKA_LIBRARY})
target_link_options(test_support INTERFACE
  "LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free,--undefined=__wrap_malloc")

file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c test_*.py)
foreach(file ${tests})
  string(REGEX REPLACE "/?test_(.*)\\.(c|py)$" "_\\1" name ${file})
  string(REPLACE "/" "_" name ${name})
  if(file MATCHES "\\.c$")
    add_executable(${name} ${file})
    target_link_libraries(${name} PRIVATE test_support)
    add_test(NAME ${name} COMMAND ${name})
  else()
    add_test(NAME ${name} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  endif()
  set_tests_properties(${name} PROPERTIES TIMEOUT 1800 ENVIRONMENT
    "TRINE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}")
  # `oracle` marks the tests that compare with the cross toolchains or QEMU.
  file(STRINGS ${file} oracles REGEX "QEMU|TRIPLES|qemu-|linux-gnu-" LIMIT_COUNT 1)
  if(oracles)
    set_property(TEST ${name} APPEND PROPERTY LABELS oracle)
  endif()
endforeach()
set_property(TEST api_packaging install_address_space APPEND PROPERTY LABELS packaging)
