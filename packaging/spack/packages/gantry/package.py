"""spack repo add packaging/spack && spack dev-build gantry@main"""

# Spack is not installed where this is linted.
from spack.package import CMakePackage, depends_on, variant, version  # type: ignore


class Gantry(CMakePackage):  # type: ignore
    """OpenMP offloading for stock Clang and Flang."""

    version("main")

    variant("fortran", default=True, description="Offloading from Fortran")
    variant("mpi", default=False, description="The devices of other MPI ranks")

    depends_on("cmake@3.25:", type="build")
    depends_on("python@3.11:", type="build")
    depends_on(
        "llvm@22.1 +clang +lld +llvm_dylib +link_llvm_dylib targets=all",
        type=("build", "link", "run"),
    )
    depends_on("llvm +flang +mlir", when="+fortran")
    depends_on("mpi", when="+mpi")
    depends_on("boost +context")
    depends_on("cli11", type="build")
    depends_on("elfutils")
    depends_on("fmt")
    depends_on("hsa-rocr-dev")
    depends_on("hwloc@2:")
    depends_on("nlohmann-json", type="build")
    depends_on("xxhash")

    def cmake_args(self) -> list[str]:
        return [
            self.define("CMAKE_CXX_COMPILER", self.spec["llvm"].prefix.bin.join("clang++")),
            self.define("CMAKE_DISABLE_FIND_PACKAGE_MPI", self.spec.satisfies("~mpi")),
            self.define("GANTRY_TESTS", False),
        ]
