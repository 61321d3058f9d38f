"""Many small analyses, each a task of one job, with an early result from the first few."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from choicescope.jobs import Job
from choicescope.results import Result

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


@dataclass
class _Task(Job):
    """A job within a task of another. It stays on its thread, and is cancelled with the other."""

    owner: Job = field(default_factory=Job)

    def check(self) -> None:
        self.owner.check()

    def map(
        self, work: Callable[[Item], Outcome], items: Sequence[Item], stage: str
    ) -> list[Outcome]:
        outcomes = []
        for item in items:
            self.check()
            outcomes.append(work(item))
        return outcomes


def task_job(job: Job, *keys: object) -> Job:
    """With a seed of its own, so that no two simulated studies share their draws."""
    return _Task(seed=int(job.random("task", *keys).integers(2**63)), owner=job)


def in_two_rounds(
    work: Callable[[Item], Outcome],
    first: Sequence[Item],
    rest: Sequence[Item],
    early: Callable[[list[Outcome]], Result],
    job: Job,
) -> list[Outcome]:
    outcomes = job.map(work, first, "Simulating a first look")
    if rest:
        job.publish(lambda: early(outcomes))
        return outcomes + job.map(work, rest, "Simulating")
    return outcomes
