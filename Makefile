# The everyday commands. CMake does the building: see CMakePresets.json.

PREFIX ?= /usr/local
GPU ?= sm_90
BUILD := build/default

# Where scripts/setup puts conda-forge's packages, if it may not install the system's.
export GANTRY_TOOLS := $(CURDIR)/build/conda
export PATH := $(GANTRY_TOOLS)/bin:$(PATH)

.PHONY: build demo test test-all test-aarch64 bench gpu-kit install package lint format clean
.NOTPARALLEL:

# A first build leaves the tests out, so that it needs none of their packages. A later one looks for
# compilers again.
build:
	@scripts/setup build
	cmake --preset default $(if $(wildcard $(BUILD)/build.ninja),,-DGANTRY_TESTS=OFF)
	cmake --build --preset default --target prefix

demo: build
	$(BUILD)/bin/gantry-cc -O2 -fopenmp --offload-arch=cpu examples/heat.c -o $(BUILD)/heat -lm
	timeout 300 $(BUILD)/heat
	$(BUILD)/bin/gantry-cc -O2 -g -fopenmp --offload-arch=cpu examples/smooth.c -o $(BUILD)/smooth
	timeout 300 $(BUILD)/bin/gantry profile --html $(BUILD)/smooth.html -- $(BUILD)/smooth
	$(BUILD)/bin/gantry-cc -O2 -g -fopenmp --offload-arch=sim examples/relax.c -o $(BUILD)/relax
	timeout 300 $(BUILD)/bin/gantry profile --html $(BUILD)/relax.html -- $(BUILD)/relax
	$(BUILD)/bin/gantry-cc -g -fopenmp --offload-arch=sim examples/three_bugs.c -o $(BUILD)/three_bugs
	@echo "This example has three bugs on purpose. 'gantry check' finds them:"
	timeout 300 $(BUILD)/bin/gantry check -- $(BUILD)/three_bugs; test $$? = 1

test:
	@scripts/setup build test lint
	@scripts/unpack libomp-19-dev
	cmake --preset default -DGANTRY_TESTS=ON
	cmake --build --preset default
	ctest --preset default --label-exclude extra
	cmake --preset tsan
	cmake --build --preset tsan
	ctest --preset tsan --label-exclude extra
	scripts/lint $(BUILD)

test-all: test
	ctest --preset default --label-regex extra
	ctest --preset tsan --label-regex extra
	cmake --preset asan
	cmake --build --preset asan
	ctest --preset asan

test-aarch64:
	@scripts/setup build test aarch64
	scripts/sysroot arm64
	cmake --preset aarch64
	cmake --build --preset aarch64
	ctest --preset aarch64

bench:
	@scripts/setup build bench
	cmake --preset default $(if $(wildcard $(BUILD)/build.ninja),,-DGANTRY_TESTS=OFF)
	cmake --build --preset default --target prefix
	bench/run $(BUILD)
	$(BUILD)/bin/gantry-fc -O2 -fopenmp --offload-arch=cpu -module-dir $(BUILD) bench/kernels.F90 -o $(BUILD)/kernels
	timeout 300 $(BUILD)/kernels
	bench/profiler $(BUILD)
	bench/mpi/run $(BUILD)

gpu-kit:
	@scripts/setup build test
	cmake --preset default -DGANTRY_TESTS=ON
	cmake --build --preset default
	packaging/gpu-kit/make-kit $(BUILD) --arch $(GPU) $(KIT_OPTIONS)

install: build
	scripts/install $(BUILD) "$(PREFIX)"

package: build
	@scripts/setup package
	cd $(BUILD) && cpack

lint:
	@scripts/setup build test lint
	cmake --preset default -DGANTRY_TESTS=ON
	cmake --build --preset default
	scripts/lint $(BUILD)

format:
	@scripts/setup lint
	scripts/lint --format

clean:
	rm -rf build
