"""Finding names from the code in what an analysis prints."""

import re
from dataclasses import replace

from choicescope.analyses.declaration import first_selection
from choicescope.reporting.journal import set_table

CODE = re.compile(
    r"\w+_\w+|->|\b(gamma|mu|tau|sigma|alpha|epsilon|ml|cla|dts|ols|eut|rdu|cpt|awc|rwc|ddor)\b"
)


def printed_texts(table, users_own):
    table = replace(table, frame=table.frame.drop(columns=users_own, errors="ignore"))
    printed = set_table(table)
    cells = {cell.text for row in printed.rows for cell in row}
    return {printed.title, *printed.headings, *printed.notes, *cells}


def code_names(item):
    """The texts that hold one, in the tables of a project's analysis and of its views."""
    result = item.result
    views = [view for view in item.entry.load().views if view.offered(result)]
    pages = [result, *(view.detail(item.data, result, first_selection(result)) for view in views)]
    users_own = list(item.data.covariates) if item.data else []
    return {
        (table.name, text)
        for page in pages
        for table in page.tables
        if item.data or table.name != "choices"  # a simulator's is a data file
        for text in printed_texts(table, users_own)
        if CODE.search(text)
    }
