import pytest

from project import samples


@pytest.fixture
def project(tmp_path):
    return samples.pilot(tmp_path)


@pytest.fixture
def path(project, tmp_path):
    return project.save(tmp_path / "pilot.choicescope")
