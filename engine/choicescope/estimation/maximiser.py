"""Damped Newton steps within bounds, for thousands of small problems at once.

Every array has the fits on its last axis. Each fit's path depends on that fit alone.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from choicescope.arrays import Bools, Floats, Ints, kernel

# Takes points [parameter, fit] and those fits' numbers. Returns their values [fit], gradients
# [parameter, fit] and information [parameter, parameter, fit]: any positive semi-definite
# stand-in for minus the Hessian. All are C-contiguous float64.
Objective = Callable[[Floats, Ints], tuple[Floats, Floats, Floats]]

LONGEST_STEP = 2.0  # parameters should be scaled so that this is a long way
LEAST_DAMPING = 1e-12
# A rival retires if its next step lands this close to the leader, in value and in distance,
CLOSE_VALUE, CLOSE_DISTANCE = 0.02, 0.1
# or if, after its first steps, this many more like the next would not bring its value that close.
FIRST_STEPS, PATIENCE = 4, 100


@dataclass(frozen=True)
class Maxima:
    point: Floats
    value: Floats
    converged: Bools


def maximise(
    objective: Objective,
    start: Floats,
    low: Floats,
    high: Floats,
    *,
    tolerance: float = 1e-11,
    enough: Floats | float = np.inf,
    most_steps: int = 300,
    block: int = 512,
    leap: bool = False,
    rivals: int = 1,
) -> Maxima:
    """Climb from each column of `start` to a local maximum.

    `low` and `high` broadcast against `start`; equal bounds fix a parameter. A fit stops when
    the next step promises to gain under `tolerance`, or when its value passes `enough`. The
    objective sees at most `block` fits at a time, so that its arrays stay in cache.

    With `leap`, that last step is taken too, unchecked. It brings the point much nearer the top
    at no cost, but the value is still that of the point before it.

    Each run of `rivals` columns is one problem, of which only the highest maximum is wanted. The
    others are left where they stand once it is plain that they will not win.
    """
    size, count = start.shape
    low, high = (
        np.array(np.broadcast_to(end, start.shape), float, order="C") for end in (low, high)
    )
    goal = np.array(np.broadcast_to(enough, count), float)
    trial = np.ascontiguousarray(np.clip(start, low, high))
    point, value = trial.copy(), np.full(count, -np.inf)
    gradient, curvature = np.zeros((count, size)), np.zeros((count, size, size))
    damping, done = np.full(count, 1e-4), np.zeros(count, dtype=bool)
    state = (trial, point, value, gradient, curvature, damping)
    active = np.arange(count)
    for steps in range(most_steps):
        for first in range(0, len(active), block):
            fits = active[first : first + block]
            found = objective(trial.take(fits, axis=1), fits)
            _advance(fits, *found, *state, done, low, high, goal, tolerance)
        if rivals > 1:
            _retire(active, rivals, steps, trial, point, value, gradient, curvature, done, goal)
        active = active[~done[active]]
        if not len(active):
            break
    return Maxima(trial if leap else point, value, done & np.isfinite(value))


@kernel
def _advance(
    fits: Ints,
    new_value: Floats,
    new_gradient: Floats,
    information: Floats,
    trial: Floats,
    point: Floats,
    value: Floats,
    gradient: Floats,
    curvature: Floats,
    damping: Floats,
    done: Bools,
    low: Floats,
    high: Floats,
    goal: Floats,
    tolerance: float,
) -> None:
    """Accept or refuse each fit's trial point, and put its next one in `trial`."""
    size = len(point)
    step, turn, pushed = np.empty(size), np.empty(size), np.empty(size)
    system, held = np.empty((size, size)), np.empty(size, dtype=np.bool_)
    for column in range(len(fits)):
        fit = fits[column]
        better = new_value[column] > value[fit]
        if better:
            for i in range(size):
                for j in range(size):
                    curvature[fit, i, j] = information[i, j, column]
        length = expected = observed = 0.0
        for i in range(size):
            step[i] = trial[i, fit] - point[i, fit]
            turn[i] = gradient[fit, i] - new_gradient[i, column]
        for i in range(size):
            pushed[i] = 0.0
            for j in range(size):
                pushed[i] += curvature[fit, i, j] * step[j]
            length += step[i] ** 2
            expected += step[i] * pushed[i]
            observed += step[i] * turn[i]

        if better:
            # Information alone converges slowly where the model fits badly. A BFGS update gives
            # it the curvature that the last step really met.
            if expected > 0 and 0.05 * expected < observed < 20 * expected:
                for i in range(size):
                    for j in range(size):
                        curvature[fit, i, j] += (
                            turn[i] * turn[j] / observed - pushed[i] * pushed[j] / expected
                        )
            value[fit] = new_value[column]
            damping[fit] = max(damping[fit] / 5, LEAST_DAMPING)
            for i in range(size):
                point[i, fit] = trial[i, fit]
                gradient[fit, i] = new_gradient[i, column]
        elif length > 0:
            # Enough damping to halve the step that failed.
            slope = 0.0
            for i in range(size):
                slope += step[i] * gradient[fit, i]
            damping[fit] = 2 * damping[fit] + slope / length
        if value[fit] > goal[fit] or (not better and length == 0):
            done[fit] = True
            continue

        # Solve for the step, holding each parameter that would leave its bounds.
        for i in range(size):
            held[i] = (point[i, fit] <= low[i, fit] and gradient[fit, i] <= 0) or (
                point[i, fit] >= high[i, fit] and gradient[fit, i] >= 0
            )
        solved = False
        while not solved:
            for i in range(size):
                step[i] = 0.0 if held[i] else gradient[fit, i]
                for j in range(size):
                    system[i, j] = 0.0 if held[i] or held[j] else curvature[fit, i, j]
                system[i, i] = system[i, i] * (1 + 1e-13) + damping[fit]
            for i in range(size):
                for j in range(i + 1, size):
                    ratio = system[j, i] / system[i, i]
                    step[j] -= ratio * step[i]
                    for k in range(i + 1, size):
                        system[j, k] -= ratio * system[i, k]
            solved = True
            for i in range(size - 1, -1, -1):
                for j in range(i + 1, size):
                    step[i] -= system[i, j] * step[j]
                step[i] /= system[i, i]
                if (step[i] < 0 and point[i, fit] <= low[i, fit]) or (
                    step[i] > 0 and point[i, fit] >= high[i, fit]
                ):
                    held[i], solved = True, False

        gain, share = 0.0, 1.0
        for i in range(size):
            gain += 0.5 * gradient[fit, i] * step[i]
            room = high[i, fit] - point[i, fit] if step[i] > 0 else point[i, fit] - low[i, fit]
            # Overshoot a bound by a hair, so that clipping lands on it exactly.
            room = min(room * (1 + 1e-9) + 1e-14, LONGEST_STEP)
            if share * abs(step[i]) > room:
                share = room / abs(step[i])
        done[fit] = not gain > tolerance
        for i in range(size):
            trial[i, fit] = min(max(point[i, fit] + share * step[i], low[i, fit]), high[i, fit])


@kernel
def _retire(
    fits: Ints,
    rivals: int,
    steps: int,
    trial: Floats,
    point: Floats,
    value: Floats,
    gradient: Floats,
    curvature: Floats,
    done: Bools,
    goal: Floats,
) -> None:
    """Stop the fits that have joined their leader's hill, or that cannot catch up."""
    first = leader = -1
    for fit in fits:
        if first != fit - fit % rivals:
            first = fit - fit % rivals
            leader = first + int(np.argmax(value[first : first + rivals]))
        # All points past the goal are equally good, so none has won.
        if fit == leader or value[leader] > goal[leader]:
            continue
        promise = distance = drop = 0.0
        for i in range(len(point)):
            promise += gradient[fit, i] * (trial[i, fit] - point[i, fit])
            apart = trial[i, fit] - point[i, leader]
            distance += apart**2
            for j in range(len(point)):
                drop += apart * curvature[leader, i, j] * (trial[j, fit] - point[j, leader]) / 2
        joined = drop < CLOSE_VALUE and distance < CLOSE_DISTANCE**2
        behind = value[fit] + PATIENCE * promise < value[leader] - CLOSE_VALUE
        done[fit] |= joined or (behind and steps >= FIRST_STEPS)
