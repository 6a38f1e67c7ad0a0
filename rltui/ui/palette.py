"""Colours, for each kind of terminal. The heat scale runs from orange through grey to blue."""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from rich.color import Color, ColorSystem, blend_rgb
from rich.console import Console
from rich.style import Style
from textual.theme import BUILTIN_THEMES, Theme

COLOR_SYSTEMS = {"true": ColorSystem.TRUECOLOR, "256": ColorSystem.EIGHT_BIT}

_SHADES_EACH_WAY = 12
# SSH passes TERM on, but not COLORTERM, so the name is often all that is known.
_TRUECOLOR_TERM = re.compile(
    r"(xterm-)?(alacritty|contour|foot|ghostty|iterm2|kitty|rio|wezterm)\b.*"
    r"|.*-(direct\d*|truecolor|24bits?)"
)
_LEGACY_TERM = re.compile(
    r"|dumb|unknown|xterm(-(old|r\d|debian|xfree86))?|tmux|putty|.*-((8|16|88)?color|m|mono)"
    r"|(ansi|cons\d|cygwin|eterm|hurd|linux|pcansi|rxvt|screen|sun|vt\d|wsvt).*"
)


@dataclass(frozen=True, eq=False)
class Palette:
    theme: Theme
    heat: tuple[Style, ...]  # From the lowest value to the highest; the middle is zero.
    unvisited: Style
    wall: Style
    goal: Style  # An end worth reaching.
    pit: Style  # An end or a jump to keep away from.
    edge: Style  # Between cells.
    aside: Style  # Less important text within a cell.
    agent: Style
    cursor: Style
    path: tuple[Style, Style, Style]  # Newest first.
    route: Style  # The arrows that lead from the start to the goal.
    route_ink: Style  # The same, for arrows that are drawn large.
    updated: Style  # The number that has just changed,
    drawn_on: Style  # and the one that its target used.
    chosen: Style  # A tab, or an agent.
    text: Style
    faint: Style
    border: Style
    accent: Style
    good: Style
    bad: Style
    lines: tuple[Style, ...]  # For plots.
    textures: str = ""  # Stand in for heat where there is neither colour nor room for a number.
    blends: bool = False  # Whether every shade has a colour, so that two can share a character.
    ascii: bool = False

    @property
    def strong(self) -> Style:
        return self.text + Style(bold=True)


def colours_of(environment: Mapping[str, str]) -> str:
    """What a terminal can show, as `palette_for` takes it."""
    if environment.get("NO_COLOR"):
        return "none"
    term = environment.get("TERM", "").lower()
    system = Console(force_terminal=True, legacy_windows=False, _environ=environment).color_system
    if system == "truecolor" or _TRUECOLOR_TERM.fullmatch(term):
        return "true"
    has_256_colors = system == "256" or "256col" in term or not _LEGACY_TERM.fullmatch(term)
    return "256" if has_256_colors else "16"


@functools.cache
def palette_for(colours: str, light: bool, ascii: bool = False) -> Palette:
    """`colours` is "true", "256", "16" or "none"."""
    if ascii:
        return replace(palette_for(colours, light), ascii=True, blends=False)
    if colours in ("16", "none"):
        theme = BUILTIN_THEMES["ansi-light" if light else "ansi-dark"]
        return _sixteen(theme, light) if colours == "16" else _colourless(theme)
    return _light(colours) if light else _dark(colours)


def _dark(colours: str) -> Palette:
    ramp, paper, unvisited = _blend("#8f5416", "#363c48", "#1a60b0"), "#12151a", "#282d37"
    if colours == "256":
        ramp = ["#af5f00", "#875f00", "#5f5f00", "#3a3a3a", "#00005f", "#005f87", "#005fd7"]
        paper, unvisited = "#121212", "#303030"
    return Palette(
        theme=_theme("dark", paper, "#dadada", "#5fafff", "#262626", "#ff875f"),
        heat=_styles(*(f"#ffffff on {shade}" for shade in ramp)),
        unvisited=Style.parse(f"#9e9e9e on {unvisited}"),
        wall=Style.parse(f"#444444 on {paper}"),
        goal=Style.parse("#ffffff on #00875f"),
        pit=Style.parse("#ffffff on #870000"),
        edge=Style(color=paper),
        aside=Style(color="#c6c6c6"),
        agent=Style.parse("bold #000000 on #ffd700"),
        cursor=Style.parse("bold #000000 on #eeeeee"),
        path=(Style.parse("bold #ffd700"), Style(color="#ffd700"), Style(color="#afaf5f")),
        route=Style.parse("bold #ffffff on #00875f"),
        route_ink=Style(color="#5fff87"),
        updated=Style.parse("bold #000000 on #ffffff"),
        drawn_on=Style.parse("bold #000000 on #ffafff"),
        chosen=Style.parse("bold #000000 on #5fafff"),
        blends=True,
        text=Style(color="#dadada"),
        faint=Style(color="#949494"),
        border=Style(color="#4e4e4e"),
        accent=Style.parse("bold #5fafff"),
        good=Style(color="#5fd7af"),
        bad=Style(color="#ff875f"),
        lines=_styles("#5fafff", "#ffaf5f", "#5fd7af", "#ff87d7", "#d7d75f", "#af87ff"),
    )


