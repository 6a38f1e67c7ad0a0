"""A save changes only what was edited."""

import random
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rltui
from rltui import InputError
from rltui.world import bundled, editing
from rltui.world.text.writer import world_text
from tests.support.worlds import world_texts
from tests.world.meaning import meaning

CHANGES = ["wall", "floor", "start", "end", -2.5, 0.0, 1.0, 7.0, None]
EMOJI = '[tiles]\n"⬜" = {}\n"⬛" = { kind = "wall" }\n---\n'


def edited(world, state, *changes, map_index=0):
    for change in changes:
        edit = editing.with_kind if isinstance(change, str) else editing.with_reward
        world = edit(world, map_index, state, change)
    return world


@pytest.mark.parametrize(
    ("original", "edit", "saved"),
    [
        ("#S   G#", (3, "wall"), "#S # G#"),
        ("#S #  G#\n", (3, "floor"), "#S    G#\n"),
        ("#S  G#\n", (5, "floor"), "#S  G.\n"),
        ("SFFH\nFFFG\n", (3, "floor"), "SFFF\nFFFG\n"),
        ("s..\n..g", (1, "end"), "sg.\n..g"),
        ("S..G", (1, "end", 5.0), "S5.G"),
        ("S..G", (1, "end", 2.5), '[tiles]\nR = { kind = "end", reward = 2.5 }\n---\nSR.G'),
        ("S.5G", (1, "end", 7.0), '[tiles]\nR = { kind = "end", reward = 7.0 }\n---\nSR5G'),
        ("\ufeffS,,2.0\r\n,#,\r\n", (1, "wall"), "\ufeffS,#,2.0\r\n,#,\r\n"),
        ("S;;2.0\r;#;", (4, "floor"), "S;;2.0\r;;"),
        ("S,,2.0\n,,\n", (4, "end", 3.0), "S,,2.0\n,3.0,\n"),
        ("S,,G\n,#,\n", (2, "floor"), "S,,.\n,#,\n"),
        ('"S",".","G"\n', (1, "wall"), '"S","#","G"\n'),
        ("S, ., 10\n., ., 20\n", (2, "wall"), "S, ., #\n., ., 20\n"),
        ("  S,  ., 10\n  .,-20,  .\n", (1, "end", -5.0), "  S, -5, 10\n  .,-20,  .\n"),
        (",,,\n,S,.,\n,.,G,\n", (1, "wall"), ",,,\n,S,#,\n,.,G,\n"),
        (",,,\n,S,.,\n,#,G,\n", (1, "wall"), "\nS,#\n#,G\n"),
        ("S\t\tG\n\t#\t\n", (3, "wall"), "S\t\tG\n#\t#\t\n"),
        (". . +1\nS .  .\n", (5, "end", 2.0), ". . +1\nS . +2\n"),
        (". . +1\nS .  .\n", (2, "wall"), ". .  #\nS .  .\n"),
        ("S   10  .\n.   .   G\n", (4, "end", -5.0), "S   10  .\n.   -5  G\n"),
        ("S   10  .\n.   .   G\n", (1, "wall"), "S   #   .\n.   .   G\n"),
        ("S 10 .\n. . G\n", (1, "wall"), "S # .\n. . G\n"),
        ("S . .\n. . G\n", (1, "end", -10.0), "S -10 .\n. . G\n"),
        ("\n  S . −1 \n\n  . . G", (1, "wall"), "\n  S # −1 \n\n  . . G"),
        (EMOJI + "S⬜️⬜️⬛️G", (2, "wall"), EMOJI + "S⬜️⬛️⬛️G"),
    ],
)
def test_only_the_edited_cell_changes(original, edit, saved):
    world = edited(rltui.parse(original), *edit)
    assert world_text(world, original) == saved
    assert world_text(world, saved) == saved


