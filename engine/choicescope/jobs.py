"""One run of an analysis: its seed, its threads, its progress and its cancelling."""

import hashlib
import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

from choicescope.errors import Cancelled, SettingsError

if TYPE_CHECKING:
    import numpy as np

DEFAULT_SEED = 1
MOST_THREADS = 256

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


@dataclass
class Job:
    """Owns all parallelism and all randomness, so that neither changes a result.

    `threads` defaults to one a core. `on_progress` gets a stage's name and the share of it that
    is done; `on_partial` gets an early result. Both are called on the thread that runs the job.
    """

    seed: int = DEFAULT_SEED
    threads: int | None = None
    on_progress: Callable[[str, float], None] | None = None
    on_partial: Callable[[Any], None] | None = None
    _cancelled: threading.Event = field(default_factory=threading.Event, init=False, repr=False)

    def __post_init__(self) -> None:
        if self.threads is not None and not 1 <= self.threads <= MOST_THREADS:
            raise SettingsError(f"Threads must be from 1 to {MOST_THREADS}, not {self.threads}.")

    def random(self, *keys: object) -> "np.random.Generator":
        """A stream that depends on the seed and on the keys' text, and on nothing else."""
        import numpy as np

        digest = hashlib.sha256(repr([str(key) for key in (self.seed, *keys)]).encode()).digest()
        return np.random.default_rng(int.from_bytes(digest))

    def cancel(self) -> None:
        """Ask the job to stop. Safe from any thread."""
        self._cancelled.set()

    def check(self) -> None:
        """Raise `Cancelled` if asked to stop. Long loops call this several times a second."""
        if self._cancelled.is_set():
            raise Cancelled("Cancelled.")

    def publish(self, partial: Callable[[], Any]) -> None:
        """Hand over an early result, which is only built if someone is waiting for it."""
        if self.on_partial:
            self.on_partial(partial())

    def map(
        self, work: Callable[[Item], Outcome], items: Sequence[Item], stage: str
    ) -> list[Outcome]:
        """Do `work` on every item, on the job's threads, and return the outcomes in order.

        Cut work into items by the data alone, never by the number of threads.
        """

        def checked(item: Item) -> Outcome:
            self.check()
            return work(item)

        _keep_freed_memory()
        outcomes: list[Outcome] = []
        self._report(stage, 0.0)
        one_blas_thread = _libraries(len(sys.modules)).limit(limits=1, user_api="blas")
        # For one item, a thread can cost more than the work.
        pool = ThreadPoolExecutor(self.threads or os.cpu_count()) if len(items) > 1 else None
        with one_blas_thread, pool or nullcontext():
            done = pool.map(checked, items) if pool else map(checked, items)
            try:
                for outcome in done:
                    outcomes.append(outcome)
                    self._report(stage, len(outcomes) / len(items))
            except KeyboardInterrupt:
                self.cancel()
                raise
        return outcomes

    def _report(self, stage: str, share: float) -> None:
        if self.on_progress:
            self.on_progress(stage, share)


@cache
def _keep_freed_memory() -> None:
    """glibc returns freed arrays to the system until it has seen a larger one freed.

    Fetching each block's arrays anew would then take a fifth of a bootstrap's time.
    """
    bytes(30 << 20)


@lru_cache(maxsize=1)
def _libraries(modules: int) -> Any:
    """Finding the loaded BLAS is slow, and one arrives only with a new module."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
