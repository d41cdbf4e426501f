#!/usr/bin/env bash
# Builds Kokkos and Kokkos Kernels 3.4.01 from the distribution's Trilinos source package.
# Usage: build-kokkos.sh CUDA|OpenMP|Serial SOURCE PREFIX [CUDA_ARCH]
# SOURCE and PREFIX lie side by side in a cache that checkouts share. Each finished step leaves a
# stamp, so an interrupted run resumes. CXX is the compiler, OPENBLAS the library, if any, and
# DEBUG=ON turns on Kokkos' checks.
set -euo pipefail

backend=$1
source=$2
prefix=$3
cuda_arch=${4:-}
cache=$(dirname "$prefix")
patch=$(cd "$(dirname "$0")" && pwd)/kokkos-3.4.01.patch
cmake=${CMAKE_COMMAND:-cmake}

readonly archive=trilinos_13.2.0.orig.tar.gz
readonly sha256=0ddb47784ba7b8a6b9a07a4822b33be508feb4ccd54301b2a5d10c9e54524b90

# step TITLE STAMP COMMAND...: runs COMMAND once, however many builds ask for it at a time, and
# prints a dot every few seconds.
step() (
  title=$1 stamp=$2 started=$SECONDS ticks=0
  shift 2
  [[ -e $stamp ]] && exit
  exec {lock}>"$stamp.lock"
  if ! flock --nonblock "$lock"; then
    echo "-- $title: waiting for another build"
    flock "$lock"
    [[ -e $stamp ]] && exit
  fi
  printf -- '-- %s ' "$title"
  # Background jobs ignore Ctrl-C unless told otherwise.
  (trap - INT && "$@") >"$stamp.log" 2>&1 &
  job=$!
  while kill -0 "$job" 2>/dev/null; do
    sleep 0.25
    ((++ticks % 16)) || printf .
  done
  if ! wait "$job"; then
    printf ' failed. The end of %s:\n' "$stamp.log"
    tail -n 30 "$stamp.log"
    exit 1
  fi
  touch "$stamp"
  printf ' done in %d s\n' $((SECONDS - started))
)

# A private source list leaves the system's apt set-up untouched, and needs no root.
download() {
  local apt=$cache/apt
  local options=(-o "Dir::Etc::SourceList=$apt/sources.list" -o "Dir::Etc::SourceParts=$apt/parts"
    -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt/cache")
  mkdir -p "$apt"/{parts,lists/partial,cache}
  # shellcheck disable=SC2016 # apt expands these fields, not the shell.
  apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
    'Created-By: Packages' | grep -vF '$(' | sort -u >"$apt/sources.list"
  # A third-party repository without sources must not stop the download.
  apt-get "${options[@]}" update || true
  (cd "$cache" && apt-get "${options[@]}" source --download-only trilinos)
  if ! sha256sum --check <<<"$sha256  $cache/$archive"; then
    echo "This distribution does not ship the expected $archive."
    echo "Install Kokkos and Kokkos Kernels, then set Kokkos_ROOT and KokkosKernels_ROOT."
    return 1
  fi
  rm -rf "$apt"
}

unpack() {
  rm -rf "$source"
  mkdir "$source"
  tar -xzf "$cache/$archive" -C "$source" --no-same-owner --strip-components=2 --wildcards \
    '*/packages/kokkos/*' '*/packages/kokkos-kernels/*'
  patch -d "$source/kokkos" -p1 <"$patch"
}

# install_package NAME CMAKE_OPTION...
install_package() {
  local name=$1 tree=$prefix.build/$1
  shift
  # A half-written cache would poison the retry; compiled objects are kept.
  rm -f "$tree/CMakeCache.txt"
  "$cmake" -S "$source/$name" -B "$tree" -G Ninja -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_CXX_STANDARD=17 \
    -DCMAKE_CXX_EXTENSIONS=OFF -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
    -DCMAKE_POLICY_VERSION_MINIMUM=3.5 -DCMAKE_CXX_COMPILER="$compiler" "$@"
  "$cmake" --build "$tree" --target install
  install -m 644 "$source/$name/LICENSE" "$prefix/LICENSE.$name"
}

compiler=${CXX:-c++}
kokkos_options=(-DKokkos_ENABLE_SERIAL=ON "-DKokkos_ENABLE_DEBUG=${DEBUG:-OFF}"
  "-DKokkos_ENABLE_DEBUG_BOUNDS_CHECK=${DEBUG:-OFF}")
kernels_options=(-DKokkos_ROOT="$prefix" -DKokkosKernels_ADD_DEFAULT_ETI=OFF)
[[ $backend != OpenMP ]] || kokkos_options+=(-DKokkos_ENABLE_OPENMP=ON)
if [[ $backend == CUDA ]]; then
  [[ $compiler == *nvcc_wrapper ]] || export NVCC_WRAPPER_DEFAULT_COMPILER=$compiler
  compiler=$source/kokkos/bin/nvcc_wrapper
  kokkos_options+=(-DKokkos_ENABLE_CUDA=ON -DKokkos_ENABLE_CUDA_LAMBDA=ON
    -DKokkos_ARCH_NVIDIA_SM=ON -DNVIDIA_SM="$cuda_arch")
  kernels_options+=(-DKokkosKernels_ENABLE_TPL_CUBLAS=ON -DKokkosKernels_ENABLE_TPL_CUSPARSE=OFF)
elif [[ -n ${OPENBLAS:-} ]]; then
  # Stating the name mangling spares a Fortran compiler.
  kernels_options+=(-DKokkosKernels_ENABLE_TPL_BLAS=ON -DKokkosKernels_ENABLE_TPL_LAPACK=OFF
    -DBLAS_LIBRARIES=openblas -DBLAS_LIBRARY_DIRS="$(dirname "$OPENBLAS")"
    '-DF77_BLAS_MANGLE=(name,NAME) name ## _')
fi

mkdir -p "$prefix.build"
step "[1/4] Downloading the Trilinos source package (166 MB)" "$cache/downloaded" download
step "[2/4] Unpacking Kokkos and Kokkos Kernels" "$source.unpacked" unpack
step "[3/4] Building Kokkos for $backend" "$prefix.build/kokkos.built" \
  install_package kokkos "${kokkos_options[@]}"
step "[4/4] Building Kokkos Kernels for $backend" "$prefix.build/kokkos-kernels.built" \
  install_package kokkos-kernels "${kernels_options[@]}"
