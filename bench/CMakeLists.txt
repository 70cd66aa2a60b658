# The benchmarks that are programs. run.py starts them.
add_custom_target(benchmarks)

find_library(UNICORN_LIBRARY unicorn REQUIRED)
add_executable(bench_embedding embedding.c)
target_link_libraries(bench_embedding PRIVATE trine_core ${UNICORN_LIBRARY})
add_dependencies(benchmarks bench_embedding)
set_target_properties(bench_embedding PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
