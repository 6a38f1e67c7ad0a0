"""Text as LaTeX that plain pdflatex compiles, with no packages."""

import re
import unicodedata

from rltui.checks import DECIMAL
from rltui.errors import printable

_GREEK = {
    "αβγδεζηθικλμνξπρστυφχψω": "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda "
    "mu nu xi pi rho sigma tau upsilon phi chi psi omega",
    "ΓΔΘΛΞΠΣΥΦΨΩ": "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega",
}
_SIGNS = {
    "↑↗→↘↓↙←↖○": "uparrow nearrow rightarrow searrow downarrow swarrow leftarrow nwarrow circ",
    "±×·∞≤≥≠≈√": "pm times cdot infty leq geq neq approx surd",
}
_WORDS = {
    "\\~^<>|…–—‘’“”": "textbackslash textasciitilde textasciicircum textless textgreater textbar "
    "ldots textendash textemdash textquoteleft textquoteright textquotedblleft textquotedblright",
    "ßæÆœŒøØłŁı¡¿£§°€": "ss ae AE oe OE o O l L i textexclamdown textquestiondown pounds S "
    "textdegree texteuro",
}
_MACROS = {
    **{
        character: form.format(name)
        for form, table in [("$\\{}$", _GREEK | _SIGNS), ("\\{}{{}}", _WORDS)]
        for characters, names in table.items()
        for character, name in zip(characters, names.split(), strict=True)
    },
    **{character: f"\\{character}" for character in "#$%&_{}"},
    # The \\ that ends a row would take a [ or a * at the start of the next for its own.
    **{character: f"{{{character}}}" for character in "[]*`"},
    '"': r"\texttt{\char34}",
    "−": "$-$",
    "²": "$^2$",
    "′": "$'$",
    "\ufe0f": "",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_VALUE_NAME = re.compile(r"\b([VQ](?:\*|\^π))")


def escaped(text: str) -> str:
    if re.fullmatch(f"[-−](?:{DECIMAL}|inf) *", text):  # A hyphen is too short for a minus.
        number = text[1:].strip().replace("inf", r"\infty")
        return f"$-${number}" if "e" in number.lower() else f"$-{number}$"
    parts = _VALUE_NAME.split(unicodedata.normalize("NFC", printable(text)))
    parts[::2] = ("".join(map(_character, part)) for part in parts[::2])
    parts[1::2] = (f"${name[0]}^*$" if "*" in name else f"${name[0]}^\\pi$" for name in parts[1::2])
    # Two hyphens would become a dash, and $$ reads as the start of a display.
    return re.sub(r"(?<=-)(?=-)|(?<!\\)\$\$", "{}", "".join(parts))


def _character(character: str) -> str:
    if character in _MACROS or character.isascii():
        return _MACROS.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    if parts[0].isalpha() and parts[0].isascii() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    # Any other would stop pdflatex, which has no font for it.
    return " " if character.isspace() else f"{{[U+{ord(character):04X}]}}"
