"""What the wizard says of the import so far: its problems, its findings, and a line at the foot."""

from collections.abc import Sequence

from choicescope.importing.problems import Problem
from choicescope.importing.recipes import Recipe
from choicescope_desktop.widgets import Notice
from choicescope_desktop.wizard.answers import COLUMNS, FILES, ROWS, TASK, Waiting
from choicescope_desktop.wizard.reopening import differences
from choicescope_desktop.wizard.working import Progress


def problems_due(done: Progress, waiting: Waiting, page: int) -> Sequence[Problem]:
    """None before the page on which they can be mended, or while an earlier one is unanswered."""
    stage = COLUMNS if done.shaped else ROWS if done.first else FILES
    due = page >= stage and not any(at < stage for at, _ in waiting if at != TASK)
    return done.problems if due else ()


def sentences(
    done: Progress | None, waiting: Waiting, reopened: Recipe | None
) -> list[tuple[str, bool]]:
    """The last page's, each with whether it is a doubt."""
    said = [(text, True) for _, text in waiting]
    if done and done.data and not said:
        said = [(finding.text, finding.doubt) for finding in done.findings]
        said += [(note, False) for note in done.data.notes]
        if reopened and (changes := differences(reopened, done.recipe)):
            said.insert(1, (changes, True))
    return said or [("Mend the problems on the right.", True)]


def tell(notice: Notice, done: Progress | None, waiting: Waiting, page: int, problems: int) -> None:
    open_ = [text for at, text in waiting if at <= page]
    if open_ or not done:
        notice.set(open_[0] if open_ else "Add a file that holds the choices.")
    elif problems:
        count = f"{problems} problems" if problems > 1 else "a problem"
        notice.set(f"Change an answer, or the file, to mend {count}.", "error", "Read again")
    elif done.data and not waiting:
        warning = next((x.text for x in done.findings if "reversed" in x.text), "")
        notice.set(warning or f"{done.data.summary()}.", "doubt" if warning else "plain")
    else:
        notice.set("")
