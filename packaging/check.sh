#!/usr/bin/env bash
# Builds and runs docs/examples outside the checkout, in both ways that a user can get isokern.
# Usage: check.sh BUILD_FOLDER [SCRATCH_FOLDER]. Without a GPU, a CUDA build is only linked.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "$1" && pwd)
scratch=${2:-$(mktemp -d)}
[[ -n ${2:-} ]] || trap 'rm -rf "$scratch"' EXIT

cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }
backend=$(cached ISOKERN_BACKEND)

# try_examples NAME CMAKE_OPTION...
try_examples() {
  local tree=$scratch/$1
  shift
  cmake -S "$scratch/examples" -B "$tree" -G Ninja "$@"
  cmake --build "$tree"
  if [[ $backend != CUDA ]] || nvidia-smi -L >/dev/null 2>&1; then
    OMP_PROC_BIND=false ctest --test-dir "$tree" --output-on-failure --no-tests=error
  fi
}

mkdir -p "$scratch"/{unpacked,repository}
cp -r "$checkout/docs/examples" "$scratch"

echo "--- find_package, against an unpacked archive"
cpack --config "$build/CPackConfig.cmake" -B "$scratch/archive"
tar -xzf "$scratch"/archive/isokern-*.tar.gz -C "$scratch/unpacked" --strip-components=1
if grep -rlF "$checkout" "$scratch"/unpacked/lib*/cmake/isokern; then
  echo "These files of the package name the checkout." >&2
  exit 1
fi
try_examples installed -DCMAKE_PREFIX_PATH="$scratch/unpacked"

echo "--- every installed header alone, and every library in a shared one"
cmake -S "$checkout/packaging/headers" -B "$scratch/headers" -G Ninja -DCMAKE_PREFIX_PATH="$scratch/unpacked"
cmake --build "$scratch/headers"

echo "--- FetchContent, with the parent's Kokkos and its -ffast-math"
# A repository of the files as they are now, committed or not.
tar -C "$checkout" -c CMakeLists.txt backends cmake core io jobs scripts | tar -C "$scratch/repository" -x
git -C "$scratch/repository" init --quiet --initial-branch main
git -C "$scratch/repository" add .
git -C "$scratch/repository" -c user.name=check -c user.email= commit --quiet --message snapshot
# The example of compare fails if that flag reaches isokern and hides its NaN.
try_examples fetched -DISOKERN_URL="file://$scratch/repository" -DISOKERN_BACKEND="$backend" \
  -DKokkos_DIR="$(cached Kokkos_DIR)" -DKokkosKernels_DIR="$(cached KokkosKernels_DIR)" \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_CXX_FLAGS="-ffast-math"
