"""Results and data as a notebook shows them: a piece of HTML whose styles reach nothing else."""

from choicescope.data.dataset import DataSet
from choicescope.reporting.journal import printable
from choicescope.reporting.outline import Rows, outline_page
from choicescope.reporting.report import Gallery, fill
from choicescope.results import Finding, Page, Result, Table
from choicescope.results.figures import Figure

ROWS_ALONE, ROWS_AMONG_OTHERS, ROWS_OF_DATA = 60, 20, 10


def notebook_html(thing: object) -> str:
    title, lines, most_rows = "", [], ROWS_AMONG_OTHERS
    match thing:
        case Result():
            page: Page = thing
            title = thing.title
            lines = [": ".join(filter(None, [thing.data_name, *thing.sample[:1]]))]
        case Page():
            page = thing
        case Table():
            page, most_rows = Page(tables=(thing,)), ROWS_ALONE
        case Figure():
            page = Page(figures=(thing,))
        case DataSet():
            notes = tuple(Finding(note, doubt=True) for note in thing.notes)
            page = Page(findings=notes, tables=(Table("choices", "", thing.to_frame()),))
            title, lines, most_rows = thing.name, [thing.summary()], ROWS_OF_DATA
        case _:
            raise TypeError(f"A notebook cannot show {type(thing).__name__}.")
    data, gallery = outline_page(page, Rows(most_rows, most_rows)), Gallery()
    for figure, shown in zip(page.figures, data["figures"], strict=True):
        shown |= gallery.embedded(figure)
    for table, shown in zip(page.tables, data["tables"], strict=True):
        call = f".table({table.name!r})" if isinstance(thing, Page) else ".frame"
        call = ".to_frame()" if isinstance(thing, DataSet) else call
        cut = f"The first {most_rows} of {len(table.frame):,} rows. {call} has all."
        shown["cut"] = shown["cut"] and cut
        shown["long"] = len(page.tables) > 1 and bool(shown["cut"])
    heading = {"title": printable(title), "lines": [printable(line) for line in lines if line]}
    return fill("notebook.html", data | heading)
