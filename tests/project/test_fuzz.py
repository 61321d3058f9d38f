"""A project that opens must also be fit to show and to save."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
from hypothesis import given

from choicescope import open_project
from choicescope.analyses.catalogue import ENTRIES
from choicescope.data.checks import check_data
from choicescope.project.imports import exclusions_of, recipe_of
from choicescope.project.soundness import check_data_set
from fuzzing import fuzzed, only_our_errors, randoms, spoil_json

with zipfile.ZipFile(Path(__file__).with_name("version-1.choicescope")) as archive:
    MEMBERS = {name: archive.read(name) for name in archive.namelist()}


INDEX = json.loads(MEMBERS["project.json"])


def only_about(name):
    """The index with only the data set or the analysis that has this member, for speed."""
    folder, number = name.split("/")[:2]
    if folder == "data":
        return INDEX | {"data_sets": [INDEX["data_sets"][int(number) - 1]], "analyses": []}
    analysis = INDEX["analyses"][int(number) - 1]
    if not (place := analysis["data_set"]):
        return INDEX | {"data_sets": [], "analyses": [analysis]}
    sources = INDEX["data_sets"][place - 1 : place]
    return INDEX | {"data_sets": sources, "analyses": [analysis | {"data_set": 1}]}


def spoil_array(random, content):
    array = np.load(io.BytesIO(content))
    choices = [array[1:], array[:0], array[None], array.ravel(), array.astype(str), np.array(1)]
    if array.dtype.kind in "if":
        choices += [array + 99, -array - 2]
    np.save(buffer := io.BytesIO(), random.choice(choices))
    return buffer.getvalue()


def spoil(random):
    folder, suffix = random.choice(["data", "data", "results"]), random.choice([".json", ".npy"])
    name = random.choice([x for x in MEMBERS if x.startswith(folder) and x.endswith(suffix)])
    members = MEMBERS | {"project.json": json.dumps(only_about(name))}
    name = random.choice([name, name, name, "project.json"])
    if name.endswith(".npy"):
        return members | {name: spoil_array(random, members[name])}
    return members | {name: json.dumps(spoil_json(random, json.loads(members[name])))}


@fuzzed(60)
@given(random=randoms)
def test_a_project_edited_by_hand(tmp_path_factory, random):
    path = tmp_path_factory.getbasetemp() / "spoilt.choicescope"
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in spoil(random).items():
            archive.writestr(name, content)
    with only_our_errors():
        project = open_project(path)
        for source in project.data_sets:
            for data in {source.data, source.whole}:
                assert data.summary() and len(data.to_frame()) and check_data(data).findings
                assert isinstance(data.currency + data.title_suffix + "".join(data.notes), str)
            with only_our_errors():
                assert all(rule.title for rule in exclusions_of(source)) and recipe_of(source)
        for item in project.analyses:
            if item.outcome:
                assert repr(item.result)
                assert all(table.frame.shape for table in item.result.tables)
        project.save()


def test_no_example_is_taken_for_damaged():
    for entry in ENTRIES:
        for example in entry.load().examples.values():
            check_data_set(data := example.data())
            check_data_set(data.only(data.subject == 0))
