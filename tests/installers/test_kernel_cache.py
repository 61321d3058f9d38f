import os
import shutil
import subprocess
import sys

import pytest

from choicescope import kernel_cache

PROGRAM = """
import numpy as np
from choicescope.arrays import kernel

@kernel
def total(values):
    return values[0] + values[1]

print(total(np.array([1.0, 2.0])), "compiled" if total.stats.cache_misses else "loaded")
"""
LOADING = """
import sys
import numpy as np
from choicescope.arrays import kernel

@kernel
def longer(size):
    return np.empty(size + 1)

print(len(longer(2)), "numba.np.linalg" in sys.modules)
import numba
print(numba.njit(lambda x: 2 * x)(2))
"""


def start(app, cache):
    folders = {"CHOICESCOPE_KERNELS": str(app / "kernels" / "1"), "CHOICESCOPE_CACHE": str(cache)}
    command = [sys.executable, app / "program.py"]
    return subprocess.check_output(command, env=os.environ | folders, text=True).strip()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    (folder / "program.py").write_text(PROGRAM)
    assert start(folder, cache=folder) == "3.0 compiled"
    return folder


@pytest.fixture
def app(built, tmp_path):
    """Under another name and with other times, as on a user's machine."""
    return shutil.copytree(built, tmp_path / "Étude à deux", copy_function=shutil.copy)


def test_a_shipped_kernel_loads_anywhere_and_nothing_is_written(app, tmp_path):
    assert start(app, tmp_path / "cache") == "3.0 loaded"
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize("shipped", [True, False])
def test_loading_needs_no_compiler_and_compiling_can_follow(shipped, tmp_path):
    (tmp_path / "program.py").write_text(LOADING)
    command = [sys.executable, tmp_path / "program.py"]
    folders = {
        "CHOICESCOPE_KERNELS": str(tmp_path / "kernels" / "1") * shipped,
        "CHOICESCOPE_CACHE": str(tmp_path),
    }
    runs = [subprocess.check_output(command, env=os.environ | folders).split() for _ in range(2)]
    assert runs == [[b"3", b"True", b"4"], [b"3", b"False", b"4"]]


def test_an_edited_kernel_is_compiled_even_where_nothing_can_be_written(app):
    (app / "program.py").write_text(PROGRAM.replace("] + v", "] - v"))
    assert start(app, app / "program.py" / "no folder") == "-1.0 compiled"


def test_a_cut_off_kernel_is_compiled_once_into_the_users_folder(app, tmp_path):
    (path,) = app.rglob("*.nbc")
    path.write_bytes(path.read_bytes()[:500])
    assert [start(app, tmp_path / "cache") for _ in range(2)] == ["3.0 compiled", "3.0 loaded"]


@pytest.mark.parametrize(("lacking", "best"), [("", "x86-64-v3"), ("avx2", "x86-64")])
def test_a_processor_gets_only_code_that_it_can_run(lacking, best, monkeypatch):
    has = {name: name != lacking for name in kernel_cache.V3_FEATURES.split()}
    monkeypatch.setattr("platform.machine", lambda: "AMD64")
    monkeypatch.setattr("llvmlite.binding.get_host_cpu_features", lambda: has)
    assert kernel_cache.best_processor() == best


def test_llvm_knows_the_features_by_these_names():
    from llvmlite.binding import get_host_cpu_features

    if len(kernel_cache.processors()) == 1:
        pytest.skip("needs an x86-64 processor")
    assert set(kernel_cache.V3_FEATURES.split()) <= set(get_host_cpu_features())
