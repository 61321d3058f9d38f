import io
import subprocess
import sys
from dataclasses import asdict, dataclass

import pandas as pd
import pytest

from choicescope import __version__, read_data
from choicescope.analyses.catalogue import ENTRIES, Entry
from choicescope.analyses.declaration import Analysis, Example
from choicescope.analyses.entrance import analysis
from choicescope.cli import main
from choicescope.reporting.ledger import LEDGER
from choicescope.results import Finding, Result, Table
from choicescope.settings import Settings, setting

TIDY = """subject,La1,Lp1,Ra1,Rp1,Ra2,Rp2,choice,remarks
1,3,1,10,0.5,0,0.5,R,
1,4,1,10,0.5,0,0.5,L,
1,5,1,10,0.5,0,0.5,R,
1,6,1,10,0.5,0,0.5,L,
"""


@dataclass(frozen=True)
class Options(Settings):
    model: str = setting("eut", "Model", options={"eut": "Expected utility", "rdu": "Ranks"})
    bend: float = setting(1.0, "Bend", "At most 100% of it.", when=("model", ("rdu",)))
    alphas: tuple[float, ...] = setting((0.9,), "Shares", within=(0, 1))
    gamma_range: tuple[float, float] = setting((0, 1), "Range", rare=True)
    smooth: bool = setting(True, "Smooth")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pilot.csv").write_text(TIDY)
    return tmp_path


@pytest.fixture
def runs(folder, monkeypatch):
    """Puts a small analysis behind every command, and lists what it was run with."""
    runs = []

    @analysis("welfare", Options)
    def run(data, settings, job):
        runs.append({**asdict(settings), "seed": job.seed, "threads": job.threads})
        job.map(str, [1, 2], "Counting")
        return Result(
            title="Counts",
            settings=settings,
            seed=job.seed,
            findings=(Finding("Median γ: 1."), Finding("Few rows.", doubt=True)),
            tables=(Table("subjects", "Subjects", pd.DataFrame({"subject": data.subjects})),),
        )

    example = Example(lambda: read_data("pilot.csv"), Options(model="rdu"))
    declared = Analysis(Options, run, examples={"welfare": example})
    monkeypatch.setattr(Entry, "load", lambda entry: declared)
    return runs


def welfare(flags=""):
    return main(["welfare", "pilot.csv", *flags.split()])


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", {"model": "eut", "alphas": (0.9,), "smooth": True, "seed": 1, "threads": None}),
        ("--alphas 0.9 0.95", {"alphas": (0.9, 0.95)}),
        ("--alphas 0.9,0.95", {"alphas": (0.9, 0.95)}),
        ("--gamma-range -5 5", {"gamma_range": (-5, 5)}),
        ("--gamma-range -5,5", {"gamma_range": (-5, 5)}),
        ("--gamma-range -1e1 -.5", {"gamma_range": (-10, -0.5)}),
        ("--model RDU --bend -2 --no-smooth", {"model": "rdu", "bend": -2, "smooth": False}),
        ("--seed 7 --threads 1", {"seed": 7, "threads": 1}),
    ],
)
def test_flags_become_settings(runs, flags, expected):
    assert welfare(flags) == 0
    assert {name: runs[0][name] for name in expected} == expected


def test_what_is_printed(runs, folder, capsys):
    assert welfare() == 0
    out, err = capsys.readouterr()
    written = folder / "results" / "pilot-welfare"
    for text in ("Median γ: 1.", "Take care: Few rows.", "remarks", str(written), "subjects.csv"):
        assert text in out
    assert err == ""
    assert {path.name for path in written.iterdir()} == {"report.html", "subjects.csv", LEDGER}


def test_help_shows_the_declaration(runs, capsys):
    with pytest.raises(SystemExit, match="0"):
        welfare("--help")
    shown = " ".join(capsys.readouterr().out.split())
    assert "Bend. At most 100% of it. Only with --model rdu. (default: 1)" in shown
    assert "eut = Expected utility; rdu = Ranks. (default: eut)" in shown


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--bend 2", "--bend applies only with --model rdu"),
        ("--alphas 95", "must be from 0 to 1, not 95"),
        ("--gamma-range 1", "two numbers"),
        ("--threads 0", "Threads must be"),
        ("--out pilot.csv", "is a file, not a folder"),
        ("--out pilot.csv/inside", "Nothing can be written in"),
    ],
)
def test_mistakes_are_found_before_the_work(runs, folder, capsys, flags, message):
    assert welfare(flags) == 1
    out, err = capsys.readouterr()
    assert message in err and not out and not runs
    assert [path.name for path in folder.iterdir()] == ["pilot.csv"]


def test_the_data_file_is_never_replaced(runs, folder, capsys):
    source = (folder / "pilot.csv").rename(folder / "subjects.csv")
    assert main(["welfare", str(source), "--out", "."]) == 1
    assert "is the data file" in capsys.readouterr().err
    assert source.read_text() == TIDY


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [(KeyboardInterrupt, 130, "Cancelled"), (MemoryError, 1, "memory"), (KeyError, 1, "a fault")],
)
def test_no_traceback(monkeypatch, capsys, error, status, message):
    def load(entry):
        raise error

    monkeypatch.setattr(Entry, "load", load)
    assert welfare() == status
    assert message in capsys.readouterr().err


def test_a_terminal_without_greek_gets_progress_and_findings(runs, monkeypatch):
    class Terminal(io.TextIOWrapper):
        def isatty(self):
            return True

    for name in ("stdout", "stderr"):
        monkeypatch.setattr(sys, name, Terminal(io.BytesIO(), encoding="ascii"))
    assert welfare() == 0
    assert b"Median \\u03b3: 1." in sys.stdout.buffer.getvalue()
    assert b"Counting: 50%" in sys.stderr.buffer.getvalue()


def test_an_example_comes_with_its_data(runs, folder):
    assert main(["example", "--out", "shown"]) == 0
    assert runs[0]["model"] == "rdu"
    assert read_data(folder / "shown" / "example-data.csv").right.tolist() == [1, 0, 1, 0]


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.command)
def test_every_analysis_has_help(entry, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([entry.command, "--help"])
    shown = capsys.readouterr().out
    assert all(item.name.replace("_", "-") in shown for item in entry.load().settings.declared())


@pytest.mark.parametrize(
    ("arguments", "printed", "unwanted"),
    [
        ("--help", "welfare", {"numpy", "pandas"}),
        ("--version", __version__, {"numpy", "pandas"}),
        ("welfare pilot.csv --bootstrap 0 --tables-only", "welfare.csv", {"matplotlib", "jinja2"}),
    ],
)
def test_only_what_is_needed_is_imported(folder, arguments, printed, unwanted):
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr));"
        "from choicescope.cli import main; sys.exit(main())"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments.split()], capture_output=True, check=True
    )
    assert printed.encode() in done.stdout
    imported = set(done.stderr.decode().split())
    assert "choicescope.cli" in imported and not imported & unwanted


def test_a_copy_of_an_edited_file_is_named(runs, folder, capsys):
    assert welfare() == 0
    (folder / "results" / "pilot-welfare" / "subjects.csv").write_text("mine")
    assert welfare() == 0
    assert "are kept as subjects.csv.bak." in capsys.readouterr().out