@pytest.mark.parametrize(
    ("top", "changes", "saved"),
    [
        ("", {"gamma": 0.5}, "gamma = 0.5\n---\n"),
        ("", {"gamma": 0.9, "slip": {"back": 0}}, ""),
        ("  gamma=1  # far\n\n--- \n", {"gamma": 0.5}, "  gamma=0.5  # far\n\n--- \n"),
        ("gamma = '1/2'\n---\n", {"gamma": 0.5}, "gamma = '1/2'\n---\n"),
        ("gamma = 7\n---\n", {"gamma": 1}, "gamma = 1\n---\n"),
        ("step_reward = −1\r\n---\r\n", {"gamma": 1}, "step_reward = −1\r\ngamma = 1\r\n---\r\n"),
        (
            "slip = { side = 0.2 }\n---\n",
            {"slip": {"back": 0.1}},
            "slip = { side = 0.2, back = 0.1 }\n---\n",
        ),
        ("slip={side=0.10}\n---\n", {"slip": {"back": 0.5}}, "slip={side=0.10, back=0.5}\n---\n"),
        (
            "title = 'a'\n\n# how\n[learn]\n---\n",
            {"gamma": 1},
            "title = 'a'\ngamma = 1\n\n# how\n[learn]\n---\n",
        ),
        ("slip.side = 0.2\n---\n", {"slip": {"side": 0.1}}, "slip.side = 0.1\n---\n"),
        # TOML 1.1: a trailing comma, and an inline table on several lines.
        ("slip = { side = 0.2, }\n---\n", {"slip": {"side": 0.1}}, "slip = { side = 0.1, }\n---\n"),
        (
            "slip = {\n  side = 0.2, # ice\n}\n---\n",
            {"slip": {"side": 0.1}},
            "slip = {\n  side = 0.1, # ice\n}\n---\n",
        ),
        (
            "slip = {\n  side = 0.2, # ice\n}\n---\n",
            {"slip": {"back": 0.1}},
            "slip = {\n  back = 0.1,\n  side = 0.2, # ice\n}\n---\n",
        ),
    ],
)
def test_only_the_edited_setting_changes(top, changes, saved):
    assert world_text(rltui.parse(top + "S.G", **changes), top + "S.G") == saved + "S.G"


def test_a_file_that_needs_its_overrides():
    world = rltui.parse("S  W\nW  G", cells="characters", tiles={"W": {"kind": "wall"}})
    saved = world_text(edited(world, 1, "wall"), world.text)
    assert saved.endswith("\n---\nSW W\nW  G")
    assert meaning(rltui.parse(saved)) == meaning(edited(world, 1, "wall"))


@pytest.mark.parametrize("original", ["S..G\r\n", "# mine\ngamma = 1\n---\nS..G"])
def test_undoing_after_a_save_restores_the_file(original):
    world = rltui.parse(original)
    changed = edited(world, 1, "end", 2.5).with_settings({("step_reward",): -1})
    assert world_text(world, world_text(changed, original)) == original


def test_a_tile_from_an_earlier_save_keeps_its_name():
    first = edited(rltui.parse("S..G"), 1, "end", 2.5)
    second = edited(first, 2, -3.0)  # The world calls this tile R too.
    assert world_text(second, world_text(first, "S..G")).endswith("\nSRTG")


def test_a_jump_target_is_not_just_floor():
    original = "[tiles]\nA = { jump = 'B' }\nB = {}\n---\nSABBB#G"
    world = edited(edited(rltui.parse(original), 2, "floor"), 5, "floor")
    assert world_text(world, original).endswith("\nSA.BB.G")


@pytest.mark.parametrize("name", bundled.names())
def test_an_unedited_world_is_saved_as_it_was(name):
    assert world_text(rltui.load(name), bundled.text(name)) == bundled.text(name)


@pytest.mark.parametrize("original", ["0 . S 1", "XXX.\nX.SX\nX.XX\n.XX.", "S,.\n2,2\n#,G"])
def test_an_edit_into_an_ambiguous_map_still_saves(original):
    world = rltui.parse(original)
    for state in range(world.maps[0].size):
        for changes in (["wall"], ["end", -1.0], ["end", 2.0]):
            changed = edited(world, state, *changes)
            assert meaning(rltui.parse(world_text(changed, original))) == meaning(changed)


