#!/usr/bin/env bash
# Installs the system packages that are missing, or says which ones to install.
# Usage: install-packages.sh build|bench|fuzz|lint
set -euo pipefail
[[ ${INSTALL_PACKAGES:-ON} != OFF ]] || exit 0

# Each row: the Debian package, then what it is called elsewhere.
case ${1:-} in
  build) needs=(
    "g++|a C++17 compiler"
    "cmake|CMake 3.22 or later"
    "ninja-build|Ninja"
    "patch|patch"
    "git|git"
    "libopenblas-openmp-dev|OpenBLAS"
    "catch2|Catch2 2.13 or 3"
    "libcli11-dev|CLI11"
    "nlohmann-json3-dev|nlohmann-json"
    "libcfitsio-dev|CFITSIO, for FITS files"
    "libutf8proc-dev|utf8proc"
    "zlib1g-dev|zlib"
    "libopenmpi-dev|MPI, for sharded search"
    "openmpi-bin|mpirun, for the same"
    "libpng-dev|libpng, for previews"
  ) ;;
  bench) needs=(
    "libarmadillo-dev|Armadillo, if you want it timed beside compare"
    "libfann-dev|FANN, if you want it timed beside training"
    "python3-numpy|NumPy, if you want it timed beside search"
  ) ;;
  fuzz) needs=(
    "clang|Clang"
    "libclang-rt-dev|its libFuzzer and sanitizers"
  ) ;;
  lint) needs=(
    "clang-format|clang-format"
    "clang-tidy|clang-tidy"
    "shellcheck|ShellCheck"
    "python3-venv|Python with venv, for Ruff and mypy"
  ) ;;
  *)
    echo "usage: $0 build|bench|fuzz|lint" >&2
    exit 2
    ;;
esac

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
  echo "This system has no apt, so nothing is installed for you. isokern needs:"
  printf '  %s\n' "${needs[@]#*|}"
  [[ $1 != build ]] || echo "  Kokkos (with Serial and your backend) and Kokkos Kernels, 3.4.01 or later"
  exit 0
fi

missing=()
for package in "${needs[@]%|*}"; do
  # shellcheck disable=SC2016 # dpkg expands this field, not the shell.
  status=$(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null || true)
  [[ $status == installed ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

echo "Missing system packages: ${missing[*]}"
as_root=()
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "Ask an administrator to run: apt-get install ${missing[*]}"
    echo "Going on, in case you have them from elsewhere."
    exit 0
  fi
  as_root=(sudo)
fi
as_root+=(env DEBIAN_FRONTEND=noninteractive)
# Finishes an installation that was interrupted.
"${as_root[@]}" dpkg --configure --pending
"${as_root[@]}" apt-get update -qq || echo "Some package lists could not be refreshed; going on."
# Catch2 3 moved its files from catch2 to libcatch2-dev.
if [[ " ${missing[*]} " == *" catch2 "* && $(apt-cache show libcatch2-dev 2>/dev/null) == *Version:* ]]; then
  missing+=(libcatch2-dev)
fi
"${as_root[@]}" apt-get install -y -q --no-install-recommends "${missing[@]}"
