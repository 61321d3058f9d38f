import json

import numpy as np
import pandas as pd
import pytest

import choicescope
from choicescope import Job, Recipe, import_data, read_data, read_recipe
from choicescope.analyses.catalogue import ENTRIES
from choicescope.data.conditions import Condition
from choicescope.errors import Cancelled, DataError
from choicescope.importing import grids
from choicescope.importing.formats import Pasted, Reading
from choicescope.importing.problems import ImportProblems
from choicescope.importing.steps import ORDER, Gather, Join, Keep
from choicescope.importing.values import Codes, Label, Product, Rest, Switch
from choicescope_resources import resource
from raw_samples import REAL, assert_same, invented, real_files

SURE = {"subject": "id", "La1": "sure", "Lp1": 1, "Ra1": 9, "Rp1": 0.5, "Ra2": 0, "Rp2": 0.5}
SURE["choice"] = Codes("answer", {"A": "L", "B": "R"})


def shipped(name):
    return resource("recipes", f"{name}.recipe.json")


def recipe(*steps, columns=None, **more):
    return Recipe("lotteries", SURE | (columns or {}), steps, **more)


@pytest.fixture
def write(tmp_path):
    def write(text, name="data.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize("name", REAL)
def test_invented_files(name, tmp_path):
    files, tidy = invented(name, tmp_path)
    assert_same(import_data(files[::-1], shipped(name)), read_data(tidy))
    assert read_recipe(shipped(name)).to_text() == shipped(name).read_text()


@pytest.mark.parametrize("name", [name for name in REAL if REAL[name][2]])
def test_real_files_equal_the_tidy_ones(name, shared_data):
    data = import_data(real_files(name, shared_data), shipped(name))
    if name == "choi":  # the tidy file's id is 100 times the household plus the member
        ids = [str(np.dot([100, 1], list(map(int, x.split("-"))))) for x in data.subjects]
        data = read_data(data.to_frame().assign(subject=np.array(ids)[data.subject]))
    assert_same(data, read_data(shared_data / "tidy" / f"{REAL[name][2]}.csv"))


@pytest.mark.parametrize(
    ("name", "summary"),
    [
        ("andersen", "253 subjects, 7,928 choices (404 indifferent)"),
        ("zame-dictator", "276 subjects, 13,800 choices"),
        ("crosetto-filippin-rows", "344 subjects, 3,440 choices"),
        ("crosetto-filippin-gambles", "279 subjects"),
        ("holt-laury-safe-count", "344 subjects, 3,100 choices, 340 missing"),
        ("lejarraga", "88 subjects, 7,994 choices, 14 missing"),
    ],
)
def test_other_real_files(name, summary, shared_data):
    assert import_data(real_files(name, shared_data), shipped(name)).summary().startswith(summary)


def test_switch_points_agree_with_the_recorded_rows(shared_data):
    names = ("holt-laury-safe-count", "crosetto-filippin-rows")
    counts, rows = (import_data(real_files(x, shared_data), shipped(x)).to_frame() for x in names)
    both = counts.dropna(subset="choice").merge(rows, on=["subject", "problem"])
    assert len(both) == 3100 and both["choice_x"].eq(both["choice_y"]).all()


@pytest.mark.parametrize("name", [name for name in REAL if name != "lejarraga"])
def test_real_files_can_be_analysed(name, shared_data):
    data = import_data(real_files(name, shared_data), shipped(name))
    data = data.only(data.subject < 12)
    command = {"lotteries": "welfare", "budgets": "consistency"}.get(data.kind)
    analysis = next(
        x for x in ENTRIES if data.kind in x.kinds and command in (None, x.command)
    ).load()
    settings = analysis.settings(**({"bootstrap": 0} if data.kind == "lotteries" else {}))
    assert analysis.start(data, settings, Job(threads=1)).tables


def test_ids_are_kept_apart_by_file_unless_they_are_shared(write):
    files = [write("id,sure,answer\n1,4,A\n", "a.csv"), write("ANSWER;ID;Sure\nb;1;4,5\n", "b.csv")]
    data = import_data(files, recipe())
    assert data.subjects == ("a/1", "b/1") and data.prizes[:, 0, 0].tolist() == [4, 4.5]
    assert data.covariates["file name"].tolist() == ["a", "b"] and data.right.tolist() == [0, 1]
    assert import_data(files, recipe(shared_ids=True)).subjects == ("1",)
    with pytest.raises(DataError, match="given twice"):
        import_data([files[0], files[0]], recipe())


def test_each_file_settles_its_own_decimal_mark(write):
    point = write("id,sure,answer\n1,1.250,A\n", "a.csv")
    comma = write("id;sure;answer\n1;1.500;A\n1;2,5;A\n", "b.csv")
    assert import_data([point, comma], recipe()).prizes[:, 0, 0].tolist() == [1.25, 1500, 2.5]


def test_swapped_sides_and_stake_multipliers(write):
    columns = {"La1": Product(("sure", "stake")), "Ra1": Product((9, "stake"))}
    swapping = recipe(columns=columns, swap=Condition("flip", "is", ("1",)), currency="€")
    data = import_data(write("id,sure,answer,stake,flip\n1,4,A,2,0\n1,4,A,1.5,1\n"), swapping)
    assert data.prizes.tolist() == [[[8, 0], [18, 0]], [[13.5, 0], [6, 0]]]
    assert data.probabilities[1].tolist() == [[0.5, 0.5], [1, 0]]
    assert data.right.tolist() == [0, 0] and data.currency == "€"
    with pytest.raises(DataError, match="sides are unknown"):
        import_data(write("id,sure,answer,stake,flip\n1,4,A,2,\n"), swapping)


def test_a_switching_row_and_a_code_for_never(write):
    design = Join("list", many=True, rows=(("row", "sure"), ("1", "2"), ("2", "4"), ("3", "6")))
    switch = {"choice": Switch("at", "row", "R", "first row after", ("99",))}
    data = import_data(write("id,at\na,1\nb,3\nc,99\n"), recipe(design, columns=switch))
    assert "".join(data.to_frame()["choice"]) == "LLL" + "RRL" + "RRR"
    with pytest.raises(DataError, match=r"row 2, at: .*'0'.* no switch point"):
        import_data(write("id,at\na,0\n"), recipe(design, columns=switch))


def test_subjects_in_named_columns():
    gather = Gather({"answer": "Ann.."}, "id")
    data = import_data(Pasted("sure\tAnn\tBo\n4\tA\tB\n5\tA\t\n"), recipe(gather))
    assert data.subjects == ("Ann", "Bo")
    np.testing.assert_equal(data.right, [0, 1, 0, np.nan])


def test_a_covariate_never_passes_for_part_of_the_design(write):
    budget = Recipe("budgets", {"subject": "id", "price1": 0.5, "price2": 1, "x1": "a", "x2": "b"})
    data = import_data(write("id,a,b,income,prob1\n1,1,0.5,52000,7\n"), budget)
    assert data.income.tolist() == [1] and data.probabilities is None
    assert data.covariates["income (source)"].tolist() == [52000]


def test_only_a_few_budget_lines_may_be_moved(write):
    columns = {"subject": "id", "price1": 1, "price2": 2, "income": 10, "x1": "a", "x2": "b"}
    moving = Recipe("budgets", columns, through_choices=True)
    data = import_data(write("id,a,b\n" + "1,4,3\n" * 9 + "1,3,3\n"), moving)
    assert data.income.tolist() == [10] * 9 + [9] and "through 1 choice" in data.notes[0]
    with pytest.raises(DataError, match="off its budget line"):
        import_data(write("id,a,b\n1,4,3\n1,3,3\n"), moving)


def test_problems_come_together_each_with_its_own_cell(write):
    main = write("id,answer1,answer2\n1,A,B\n2,A,C\n")
    design = write("Prizes\nnumber,sure,p\n1,4,50\n2,four,5O\n", "design.csv")
    steps = Gather({"answer": "answer#"}), Join("design", {"number": "number"}, file="design.csv")
    columns = {"La1": Product(("sure", 2)), "Rp1": Product(("p",), (100,)), "Rp2": Rest(("Rp1",))}
    with pytest.raises(ImportProblems) as caught:
        import_data([main, design], recipe(*steps, columns=columns))
    assert [str(problem.place) for problem in caught.value.problems] == [
        "design.csv, row 4, sure",
        "design.csv, row 4, p",
        "data.csv, row 3, answer2",
    ]
    assert str(caught.value).startswith("There are 3 problems.")


def test_a_tidy_files_problems_come_together(write):
    with pytest.raises(ImportProblems) as caught:
        read_data(write("subject,max1,max2,x1,x2\n1,-4,4,2,2\n1,4,x,2,2\n1,4,4,2,?\n"))
    places = [(x.place.row, x.place.column) for x in caught.value.problems]
    assert places == [(2, "max1"), (3, "max2"), (4, "x2")]


def test_tomorrows_files_are_told_apart_by_their_names(tmp_path):
    files, tidy = invented("andreoni-miller", tmp_path)
    later = [path.rename(path.with_name(path.name.replace("E1", "E2"))) for path in files]
    data = import_data(later[::-1], shipped("andreoni-miller"))
    assert_same(data, read_data(tidy))
    assert data.notes[0] == "qPASS_E2.txt was read in place of qPASS_E1.txt."
    with pytest.raises(DataError, match=r"also needs qPASS_E1\.txt"):
        import_data(later[0], shipped("andreoni-miller"))


PEOPLE = (("id", "age"), ("1", "30"), ("1", "31"), ("3", "40"))


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (Keep("sure", "is", ("7",)), "no row where sure is 7. That column holds 4 and 5"),
        (Keep("answer", "is above", ("7",)), "not a number"),
        (Keep("town", "is empty"), "no column town"),
        (Gather({"x": "choice#"}), "No column of data.csv fits"),
        (Gather({"x": "sure"}), "needs a #"),
        (Join("people", {"id": "id"}, rows=PEOPLE), "row 2, id: .* several rows"),
        (Join("people", {"id": "age"}, rows=PEOPLE), "No row of people matches id 1 and 2"),
        (Join("people", {ORDER: ORDER}, rows=PEOPLE), "2 rows and people has 3"),
        (Join("x", design="../../secret"), "no design"),
    ],
)
def test_steps_that_cannot_be_taken(write, step, message):
    with pytest.raises(DataError, match=message):
        import_data(write("id,sure,answer\n1,4,A\n2,5,B\n"), recipe(step))


