"""Step sizes and chances of exploring that fall as learning goes on.

The usual form is a/(b+n)^p, where n counts from 1, and a constant has p = 0. Robbins and Monro's
conditions for convergence are Σα = ∞, which is p ≤ 1, and Σα² < ∞, p > ½.
"""

import math
import re
from typing import NamedTuple

from rltui import checks
from rltui.compiled import inline
from rltui.errors import InputError, quoted
from rltui.primitives import likely

_NUMBER = checks.DECIMAL
_BASE = rf"(?:n|\((?:n|(?P<b>[-+]?{_NUMBER})\+n|n(?P<b_last>[-+]{_NUMBER}))\))"
_POWER = rf"\^(?:(?P<p>{_NUMBER})|\((?P<p_fraction>{_NUMBER}(?:/{_NUMBER})?)\))"
_FORM = re.compile(rf"(?P<a>{_NUMBER})/(?P<root>sqrt)?{_BASE}(?:{_POWER})?")
_DECAY = re.compile(
    rf"(?:(?P<base>{_NUMBER})\+)?(?:(?P<a>{_NUMBER})\*)?"
    rf"(?:(?P<ratio>{_NUMBER})\^n|exp\(-(?:(?P<speed>{_NUMBER})\*n|n/(?P<time>{_NUMBER}))\))"
    rf"(?:\+(?P<base_last>{_NUMBER}))?"
)
_FLOORED = re.compile(rf"max\((?:(?P<first>{_NUMBER}),(.+)|(.+),(?P<last>{_NUMBER}))\)")
_SPELLINGS = {" ": "", "**": "^", "²": "^2", "√": "sqrt", "−": "-", "×": "*", "episodes": "episode"}


class Schedule(NamedTuple):
    """max(floor, base + a × ratio^n / (b+n)^p). Only one that goes by episode uses the extras."""

    a: float
    b: float = 0.0
    p: float = 0.0
    by_episode: bool = False
    ratio: float = 1.0
    base: float = 0.0
    floor: float = 0.0

    @property
    def is_constant(self) -> bool:
        return self.p == 0 and self.ratio == 1

    @property
    def limit(self) -> float:
        return self.a if self.is_constant else max(self.base, self.floor)

    @property
    def sum_diverges(self) -> bool:
        return self.limit > 0 or (self.ratio == 1 and self.p <= 1)

    @property
    def squares_converge(self) -> bool:
        return self.limit == 0 and (self.ratio < 1 or self.p > 0.5)

    def __str__(self) -> str:
        a, b, p, _, ratio, base, floor = (repr(part).removesuffix(".0") for part in self)
        if self.is_constant:
            return a
        n = "episode" if self.by_episode else "n"
        below = f"({b}+{n})" if self.b else n
        if self.ratio < 1:
            text = f"{base}+" * bool(self.base) + f"{a}*" * (self.a != 1) + f"{ratio}^{n}"
        elif self.p == 0.5:
            text = f"{a}/sqrt({below.strip('()')})"
        else:
            text = f"{a}/{below}" if self.p == 1 else f"{a}/{below}^{p}"
        return f"max({floor},{text})" if self.floor else text


USUAL_STEP_SIZE = Schedule(30.0, 29.0, 1.0)


@inline
def rate(schedule: Schedule, n: int, episode: int) -> float:
    """Both count from 1."""
    if not schedule.by_episode:
        return power_law(schedule, n)
    falling = power_law(schedule, episode) * math.pow(schedule.ratio, float(episode))
    return max(schedule.floor, schedule.base + falling)


@inline
def power_law(schedule: Schedule, n: int) -> float:
    a, b, p = schedule.a, schedule.b, schedule.p
    if p <= 0:
        return a
    if likely(p == 1):
        return a / (b + n)
    return a / (math.sqrt(b + n) if p == 0.5 else math.pow(b + n, p))


def read_schedule(name: str, value: object) -> Schedule:
    """A schedule whose every term is from 0 to 1."""
    if isinstance(value, Schedule):
        return value
    text = str(value).lower()
    for spelling, plain in _SPELLINGS.items():
        text = text.replace(spelling, plain)
    if not isinstance(value, str) or not re.search("[a-df-z]", text):
        return Schedule(checks.chance(name, value))
    counted = re.sub(r"\b(?:[tkv]|episode)\b", "n", re.sub(r"(?<=sqrt)([tkv]|episode)", "n", text))
    schedule = _by_episode(name, counted) if "episode" in text else _power_form(name, counted)
    if schedule is None:
        raise InputError(
            f"{name} must be a constant or a/(b+n)^p, such as 0.1, 1/n, 1/n^0.7, 1/sqrt(n) or "
            f"30/(29+n), or go by episode, as 1/episode and 0.1+0.9*0.99^episode do; "
            f"not {quoted(value)}"
        )
    if (first := rate(schedule, 1, 1)) > 1 + 1e-15:
        cure = "lower a or b" if schedule.ratio < 1 else "for a slower decay, raise b too"
        example = "0.1+0.9*0.99^episode" if schedule.ratio < 1 else "10/(9+n)"
        raise InputError(
            f"{name} would start at {first:g}, and may not exceed 1; {cure}, as in {example}"
        )
    return Schedule(first) if schedule.is_constant or not schedule.a else schedule


def read_step_size(name: str, value: object) -> Schedule:
    schedule = read_schedule(name, value)
    if schedule.a == 0:
        raise InputError(f"{name} must be above 0, or nothing is ever learned")
    return schedule


def _power_form(name: str, text: str) -> Schedule | None:
    match = _FORM.fullmatch(re.sub(r"/\((n\^[^()]*)\)$", r"/\1", text))
    if not match:
        return None
    power = checks.number(f"the power in {name}", match["p"] or match["p_fraction"] or 1, 0, 10)
    offset = checks.number(f"b in {name}", match["b"] or match["b_last"] or 0, -0.999, 1e15)
    return Schedule(float(match["a"]), offset, power / 2 if match["root"] else power)


def _by_episode(name: str, text: str) -> Schedule | None:
    floor = 0.0
    if floored := _FLOORED.fullmatch(text):
        floor, text = float(floored["first"] or floored["last"]), floored[2] or floored[3]
    match = _DECAY.fullmatch(text)
    if not match or (match["base"] and match["base_last"]):
        schedule = _power_form(name, text)
        return schedule and schedule._replace(by_episode=True, floor=floor)
    speed = float(match["speed"] or 0) or 1 / max(float(match["time"] or "inf"), 1e-9)
    ratio = checks.chance(f"the number that is raised to a power in {name}", match["ratio"] or 1)
    base = float(match["base"] or match["base_last"] or 0)
    return Schedule(float(match["a"] or 1), 0.0, 0.0, True, ratio * math.exp(-speed), base, floor)
