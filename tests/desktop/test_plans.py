"""Plans in the window: the start page, and a design that is pasted or taken from a file."""

from PySide6.QtWidgets import QApplication, QFileDialog, QPushButton

from choicescope import OrumPlanSettings, open_project
from choicescope_desktop.start import Card

MENUS = "low\thigh\n0\t1,5\n0,25\t2"


def test_the_start_page_offers_plans_and_fits_a_laptop(real):
    start = real.window.start
    real.qtbot.wait(50)
    assert "Plan a lottery study" in [card.accessibleName() for card in start.findChildren(Card)]
    assert not start.verticalScrollBar().maximum()


def test_the_start_page_opens_the_manual(real, monkeypatch):
    shown = []
    monkeypatch.setattr(real.menus.help, "show", lambda: shown.append(True))
    links = real.window.start.findChildren(QPushButton)
    next(link for link in links if link.text() == "Tutorials and manual").click()
    assert shown


def test_menus_are_pasted_or_read_from_a_file_and_saved(real, tmp_path, monkeypatch):
    settings = OrumPlanSettings(subjects=(20,), replications=2)
    real.controller.restructure(real.project.add_analysis("plan-orum", None, settings))
    field, ready = real.form.fields["menus"], real.form.fields["design"]
    assert ready.isVisible()
    QApplication.clipboard().setText(MENUS)
    field.editor.paste()
    assert real.item.inputs.settings.menus == MENUS and not ready.isVisible()

    path = tmp_path / "menus.csv"
    path.write_text("low;high\n0;1\n0,5;2\n0;3")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    field.from_file.click()
    real.settle()
    assert field.editor.toPlainText() == "low,high\n0,1\n0.5,2\n0,3\n"
    real.controller.undo()
    assert real.form.fields["menus"].editor.toPlainText() == MENUS

    real.form.run.click()
    real.settle()
    assert not real.page.use.isVisible()
    (item,) = open_project(real.project.save(tmp_path / "plan")).analyses
    assert item.inputs.settings.menus == MENUS
    assert set(item.result.table("power")["choices"]) == {2}
