# Short names for the CMake commands. Only `demo` and the test, fuzz, lint and bench targets
# install Debian packages, and they say so first.
BUILD ?= build
JOBS ?= $(shell nproc)
PREFIX ?= /usr/local
CMAKE_FLAGS ?=
BENCH_FLAGS ?=
FUZZ_FLAGS ?=
MAKEFLAGS += --no-print-directory
PRODUCTS = trine trine_static trine_shared
SANITIZE = -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# Clang's pointer check also objects to adding 0 to NULL, as for an empty vector.
FUZZ = $(SANITIZE) -fsanitize=fuzzer-no-link -fno-sanitize=pointer-overflow

# Configures the folder $(1) with the options $(2), and builds the target $(3).
define build
	cmake -S . -B $(1) $(2) $(CMAKE_FLAGS)
	cmake --build $(1) --parallel $(JOBS) --target $(3)
endef
CTEST = ctest --parallel $(JOBS) --output-on-failure --no-tests=error

.PHONY: all demo test test-oracles test-sanitized test-install fuzz lint format bench \
  install package clean

all:
	$(call build,$(BUILD),,$(PRODUCTS))

demo:
	tools/install-packages build
	$(call build,$(BUILD),,trine)
	$(BUILD)/trine examples/ucpu/primes.asm
	$(BUILD)/trine examples/a64/hello.s
	$(BUILD)/trine examples/riscv/fibonacci.s

test:
	tools/install-packages build test
	$(call build,$(BUILD),-DTRINE_TESTS=ON,all)
	$(CTEST) --test-dir $(BUILD)

test-oracles:
	tools/install-packages build test bench
	$(call build,$(BUILD),-DTRINE_TESTS=ON,all)
	$(CTEST) --test-dir $(BUILD) --label-regex oracle
	tools/compare_with_gnu_as.py --build $(BUILD)
	tools/compare_with_qemu.py --build $(BUILD)

test-sanitized:
	tools/install-packages build test
	$(call build,$(BUILD)-sanitized,-DTRINE_TESTS=ON -DTRINE_STATIC_PROGRAM=OFF \
	  -DCMAKE_BUILD_TYPE=Sanitized -DCMAKE_C_FLAGS='-O1 $(SANITIZE)',all)
	$(CTEST) --test-dir $(BUILD)-sanitized --label-exclude packaging

test-install:
	tools/install-packages build test
	PYTHONPATH=tests python3 tests/install/check_installing.py
	tests/install/check_aarch64_host.sh $(BUILD)-aarch64

fuzz:
	tools/install-packages build test
	$(call build,$(BUILD),,trine)
	$(call build,$(BUILD)-fuzz,-DTRINE_FUZZERS=ON -DTRINE_PROGRAM=OFF -DCMAKE_C_COMPILER=clang \
	  -DCMAKE_BUILD_TYPE=Sanitized -DCMAKE_C_FLAGS='-O1 -gline-tables-only $(FUZZ)',fuzzers)
	tests/fuzz/run.py --build $(BUILD)-fuzz --trine $(BUILD)/trine $(FUZZ_FLAGS)

lint:
	tools/install-packages build test bench lint
	$(call build,$(BUILD),-DTRINE_TESTS=ON -DTRINE_BENCHMARKS=ON -DTRINE_FUZZERS=ON,trine_core)
	tools/lint $(BUILD)

format:
	git ls-files -z '*.c' '*.h' '*.cc' | xargs -0 clang-format -i

bench:
	tools/install-packages build test bench
	$(call build,$(BUILD),-DTRINE_BENCHMARKS=ON,trine benchmarks)
	python3 bench/run.py --build $(BUILD) $(BENCH_FLAGS)

install:
	$(call build,$(BUILD),-DCMAKE_INSTALL_PREFIX='$(PREFIX)',$(PRODUCTS))
	cmake --install $(BUILD)

package:
	$(call build,$(BUILD),,$(PRODUCTS))
	cd $(BUILD) && cpack

clean:
	rm -rf $(BUILD) $(BUILD)-sanitized $(BUILD)-fuzz $(BUILD)-aarch64
