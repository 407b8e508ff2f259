"""Runs lit programs with their devices on other MPI ranks."""

import shlex
import shutil

import fakes

# Shared memory and loopback only. The rest spares Open MPI its searches and its pauses.
OPEN_MPI = {
    "btl": "self,vader",
    "oob_tcp_if_include": "lo",
    "pml": "ob1",
    "plm_rsh_agent": "false",
    "rmaps_base_oversubscribe": "1",
    "hwloc_base_binding_policy": "none",
    "odls_base_sigkill_timeout": "0",
    "orte_execute_quiet": "1",
}
# Jobs that share a folder now and then fail to start, since one that ends removes it.
MPIRUN = "mpirun.openmpi --mca orte_tmpdir_base %t.mpi -np"


def is_available(prefix):
    return (prefix / "lib/gantry/libgantry-mpi.so").exists() and shutil.which("mpirun.openmpi")


def set_up(config):
    config.environment.update({f"OMPI_MCA_{name}": value for name, value in OPEN_MPI.items()})
    config.environment.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    config.environment["HWLOC_PLUGINS_PATH"] = "/nonexistent"


def configure(config, params, prefix):
    """Applies the parameter `ranks`."""
    if is_available(prefix) and "conda" not in config.available_features:
        config.available_features.add("mpi")
    if "ranks" not in params:
        return
    set_up(config)
    config.available_features.add("remote")
    config.available_features.discard("shared-memory")
    job = shlex.join([params["ranks"], f"{prefix}/bin/gantry", "run", "--devices=mpi", "--"])
    fakes.substitute(config, ["%run"], lambda text: text.replace("%t", f"{MPIRUN} {job} %t"))
