from dataclasses import replace

from PySide6.QtWidgets import QApplication

from choicescope.analyses.references import PRELEC_1998
from choicescope.reporting.citing import bibtex, reference_line
from choicescope.results.methods import Methods

TEXT = "We fitted <b>50% & $_</b> (Prelec, 1998)."


def show(app, **fields):
    outcome = app.live.outcome
    app.item.outcome = replace(outcome, result=replace(outcome.result, **fields))
    app.controller.changed.emit(app.live)
    app.page.tabs.setCurrentWidget(app.page.methods)
    return app.page.methods


def test_it_shows_and_copies_the_paragraph_and_the_references(app):
    tab = show(app, methods=Methods(TEXT, (PRELEC_1998,)), sample=("9 subjects", "Left out: 1."))
    assert tab.paragraph.isVisible() and tab.paragraph.text() == TEXT and not tab.absent.isVisible()
    assert tab.sample.text() == "9 subjects\nLeft out: 1."
    tab.copy_text.click()
    copied = QApplication.clipboard().text()
    assert copied == f"{TEXT}\n\nLeft out: 1.\n\n{reference_line(PRELEC_1998)}"
    tab.copy_bibtex.click()
    assert QApplication.clipboard().text() == bibtex([PRELEC_1998])


def test_a_result_saved_without_one_says_to_run_again(app):
    tab = show(app, methods=Methods())
    assert tab.absent.isVisible() and "Run it again" in tab.absent.text()
    assert not tab.copy_text.isVisible() and not tab.copy_bibtex.isVisible()


def test_a_paragraph_for_other_settings_is_copied_with_a_mark(app):
    app.type("scale", "7")
    app.until(lambda: app.live.changes)
    show(app, methods=Methods(TEXT)).copy_text.click()
    assert QApplication.clipboard().text().startswith(f"Out of date: {TEXT}")
