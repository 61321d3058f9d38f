import importlib.util
import shutil
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[1] / "dev.py"


@pytest.fixture
def dev(tmp_path):
    """dev.py in a clone of its own. Its commands are listed, not run; those in `failing` fail."""
    (tmp_path / "pyproject.toml").write_text("one")
    (tmp_path / ".venv").mkdir()
    spec = importlib.util.spec_from_file_location("dev", shutil.copy(SOURCE, tmp_path))
    dev = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(dev)
    dev.commands, dev.failing = [], set()

    def run(program, *arguments, **options):
        dev.commands.append([Path(program).name, *map(str, arguments)])
        return int(bool(dev.failing.intersection(dev.commands[-1])))

    dev.run = run
    return dev


def installs(dev):
    return sum("--editable" in command for command in dev.commands)


def test_it_installs_again_only_when_the_project_changes(dev):
    assert dev.main("example") == dev.main("example", "--out", "here") == 0
    assert installs(dev) == 1
    assert dev.commands[-1] == ["choicescope", "example", "--out", "here"]
    (dev.ROOT / "pyproject.toml").write_text("two")
    dev.main("example")
    assert installs(dev) == 2


def test_a_failed_install_is_tried_again(dev):
    dev.failing = {"install"}
    with pytest.raises(SystemExit, match="could not be installed"):
        dev.main("example")
    dev.failing = set()
    assert dev.main("example") == 0 and installs(dev) == 2


def test_one_failed_check_fails_the_run_but_hides_no_other(dev):
    dev.failing = {"ruff"}
    assert dev.main("check") == 1
    assert dev.commands[-2:] == [["mypy"], ["lint-imports"]]
