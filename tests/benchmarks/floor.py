"""The share of the paper's study that no tuning can remove: numpy's exp, log and their kin."""

import time
from contextlib import ExitStack
from unittest import mock

import numpy as np
import shapes

import choicescope as cs


def floor(model):
    choices, spent = cs.read_data(shapes.danish(218)), []
    cs.analyse_welfare(choices, cs.WelfareSettings(model=model, bootstrap=2))

    def timed(function):
        def call(*arguments, **options):
            started = time.perf_counter()
            found = function(*arguments, **options)
            spent.append(time.perf_counter() - started)
            return found

        return call

    with ExitStack() as patches:
        for name in ("exp", "expm1", "log", "log1p", "tanh"):
            patches.enter_context(mock.patch.object(np, name, timed(getattr(np, name))))
        started = time.perf_counter()
        cs.analyse_welfare(choices, cs.WelfareSettings(model=model), cs.Job(threads=1))
        return sum(spent) / (time.perf_counter() - started)
