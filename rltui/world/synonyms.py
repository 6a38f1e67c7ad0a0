"""Names that courses and other programs use, each with a pointer to ours."""

import re
from collections.abc import Mapping

from rltui.errors import InputError, quoted

SETTINGS = {
    "noise slip_prob slip_probability slip_chance slippery is_slippery stochasticity": (
        "the chance of slipping sideways is slip.side: slip = { side = 0.2 }"
    ),
    "success_rate success_prob success_probability p_success intended": (
        "give the chance that a move fails, as slip.side: slip = { side = 0.2 }"
    ),
    "living_reward live_reward default_reward move_reward reward_per_step reward": (
        "what each step pays is step_reward"
    ),
    "step_cost step_penalty living_cost living_penalty move_cost time_penalty cost penalty": (
        "what each step pays is step_reward, which is negative for a cost"
    ),
    "wall_reward wall_penalty bump_penalty collision_penalty collision_reward": (
        "what a bump pays is bump_reward, which is negative for a cost"
    ),
    "discount discount_factor discount_rate γ": "the discount is gamma",
    "goal_reward terminal_reward pit_reward hole_reward rewards": (
        "a tile has its own reward, under [tiles]: G = { reward = 10 }"
    ),
    "start start_state goal goals terminals terminal_states walls obstacles": (
        "draw these on the map: S is a start, # a wall, and G or a number an end"
    ),
    "rows columns cols width height size shape": "the map gives the size, so leave this out",
    "learning_rate lr step_size α": "the step size is alpha, a learning option under [learn]",
    "eps exploration exploration_rate ε": "that is epsilon, a learning option under [learn]",
    "horizon max_episode_steps time_limit": "that is max_steps, a learning option under [learn]",
    "name": "a world's name is its title",
    "description": "a world's description is its about",
    "moves": "the moves on offer are actions",
}
TILE_KEYS = {
    "type": "that is kind",
    "terminal is_terminal done end exit": 'a tile that ends the episode has kind = "end"',
    "value payoff cost penalty": "what a tile pays is reward, which is negative for a cost",
    "teleport portal warp goto to target": "the tile that it carries the agent to is jump",
}
TILE_KINDS = {
    "terminal exit": "a tile that ends the episode is of kind 'end'",
    "obstacle block blocked": "a tile that cannot be entered is of kind 'wall'",
    "teleport portal jump": 'leave out kind, and name the tile that it leads to: jump = "S"',
}
ACTIONS = {
    "up north u": "write 'N'",
    "right east r": "write 'E'",
    "down south d": "write 'S'",
    "left west l": "write 'W'",
    "noop wait stop none": "write 'stay'",
}


def refuse_synonym(what: str, name: object, pointers: Mapping[str, str]) -> None:
    """livingReward, living-reward and living_reward are all one name."""
    folded = re.sub("[-_ ]", "", str(name)).casefold()
    for names, pointer in pointers.items():
        if folded in names.replace("_", "").split():
            raise InputError(f"unknown {what} {quoted(name)}; {pointer}")
