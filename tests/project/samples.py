"""Small projects, and ways to compare and to spoil them."""

import json
import zipfile
from collections.abc import Mapping
from dataclasses import fields, is_dataclass

import numpy as np
import pandas as pd

from choicescope import Project, WelfareSettings
from choicescope.analyses.catalogue import Entry

TIDY = """A pilot
subject,La1,Lp1,Ra1,Rp1,Ra2,Rp2,choice,seconds,village
007,3,1,10,0.5,0,0.5,R,1,NA
007,4,1,10,0.5,0,0.5,L,2,NA

007,5,1,10,0.5,0,0.5,R,3,NA
007,6,1,10,0.5,0,0.5,L,4,NA
7,3,1,10,0.5,0,0.5,R,1,Ærø
7,6,1,10,0.5,0,0.5,,4,Ærø
"""


def pilot(folder):
    """One data set from a file, with one analysis that has been run."""
    (folder / "pilot.csv").write_bytes(TIDY.encode())
    project = Project()
    data = project.add_data(folder / "pilot.csv")
    project.run(project.add_analysis("welfare", data, WelfareSettings(bootstrap=0), seed=5))
    return project


def assert_same(one, other):
    if isinstance(one, pd.DataFrame):
        pd.testing.assert_frame_equal(
            one, other, check_exact=True, check_column_type=bool(len(one.columns))
        )
    elif isinstance(one, np.ndarray):
        np.testing.assert_array_equal(one, other, strict=True)
    elif isinstance(one, Entry):
        assert one is other
    elif is_dataclass(one):
        assert type(one) is type(other)
        for item in fields(one):
            assert_same(getattr(one, item.name), getattr(other, item.name))
    elif isinstance(one, Mapping):
        assert_same(list(one.items()), list(other.items()))
    elif isinstance(one, tuple | list):
        for pair in zip(one, other, strict=True):
            assert_same(*pair)
    else:
        one, other = (x.item() if isinstance(x, np.generic) else x for x in (one, other))
        assert repr(one) == repr(other)


def rewrite(path, change):
    """Let `change` alter the dict of a zip's members."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def edit_json(path, change, member="project.json"):
    def edit(members):
        document = json.loads(members[member])
        change(document)
        members[member] = json.dumps(document)

    rewrite(path, edit)
