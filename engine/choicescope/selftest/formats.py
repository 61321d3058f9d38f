"""One small table of invented choices, which ships in every format that is read."""

import pandas as pd

from choicescope.importing.extensions import EXTENSIONS
from choicescope.importing.formats import Reading
from choicescope.importing.sources import open_table
from choicescope.importing.tidy import read_data
from choicescope.selftest.errors import SelfTestError
from choicescope_resources import resource

FOLDER = resource("self-test", "formats")
TABLE = pd.DataFrame(
    [
        (1, 12.5, 1.0, 40.0, 0.25, 2.0, 0.75, "L", "Århus"),
        (2, 7.25, 1.0, 30.0, 0.5, 1.5, 0.5, "R", "Køge"),
    ],
    columns=["subject", "La1", "Lp1", "Ra1", "Rp1", "Ra2", "Rp2", "choice", "town"],
)
# The exports that share another format's extension, and the part of each that has the table.
PLATFORMS = {"otree.csv": "risk", "ztree.xls": "subjects"}


def sample_names() -> list[str]:
    return [*(f"table.{each}" for each in dict.fromkeys(EXTENSIONS.lower().split())), *PLATFORMS]


def check(name: str) -> None:
    if name in PLATFORMS:
        frame = open_table(FOLDER / name, Reading(PLATFORMS[name])).table.to_frame()
        data = read_data(frame.rename(columns=lambda x: x.removeprefix("player."))[list(TABLE)])
    else:
        data = read_data(FOLDER / name)
    if not data.to_frame().equals(read_data(TABLE).to_frame()):
        raise SelfTestError(f"It was read as:\n{data.to_frame().to_string()}")
