from project.killing import kill_during_saves


def test_a_killed_save_leaves_the_old_or_the_new_project(project, tmp_path):
    left = kill_during_saves(project, tmp_path / "pilot.choicescope", times=4)
    assert left["old"] + left["new"] == 4
