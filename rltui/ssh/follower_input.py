"""What a follower's input means: an answer to the open question, a request for a copy, or exit."""

from collections.abc import Callable
from dataclasses import dataclass

from rltui.classroom.messages import OpenQuestion
from rltui.ui.terminal_input import ESCAPE, extract_pasted_text

_MAX_ANSWER_LENGTH = 60
_EXIT_KEYS = ("\x03", "\x04", "\x11")  # ctrl+c, ctrl+d and ctrl+q.
_ENTER_KEYS = ("\r", "\n")
_BACKSPACE_KEYS = ("\x7f", "\b")


class FollowerExit(Exception):  # noqa: N818
    """The follower pressed a key that ends the session."""


@dataclass
class FollowerInput:
    submit_answer: Callable[[int, str], object]  # Called with the question's number and the text.
    question: OpenQuestion | None = None
    draft: str | None = None  # The answer being typed. It can outlast its question.
    _previous_token: str = ""

    @property
    def is_editing(self) -> bool:
        """Whether there is a draft that has not been submitted."""
        return self.draft is not None and not self._is_choice_letter(self.draft)

    @property
    def q_exits(self) -> bool:
        return not (self.question and (self.is_editing or self._is_answer_prefix("q")))

    def set_question(self, question: OpenQuestion | None) -> None:
        if question == self.question:
            return
        # If the question closes in mid-answer, the remaining keys must not request a copy.
        if question or not (self.draft and self.is_editing):
            self.draft = None
        self.question = question

    def handle_token(self, token: str) -> bool:
        """Apply one token of `InputDecoder`, and return whether it requests a copy."""
        is_crlf = self._previous_token + token == "\r\n"
        self._previous_token = token
        if is_crlf:
            return False
        if token in _EXIT_KEYS or (token == "q" and self.q_exits):
            raise FollowerExit
        if (pasted_text := extract_pasted_text(token)) is not None:
            if self.question:
                self._insert_text("".join(filter(str.isprintable, " ".join(pasted_text.split()))))
        elif token == ESCAPE:
            self.draft = None
        elif token.startswith(ESCAPE):
            pass  # Terminals send the mouse wheel as arrow or page keys.
        elif self.question:
            self._edit_draft(self.question, token)
        elif self.draft is None:
            return True
        elif token in _ENTER_KEYS:
            self.draft = None
        return False

    def _edit_draft(self, question: OpenQuestion, key: str) -> None:
        if key in _ENTER_KEYS:
            if self.draft and self.draft.strip():
                self.submit_answer(question.number, self.draft)
            self.draft = "" if self.draft is None else None
        elif key in _BACKSPACE_KEYS:
            self.draft = self.draft and self.draft[:-1]
        elif key.isprintable():
            self._insert_text(key)

    def _insert_text(self, text: str) -> None:
        """Append `text` to the draft. A choice's letter is submitted without waiting for enter."""
        assert self.question
        draft = self.draft or ""
        replaces_letter = self._is_choice_letter(draft) and self._is_choice_letter(text)
        if replaces_letter and not self._is_answer_prefix(draft + text):
            draft = ""
        self.draft = (draft + text)[:_MAX_ANSWER_LENGTH]
        if self._is_choice_letter(self.draft):
            self.submit_answer(self.question.number, self.draft)

    def _is_choice_letter(self, text: str) -> bool:
        return self.question is not None and text.casefold() in self.question.choice_letters

    def _is_answer_prefix(self, text: str) -> bool:
        assert self.question
        answers = (*self.question.choice_letters, *self.question.answer_words)
        return any(answer.casefold().startswith(text.casefold()) for answer in answers)
