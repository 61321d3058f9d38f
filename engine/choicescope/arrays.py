"""Names for array types, and the one way in which kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a loop with numba: cached on disk, and free to run beside other threads.

    A kernel takes no function and calls no kernel of another file, since the cache would miss
    edits to those.
    """
    import numba

    return cast(Function, numba.njit(function, nogil=True, cache=True, error_model="numpy"))
