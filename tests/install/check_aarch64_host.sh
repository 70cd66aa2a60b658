#!/usr/bin/env bash
# Build Trine for an AArch64 host and run the cases under QEMU: check_aarch64_host.sh BUILD
# The program's libraries come from Debian's arm64 packages, unpacked in BUILD and not installed.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
mkdir -p "$1"/{apt/lists/partial,emulated}
build=$(realpath "$1")
libraries=(libjansson-dev libedit-dev libbsd-dev libncurses-dev)

apt=(apt-get --quiet=2 -o APT::Architecture=arm64 -o APT::Architectures=arm64
  -o "Dir::State::Lists=$build/apt/lists" -o Dir::State::status=/dev/null
  -o "Dir::Cache=$build/apt")
(cd "$build/apt" && "${apt[@]}" update && "${apt[@]}" download "${libraries[@]}")
for package in "$build"/apt/*.deb; do
  dpkg-deb --extract "$package" "$build/sysroot"
done

cmake -S "$root" -B "$build" -DTRINE_WERROR=ON -DCMAKE_SYSTEM_NAME=Linux \
  -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc \
  -DCMAKE_FIND_ROOT_PATH="$build/sysroot" -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY \
  -DCMAKE_C_FLAGS="-idirafter '$build/sysroot/usr/include' \
    -idirafter '$build/sysroot/usr/include/aarch64-linux-gnu'"
cmake --build "$build" --parallel "$(nproc)" --target trine

printf '#!/bin/bash\nexec qemu-aarch64 %q "$@"\n' "$build/trine" >"$build/emulated/trine"
chmod +x "$build/emulated/trine"
TRINE_BUILD=$build/emulated PYTHONPATH=$root/tests python3 "$root/tests/cli/test_cases.py"
