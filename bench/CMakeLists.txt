# The benchmarks that are programs. run.py starts them.
add_custom_target(benchmarks)

find_library(UNICORN_LIBRARY unicorn REQUIRED)
add_executable(bench_embedding embedding.c)
target_link_libraries(bench_embedding PRIVATE trine_core ${UNICORN_LIBRARY})
add_dependencies(benchmarks bench_embedding)
set_target_properties(bench_embedding PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

enable_language(CXX)
find_library(ASMJIT_LIBRARY asmjit REQUIRED)
add_executable(bench_emitter emitter.cc)
target_include_directories(bench_emitter PRIVATE ${PROJECT_SOURCE_DIR}/include ${TRINE_GENERATED})
target_compile_options(bench_emitter PRIVATE -O2 -Wall -Wextra)
target_link_libraries(bench_emitter PRIVATE $<TARGET_FILE:trine_core> ${ASMJIT_LIBRARY})
add_dependencies(bench_emitter trine_core)
add_dependencies(benchmarks bench_emitter)
set_target_properties(bench_emitter PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
