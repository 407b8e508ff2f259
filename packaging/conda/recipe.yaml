# rattler-build build --recipe packaging/conda/recipe.yaml --channel conda-forge
context:
  llvm: 22.1.0

package:
  name: gantry
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    - unset CXX CXXFLAGS CPPFLAGS LDFLAGS
    - export PATH=$PREFIX/bin:$PATH
    - cmake --preset default -DGANTRY_TESTS=OFF
    - cmake --build --preset default --target prefix
    # A folder of its own, since llvm-openmp has an omp.h in the environment's.
    - cmake --install build/default --prefix $PREFIX/lib/gantry
    - ln -s ../lib/gantry/bin/gantry{,-cc,-c++,-fc} $PREFIX/bin

requirements:
  build: [cmake, ninja, python]
  # The compilers are here because the plugins must suit the ones that users will run.
  host:
    - clangxx ${{ llvm }}.*
    - clangdev ${{ llvm }}.*
    - llvmdev ${{ llvm }}.*
    - lld ${{ llvm }}.*
    - flang ${{ llvm }}.*
    - mlir ${{ llvm }}.*
    - sysroot_linux-64 2.28.*
    - libstdcxx-devel_linux-64 14.*
    - cli11
    - elfutils
    - fmt
    - libboost-devel
    - libhwloc
    - nlohmann_json
    - rocr-runtime
    - xxhash
  run:
    - clangxx ${{ llvm }}.*
    - flang ${{ llvm }}.*
    - flang-rt_linux-64 ${{ llvm }}.*
    - lld ${{ llvm }}.*
    - llvm-tools ${{ llvm }}.*

tests:
  - script: gantry doctor

about:
  license: MIT
  license_file: LICENSE
  summary: OpenMP offloading for stock Clang and Flang
