import gc
from itertools import combinations

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from choicescope import Recipe, import_data, read_data, read_recipe
from choicescope.importing.values import Product
from choicescope_desktop import theme
from choicescope_desktop.tasks import Tasks
from choicescope_desktop.wizard import dialog
from choicescope_desktop.wizard.answers import CHECK, COLUMNS, FILES, ROWS
from choicescope_desktop.wizard.fields import Entry, Options, Questions
from choicescope_resources import resource
from raw_samples import REAL, assert_same, frame, invented, real_files


class User:
    """Answers only what can be seen, by keyboard and mouse."""

    def __init__(self, qtbot, wizard):
        self.qtbot, self.wizard, self.imported = qtbot, wizard, []
        wizard.imported.connect(self.imported.append)
        wizard.show()
        self.settle()

    def settle(self):
        self.qtbot.waitUntil(lambda: self.wizard.settled, timeout=60_000)

    def click(self, widget):
        assert widget.isVisible() and widget.isEnabled(), self.wizard.notice.message.text()
        widget.click()
        self.settle()

    def next(self):
        self.click(self.wizard.next)

    def give(self, *answers):
        for box, text in zip(answers[::2], answers[1::2], strict=True):
            if not box.isVisible():
                self.settle()
            assert box.isVisible(), box.accessibleName()
            if isinstance(box, Options):
                box.setCurrentIndex(box.findText(text, Qt.MatchFlag.MatchStartsWith))
                assert box.currentIndex() >= 0
            else:
                box.lineEdit().selectAll()
                self.qtbot.keyClick(box, Qt.Key.Key_Delete)
                self.qtbot.keyClicks(box, text)
                box.completer().popup().hide()
        self.settle()

    def task(self, task=None):
        """From the first page to the third. With no task, the guess stands."""
        self.next()
        if task:
            self.click(self.wizard.task.buttons[task])
        self.next()

    def keep(self, column, value):
        self.click(self.wizard.rows.add_filter)
        row = self.wizard.rows.filters[-1]
        self.give(row.column, column, row.values, value)

    def design(self, title, text=None):
        next(x for x in self.wizard.rows.designs.actions() if x.text().startswith(title)).trigger()
        card = self.wizard.rows.cards[-1]
        if text:
            for item in [card.sheet.item(0, at) for at in range(card.sheet.columnCount() - 1)]:
                item.setText("")
            QApplication.clipboard().setText(text.replace(" ", "\t").replace(";", "\n"))
            self.qtbot.keyClick(card.sheet, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
        self.settle()
        return card

    def columns(self, **answers):
        if self.wizard.page < COLUMNS:
            self.next()
        for role, text in answers.items():
            text = f"column {text}" if isinstance(text, int) else text
            self.give(self.wizard.form.boxes[role.replace("_", " ")], text)

    def codes(self, **meanings):
        answers = self.wizard.form.codes.answers
        for meaning, code in meanings.items():
            assert answers[code].value is None
            self.give(answers[code], meaning if meaning == "indifferent" else f"the {meaning}")

    def finish(self):
        self.next()
        self.next()
        return self.imported[0]


@pytest.fixture
def start(qtbot, qapp):
    theme.follow_system(qapp)
    gc.disable()  # as the application does
    parent = QWidget()
    tasks = Tasks(parent)
    yield lambda *files, **more: User(qtbot, dialog.ImportWizard(parent, tasks, files, **more))
    tasks.close()
    tasks.join()
    parent.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.enable()


def zhou_hey_lotteries(user):
    user.task("pairs")
    user.columns(subject=1, problem=2, choice=3, La1=4, Lp1=5, La2=6, Ra1=7, Rp1=8, Ra2=9)
    user.codes(left="1", right="2")


def zhou_hey_budgets(user):
    user.task("budgets")
    user.columns(subject=1, menu=2, x1=3, x2=4, prob1=5, income=8)
    form = user.wizard.form
    user.give(form.way, "tokens", form.units, "tokens", form.rate_scale, "100")
    user.columns(rate1=6, rate2=7)


def halevy_persitz_zrill(user):
    user.task("budgets")
    user.columns(subject=1, x1=3, x2=4, prob1="0,5")
    user.give(user.wizard.form.way, "intercepts")
    user.columns(max1=5, max2=6)


def andreoni_miller(user):
    files, rows = user.wizard.files, user.wizard.rows
    files.list.setCurrentRow(1)
    user.give(files.role, "a design")
    user.task("budgets")
    user.give(rows.shape, "a subject")
    user.give(rows.stacks[1], "qPASS_E1: column #")
    menus = "1 40 3 1;2 40 1 3;3 60 2 1;4 60 1 2;5 75 2 1;6 75 1 2;7 60 1 1;8 100 1 1"
    user.design("Type", f"menu endowment hold pass;{menus}")
    user.columns(x1="column #", x2="qPASS_E1: column #")
    user.give(user.wizard.form.way, "tokens", user.wizard.form.units, "payouts")
    user.columns(rate1="hold", rate2="pass")


def choi(user):
    user.task()
    user.keep("response", "2")
    user.columns(subject="new_nohhold", subject_2="nomem", prob1="0.5")


def zame_dictator(user):
    user.task()
    user.keep("treatment", "dictator")
    user.columns(max1="maxy", max2="maxx", x1="y", x2="x")
    assert "off its budget line" in user.wizard.preview.listed[0].text
    user.click(user.wizard.form.through)


def andersen(user):
    user.task()
    user.keep("ra", "1")
    user.columns(Rp1="RowProbA", list="Vprizea1", list_2="Vprizea2")
    user.codes(left="0", right="1", indifferent="-1")


def crosetto_filippin_rows(user):
    user.task()
    user.columns(problem="k", list="1")
    user.codes(left="1", right="0")


def crosetto_filippin_gambles(user):
    user.task()
    risky = [f"{s} {n}" for s in "10" for n in ("2 6 3", "3 8 2", "4 10 1", "5 12 0")]
    rows = ["safe gamble good bad", "1 1 4 4", *risky[:4], "0 1 4.5 3.6", *risky[4:]]
    card = user.design("Type", ";".join(rows))
    assert card.keys[0][0].text == "safe"
    user.columns(menu="safe", a1="good", p1="0.5", a2="bad")


def holt_laury_safe_count(user):
    user.task()
    user.design("Holt and Laury")
    user.columns()
    user.give(user.wizard.form.means, "the number of rows", user.wizard.form.first, "the left")


def lejarraga(user):
    user.task("pairs")
    names = {
        f"{side}{x}": f"Gamble{file}: column {at + 1}"
        for side, file in ("LA", "RB")
        for at, x in enumerate(["a1", "p1", "a2"])
    }
    user.columns(**names)
    user.codes(left="0", right="1")


def through_the_wizard(start, name, files):
    user = start(*files)
    globals()[name.replace("-", "_")](user)
    imported = user.finish()
    again = type(imported.recipe).from_text(imported.recipe.to_text())
    assert_same(import_data(files, again), imported.data)
    assert set(imported.sources.paths) == set(files)
    return imported.data


@pytest.mark.parametrize("name", REAL)
def test_invented_files(start, name, tmp_path):
    files, tidy = invented(name, tmp_path)
    assert_same(through_the_wizard(start, name, files), read_data(tidy))


@pytest.mark.parametrize("name", REAL)
def test_real_files(start, name, shared_data):
    files = real_files(name, shared_data)
    expected = import_data(files, resource("recipes", f"{name}.recipe.json"))
    assert_same(through_the_wizard(start, name, files), expected)


def write(folder, text, name="data.csv"):
    (folder / name).write_text(text)
    return folder / name


CODED = (
    "id,prize_a1,prob_a1,prize_b1,prob_b1,prize_b2,choice\n007,5,100,9,50,6,A\n7,5,100,9,25,6,A\n"
)


def test_codes_are_never_guessed_and_a_reversal_is_pointed_out(start, tmp_path):
    user = start(write(tmp_path, CODED))
    user.task()
    user.columns()
    wizard = user.wizard
    assert wizard.notice.message.text() == "Say what A means in choice."
    assert wizard.preview.drawing.isVisible()
    user.next()
    assert not wizard.next.isEnabled()
    user.click(wizard.back)
    user.codes(left="A")
    assert "probably reversed" in wizard.notice.message.text()
    for _ in range(3):
        user.click(wizard.back)
    wizard.go(COLUMNS)
    data = user.finish().data
    assert data.subjects == ("007", "7")
    assert data.probabilities[:, 1, 0].tolist() == [0.5, 0.25]


def test_problems_are_listed_together_and_lead_to_their_cells(start, tmp_path):
    path = write(
        tmp_path,
        "Pilot\n" + CODED.replace("9,25,6", "nine,25,6").replace("7,5,100,9,50", "7,$5,100,9,50"),
    )
    user = start(path)
    user.task()
    user.columns()
    user.codes(right="A")
    preview = user.wizard.preview
    places = [(x.place.row, x.place.column) for x in preview.listed]
    assert places == [(3, "prize_a1"), (4, "prize_b1")]
    item = preview.problems.visualItemRect(preview.problems.item(1))
    user.qtbot.mouseClick(preview.problems.viewport(), Qt.MouseButton.LeftButton, pos=item.center())
    assert preview.grid.currentIndex().data() == "nine"
    path.write_text(CODED)
    user.click(user.wizard.notice.button)
    assert user.finish().data.prizes[:, 1, 0].tolist() == [9, 9]


def test_an_unsettled_decimal_mark_is_asked_about(start, tmp_path):
    user = start(write(tmp_path, "subject;La1;Lp1;Ra1;Rp1;choice\n1;1.500;1;2;1;L\n"))
    user.wizard.go(CHECK)
    assert "decimals or thousands" in user.wizard.preview.listed[0].text
    user.wizard.go(FILES)
    user.give(user.wizard.files.decimal, "a comma")
    user.wizard.go(COLUMNS)
    assert user.finish().data.prizes[0, 0, 0] == 1500


def test_sessions_are_appended_and_demographics_joined(start, tmp_path, qapp):
    user = start(write(tmp_path, CODED, "monday.csv"), write(tmp_path, CODED, "friday.csv"))
    qapp.clipboard().setText("id\tage\n007\t31\n8\t50\n")
    user.qtbot.keyClick(user.wizard, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    user.task()
    user.columns()
    user.codes(right="A")
    data = user.finish().data
    assert data.subjects == ("friday/007", "friday/7", "monday/007", "monday/7")
    assert data.covariates["age"].fillna(0).tolist() == [31, 0, 31, 0]
    assert "(id 7)" in data.notes[0] and "(id 8)" in data.notes[1]


def test_a_saved_recipe_takes_one_click(start, tmp_path):
    files, tidy = invented("lejarraga", tmp_path)
    user = start(files[0], recipe=read_recipe(resource("recipes", "lejarraga.recipe.json")))
    user.next()
    assert_same(user.imported[0].data, read_data(tidy))


@pytest.mark.parametrize("name", REAL)
def test_a_saved_recipe_reopens_as_answers(start, name, tmp_path):
    files, tidy = invented(name, tmp_path)
    user = start(*files, recipe=read_recipe(resource("recipes", f"{name}.recipe.json")))
    user.click(user.wizard.back)
    assert user.wizard.saved is None and user.wizard.form.isVisible()
    assert_same(user.finish().data, read_data(tidy))


def test_what_the_answers_do_not_say_of_a_recipe_is_told(start, tmp_path):
    columns = {"subject": "id", "low": 0, "high": Product(("b", 2)), "choice": "x"}
    user = start(write(tmp_path, "id,b,x\n1,5,2\n"), recipe=Recipe("line", columns))
    user.click(user.wizard.back)
    user.next()
    told = [each.text() for each in user.wizard.findings.findChildren(QLabel)]
    assert "These answers differ from the saved recipe in high." in told


def test_no_question_overlaps_another(start, tmp_path):
    user = start(write(tmp_path, CODED))
    user.design("Type")
    for page in (FILES, ROWS):
        user.wizard.go(page)
        user.qtbot.wait(50)
        for one, other in combinations(user.wizard.side.body.findChildren(QWidget), 2):
            inside = isinstance(one.parent(), Questions) and one.parent() is other.parent()
            if inside and one.isVisible() and other.isVisible():
                assert not one.geometry().intersects(other.geometry())


def test_a_file_that_cannot_be_read_loses_nothing(start, tmp_path):
    user = start(write(tmp_path, CODED), write(tmp_path, "", "empty.csv"))
    assert [str(x) for x in user.wizard.preview.listed] == ["empty.csv is empty."]
    user.wizard.files.list.setCurrentRow(1)
    user.click(user.wizard.files.remove)
    assert not user.wizard.preview.listed and user.wizard.preview.model.rowCount() == 2
    user.wizard.reject()
    assert not user.imported


def test_real_exports_show_their_tables(start, shared_data):
    raw = shared_data / "raw"
    for file, part, rows in (
        ("ztree/170516_1052.xls", "EARNINGS", 220),
        ("otree/all_apps_wide.csv", "dPGG", 1200),
    ):
        user = start(raw / file)
        user.give(user.wizard.files.part, part)
        assert user.wizard.preview.model.rowCount() == rows
    user = start(raw / "odk/nested-repeats.csv", raw / "odk/nested-repeats-g1.csv")
    user.task("pairs")
    table = user.wizard.preview.model.table
    assert table["t1"].rows().tolist() == ["some text 1", "some text 2", "some text 3"]
    assert table["SubmissionDate"].texts == ("Feb 1, 2018 11:35:19 AM",)


def test_an_otree_price_list(start, shared_data):
    user = start(shared_data / "raw/otree/all_apps_wide.csv")
    user.give(user.wizard.files.part, "HLPL")
    user.task()
    rows = [f"{k} 110 0.5 0 {10 * k} 1" for k in range(1, 12)]  # an invented design
    user.design("Type", ";".join(["problem La1 Lp1 La2 Ra1 Rp1", *rows]))
    user.columns()
    user.codes(left="lottery", right="certainty")
    data = user.finish().data
    assert data.summary() == "120 subjects, 1,320 choices"
    assert data.right[:11].tolist() == [0] * 6 + [1] * 5


def test_a_point_on_a_line(start, tmp_path):
    user = start(write(tmp_path, "id,cap,gave\n1,10,4\n2,20,20\n"))
    user.task("line")
    user.columns(low="0", high="cap", choice="gave")
    expected = frame("subject low high choice", (1, 0, 10, 4), (2, 0, 20, 20))
    assert_same(user.finish().data, read_data(expected))


@pytest.mark.parametrize(
    ("names", "chances", "guessed"),
    [("ProbA,ProbB", "30,70", ""), ("ProbA,ProbB", "30,60", "ProbB"), ("Lp1,Rp1", "30,70", "Rp1")],
)
def test_chances_that_always_sum_to_one_are_asked_about(start, tmp_path, names, chances, guessed):
    user = start(write(tmp_path, f"id,A1,A2,B1,B2,{names},choice\n1,20,16,38,1,{chances},L\n"))
    user.task()
    user.columns()
    assert user.wizard.form.boxes["Rp1"].text == guessed


@pytest.mark.parametrize("ends", ["min,max", "Minimum,Maximum", "lower_bound,upper_bound"])
def test_the_ends_of_a_line_are_guessed(start, tmp_path, ends):
    user = start(write(tmp_path, f"id,{ends},choice\n1,0,10,4\n2,5,20,20\n"))
    user.task()
    user.columns()
    expected = frame("subject low high choice", (1, 0, 10, 4), (2, 5, 20, 20))
    assert_same(user.finish().data, read_data(expected))


@pytest.mark.parametrize("name", ["question", "Round no", "task_id"])
def test_a_design_sorted_otherwise_is_matched_by_its_numbers(start, tmp_path, name):
    votes = write(tmp_path, "id,vote1,vote2,vote3\n1,4,5,6\n2,7,8,9\n")
    user = start(votes, write(tmp_path, f"{name},cap\n3,30\n1,10\n2,20\n", "design.csv"))
    user.task("line")
    user.columns(low="0", high="cap", choice="vote#")
    rows = user.finish().data.to_frame()
    assert dict(zip(rows.choice, rows.high, strict=True)) == {
        4: 10,
        5: 20,
        6: 30,
        7: 10,
        8: 20,
        9: 30,
    }


def test_ranked_options_with_a_row_each(start, tmp_path):
    user = start(write(tmp_path, "id,option,rank,chosen\n1,low,1,no\n1,high,2,yes\n"))
    user.task("pick")
    user.columns()
    answers = user.wizard.form.codes.answers
    user.give(answers["yes"], "picked", answers["no"], "not picked")
    rows = (1, 1, "low", 0, 1), (1, 1, "high", 1, 2)
    expected = frame("subject menu alternative chosen rank", *rows)
    assert_same(user.finish().data, read_data(expected))


def test_a_wide_price_list_needs_only_its_design_and_its_codes(start, tmp_path):
    names = ";".join(f"HL_{row}" for row in range(1, 11))
    user = start(write(tmp_path, f"ID;{names}\n007;{';'.join('AAAABBBBBB')}\n"))
    user.task("pairs")
    user.design("Holt")
    user.columns()
    user.codes(left="A", right="B")
    data = user.finish().data
    assert data.right.tolist() == [0] * 4 + [1] * 6 and not data.notes


def test_columns_are_guessed_from_a_header_in_two_rows(start, tmp_path):
    text = "id,Option A,,,Option B,,,choice\n,High,Prob,Low,High,Prob,Low,\n1,4,30,3,9,30,1,L\n"
    user = start(write(tmp_path, text))
    user.task()
    user.columns(Rp1="1/3")
    data = user.finish().data
    assert data.prizes.tolist() == [[[4, 3], [9, 1]]]
    assert data.probabilities[0, :, 0] == pytest.approx([0.3, 1 / 3])


@pytest.mark.parametrize(("typed", "offers"), [("100", 0), ("0,5", 0), ("e100", 1), ("TIME", 2)])
def test_a_typed_number_is_offered_no_columns(qtbot, typed, offers):
    qtbot.addWidget(box := Entry("Highest point"))
    box.offer(["Time100OK", "time 0,5", "choice"])
    box.show()
    qtbot.keyClicks(box, typed)
    assert box.completer().completionCount() == offers
    assert box.completer().popup().isVisible() == bool(offers)
    box.completer().popup().hide()
    assert box.text == typed
