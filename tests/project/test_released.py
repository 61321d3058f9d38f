"""If this fails, give the new field a default or add a migration. Do not remake the files."""

import json

import pytest

from choicescope import open_project
from choicescope.analyses.declaration import first_selection
from project import make_release_0_2_0, make_version_1

pytestmark = pytest.mark.parametrize(
    "made", [make_version_1, make_release_0_2_0], ids=lambda made: made.FILE.stem
)


def test_it_opens_whole(made, tmp_path):
    project = open_project(made.FILE)
    assert not project.problems
    expected = json.loads(made.EXPECTED.read_text(encoding="utf-8"))
    for found in map(made.describe, (project, open_project(project.save(tmp_path / "again")))):
        for name, item in found.items():
            if settings := item.get("settings"):  # later releases may have more
                item["settings"] = {key: settings[key] for key in expected[name]["settings"]}
        assert found == expected


def test_its_views_work_and_its_analyses_run(made):
    project = open_project(made.FILE)
    for item in (item for item in project.analyses if item.up_to_date):
        for view in item.entry.load().views:
            if view.offered(item.result):
                assert view.detail(item.data, item.result, first_selection(item.result)).figures
        assert project.run(item).tables
