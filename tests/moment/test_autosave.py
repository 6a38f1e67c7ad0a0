"""Apps that run at the same time never overwrite each other's unsaved edits."""

import pytest

from rltui.moment.commands import SetReward
from rltui.moment.file import read_moment
from rltui.session.recovery import Recovery, create_draft_name


class Autosaver:
    """The calls that one running app makes to its `Recovery`."""

    def __init__(self, directory, source="new"):
        self.recovery = Recovery(directory)
        if source == "resume":
            self.moment = self.recovery.last(None)
        elif source == "draft":
            self.moment = self.recovery.draft(next(iter(self.recovery.drafts())), None)
        else:
            moment = read_moment("format = 1\nworld = 'S . G'", "test.run")
            self.moment = moment._replace(draft=create_draft_name("world"))

    def set_reward(self, reward):
        script = self.moment.script.after(SetReward((0, 1), reward))
        self.moment = self.moment._replace(script=script)
        self.write_autosave()

    def write_autosave(self, is_closing=False):
        self.recovery.keep(self.moment, {self.moment.draft: self.moment}, is_closing)

    def discard_and_quit(self):
        self.recovery.keep(self.moment, {self.moment.draft: None}, closing=True)


def recover_rewards(directory):
    recovery = Recovery(directory)
    logs = (recovery.draft(name, None).script.log for name in recovery.drafts())
    return sorted([command.reward for command in log] for log in logs)


@pytest.mark.parametrize("source", ["resume", "draft"])
class TestSecondApp:
    @pytest.fixture
    def first(self, tmp_path):
        app = Autosaver(tmp_path)
        app.set_reward(1)
        return app

    def test_both_edits_are_recovered(self, tmp_path, first, source):
        Autosaver(tmp_path, source).set_reward(2)
        first.set_reward(3)
        assert recover_rewards(tmp_path) == [[1, 2], [1, 3]]

    def test_discarding_keeps_the_running_apps_draft(self, tmp_path, first, source):
        Autosaver(tmp_path, source).discard_and_quit()
        first.write_autosave()
        assert recover_rewards(tmp_path) == [[1]]

    def test_reopening_after_a_crash_leaves_one_draft(self, tmp_path, first, source):
        Autosaver(tmp_path, source).set_reward(2)
        assert recover_rewards(tmp_path) == [[1, 2]]

    def test_resume_opens_the_app_that_ended_last(self, tmp_path, first, source):
        Autosaver(tmp_path, source).set_reward(2)
        first.write_autosave(is_closing=True)
        assert len(Recovery(tmp_path).last(None).script.log) == 1


def test_resume_keeps_a_draft_that_is_newer_than_the_last_moment(tmp_path):
    first = Autosaver(tmp_path)
    first.set_reward(1)
    old_text = (tmp_path / "last.run").read_bytes()
    first.set_reward(2)
    (tmp_path / "last.run").write_bytes(old_text)
    Autosaver(tmp_path, "resume").set_reward(3)
    assert recover_rewards(tmp_path) == [[1, 2], [1, 3]]
