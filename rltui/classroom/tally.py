"""The class's answers to one question."""

import re
from collections import Counter
from contextlib import suppress
from functools import cache
from string import ascii_lowercase

from rltui.classroom.messages import OpenQuestion
from rltui.errors import InputError, quoted
from rltui.exercise import questions
from rltui.exercise.marking import Typed, Verdict, shown
from rltui.exercise.questions import Action, Choice, Number, Settings
from rltui.lesson.slides import Slide
from rltui.mdp.names import a_few

Key = str | tuple[tuple[str, str], ...]  # An answer, in a form that can be counted.


class Tally:
    def __init__(self, slide: Slide) -> None:
        assert slide.question
        self._question, history = slide.question, slide.moment.script.shown
        self._setup, self._map_index = history.setup, history.setup.world.map_at(history.step)
        self.answers: dict[int, Key] = {}  # By guest. A later one replaces an earlier.
        self.is_open = True

    @property
    def choices(self) -> list[str]:
        """With their letters, for everyone to read."""
        if not isinstance(self._question, Choice):
            return []
        pairs = zip(ascii_lowercase, self._question.choices, strict=False)
        return [f"{letter}) {choice}" for letter, choice in pairs]

    @property
    def prompt(self) -> str:
        match self._question:
            case Choice():
                return "a letter"
            case Action():
                names = questions.choices_for(self._question, self._setup.world)
                return a_few(names, len(names), 5)
            case Settings():
                return ", ".join(self._settings)
        return "a number"

    def describe_question(self, number: int) -> OpenQuestion:
        """Return what the server needs to read followers' keys. It excludes the right answer."""
        if isinstance(self._question, Number):
            return OpenQuestion(number, self.prompt)
        if isinstance(self._question, Settings):
            return OpenQuestion(number, self.prompt, answer_words=self._settings)
        names = tuple(questions.choices_for(self._question, self._setup.world))
        letters = ascii_lowercase[: len(names)] if isinstance(self._question, Choice) else ""
        return OpenQuestion(number, self.prompt, tuple(letters), names)

    def add(self, guest: int, text: str) -> str:
        """Returns what to tell the guest."""
        try:
            self.answers[guest] = self._read(text.strip())
        except InputError as error:
            return f"Not sent: {error.problem}. Type it again."
        return f"Sent: {self._called(self.answers[guest])}. Type again to change it."

    def commonest(self) -> list[tuple[str, int]]:
        return Counter(map(self._called, self.answers.values())).most_common(20)

    def marked(self) -> tuple[str, dict[int, Verdict]]:
        """The right answer with its reason, and each guest's verdict. This may take a while."""

        @cache
        def mark(answer: Key) -> Verdict:
            with suppress(InputError):
                given = answer if isinstance(answer, str) else dict(answer)
                return questions.mark(self._question, self._setup, self._map_index, given)
            return Verdict(False, "Those settings have no exact answer.")

        verdicts = {guest: mark(answer) for guest, answer in self.answers.items()}
        solution = questions.solution(self._question, self._setup, self._map_index)
        right = [self.answers[guest] for guest, each in verdicts.items() if each.is_right]
        if isinstance(self._question, Settings) and right:
            solution = f"One that works is {self._called(right[0])}. {solution}"
        return solution, verdicts

    @property
    def _settings(self) -> tuple[str, ...]:
        assert isinstance(self._question, Settings)
        return self._question.change or tuple(self._setup.world.adjustable())

    def _read(self, text: str) -> Key:
        question, world = self._question, self._setup.world
        if isinstance(question, Number):
            Typed.of("the answer", text)
            return text
        if isinstance(question, Settings):
            return self._read_settings(text)
        names = questions.choices_for(question, world)
        if isinstance(question, Action):
            found = world.all_actions[world.find_action(text)]
        else:
            known = dict(zip(ascii_lowercase, names, strict=False))
            found = (known | {name.casefold(): name for name in names if name[1:]}).get(
                text.casefold(), ""
            )
        if found not in names:
            raise InputError(f"{quoted(text)} is not one of the choices")
        return found

    def _read_settings(self, text: str) -> Key:
        """Values in order, or each with its name."""
        words = re.split(r"[\s,;]+", re.sub(r"\s*=\s*", "=", text))
        pairs = (word.rpartition("=") for word in words)
        values = {
            name or usual: value
            for (name, _, value), usual in zip(pairs, self._settings, strict=False)
        }
        if len(values) < len(words) or not values.keys() <= set(self._settings):
            raise InputError(f"give values for {self.prompt}, in that order")
        self._setup.with_values(values)
        return tuple(values.items())

    def _called(self, answer: Key) -> str:
        if not isinstance(answer, str):
            return " ".join(f"{name}={value}" for name, value in answer)
        if isinstance(self._question, Number):
            return shown(Typed.of("the answer", answer).value)
        return answer
