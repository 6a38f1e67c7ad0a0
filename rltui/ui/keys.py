"""Every key, once. The bindings, the footer, the help and the search are made from this list."""

import functools
from typing import NamedTuple

from textual.binding import Binding, BindingType

# Where a key works: in the whole app, on some pages, or in a mode of the first page.
# Those for the exact view are the first page's, in a footer of their own.
APP, DRIVING, EDITING, EXACT = ("app",), ("drive",), ("edit",), ("exact",)
# A lesson has a footer of its own too.
LESSON = ("lesson",)
TEACHER, PUPIL = ("teacher",), ("pupil",)  # In a class that is being led.
LEARN, MEAN, PLAN, COMPARE = ("learn",), ("mean",), ("plan",), ("compare",)
GRIDS, STEPPED, PAGES = LEARN + PLAN, LEARN + MEAN + PLAN, LEARN + MEAN + PLAN + COMPARE

_ARROWS = {"up": "N", "right": "E", "down": "S", "left": "W"}
_DIAGONALS = {"home": "NW", "pageup": "NE", "end": "SW", "pagedown": "SE"}
_SHOWN_AS = {
    "plus": "+", "minus": "-", "colon": ":", "question_mark": "?", "full_stop": ".",
    "number_sign": "#", "escape": "esc", "left_parenthesis": "(", "right_parenthesis": ")",
    "less_than_sign": "<", "greater_than_sign": ">",
}  # fmt: skip


class Key(NamedTuple):
    keys: str  # As Textual names them, between commas. The first is the one that is shown.
    action: str
    where: tuple[str, ...]
    does: str = ""  # Without it, the key is left out of the help and the search.
    hint: str = ""  # A word for the footer,
    rank: int = 0  # where the lowest ranks come first and the rest are shown if there is room.
    words: str = ""  # More words to find it by.
    label: str = ""  # If it stands for a family of keys, their name.

    @property
    def is_the_apps(self) -> bool:
        return self.where in (APP, TEACHER, PUPIL)

    @property
    def click(self) -> str:
        """Its action, from anywhere on a page."""
        return f"{'app' if self.is_the_apps else 'screen'}.{self.action}"

    @property
    def name(self) -> str:
        first = self.keys.partition(",")[0]
        return self.label or _SHOWN_AS.get(first, first)


