import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from choicescope import import_data, open_table
from choicescope.data.checks import check_data
from choicescope.errors import DataError
from choicescope.importing.formats import Pasted, Reading
from choicescope.importing.recipes import Recipe
from choicescope.importing.values import Rest
from choicescope_resources import resource
from fuzzing import fuzzed, only_our_errors, randoms, spoil_json, spoil_table
from raw_samples import REAL, invented

ZTREE = "\n".join(
    f"170516_1052\t{line}"
    for line in (
        "1\tglobals\tPeriod\tNumPeriods",
        "1\tglobals\t1\t2",
        "1\tsubjects\tPeriod\tSubject\tChoice\t",
        "1\tsubjects\t1\t1\t0\t",
        "1\tsubjects\t1\t2\t-\t",
        "2\tsubjects\tPeriod\tSubject\tBid[1]\tChoice",
        '2\tsubjects\t1\t1\t2.5\t"a b"',
        "2\tsession\tSubject\tFinalProfit",
        "2\tsession\t1\t10",
    )
)
OTREE = """participant.code,session.code,mpl.1.player.pick,mpl.2.player.pick,end.1.group.id
a1,s,A,B,1
b2,s,,A,1"""
WORDS = ("row order", "file name", "subject", "La1", "x3", "lotteries", "budgets", "discrete")
WORDS += ("line", "file", "reading", "design", "holt-laury", "swap", "many", "header", "part")


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """A function, so that a failure does not print them all."""
    found = {
        name: (
            invented(name, tmp_path_factory.mktemp(name))[0],
            json.loads(resource("recipes", f"{name}.recipe.json").read_text("utf-8")),
        )
        for name in REAL
    }
    return lambda name: found[name]


def use(files, recipe):
    data = import_data(files, recipe)
    assert data.summary() and len(data.to_frame()) and check_data(data).findings


@fuzzed(300)
@given(name=st.sampled_from(list(REAL)), random=randoms)
def test_a_spoilt_recipe(samples, tmp_path_factory, name, random):
    files, plain = samples(name)
    reading = {"part": "", "header": None, "separator": "", "decimal": ""}
    plain = plain | {"reading": reading | plain.get("reading", {})}
    with only_our_errors():
        recipe = Recipe.from_text(json.dumps(spoil_json(random, plain, WORDS)))
        recipe.save(tmp_path_factory.getbasetemp() / "spoilt.json")
        assert Recipe.from_text(recipe.to_text()) == recipe
        use(files, recipe)


@fuzzed(80)
@given(name=st.sampled_from(list(REAL)), random=randoms)
def test_a_spoilt_file_under_a_good_recipe(samples, name, random):
    paths, plain = samples(name)
    files = [Pasted(path.read_bytes(), path.name) for path in paths]
    if paths[0].suffix in (".txt", ".csv"):
        at = random.randrange(len(files))
        text = files[at].text.decode()
        text = spoil_table(random, text, next((x for x in ",\t" if x in text), " "))
        files[at] = Pasted(text.encode(errors="replace"), files[at].name)
    with only_our_errors():
        use(files, Recipe.from_text(json.dumps(plain)))


@fuzzed(100)
@given(st.sampled_from([(ZTREE, "\t"), (OTREE, ",")]), randoms)
def test_spoilt_exports_of_ztree_and_otree(sample, random):
    export = Pasted(spoil_table(random, *sample).encode(errors="replace"))
    with only_our_errors():
        for part in open_table(export).parts:
            with only_our_errors():
                table = open_table(export, Reading(part)).table
                assert table.to_frame().shape == (len(table), len(table.names))


def test_one_wide_header_does_not_make_a_small_ztree_file_huge():
    start = "170516_1052\t1\tsubjects\t"
    wide = "\t".join(f"v{at}" for at in range(9000))
    text = f"{start}Period\t{wide}\n{start}Period\n" + f"{start}1\n" * 10_000
    with pytest.raises(DataError, match="more than 60,000,000 cells"):
        open_table(Pasted(text))


def test_a_huge_probability_is_refused_without_a_warning():
    columns = {"subject": "id", "La1": 1, "Lp1": 1e299, "La2": 2, "Lp2": Rest(("Lp1",))}
    recipe = Recipe("lotteries", columns | {"Ra1": 1, "Rp1": 1, "choice": "pick"})
    with pytest.raises(DataError, match="Lp1"):
        import_data(Pasted("id,pick\n1,L\n"), recipe)
