"""Runs lit programs through a real backend on a fake driver. See tests/fakes."""

import ctypes.util
import re
import shlex
import subprocess
from pathlib import Path

KEEP_IR = shlex.quote(str(Path(__file__).resolve().parent.parent / "fakes/keep-ir"))
COMPILERS = ["%build-offload", "%cc", "%cxx", "%fc"]

# Makes an IR image, with no help from the CUDA toolkit.
NVIDIA_IR = (
    "-fopenmp-target-jit -Xarch_nvptx64 -nogpulib --cuda-feature=+ptx80 "
    "-Wl,--device-compiler=nvptx64-nvidia-cuda=--cuda-feature=+ptx80"
)


def text_of(config, name):
    return dict(config.substitutions)[name]


def substitute(config, names, change):
    config.substitutions = [
        (name, change(text) if name in names else text) for name, text in config.substitutions
    ]


def find_cuda(config):
    """Adds the features that tell what of CUDA this machine has."""
    # Clang knows where the toolkit is. PATH does not: its ptxas may be a script that forwards.
    report = subprocess.run(
        ["clang-22", "-v"], capture_output=True, text=True, check=True, timeout=60
    ).stderr
    if toolkit := re.search(r"^Found CUDA installation: (.*), version", report, re.MULTILINE):
        config.available_features.add("cuda-toolkit")
        config.substitutions.append(("%{cuda-toolkit}", shlex.quote(toolkit[1])))
    if ctypes.util.find_library("cuda"):
        config.available_features.add("nvidia-driver")


def flags_without_toolkit(config):
    return "" if "cuda-toolkit" in config.available_features else NVIDIA_IR


def use_fake(config, driver):
    """Makes programs keep their IR, and find the fake of `driver`, which is "cuda" or "hsa"."""
    substitute(config, COMPILERS, lambda text: f"{KEEP_IR} {text.removeprefix(KEEP_IR)}")
    config.environment["LD_LIBRARY_PATH"] = str(config.fakes / driver)
    config.available_features.add(f"fake-{driver}")


def offer_amd_gpus(config, arch):
    """Gives the fake ROCr two GPUs of that kind, which share the host's memory if they can."""
    if arch.startswith("gfx9"):
        arch += ":xnack+"
        config.available_features.add("shared-memory")
    config.environment["FAKE_HSA_GPUS"] = f"{arch},{arch}"


def record_for_kit(config, tools):
    """Leaves what make-kit needs: each test's shell script, and all that it built."""
    config.test_format.execute_external = True
    substitute(config, [*COMPILERS, "%build-host"], lambda text: f"{tools}/record-build {text}")
    substitute(config, ["%run"], lambda text: text.replace("%t", "env -- %t"))


def configure(config, params, prefix):
    """Applies the parameters `fake`, `toolkit` and `kit`."""
    config.fakes = prefix / "tests/fakes"
    if params.get("toolkit") != "no":
        find_cuda(config)
    if "fake" in params:
        use_fake(config, params["fake"])
    if params.get("fake") == "cuda":
        config.environment["FAKE_CUDA_GPUS"] = ",".join(2 * [params["arch"].removeprefix("sm_")])
        flags = flags_without_toolkit(config)
        substitute(config, ["%build-offload", "%offload-flags"], lambda text: f"{text} {flags}")
    if params.get("fake") == "hsa":
        offer_amd_gpus(config, params["arch"])
    if "kit" in params:
        record_for_kit(config, params["kit"])


def set_up_cuda_tests(config):
    """For tests/lit/cuda."""
    library = config.fakes / "cuda/libcuda.so.1"
    config.unsupported = not library.exists()
    use_fake(config, "cuda")
    if (config.fakes / "cublas/libcublas.so").exists():
        config.available_features.add("cublas")
    build = f"{KEEP_IR} {text_of(config, '%build-host')}"
    project = text_of(config, "%project")
    config.substitutions += [
        ("%{build}", f"{build} --offload-arch=sm_90 {flags_without_toolkit(config)}"),
        ("%{build-ir}", f"{build} --offload-arch=sm_80 {NVIDIA_IR}"),
        ("%{build-for}", build),
        ("%{driver}", f"-std=c++20 -I{project}/runtime -I{project}/tests {library}"),
    ]


def set_up_hsa_tests(config):
    """For tests/lit/hsa."""
    library = config.fakes / "hsa/libhsa-runtime64.so.1"
    config.unsupported = not library.exists()
    use_fake(config, "hsa")
    config.environment.pop("FAKE_HSA_GPUS", None)
    if ctypes.util.find_library("hsa-runtime64"):
        config.available_features.add("rocr")
    if Path("/dev/kfd").exists():
        config.available_features.add("kfd")
    flags = "-O2 -fopenmp -fopenmp-version=52 -fopenmp-extensions -I %project/tests/lit/support"
    flags += " -Wl,--enable-new-dtags"
    config.substitutions = [
        ("%build-amd", f"%cc {flags} -o %t"),
        ("%{rocr}", shlex.quote(str(library))),
        *config.substitutions,
    ]
