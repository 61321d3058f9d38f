"""Names for array types, and the one way in which kernels are compiled."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from choicescope.kernel_cache import KernelCache, choose_processor, numbas_cache

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a loop with numba: cached on disk, and free to run beside other threads.

    A kernel takes no function and calls no kernel of another file, since the cache would miss
    edits to those. It hashes no text. An installed app names the folder of its shipped kernels.
    """
    if shipped := os.environ.get("CHOICESCOPE_KERNELS"):
        choose_processor()
    import numba

    compiled = numba.njit(function, nogil=True, error_model="numpy")
    compiled._cache = KernelCache(function, Path(shipped)) if shipped else numbas_cache(function)
    return cast(Function, compiled)