def _light(colours: str) -> Palette:
    ramp = _blend("#f7a95e", "#dededb", "#62adf2")
    if colours == "256":
        ramp = ["#ff875f", "#ffaf87", "#ffd7af", "#e4e4e4", "#afd7ff", "#87d7ff", "#5fafff"]
    return Palette(
        theme=_theme("light", "#ffffff", "#121212", "#005faf", "#eeeeee", "#af0000"),
        heat=_styles(*(f"#000000 on {shade}" for shade in ramp)),
        unvisited=Style.parse("#6c6c6c on #eeeeee"),
        wall=Style.parse("#808080 on #ffffff"),
        goal=Style.parse("#ffffff on #00875f"),
        pit=Style.parse("#ffffff on #af0000"),
        edge=Style(color="#ffffff"),
        aside=Style(color="#303030"),
        agent=Style.parse("bold #ffffff on #870087"),
        cursor=Style.parse("bold #ffffff on #444444"),
        path=(Style.parse("bold #870087"), Style(color="#870087"), Style(color="#875faf")),
        route=Style.parse("bold #ffffff on #005f00"),
        route_ink=Style(color="#005f00"),
        updated=Style.parse("bold #ffffff on #000000"),
        drawn_on=Style.parse("bold #000000 on #ffff5f"),
        chosen=Style.parse("bold #ffffff on #005faf"),
        blends=True,
        text=Style(color="#121212"),
        faint=Style(color="#585858"),
        border=Style(color="#9e9e9e"),
        accent=Style.parse("bold #005faf"),
        good=Style(color="#005f5f"),
        bad=Style(color="#af0000"),
        lines=_styles("#005faf", "#d75f00", "#00875f", "#af0087", "#5f5f00", "#5f00d7"),
    )


def _sixteen(theme: Theme, light: bool) -> Palette:
    first, second = ("blue", "red") if light else ("cyan", "yellow")
    path = "magenta" if light else "bright_yellow"
    return Palette(
        theme=theme,
        # Red and green are kept for the ends. Many terminals draw bold black as grey.
        heat=_styles("not bold black on yellow", "default", "bright_white on blue"),
        unvisited=Style(dim=True),
        wall=Style(color="bright_black"),
        goal=Style.parse("not bold black on green"),
        pit=Style.parse("bright_white on red"),
        edge=Style(color="bright_black"),
        aside=Style(),
        agent=Style.parse("bold not dim bright_white on magenta"),
        cursor=Style.parse("bold not dim default on default reverse"),
        path=(
            Style(color=path, bold=True, dim=False),
            Style(color=path, dim=False),
            Style(color=path),
        ),
        route=Style.parse("not bold black on bright_green"),
        route_ink=Style(color="bright_green"),
        updated=Style.parse("not bold not dim black on bright_white"),
        drawn_on=Style.parse("not bold not dim black on bright_cyan"),
        chosen=Style(bold=True, reverse=True),
        text=Style(),
        faint=Style(dim=True),
        border=Style(color="bright_black"),
        accent=Style(bold=True, color=first),
        good=Style(color="green"),
        bad=Style(color="red" if light else "bright_red"),
        lines=_styles(first, second, "green", "magenta"),
    )


def _colourless(theme: Theme) -> Palette:
    plain, bold, dim = Style(), Style(bold=True), Style(dim=True)
    return Palette(
        theme=theme,
        heat=(plain,) * 7,
        unvisited=dim,
        wall=dim,
        goal=bold,
        pit=bold,
        edge=dim,
        aside=plain,
        agent=Style(bold=True, dim=False, reverse=True),
        cursor=Style(dim=False, reverse=True, underline=True),
        path=(Style(bold=True, dim=False), Style(dim=False), dim),
        route=Style(bold=True, reverse=True),
        route_ink=bold,
        updated=Style(bold=True, dim=False, reverse=True),
        drawn_on=Style(bold=True, dim=False, underline=True),
        chosen=Style(bold=True, reverse=True),
        text=plain,
        faint=dim,
        border=dim,
        accent=bold,
        good=plain,
        bad=bold,
        lines=(bold, plain),
        textures="≡=- ▁▃▅",
    )


def _theme(name: str, paper: str, ink: str, accent: str, surface: str, error: str) -> Theme:
    return Theme(
        name=f"rltui-{name}-{paper[1:]}",
        primary=accent,
        accent=accent,
        error=error,
        foreground=ink,
        background=paper,
        surface=surface,
        panel=surface,
        dark=name == "dark",
    )


def _blend(low: str, zero: str, high: str) -> list[str]:
    ends = [Color.parse(colour).get_truecolor() for colour in (low, zero, high)]
    return [
        blend_rgb(ends[1], ends[2 if shade > 0 else 0], abs(shade) / _SHADES_EACH_WAY).hex
        for shade in range(-_SHADES_EACH_WAY, _SHADES_EACH_WAY + 1)
    ]


def _styles(*definitions: str) -> tuple[Style, ...]:
    return tuple(map(Style.parse, definitions))
