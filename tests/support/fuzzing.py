"""Seeded random key sequences for the headless app."""

import random

from rltui.moment.file import moment_text, read_moment
from rltui.ui import snapshot
from rltui.ui.textual_internals import key_event

SINGLE_KEYS = [
    *"sssbbertttuUpvvvhhizdmnNl()<>#.SG+-f112233",
    *["space", "tab", "enter", "enter", "escape", "escape", "home", "pagedown", "shift+down"],
    *["up", "down", "left", "right"] * 2,
]
DIALOG_KEYS = [
    *["g,[40],enter", "g,[3],enter", "c,enter", "c,[td],enter", "R,[2],enter", "y,escape"],
    *["o,[0.5],enter", "o,down,down,[1],enter", "o,down,[0],enter", "?,escape", "u,[1],enter"],
    *["u,[1],enter,[1],enter,enter", "u,4", "u,3", "u,2", "u,1", "L,down,enter", "m,right,#"],
    *["4,down,down,down,down,down,[2],down,[20 steps],enter", "4,escape", "d,enter,down,enter"],
    *[f"a,[{name}],enter" for name in ("model", "sarsa", "dyna", "mc", "actor", "n-step")],
    *[f"w,[{name}],enter" for name in ("racing", "bandit", "four-b", "moving", "corners")],
    *[f"x,{'down,' * index}enter,enter,y" for index in range(4)],
    *["A,[Caption],enter", "ctrl+s,[saved.txt],enter,y", "w,enter"],
]


async def fuzz_app(user, seed, sequence_count):
    """Press random key sequences, half of them typed ahead. Every saved moment must reopen."""
    rng = random.Random(seed)
    for _ in range(sequence_count):
        sequence = rng.choice(DIALOG_KEYS if rng.random() < 0.3 else SINGLE_KEYS)
        for key in snapshot.read_keys(sequence):
            user.app.key_queue.holds_back(key_event(key))
        if rng.random() < 0.5:
            await user.wait()
            assert user.app.return_code is None
            read_moment(moment_text(user.app.context.moment()), "fuzz.run")
    await user.wait()
    assert user.app.return_code is None