# fmt: off
KEYS = (
    Key("s", "step(1)", STEPPED + LESSON, "Take one step", "step", 1, "next sample sweep update"),
    Key("b", "step(-1)", STEPPED + DRIVING, "Step back", "back", 12, "rewind previous"),
    Key("space", "run", STEPPED + LESSON, "Run or pause", "run", 2, "start stop go"),
    Key("plus,equals_sign", "faster(1)", STEPPED, "Faster", words="speed"),
    Key("minus", "faster(-1)", STEPPED, "Slower", words="speed"),
    Key("f", "full_speed", STEPPED, "Full speed, on or off", "fast", 8, "converge train"),
    Key("e", "finish_episode", LEARN, "Finish the episode", "episode", 14),
    Key("g", "go_to", STEPPED, "Go to a step number", words="jump skip"),
    Key("r", "reset", STEPPED, "Reset to step 0", "reset", 4, "restart again clear"),
    Key("U", "undo", STEPPED, "Undo a reset", words="restore recover"),

    Key("p", "play", LEARN, "Play the learned policy", "play", 7, "test greedy demo evaluate"),

    Key("u", "your_turn", LEARN + MEAN, "Your turn: work out the update", "your turn", 8,
        "quiz exercise practice test"),
    Key("t", "switch_agent", LEARN, "Switch TD(0) / Q-learning", "method", 3, "algorithm"),
    Key("t", "next_source", MEAN, "Next source of samples", "source", 3, "die coin normal drift"),
    Key("t", "switch_method", PLAN, "Next method of planning", "method", 3,
        "algorithm value policy iteration evaluation"),
    Key("a", "choose_agent", LEARN, "Choose any agent", "agent", 13,
        "algorithm sarsa monte carlo dyna model-based double traces"),
    Key("c", "side_by_side", LEARN, "Side by side, on or off", "side by side", 16,
        "compare two versus"),
    Key("o", "options", GRIDS, "Change options and settings", "options", 10,
        "gamma γ discount epsilon ε exploration alpha α learning rate step size schedule slip "
        "noise step reward living cost seed lambda λ policy start initial passes "
        "tolerance in place"),
    Key("o", "options", MEAN, "Type samples or step sizes", "options", 9,
        "alpha α learning rate schedule seed"),
    Key("o,space", "options", COMPARE, "Choose what to compare", "choose and run", 1,
        "gamma γ discount epsilon ε alpha α learning rate agents runs seeds"),
    Key("left_parenthesis", "nudge('gamma', False)", GRIDS, "Lower the discount γ", words="gamma"),
    Key("right_parenthesis", "nudge('gamma', True)", GRIDS, "Raise the discount γ", words="gamma"),
    Key("less_than_sign", "nudge('step_reward', False)", GRIDS, "Lower the step reward",
        words="living cost penalty"),
    Key("greater_than_sign", "nudge('step_reward', True)", GRIDS, "Raise the step reward",
        words="living cost penalty"),
    Key("", "", EXACT + PLAN, hint="γ", rank=4, label="( )"),
    Key("", "", EXACT + PLAN, hint="reward", rank=4, label="< >"),
    Key("w", "choose_world", PAGES + EXACT + LESSON, "Choose a world or a file", "worlds", 6,
        "map environment maze cliff lake load"),

    Key("v", "next_view", GRIDS + DRIVING + EXACT + LESSON, "Next view of the grid", "view", 5,
        "q values q-table counters visits exact answer optimal solution error"),
    Key("v", "next_measure", COMPARE, "Next plot", "next plot", 5, "error return length"),
    Key("i", "toggle_detail", LEARN, "More detail, on or off", "detail", 9,
        "inspect table action values chances probabilities transitions returns"),
    Key("z", "toggle_zoom", GRIDS, "Just the grid, to project", "zoom", 11,
        "projector present large big full screen"),
    Key("h", "toggle_answer", APP, "Hide or show the answer", words="exact solution spoiler quiz"),
    Key("tab", "next_action", LEARN, "Inspect the next action"),
    Key("down", "choose(1)", MEAN, "Write out another step size's update", "step size", 7,
        label="↑↓"),
    Key("up", "choose(-1)", MEAN),
    Key("", "", GRIDS, "Inspect a cell (shift: far)", label="arrows"),
    *(Key(key, f"arrow('{way}')", GRIDS) for key, way in _ARROWS.items()),
    *(Key(f"shift+{key}", f"move_cursor('{way}', 10)", GRIDS) for key, way in _ARROWS.items()),
    Key("escape", "escape", PAGES, "Let go, or stop long work", words="cancel"),

    Key("d", "toggle_mode('drive')", LEARN, "Drive by hand, on or off", "drive", 15,
        "manual control steer"),
    Key("", "", DRIVING, "Driving: choose the action", "move", 1, label="arrows"),
    Key("enter", "choose_move", DRIVING, "Driving: choose the outcome too", "choose", 2,
        "slip luck"),
    Key("", "", DRIVING, "Drive ↖; end ↙, pgup ↗, pgdn ↘", label="home"),
    *(Key(key, f"drive('{way}')", DRIVING) for key, way in _DIAGONALS.items()),
    Key("", "", DRIVING, "Driving: stay", label="."),
    Key("m", "toggle_mode('edit')", LEARN, "Edit the map, on or off", words="wall draw build"),
    Key("number_sign", "paint('wall')", EDITING, "Editing: a wall", "wall", 1),
    Key("full_stop", "full_stop", EDITING, "Editing: floor", "floor", 2),
    Key("S", "paint('start')", EDITING, "Editing: a start", "start", 3),
    Key("G", "paint('end')", EDITING, "Editing: an end", "end", 4, "goal terminal"),
    Key("R", "reward", EDITING, "Editing: the cell's reward", "reward", 5),
    Key("", "", DRIVING + EDITING, hint="done", rank=6, label="esc"),

    Key("ctrl+s", "save", PAGES, "Save the world to a file", words="write map"),
    Key("x", "export", PAGES, "Export, or save this moment",
        words="save share hand in json csv svg picture screenshot"),
    Key("y", "show_command", PAGES, "The command for this screen", words="copy reproduce"),

    Key("n", "next_slide", APP, "Next slide, or begin the tour", words="lesson tutorial"),
    Key("N", "turn(-1)", APP, "Previous slide", words="lesson back"),
    Key("pagedown", "turn(1)", APP),
    Key("pageup", "turn(-1)", APP),
    Key("L", "choose_lesson", APP, "Choose a lesson", words="tour lecture tutorial course slides"),
    Key("A", "add_slide", APP, "Add this screen to a lesson", words="slide write teach"),
    Key("enter", "answer", APP, "Answer the slide's question", words="quiz lesson"),
    Key("C", "call_back", TEACHER, "Call the class back", words="follow guests"),
    Key("J", "how_to_join", TEACHER, "How to join the class", words="ssh code address"),
    Key("F", "follow", PUPIL, "Follow the teacher again", words="rejoin class"),
    Key("1", "page('learn')", APP, "Page: learning"),
    Key("2", "page('mean')", APP, "Page: estimating a mean",
        words="average stochastic approximation robbins monro"),
    Key("3", "page('plan')", APP, "Page: planning",
        words="value policy iteration bellman backup dynamic programming"),
    Key("4", "page('compare')", APP, "Page: compare many seeds", words="learning curves"),
    Key("l", "toggle_light", APP, "Light or dark theme", words="projector colours colors"),
    Key("colon,ctrl+p", "command_palette", APP, "Search all commands"),
    Key("ctrl+z", "suspend_process", APP, "Suspend the app"),
    Key("question_mark", "help", APP, "Help", "help", 98, "legend symbols glossary"),
    Key("q", "quit", APP, "Quit", "quit", 99, "exit leave"),
)
# fmt: on
_IN_A_LESSON = (
    Key("", "next_slide", APP, hint="next", rank=-3, label="n"),
    Key("", "turn(-1)", APP, hint="back", rank=-2, label="N"),
    Key("", "answer", APP, hint="answer", rank=-1, label="enter"),
)


def keys_of(*places: str) -> list[Key]:
    """The first page has its modes' keys too."""
    wanted = {*places, *(DRIVING + EDITING) * ("learn" in places)}
    return [key for key in KEYS if wanted.intersection(key.where)]


def bindings(place: str) -> list[BindingType]:
    return [Binding(key.keys, key.action, show=False) for key in keys_of(place) if key.keys]


def bound_to(*actions: str) -> set[str]:
    """The keys for these actions, whatever their arguments."""
    found = (key for key in KEYS if key.action.partition("(")[0] in actions)
    return {name for key in found for name in key.keys.split(",")}


def described(page: str, role: str = "") -> list[Key]:
    return [key for key in keys_of(page, "app", role) if key.does]


@functools.cache
def hints(place: str, idle: tuple[str, ...] = ()) -> tuple[Key, ...]:
    """For the footer of a page or a mode, most useful first. `idle` names keys to leave out."""
    every = KEYS + _IN_A_LESSON * (place == "lesson")
    keys = (key for key in every if key.hint and key.name not in idle)
    shown = (key for key in keys if {place, "app"}.intersection(key.where))
    return tuple(sorted(shown, key=lambda key: key.rank))
