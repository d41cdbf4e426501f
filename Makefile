# A thin door to CMake. BACKEND is cuda, openmp or serial. Two more are for tests: portable is
# OpenMP on plain Kokkos alone, and sanitize is Serial under ASan, UBSan and Kokkos' own checks.
HAS_GPU := $(shell command -v nvcc >/dev/null && nvidia-smi -L 2>/dev/null | grep -q '^GPU' && echo yes)
BACKEND ?= $(if $(HAS_GPU),cuda,openmp)
NATIVE ?= ON
CMAKE_ARGS ?=
ARGS ?=
# Only the tests need Catch2.
TESTS = ON
# Whether make test also builds and tests the Python package, in an environment of its own.
PYTHON ?= $(if $(filter portable sanitize,$(BACKEND)),OFF,ON)
WITH_PYTHON = -DISOKERN_BUILD_PYTHON=ON -DPython_EXECUTABLE=$(CURDIR)/build/python/bin/python

ifeq ($(filter $(BACKEND),cuda openmp serial portable sanitize),)
$(error BACKEND is "$(BACKEND)"; expected cuda, openmp, serial, portable or sanitize)
endif

.PHONY: run test bench report reference fuzz lint configure clean

run:
	@$(MAKE) --no-print-directory configure TESTS=OFF
	@cmake --build --preset $(BACKEND) --target isokern-cli
	@build/$(BACKEND)/bin/isokern demo $(ARGS)

test:
	@if [ $(PYTHON) = ON ] && scripts/python-environment.sh build/python; then \
		$(MAKE) --no-print-directory configure PYTHON_ARGS="$(WITH_PYTHON)"; else \
		$(MAKE) --no-print-directory configure PYTHON_ARGS=-DISOKERN_BUILD_PYTHON=OFF; fi
	@cmake --build --preset $(BACKEND) --target isokern-tests
	@ctest --preset $(BACKEND) $(ARGS)

bench:
	@scripts/install-packages.sh bench
	@$(MAKE) --no-print-directory configure TESTS=OFF
	@cmake --build --preset $(BACKEND) --target isokern-perf
	@build/$(BACKEND)/bin/isokern-perf $(ARGS)

report:
	@scripts/install-packages.sh bench
	@$(MAKE) --no-print-directory configure TESTS=OFF
	@cmake --build --preset $(BACKEND) --target isokern-cli isokern-perf $(if $(filter cuda,$(BACKEND)),isokern-perf-cub)
	@python3 -B perf/report $(BACKEND) build/$(BACKEND)/bin $(ARGS)

reference:
	@scripts/install-packages.sh reference
	@doxygen docs/Doxyfile
	@echo "Open build/reference/index.html"

fuzz: configure
	@scripts/install-packages.sh fuzz
	@tests/fuzz/run.sh build/$(BACKEND) $(or $(ARGS),600)

# clang-tidy cannot read nvcc's flags, and core/ is the same source on every backend.
lint:
	@scripts/install-packages.sh build
	@scripts/install-packages.sh lint
	@scripts/python-environment.sh build/python
	@cmake --preset serial -B build/lint -DCMAKE_UNITY_BUILD=ON $(WITH_PYTHON)
	@.ci/lint build/lint build/python

# Compiling several files as one halves the time, most of which goes on reading Kokkos.
configure:
	@scripts/install-packages.sh build
	@cmake --preset $(BACKEND) -DISOKERN_NATIVE=$(NATIVE) -DCMAKE_UNITY_BUILD=ON \
		-DISOKERN_BUILD_TESTS=$(TESTS) $(PYTHON_ARGS) $(CMAKE_ARGS) || \
		{ scripts/install-packages.sh build --print; exit 1; }

clean:
	rm -rf build