def test_two_people_never_get_one_id(write):
    path = write("a,b,sure,answer\n1,11,4,A\n11,1,4,A\n")
    with pytest.raises(DataError, match="give the same text"):
        import_data(path, recipe(columns={"subject": Label(("a", "b"), "")}))


def test_a_join_past_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(grids, "MOST_ROWS", 15)
    step = Join("list", many=True, design="holt-laury")
    with pytest.raises(DataError, match="once joined, has more than 15 rows"):
        import_data(write("id,sure,answer\n1,4,A\n2,5,B\n"), recipe(step))


def test_every_part_of_a_recipe_reads_back():
    whole = recipe(
        Keep("a", "is not empty"),
        Join("j", {"a": "b"}, True, rows=PEOPLE, reading=Reading("Ø", 2, ";", ",")),
        swap=Condition("flip", "is at least", ("1",)),
        columns={"list": Label(("a", "b"), "/")},
    )
    assert Recipe.from_text(whole.to_text()) == whole


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"choicescope_recipe": 2}, "newer Choicescope"),
        ({"colums": {}}, "has no colums"),
        ({"steps": [{"eval": {}}]}, "steps 1 must be one of keep, gather, join"),
        ({"steps": [{"keep": {}}]}, "keep needs column"),
        ({"steps": [{"keep": {"column": "a", "test": "=="}}]}, "not one of: is, is not"),
        ({"columns": {"La1": None}}, "La1 cannot be null"),
        ({"reading": {"separator": "ab"}}, "cannot be the separator"),
    ],
)
def test_a_slip_in_a_recipe_is_placed(change, message):
    with pytest.raises(DataError, match=message):
        Recipe.from_text(json.dumps(json.loads(recipe().to_text()) | change))