def random_file(rng):
    separator = rng.choice(["", " ", "  ", ",", ", ", ";", "\t"])
    words = [*"...#GXsgF"] + (["2.0", "-1", "+10"] if separator else [])
    words += {"": [" "], ",": ["", '"#"'], ";": [""], "\t": [""]}.get(separator, [])
    rows, columns, maps = rng.randint(1, 4), rng.randint(2, 5), rng.choice([1, 1, 2])
    width, indent = (
        rng.choice([0, 3]) * (separator == " "),
        rng.choice(["", "  "]) * (separator == ""),
    )
    lines = rng.choice([[], ["# mine", "gamma = 0.50  # half", ""], ["slip = {side = '1/5'}"]])
    lines += ["change_at = [5]"] * (maps - 1)
    for _ in range(maps):
        lines += ["---"] * bool(lines)
        for _ in range(rows):
            cells = [rng.choice(words).rjust(width) for _ in range(columns)]
            lines += [indent + separator.join(cells)] + [""] * (rng.random() < 0.1)
    newline = rng.choice(["\n", "\r\n", "\r"])
    return rng.choice(["", "\ufeff"]) + newline.join(lines) + rng.choice(["", newline]), separator


def cells_in(text, separator):
    """The pieces of the maps, cut without the help of the code under test."""
    lines = re.split("\r\n|\r|\n", text.removeprefix("\ufeff"))
    lines = lines[lines.index("---") + 1 :] if "---" in lines else lines
    if not separator:
        return [mark for line in lines for mark in line]
    return [cell for line in lines for cell in line.split(separator.strip(" ") or None)]


@pytest.mark.parametrize("seed", range(4))
def test_each_save_changes_one_cell_at_most(seed):
    rng, saves = random.Random(seed), 0
    while saves < 200:
        text, separator = random_file(rng)
        try:
            history = [rltui.parse(text)]
        except InputError:
            continue
        if "\t" in text or '""' in text or not all(cells_in(text, separator)):
            separator = None  # Blanks may be padding, which an edit can force to be redrawn.
        assert world_text(history[0], text) == text
        for _ in range(5):
            world = history[-1]
            if len(history) > 1 and rng.random() < 0.3:
                history.pop()
            else:
                state, index = rng.randrange(world.maps[0].size), rng.randrange(len(world.maps))
                with suppress(InputError):
                    history.append(edited(world, state, rng.choice(CHANGES), map_index=index))
            saved = world_text(history[-1], text)
            assert meaning(rltui.parse(saved)) == meaning(history[-1]), (text, saved)
            assert world_text(history[-1], saved) == saved, (text, saved)
            assert saved.startswith("\ufeff") == text.startswith("\ufeff")
            assert len(set(re.findall("\r\n|\r|\n", text + " " + saved))) <= 1
            assert ("0.50  # half" in saved) == ("0.50  # half" in text)
            if separator is not None:
                pairs = zip(cells_in(text, separator), cells_in(saved, separator), strict=True)
                assert sum(old != new for old, new in pairs) <= 1, (text, saved)
            text, saves = saved, saves + 1


@given(
    world_texts(),
    st.lists(st.tuples(st.integers(0, 1), st.sampled_from(CHANGES)), min_size=1, max_size=4),
)
def test_a_saved_world_loads_back_equal(text, edits):
    # The extra row has a floor and a jump target, so no edit of row 0 may be refused.
    column_count = len(text.splitlines()[-1].split())
    text = f"# mine\n{text}S{' .' * (column_count - 1)}\n"
    world = rltui.parse(text).with_settings({("slip", "back"): 0.1})
    for state, change in edits:
        is_kind = isinstance(change, str)
        if not is_kind and world.tile_at(state).kind == "wall":
            world = edited(world, state, "floor")
        world = edited(world, state, change)
        saved = world_text(world, world.text)
        loaded = rltui.parse(saved)
        tile = loaded.tile_at(state)
        assert (tile.kind if is_kind else tile.reward) == change
        assert loaded.settings.slip.back == 0.1
        assert meaning(loaded) == meaning(world)
        assert saved.startswith("# mine")
