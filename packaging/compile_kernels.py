"""Run everything once, so that each kernel is compiled for the arrays that it will meet.

build.py runs this for each class of processor, with the cache folder that it will ship.
"""

from contextlib import suppress

from choicescope.analyses.catalogue import ENTRIES
from choicescope.errors import Cancelled
from choicescope.jobs import Job
from choicescope.project import Project
from choicescope.selftest.cases import cases, smaller_counts


def stop(_partial: object) -> None:
    raise Cancelled


if __name__ == "__main__":
    for case in cases():
        case.run(Project())
    # A whole example may take branches that a cut one does not.
    for entry in ENTRIES:
        for example in entry.load().examples.values():
            with suppress(Cancelled):
                settings = smaller_counts(example.settings)
                entry.load().start(example.data(), settings, Job(on_partial=stop))
