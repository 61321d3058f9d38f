import pkgutil
from dataclasses import is_dataclass, replace
from importlib import import_module
from inspect import isabstract

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import choicescope.data
from choicescope import Project, Result, WelfareSettings, open_project, read_data, results
from choicescope.analyses.catalogue import ENTRIES
from choicescope.analyses.declaration import first_selection
from choicescope.data.dataset import DataSet
from choicescope.project import SourceFile
from choicescope.project.values import RECORDS
from choicescope.results import Column, Finding, Picker, Slider, Table, figures
from printed_words import code_names
from project.samples import TIDY, assert_same

TEXT = st.sampled_from(["NA", "007", "", "nan", "北京", "a\0b", "\udcff", "type"]) | st.text(
    max_size=5
)
NAME = TEXT.filter(str.strip)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)
CELLS = {
    "float64": st.floats(),
    "float32": st.floats(width=32),
    "int64": st.integers(-(2**63), 2**63 - 1),
    "bool": st.booleans(),
    "str": st.none() | TEXT,
    "string": st.none() | TEXT,
    "Int64": st.none() | st.integers(-99, 99),
    "Float64": st.none() | st.floats(allow_nan=False),
    "boolean": st.none() | st.booleans(),
    "category": st.sampled_from(["b", "NA", None]),
    "datetime64[s]": st.sampled_from(["2020-02-29", None]),
    "object": st.none() | st.just(pd.NA) | st.booleans() | st.integers() | st.floats() | TEXT,
}
ARRAYS = st.sampled_from(["f8", "f4", "i8", "?", "U3"]).flatmap(
    lambda dtype: arrays(dtype, array_shapes(min_side=0, max_side=3))
)


@st.composite
def frames(draw, rows=None):
    indexed = rows is None and draw(st.booleans())
    rows = draw(st.integers(0, 4)) if rows is None else rows
    frame = pd.DataFrame(index=range(rows))
    for name in draw(st.lists(st.text("aβ 7", max_size=2), max_size=4, unique=True)):
        dtype = draw(st.sampled_from(list(CELLS)))
        cells = draw(st.lists(CELLS[dtype], min_size=rows, max_size=rows))
        frame[name] = pd.Series(cells, dtype=dtype)
    return frame.iloc[::-1] if indexed else frame


@st.composite
def some_results(draw, used):
    points = figures.Points(draw(ARRAYS), draw(ARRAYS), names=(draw(TEXT),))
    axis = figures.Axis(draw(TEXT), (draw(st.floats()), np.float64("inf")), ((0.5, "half"),))
    panel = figures.Panel("", axis, figures.Axis(), (points, figures.Rule("x", draw(st.floats()))))
    return Result(
        title=draw(TEXT),
        settings=used.settings,
        seed=used.seed,
        findings=(Finding(draw(TEXT), draw(st.booleans())),),
        figures=(figures.Figure("f", draw(TEXT), (panel,)),),
        tables=(Table("t", "", draw(frames()), {draw(TEXT): Column("c")}),),
        arrays={draw(TEXT): draw(ARRAYS), "cells": np.array([["a", None]], dtype=object)},
        controls={"s": Picker("", (draw(TEXT),)), "q": Slider("", (0.1, np.inf), 0.1)},
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("Größe 北京")
    (folder / "pilot.csv").write_bytes(TIDY.encode())
    return folder


@settings(max_examples=60)
@given(st.data())
def test_generated_projects_come_back_the_same(folder, source):
    draw, project, pilot = source.draw, Project(), read_data(folder / "pilot.csv")
    for name in draw(st.lists(NAME, max_size=2)):
        data = project.add_data(
            replace(pilot, covariates=draw(frames(rows=2))),
            name,
            sources=draw(st.lists(st.builds(SourceFile, TEXT, st.binary()), max_size=2)),
            recipe=draw(JSON),
            exclusions=draw(st.lists(JSON, max_size=2)),
        )
        chosen = WelfareSettings(wealth=draw(st.floats(0, 1e6)), currency=draw(TEXT))
        item = project.add_analysis("welfare", data, chosen, seed=draw(st.integers()))
        project.change_note(item, draw(TEXT))
        if draw(st.integers(0, 4)) < 4:
            item.outcome = item.order().outcome(draw(some_results(item.inputs)))
        if draw(st.booleans()):
            project.change_settings(item, seed=3)
    opened = open_project(project.save(folder / "Ærø", overwrite=True))
    assert not opened.problems and not opened.modified
    assert_same(project.detached(), opened.detached())
    assert [a.out_of_date for a in opened.analyses] == [a.out_of_date for a in project.analyses]


def test_a_tidy_file_keeps_its_bytes_notes_and_row_numbers(path):
    (path.parent / "pilot.csv").unlink()
    (item,) = open_project(path).data_sets
    assert item.sources == (SourceFile("pilot.csv", TIDY.encode()),)
    assert (item.recipe, item.exclusions) == (None, [])
    assert item.data.subjects == ("007", "7")
    assert item.data.row_number.tolist() == [3, 4, 6, 7, 8, 9]
    assert item.data.covariates["village"].tolist() == ["NA", "Ærø"]
    assert "seconds" in item.data.notes[-1]
    assert not item.data.prizes.flags.writeable


def few_draws(settings):
    names = {item.name for item in settings.declared()}
    few = {
        "bootstrap": 5,
        "draws": 5,
        "pool": 100,
        "replications": 20,
        "hierarchical": 20,
        "subjects": (10, 20),
    }
    return replace(settings, **{name: few[name] for name in names & few.keys()})


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.command)
def test_every_analysis_is_stored_and_reproduced(entry, tmp_path):
    analysis, project = entry.load(), Project()
    if entry.takes is None:
        settings = analysis.settings()
        project.add_analysis(entry.command, None, few_draws(settings) if entry.plans else settings)
    else:
        lender = next(e for e in (entry, *ENTRIES) if e.takes == entry.takes and e.examples)
        data = project.add_data(next(iter(lender.load().examples.values())).data())
        project.add_analysis(entry.command, data, few_draws(analysis.settings()))
    result = project.run(project.analyses[0], threads=1)
    opened = open_project(project.save(tmp_path / "all"))
    assert_same(project.detached(), opened.detached())
    (item,) = opened.analyses
    assert not code_names(item)
    for view in analysis.views:
        if view.offered(result):
            pages = [
                view.detail(each.data, each.result, first_selection(result))
                for each in (project.analyses[0], item)
            ]
            assert_same(*(page.tables for page in pages))
    for table, again in zip(result.tables, opened.run(item, threads=3).tables, strict=True):
        assert_same(table.frame, again.frame)


def test_every_kind_of_data_mark_and_control_is_listed_in_the_records():
    found = pkgutil.iter_modules(choicescope.data.__path__, "choicescope.data.")
    everything = [item for module in found for item in vars(import_module(module.name)).values()]
    needed = {item for item in everything if isinstance(item, type) and issubclass(item, DataSet)}
    needed |= set(filter(is_dataclass, [*vars(results).values(), *vars(figures).values()]))
    needed = {item for item in needed if not isabstract(item)}
    assert needed - {DataSet, results.Page, figures.Mark} <= set(RECORDS.values())
