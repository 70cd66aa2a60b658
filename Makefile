# Short names for the CMake commands.
BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=

.PHONY: all test lint format clean

all: $(BUILD)/CMakeCache.txt
	cmake --build $(BUILD) --parallel $(JOBS)

$(BUILD)/CMakeCache.txt:
	cmake -S . -B $(BUILD) $(CMAKE_FLAGS)

test: $(BUILD)/CMakeCache.txt
	cmake -S . -B $(BUILD) -DTRINE_TESTS=ON $(CMAKE_FLAGS)
	cmake --build $(BUILD) --parallel $(JOBS)
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure

lint:
	tools/lint $(BUILD)

format:
	git ls-files -z '*.c' '*.h' '*.cc' | xargs -0 clang-format -i

clean:
	rm -rf $(BUILD)
