"""Before any step, worlds that differ only in their answers look alike while those are hidden."""

import pytest

HEADER = "gamma = 0.5\n---\nstate action next chance reward\n"


def build_normal_bandit(means, next_state="done"):
    rows = (f"choose arm{arm} {next_state} 1 normal({mean},1)\n" for arm, mean in enumerate(means))
    return HEADER + "".join(rows)


def build_bernoulli_bandit(probabilities):
    return HEADER + "".join(
        f"choose arm{arm} win {probability} 1\nchoose arm{arm} lose {1 - probability} 0\n"
        for arm, probability in enumerate(probabilities)
    )


def build_two_stage_world(means):
    return build_normal_bandit(means) + "enter go choose 1 0\n"


@pytest.mark.parametrize(
    "worlds",
    [
        [build_normal_bandit(means) for means in [(1, 2, 3), (3, 2, 1)]],
        [build_normal_bandit(means, "choose") for means in [(1, 2), (2, 1)]],
        [build_bernoulli_bandit(probabilities) for probabilities in [(0.25, 0.75), (0.75, 0.25)]],
        [build_two_stage_world(means) for means in [(1, 2), (2, 1)]],
    ],
    ids=["normal", "continuing", "bernoulli", "two-stage"],
)
async def test_screen_does_not_depend_on_hidden_answer(open_app, worlds):
    screens = []
    for world in worlds:
        async with open_app(world, size=(160, 48)) as user:
            keys = ["v,v,v,v,v", "h", "right", "v", "v", "t", "4"]
            screens.append([await user.press(key) for key in keys])
    assert screens[0][0] != screens[1][0]
    assert screens[0][1:] == screens[1][1:]


async def test_plan_page_does_not_point_to_best_arm(open_app):
    screens = []
    for means in [(1, 2), (2, 1)]:
        async with open_app(build_normal_bandit(means)) as user:
            screens.append(await user.press("h,3"))
    assert screens[0] == screens[1]


async def test_ordinary_world_keeps_its_labels(open_app):
    async with open_app("racing-car", size=(160, 48)) as user:
        assert "fast 50% +2" in await user.press("h")


async def test_true_probabilities_are_hidden_from_model(open_app):
    async with open_app(agent="model", size=(160, 48)) as user:
        assert "model  true" in await user.press("s")
        assert "model  true" not in await user.press("h")


async def test_backup_does_not_mark_optimal_policy(open_app):
    async with open_app(policy="optimal", size=(160, 48)) as user:
        assert "◂ π" in await user.press("3,t,t,s")
        assert "◂ π" not in await user.press("h")
