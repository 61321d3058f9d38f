"""Compiled kernels that ship with an installer, so that even the first start compiles nothing.

numba's own cache cannot ship. Its folder is named after the source's path, its index is stamped
with the executable's time, and its key holds the processor's model and every feature, and on
macOS the system's version. It also fails where nothing can be written. Here a kernel's file is
named by a digest of only what its machine code depends on, and the processor is a class of them.
"""

import hashlib
import os
import pickle
import platform
import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs

# x86-64-v3 of the x86-64 psABI, in LLVM's words: most processors since 2013, with AVX2.
V3_FEATURES = "avx avx2 bmi bmi2 cx16 f16c fma lzcnt movbe popcnt sahf sse4.2 ssse3 xsave"


def user_folder() -> Path:
    """For whatever can be made again."""
    own = os.environ.get("CHOICESCOPE_CACHE")
    return Path(own) if own else platformdirs.user_cache_path("Choicescope", appauthor=False)


def processors() -> tuple[str, ...]:
    """The classes of processor that a build for this system must serve, the best first."""
    if platform.machine().lower() in ("x86_64", "amd64") or sys.platform == "win32":
        return ("x86-64-v3", "x86-64")
    return ("apple-m1",) if sys.platform == "darwin" else ("generic",)


def best_processor() -> str:
    from llvmlite.binding import get_host_cpu_features

    if len(classes := processors()) == 1:
        return classes[0]
    has = get_host_cpu_features()  # AVX counts only if the system supports it too
    return classes[0] if all(has.get(name) for name in V3_FEATURES.split()) else classes[1]


@cache
def choose_processor() -> None:
    """Call before numba is imported, as it reads these once."""
    os.environ["NUMBA_CPU_NAME"] = os.environ.get("CHOICESCOPE_CPU") or best_processor()
    os.environ["NUMBA_CPU_FEATURES"] = ""  # only those that the class implies


def _prepare_to_load(context: Any) -> None:
    """All that machine code needs is numba's memory manager, unless it hashes text.

    numba's cache also imports the whole compiler, and scipy.linalg with it, which takes a fifth of
    a short command's time. The compiler does that for itself when there is something to compile.
    """
    from numba.core.runtime import rtsys

    rtsys.initialize(context)


def numbas_cache(function: Callable[..., Any]) -> Any:
    """For where no kernels ship: what `cache=True` gives, but quicker to load the first kernel."""
    from numba.core.caching import FunctionCache

    class Cache(FunctionCache):  # type: ignore[misc]
        def load_overload(self, signature: Any, context: Any) -> Any:
            _prepare_to_load(context)
            with self._guard_against_spurious_io_errors():
                return self._load_overload(signature, context)

    return Cache(function)


class KernelCache:
    """What a numba dispatcher asks of its cache. It reads what shipped, then the user's folder."""

    def __init__(self, function: Callable[..., Any], shipped: Path) -> None:
        import numba

        source = Path(sys.modules[function.__module__].__file__ or "").with_suffix(".py")
        self.cache_path = user_folder() / "kernels" / shipped.name  # which is the version
        self._shipped = shipped
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._made_from = (
            hashlib.sha256(source.read_bytes()).hexdigest(),
            (numba.__version__, sys.version_info[:2], sys.platform, processors()),
        )

    def load_overload(self, signature: Any, context: Any) -> Any:
        from numba.core.compiler import CompileResult

        _prepare_to_load(context)
        name = self._file_name(signature, context.codegen())
        for folder in (self._shipped, self.cache_path):
            with suppress(OSError, EOFError, pickle.UnpicklingError):  # absent, or cut off
                return CompileResult._rebuild(context, *pickle.loads((folder / name).read_bytes()))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        from numba.core.serialize import dumps

        if compiled.library.has_dynamic_globals:  # addresses that hold in this process only
            return
        draft = self.cache_path / f"{uuid.uuid4().hex}.tmp"
        with suppress(OSError):  # then it is compiled again at the next start
            self.cache_path.mkdir(parents=True, exist_ok=True)
            try:
                draft.write_bytes(dumps(compiled._reduce()))
                draft.replace(self.cache_path / self._file_name(signature, compiled.codegen))
            finally:
                draft.unlink(missing_ok=True)

    def _file_name(self, signature: Any, codegen: Any) -> str:
        _system, *processor = codegen.magic_tuple()
        key = repr((self._name, self._made_from, str(signature), processor))
        return f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.nbc"
