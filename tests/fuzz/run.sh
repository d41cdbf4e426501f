#!/usr/bin/env bash
# Builds the fuzzer with Clang, and runs it on each parser. What it finds lands in build/fuzz.
# Usage: run.sh CONFIGURED_BUILD SECONDS [npy|csv|region|index|model...]
set -euo pipefail
cd "$(dirname "$0")/../.."

configured=$1
seconds=$2
shift 2
(($#)) || set -- npy csv region index model

sources=(io/src/{common,csv,npy,region,saved}/*.cpp io/src/fits/{header,wcs}.cpp
  tests/fuzz/{libfuzzer,parsers,sealed}.cpp tests/support/files.cpp)
mkdir -p build/fuzz
printf '#include "%s"\n' "${sources[@]}" >build/fuzz/all.cpp
clang++ -std=c++17 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
  -D_GLIBCXX_ASSERTIONS -I. -Icore/include -Iio/include -Ibackends/include -I"$configured/tests" -I"$configured/backends/include" \
  -I/usr/include/wcslib build/fuzz/all.cpp -lcsv -lutf8proc -lwcs -lz -o build/fuzz/fuzzer

# Every input goes through a file, so keep those in memory.
[[ ! -w /dev/shm ]] || export TMPDIR=/dev/shm
for parser in "$@"; do
  build/fuzz/fuzzer "build/fuzz/$parser" -max_total_time="$seconds" -timeout=5 -malloc_limit_mb=256 \
    -artifact_prefix="build/fuzz/$parser-"
done
