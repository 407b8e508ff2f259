"""Set-up for the lit programs: lit --param prefix=DIR [--param arch=cpu] [--param opt=2] PATH..."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats

RUN_SECONDS = 60
COMPILE_SECONDS = 180

here = Path(__file__).resolve().parent
project = here.parent.parent
prefix = Path(lit_config.params.get("prefix", project / "build/default")).resolve()
arch = lit_config.params.get("arch", "cpu")
opt = lit_config.params.get("opt", "2")
compiler = lit_config.params.get("compiler", "clang-22")
checking_tool = prefix / "tests/libchecking_tool.so"
sanitize = lit_config.params.get("sanitize")
runner = lit_config.params.get("runner", "")  # Starts each program, which is then built with -g.
if not (prefix / "bin/gantry-cc").exists():
    lit_config.fatal(f"no Gantry in {prefix}: build it, or pass --param prefix=DIR")


def ask_compiler(option):
    words = [prefix / "bin/gantry-cc", option]
    return Path(subprocess.check_output(words, text=True, timeout=COMPILE_SECONDS).strip())


llvm = ask_compiler("-print-prog-name=clang").parent.parent

config.name = "gantry"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c", ".cpp", ".f90", ".test"]
config.excludes = ["support", "Inputs"]
config.test_source_root = str(here)
config.test_exec_root = lit_config.params.get("output", str(prefix / f"tests/lit-{arch}-O{opt}"))

for name in list(config.environment):
    if name.startswith(("OMP_", "GANTRY_", "LIBOMPTARGET_")) or name in (
        "LD_LIBRARY_PATH",
        "LD_PRELOAD",
    ):
        del config.environment[name]
config.environment["GANTRY_CACHE_DIR"] = os.path.join(config.test_exec_root, "cache")
config.environment["PATH"] = os.pathsep.join(
    [str(llvm / "bin"), str(llvm / "libexec/llvm"), os.environ["PATH"]]
)
is_conda = (llvm / "conda-meta").exists()
if compiler.startswith("clang-") and compiler != "clang-22":
    config.environment["GANTRY_CLANG"] = compiler

config.available_features.add("cpu-device" if arch == "cpu" else "gpu")
if arch in ("cpu", "sim", "sim-amd"):
    config.available_features.update(["hosted", "shared-memory"])
for feature, path in [
    ("libdevice", "/usr/local/cuda/nvvm/libdevice/libdevice.10.bc"),
    ("ocml", "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode/ocml.bc"),
    ("llvm-19-runtime", str(project / "build/libomp-19-dev/usr/lib/llvm-19/lib")),
    ("archer", str(llvm / "lib/libarcher.so")),
    ("llvm-tools-header", str(llvm / "lib/clang/22/include/omp-tools.h")),
    ("llvm-libraries", str(llvm / "lib")),
    ("ompd-plugin", str(llvm / "share/gdb/python/ompd/__init__.py")),
]:
    if os.path.exists(path):
        config.available_features.add(feature)
        config.substitutions.append((f"%{feature}", path))
if (prefix / "cmake_install.cmake").exists():
    config.available_features.add("build-tree")
if (prefix / "lib/gantry/flang/plugin.so").exists():
    config.available_features.add("fortran")
else:
    config.suffixes.remove(".f90")
    lit_config.note("Gantry was built without Flang, so the tests in Fortran are skipped")
programs = ["chromium", "dpkg-deb", "gdb", "gfortran", "man"]
config.available_features.update(filter(shutil.which, programs))
if "tool" in lit_config.params:
    config.environment["OMP_TOOL_LIBRARIES"] = str(Path(lit_config.params["tool"]).resolve())
    config.available_features.add("tool")
    if "asynchronous" in lit_config.params:
        config.environment["CHECKING_TOOL_ASYNCHRONOUS"] = "1"
    else:
        config.available_features.add("synchronous-tool")
if threads := lit_config.params.get("threads"):
    config.environment.update(OMP_NUM_THREADS=threads, TEST_TEAM_SIZE=threads)
config.available_features.add(compiler)
# The system's other compilers cannot link against what was built with conda's C library.
if is_conda:
    config.available_features.add("conda")
else:
    releases = filter(shutil.which, (f"clang-{release}" for release in (14, 15, 16, 19, 23)))
    config.available_features.update(f"has-{release}" for release in releases)
if sanitize:
    config.available_features.update(f"sanitize-{one}" for one in sanitize.split(","))


def command(*words):
    return shlex.join(map(str, words))


run_limit = command("timeout", "--kill-after=5", RUN_SECONDS)
compile_limit = command("timeout", "--kill-after=5", COMPILE_SECONDS)
offload_flags = command(f"--offload-arch={arch}")
flags = ["-fopenmp", "-fopenmp-version=52", f"-O{opt}", "-pthread", "-I", here / "support"]
sanitizer_flags = []
if is_conda:
    # Its C library keeps dlopen apart, and its run paths would outrank the fake drivers.
    flags += ["-Wl,--push-state,--no-as-needed,-ldl,--pop-state,--enable-new-dtags"]
if sanitize:
    # Clang 22 crashes on mappers with -fsanitize=undefined. The runtime itself has those checks,
    # and finds their handlers in AddressSanitizer's library.
    sanitizer_flags = [f"-fsanitize={sanitize.removesuffix(',undefined')}", "-DTEST_SANITIZED"]
    flags += ["-g", *sanitizer_flags]
    if sanitize == "thread":
        config.environment["TSAN_OPTIONS"] = "allocator_may_return_null=1:die_after_fork=0"
    else:
        config.environment["ASAN_OPTIONS"] = "allocator_may_return_null=1"
if runner:
    offload_flags += " -g"
    flags.append("-g")


def build_with(cc, cxx):
    compile_by_suffix = command("bash", here / "compile-by-suffix", cc, cxx)
    return f"{compile_limit} {compile_by_suffix} %s -o %t {command(*flags)} -lm"


# GCC's programs are linked against its own runtime.
gantry = f"{run_limit} {command(prefix / 'bin/gantry')}"
build_gcc, run_gcc = build_with("gcc", "g++"), f"{gantry} run -- %t"
if is_conda:  # There LLVM's omp.h would come before GCC's own.
    own = subprocess.check_output(["gcc", "-print-file-name=include"], text=True).strip()
    build_gcc += f" {command('-isystem', own)}"
build = build_with(prefix / "bin/gantry-cc", prefix / "bin/gantry-c++")
emulator = lit_config.params.get("emulator", "")
run = f"{run_limit} {emulator} {runner} %t"
if emulator:
    config.available_features.add("emulated")
    config.environment["GANTRY_CLANG"] = lit_config.params["clang"]
if compiler == "gcc":
    build, run = build_gcc, run_gcc
if "again" in lit_config.params:
    build = f"{command('sh', here / 'build-again')} %s {build}"

# lit applies these in order, and before its own %s and %t.
config.substitutions += [
    ("%build-host", build),
    ("%build-offload", f"{build} {offload_flags}"),
    ("%offload-flags", offload_flags),
    ("%cc", f"{compile_limit} {command(prefix / 'bin/gantry-cc', *sanitizer_flags)}"),
    ("%cxx", f"{compile_limit} {command(prefix / 'bin/gantry-c++', *sanitizer_flags)}"),
    ("%fc", f"{compile_limit} {command(prefix / 'bin/gantry-fc')}"),
    ("%build-gcc", build_gcc),
    ("%run-gcc", run_gcc),
    ("%run", run),
    ("%with-tool", command("env", f"OMP_TOOL_LIBRARIES={checking_tool}")),
    ("%timeout", run_limit),
    ("%emulator", emulator),
    ("%host-triple", ask_compiler("-dumpmachine").name),
    ("%gantry", gantry),
    ("%prefix", command(prefix)),
    ("%project", command(project)),
]

sys.path.insert(0, str(here))
import fakes  # noqa: E402
import ranks  # noqa: E402

fakes.configure(config, lit_config.params, prefix)
ranks.configure(config, lit_config.params, prefix)
