import importlib
import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from choicescope.analyses.catalogue import ENTRIES
from choicescope.project import SUFFIX

PACKAGING = Path(__file__).resolve().parents[2] / "packaging"


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(PACKAGING)
    return importlib.import_module


@pytest.fixture
def installers(load, monkeypatch):
    """Its commands are listed, not run."""
    module, commands = load("installers"), []
    monkeypatch.setattr(module, "run", lambda *words: commands.append(list(map(str, words))))
    monkeypatch.setattr(module, "commands", commands, raising=False)
    for name in ("WINDOWS_CERTIFICATE_FILE", "MACOS_SIGNING_IDENTITY", "APPLE_ID"):
        monkeypatch.delenv(name, raising=False)
    return module


def test_modules_and_files_that_are_loaded_by_name_are_collected(load):
    contents = load("contents")
    wanted = {f"choicescope.analyses.{entry.command.replace('-', '_')}" for entry in ENTRIES}
    assert wanted <= set(contents.own_modules())
    names = {Path(source).name for source, _ in contents.own_files()}
    assert {"answers.json", "table.dta", "report.html", "choicescope.svg", "docs"} <= names


@pytest.mark.parametrize(
    ("name", "used"),
    [
        (r"PySide6\plugins\platforms\qwindows.dll", True),
        ("PySide6/Qt/plugins/platforms/libqcocoa.dylib", True),
        ("PySide6/Qt/plugins/iconengines/libqsvgicon.so", True),
        ("choicescope_resources/self-test/formats/table.dta", True),
        (r"PySide6\opengl32sw.dll", False),
        (r"PySide6\plugins\platforminputcontexts\qtvirtualkeyboardplugin.dll", False),
    ],
)
def test_which_files_ship(load, name, used):
    assert load("contents").is_used(name) == used


def test_the_uninstaller_names_each_file_before_its_folder(installers, tmp_path):
    (tmp_path / "a" / "b").mkdir(parents=True)
    (tmp_path / "a" / "b" / "$c.dll").touch()
    assert installers.removal_script(tmp_path).splitlines() == [
        r'Delete "$INSTDIR\a\b\$$c.dll"',
        r'RMDir "$INSTDIR\a\b"',
        r'RMDir "$INSTDIR\a"',
    ]


def test_windows_signs_only_with_a_certificate(installers, monkeypatch):
    installers.sign_for_windows(Path("a.exe"))
    assert not installers.commands
    monkeypatch.setenv("WINDOWS_CERTIFICATE_FILE", "own.pfx")
    installers.sign_for_windows(Path("a.exe"))
    (command,) = installers.commands
    assert (command[0], command[-1], "own.pfx" in command) == ("signtool", "a.exe", True)


def test_macos_notarises_only_with_credentials(installers, monkeypatch):
    def stapled():
        installers.commands.clear()
        installers.macos()
        return [Path(words[-1]).suffix for words in installers.commands if "staple" in words]

    monkeypatch.setattr(Path, "symlink_to", lambda *_: None)
    assert stapled() == []
    for name in ("MACOS_SIGNING_IDENTITY", "APPLE_ID", "APPLE_TEAM_ID", "APPLE_APP_PASSWORD"):
        monkeypatch.setenv(name, "invented")
    assert stapled() == [".app", ".dmg"]


def test_the_mac_app_owns_the_projects_suffix():
    about = plistlib.loads((PACKAGING / "macos" / "Info.plist").read_bytes())
    (own,) = about["UTExportedTypeDeclarations"]
    assert own["UTTypeTagSpecification"]["public.filename-extension"] == [SUFFIX[1:]]
    assert about["CFBundleDocumentTypes"][0]["LSItemContentTypes"] == [own["UTTypeIdentifier"]]


@pytest.mark.skipif(sys.platform != "linux", reason="a script for Linux")
def test_the_menu_entry_follows_the_folder_and_can_be_removed(tmp_path):
    app, data = shutil.copytree(PACKAGING / "linux", tmp_path / "à 100% $"), tmp_path / "data"
    (app / "choicescope.svg").touch()
    script, environment = app / "add-to-menu.sh", os.environ | {"XDG_DATA_HOME": str(data)}
    subprocess.run([script], env=environment, check=True)
    entry = (data / "applications" / "choicescope.desktop").read_text().splitlines()
    assert entry[-1] == rf'Exec="{tmp_path}/à 100%% \\$/choicescope-app" %F'
    subprocess.run([script, "--remove"], env=environment, check=True)
    assert not list(data.rglob("choicescope.*"))
