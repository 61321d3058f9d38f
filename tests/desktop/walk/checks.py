"""What must hold of the window, whatever was done in it."""

import gc
import weakref
from dataclasses import replace

from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit

from choicescope import open_project
from choicescope.analyses.declaration import first_selection
from choicescope.data.dataset import DataSet
from choicescope.data.exclusions import exclude
from choicescope.jobs import Job
from choicescope.project.imports import exclusions_of
from choicescope.results import Page
from choicescope_desktop.pages.page import PageView
from desktop.walk.user import usable
from project.samples import assert_same

_confirmed = weakref.WeakSet()


def check_results(window):
    """A result that counts as current equals a fresh run. Returns how many were run."""
    fresh = 0
    for item in window.controller.project.analyses:
        if window.controller.live(item).current and item.outcome not in _confirmed:
            again = item.order().carry_out(Job(item.inputs.seed, threads=1))
            assert_same(item.outcome.result, again.result)
            _confirmed.add(item.outcome)
            fresh += 1
    return fresh


def check_labels(window):
    """These hold after every step, with work under way or not."""
    project, live = window.controller.project, window.live
    assert window.item is None or window.item in project
    assert window.tree.current() is window.item
    assert all(item in project for item in (*window.pages, *window.forms))
    if not window.controller.errands:
        assert window.isWindowModified() == project.modified
    if not live:
        return
    page, form = window.pages[live.item], window.forms[live.item]
    assert page.overview.page is (live.outcome and live.outcome.result)
    warned = page.status.property("role") != "notice-plain"
    assert live.current or live.run or warned, page.status.message.text()
    for name, field in form.fields.items():
        if isinstance(field.editor, QLineEdit):
            assert field.editor.text() == live.text(name), name
        elif isinstance(field.editor, QComboBox):
            assert field.editor.currentData() == live.text(name), name
    if live.current:
        assert live.inputs() == live.outcome.inputs
        assert live.outcome.data is live.item.data


def check_at_rest(window):
    """What is drawn is what the project holds, and a project that counts as saved is."""
    project, live = window.controller.project, window.live
    assert not window.controller.errands
    assert not any(window.controller.live(item).run for item in project.analyses)
    for source in project.data_sets:
        kept = exclude(source.whole, exclusions_of(source))
        assert_same(source.data.row_number, kept.row_number)
    if live and live.outcome:
        tab, result = window.pages[live.item].tabs.currentWidget(), live.outcome.result
        if view := getattr(tab, "view", None):
            selection = first_selection(result) | live.picked
            wanted = view.detail(
                live.outcome.data, result, {k: selection[k] for k in view.controls}
            )
            assert_same(tab.page.page, wanted)
        for shown in usable(window, PageView):
            drawn = {each.model.table for each in shown.tables.values()}
            assert drawn == set(shown.page.tables)
    elif window.item and not live:
        assert_same(window.pages[window.item].page.page.table("rows"), window.item.data.to_frame())
    if project.path and not project.modified:
        stored = open_project(project.path)
        assert stored.stamp == project.stamp, "its next save would blame someone else"
        for one, other in zip(project.analyses, stored.analyses, strict=True):
            assert_same(*(replace(x, source=None, outcome=None) for x in (one, other)))
            assert one.up_to_date == other.up_to_date


def census(window):
    gc.collect()
    return {
        "widgets": len(QApplication.allWidgets()),
        "Qt objects": _family(window),
        "Python objects": len(everything := gc.get_objects()),
        "results and data sets": sum(
            not {Page, DataSet}.isdisjoint(type(x).__mro__) for x in everything
        ),
    }


def _family(parent):
    return 1 + sum(map(_family, parent.children()))
