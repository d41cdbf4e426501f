#!/usr/bin/env bash
# Installs the system packages that are missing. Where it may not, it prints the command that
# would, and succeeds all the same: they may be optional, or be there from elsewhere.
# Usage: install-packages.sh build|bench|fuzz|lint|python|reference [--print]
set -euo pipefail
[[ ${INSTALL_PACKAGES:-ON} != OFF ]] || exit 0

# Each row: the Debian package, then what it is called elsewhere.
case ${1:-} in
  build)
    needs=(
      "g++|a C++17 compiler"
      "cmake|CMake 3.22 or later"
      "ninja-build|Ninja"
      "patch|patch"
      "git|git"
      "libopenblas-openmp-dev|OpenBLAS"
      "catch2|Catch2 2.13 or 3, for the tests"
      "libgmock-dev|GoogleTest 1.11 or later, if its matcher is to be tested"
      "libcli11-dev|CLI11"
      "nlohmann-json3-dev|nlohmann-json"
      "libcsv-dev|libcsv"
      "libcfitsio-dev|CFITSIO, for FITS files"
      "wcslib-dev|wcslib, for regions in sky coordinates"
      "libutf8proc-dev|utf8proc"
      "zlib1g-dev|zlib"
      "libopenmpi-dev|MPI, for sharded search"
      "openmpi-bin|mpirun, for the same"
      "libpng-dev|libpng, for previews"
    )
    # The distribution's Clang comes without its OpenMP runtime.
    clang=$(readlink -f "$(command -v "${CXX:-c++}")" || true)
    [[ ! $clang =~ ^/usr/lib/llvm-([0-9]+)/ ]] || needs+=("libomp-${BASH_REMATCH[1]}-dev|libomp")
    ;;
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
  python) needs=(
    "python3-dev|Python's headers"
    "python3-venv|Python with venv"
  ) ;;
  reference) needs=("doxygen|Doxygen") ;;
  *)
    echo "usage: $0 build|bench|fuzz|lint|python|reference [--print]" >&2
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
is_installed="(^|;)($(dpkg --print-architecture)|all) installed;"
for package in "${needs[@]%|*}"; do
  # A package has an entry for each architecture that it was installed for.
  # shellcheck disable=SC2016 # dpkg expands these fields, not the shell.
  entries=$(dpkg-query --show --showformat '${Architecture} ${db:Status-Status};' "$package" 2>/dev/null || true)
  [[ $entries =~ $is_installed ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

# Catch2 3 moved its files from catch2 to libcatch2-dev.
packages() {
  local more=()
  [[ " ${missing[*]} " != *" catch2 "* || $(apt-cache show libcatch2-dev 2>/dev/null) != *Version:* ]] ||
    more=(libcatch2-dev)
  echo "${missing[@]}" "${more[@]}"
}

install_missing() {
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  if ((EUID != 0)); then
    # sudo would ask even a user outside sudoers for a password, and then report them.
    sudo --non-interactive true 2>/dev/null || [[ " $(id -Gn) " =~ \ (sudo|admin|wheel)\  ]] || return 1
    as_root=(sudo "${as_root[@]}")
  fi
  echo "Installing system packages: ${missing[*]}"
  # Finishes an installation that was interrupted.
  "${as_root[@]}" dpkg --configure --pending || return 1
  "${as_root[@]}" apt-get update -qq || echo "Some package lists could not be refreshed; going on."
  packages | xargs "${as_root[@]}" apt-get install -y -q --no-install-recommends
}

if [[ ${2:-} == --print ]] || ! install_missing; then
  echo "System packages are missing. To get them, you or an administrator can run:"
  echo "  sudo apt-get install $(packages)"
fi
