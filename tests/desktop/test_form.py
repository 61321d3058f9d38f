"""A long form, on a laptop's screen."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from choicescope.analyses.catalogue import CATALOGUE
from choicescope_desktop.form import SettingsForm


@pytest.fixture
def welfare(real):
    entry = CATALOGUE["welfare"]
    frame = entry.load().examples["welfare"].data().to_frame()
    source = real.project.add_data(frame.head(120).assign(currency="DKK"))
    item = real.project.add_analysis("welfare", source)
    real.controller.restructure(item)
    return real


def test_fields_come_a_few_at_a_time_and_tab_goes_down_them(welfare):
    assert len(SettingsForm(welfare.controller, welfare.live).fields) == 1
    form = welfare.form
    assert form.fields.keys() == welfare.live.declared.keys()
    form.more.click()
    welfare.qtbot.wait(20)
    stops = [field.editor for field in form.fields.values() if field.isVisible()]
    stops += [form.more, form.note]
    stops.sort(key=lambda stop: stop.mapTo(form, stop.rect().topLeft()).y())
    form.setFocus()
    for stop in stops:
        assert welfare.window.focusWidget() is stop
        welfare.qtbot.keyClick(stop, Qt.Key.Key_Tab)


def test_more_settings_come_into_sight_and_a_mistake_above_them_is_named(welfare):
    form = welfare.form
    welfare.type("bootstrap", "many")
    form.more.click()
    welfare.qtbot.wait(20)
    assert not form.fields["tremble"].visibleRegion().isEmpty()
    assert form.fields["bootstrap"].visibleRegion().isEmpty() and not form.run.isEnabled()
    assert form.error.isVisible() and form.error.text() == "To run, correct: Bootstrap draws."


def test_the_defaults_keep_the_datas_currency(welfare):
    before = welfare.item.inputs
    assert before.settings.currency == "DKK"
    welfare.type("currency", "EUR")
    welfare.type("seed", "9")
    welfare.form.reset.click()
    assert welfare.item.inputs == before
    welfare.menus.undo.trigger()
    assert (welfare.item.inputs.settings.currency, welfare.item.inputs.seed) == ("EUR", 9)


def test_a_keystroke_checks_the_settings_twice_at_most(welfare, monkeypatch):
    kind, checks = type(welfare.item.inputs.settings), []
    check, _ = kind.__post_init__, welfare.form
    monkeypatch.setattr(kind, "__post_init__", lambda self: checks.append(check(self)))
    welfare.type("bootstrap", "7")
    assert welfare.item.inputs.settings.bootstrap == 7 and len(checks) <= 2


def test_notes_stay_under_their_title_in_a_short_form(real):
    source = real.project.add_data(CATALOGUE["consistency"].load().examples["consistency"].data())
    real.controller.restructure(real.project.add_analysis("consistency", source))
    real.settle()
    title = next(each for each in real.form.findChildren(QLabel) if each.text() == "Notes")
    assert title.height() < 2 * title.fontMetrics().height()
