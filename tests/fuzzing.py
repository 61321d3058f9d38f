"""Spoiling good input at random. CHOICESCOPE_FUZZ=50 tries fifty times as many, with a new seed."""

import copy
import os
import time
from contextlib import contextmanager, suppress

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st

from choicescope.errors import ChoicescopeError

TIMES = int(os.environ.get("CHOICESCOPE_FUZZ", "1"))
AWKWARD = (None, True, 0, -1, 1, 2, 0.5, 10**6, 10**30, 1e299, -1e-320, float("nan"), float("inf"))
AWKWARD += ("", " ", "#", "*", "..", "a..", "{x}", "{", "\0", "\n", "\ud800", "²", "İ", "1,5")
AWKWARD += ("9" * 5000, "../x", [], {}, [[]], [""], {"": ""})


def fuzzed(examples):
    return settings(
        max_examples=examples * TIMES,
        derandomize=TIMES == 1,
        phases=[Phase.generate],  # a seed cannot be made simpler
        suppress_health_check=HealthCheck,
    )


@contextmanager
def only_our_errors():
    """And no hang: these inputs take milliseconds, once their libraries are loaded."""
    start = time.process_time()
    with suppress(ChoicescopeError):
        yield
    assert time.process_time() - start < 20


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def spoil_json(random, document, words=()):
    """Parts are dropped, renamed, or replaced: by an awkward value, or by another part."""
    document = copy.deepcopy(document)
    for _ in range(random.choice([1, 1, 1, 2, 3])):
        if not (every := list(places(document))):
            break
        (node, key), (other, its) = random.choice(every), random.choice(every)
        value = copy.deepcopy(random.choice(random.choice([AWKWARD, [other[its], its, *words]])))
        match random.randrange(6):
            case 0:
                del node[key]
            case 1 if isinstance(node, dict):
                node[str(value)] = node.pop(key)
            case 1:
                node.insert(key, value)
            case _:
                node[key] = value
    return document


def spoil_table(random, text, separator):
    rows = [line.split(separator) for line in text.split("\n")]
    spoilt = spoil_json(random, rows)
    lines = (separator.join(map(str, row)) if isinstance(row, list) else str(row) for row in spoilt)
    text = "\n".join(lines)
    return text[: random.choice([None, None, None, random.randint(0, len(text))])]


randoms = st.randoms(use_true_random=True)
