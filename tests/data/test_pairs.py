import numpy as np
import pytest

from choicescope.data.pairs import canonical_pairs


@pytest.mark.parametrize("unit", [1, 1e20])  # large prizes hide the chances in any sum
def test_rows_share_a_pair_exactly_when_they_hold_the_same_two_lotteries(unit):
    random = np.random.default_rng(1)
    prizes = random.integers(0, 3, (600, 2, 2)) * float(unit)
    first = random.choice([0.25, 0.75, 1], (600, 2))
    chances = np.stack([first, 1 - first], axis=2)
    pairs, pair, swapped = canonical_pairs(prizes, chances)

    def lottery(amounts, own):
        return tuple(own[amounts == x * unit].sum() for x in range(3))

    held = [
        lottery(a, -np.diff(p, append=0)) for a, p in zip(pairs.prizes, pairs.chances, strict=True)
    ]
    for row in range(600):
        sides = pairs.sides[pair[row]][:: -1 if swapped[row] else 1]
        assert [held[at] for at in sides] == list(map(lottery, prizes[row], chances[row]))
    assert len(set(held)) == len(held)
    assert np.array_equal(np.unique(np.sort(pairs.sides), axis=0), pairs.sides)
    assert np.array_equal(canonical_pairs(prizes[::-1], chances[::-1])[1][::-1], pair)
