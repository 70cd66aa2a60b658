# Each fuzz_NAME.c is a libFuzzer target. `make fuzz` configures a build that can link them.
add_library(fuzz_harness OBJECT EXCLUDE_FROM_ALL harness.c ../support/test.c)
target_include_directories(fuzz_harness PUBLIC ..)
target_link_libraries(fuzz_harness PUBLIC trine_core)
target_link_options(fuzz_harness INTERFACE -fsanitize=fuzzer LINKER:--wrap=files_sleep)

add_custom_target(fuzzers)
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${fuzz_sources})
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE fuzz_harness)
  add_dependencies(fuzzers ${name})
endforeach()