def test_cancelling_stops_the_reading(write):
    class Soon(Job):
        checks = 0

        def check(self):
            self.checks += 1
            if self.checks == 3:
                self.cancel()
            super().check()

    job = Soon()
    with pytest.raises(Cancelled):
        import_data(write("id,sure,answer\n" + "1,4,A\n" * 300_000), recipe(), job=job)
    assert job.checks <= 4


def test_a_data_frame_takes_a_recipe():
    frame = pd.DataFrame({"id": [1], "sure": [1.125], "answer": ["B"]})
    assert choicescope.import_data(frame, recipe()).prizes[0, 0, 0] == 1.125


def test_a_count_of_safe_choices_in_a_list_numbered_from_zero(write):
    design = Join("d", many=True, rows=(("row", "sure"), ("0", "3"), ("1", "2"), ("2", "1")))
    count = {"choice": Switch("safe", "row", "L", "rows before")}
    data = import_data(write("id,safe\na,0\nb,2\n"), recipe(design, columns=count))
    assert "".join(data.to_frame()["choice"]) == "RRR" + "LLR"


def test_a_second_list_numbered_on_from_the_first_is_refused(write):
    rows = [("list", "row", "sure"), *((str(1 + n // 3), str(n + 1), "2") for n in range(6))]
    design = Join("d", {"list": "list"}, many=True, rows=tuple(rows))
    count = {"choice": Switch("safe", "row", "L", "rows before")}
    with pytest.raises(DataError, match=r"row 3, safe: .*each list from 1"):
        import_data(write("id,list,safe\na,1,1\na,2,2\n"), recipe(design, columns=count))


def test_probabilities_alone_may_be_written_as_fractions(write):
    columns = {"Rp1": "p", "Rp2": Rest(("Rp1",))}
    text = "id;sure;p;day;answer\n1;2,5;1/3;1/2;A\n1;2;1/8;1/2;B\n"
    data = import_data(write(text), recipe(columns=columns))
    assert data.probabilities[:, 1].ravel() == pytest.approx([1 / 3, 2 / 3, 1 / 8, 7 / 8])
    assert data.covariates["day"].tolist() == ["1/2"]
    tidy = "subject,La1,Lp1,La2,Lp2,Ra1,Rp1,choice\n1,2,1/10,1,9/10,{},1,L\n"
    assert read_data(Pasted(tidy.format(3))).probabilities[0, 0].tolist() == [0.1, 0.9]
    with pytest.raises(DataError, match="'5/10', which is not a number"):
        read_data(Pasted(tidy.format("5/10")))


def test_a_problem_counts_the_rows_of_its_own_file(write):
    file = write("id,at\na,1\nb,9\nc,9\n")
    switch = {"choice": Switch("at", "row", "R", "first row after")}
    design = Join("list", many=True, rows=(("row", "sure"), ("1", "2"), ("2", "4"), ("3", "6")))
    with pytest.raises(DataError, match="'9' in 2 rows"):
        import_data(file, recipe(design, columns=switch))
    design = Join("list", many=True, rows=(("row", "sure"), ("1", "2"), ("2", "four")))
    with pytest.raises(DataError, match="not a number, in 1 row "):
        import_data(write("id,at\na,1\nb,2\nc,2\n"), recipe(design, columns=switch))
    stacked = recipe(Gather({"answer": "q#"}, "round"))
    with pytest.raises(DataError, match="not a number, in 1 row "):
        import_data(write("id,sure,q1,q2\na,four,A,B\nb,4,A,A\n"), stacked)


def test_notes_of_columns_are_no_doubts_but_those_of_rows_are(tmp_path):
    (tmp_path / "a.csv").write_text("id,x,time,old\n1,20,1,\n1,37,2,\n2,55,3,\n")
    (tmp_path / "b.csv").write_text("A title\nid,x,time\n3,41,1\n3,68,2\n")
    line = Recipe("line", {"subject": "id", "low": 0, "high": 100, "choice": "x"})
    data = import_data([tmp_path / "a.csv", tmp_path / "b.csv"], line)
    result = choicescope.analyse_orum(data, choicescope.OrumSettings(draws=0))
    told = [finding for finding in result.findings if finding.text in data.notes]
    assert [(x.text, x.doubt) for x in told] == [("b.csv: Not read: 1 row above the header.", True)]
    assert "b.csv lacks old" in result.sample[2] and "Columns not used" in result.sample[3]
