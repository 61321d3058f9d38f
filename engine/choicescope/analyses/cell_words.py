"""Words for the bare names in the cells of several analyses' tables. See `Column.words`."""

import re
from collections.abc import Iterable

from choicescope.estimation.subjects import STATUS_LABELS
from choicescope.preferences.parameters import Parameter, printed_names
from choicescope.results import Column

STATUS = Column("Status", words=STATUS_LABELS)


def with_symbols(sentences: Iterable[str], parameters: Iterable[Parameter]) -> dict[str, str]:
    """Each sentence that names a parameter, as it is printed: 'μ tends to infinity'."""
    symbols = printed_names(parameters)
    printed = {
        text: re.sub(r"\w+", lambda word: symbols.get(word[0], word[0]), text)
        for text in dict.fromkeys(sentences)
    }
    return {text: words for text, words in printed.items() if words != text}
