"""From a terminal's bytes to key events, and from its environment to a color depth."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from textual import events

from rltui.ui.palette import colours_of
from rltui.ui.terminal_driver import normalize_key, parse_token
from rltui.ui.terminal_input import InputDecoder

TIMEOUT = None  # In a list of packets: the decoder's timeout expires.


def decode_packets(*packets):
    decoder = InputDecoder(escape_timeout=0.1)
    return [
        token
        for packet in packets
        for token in (decoder.handle_timeout() if packet is TIMEOUT else decoder.feed(packet))
    ]


def parse_keys(*packets):
    parsed = [message for token in decode_packets(*packets) for message in parse_token(token)]
    keys = [normalize_key(message) for message in parsed if isinstance(message, events.Key)]
    return [key for key in keys if key is not None]


def parse_key_names(*packets):
    return [key.key for key in parse_keys(*packets)]


NOT_KEYS = [
    b"\xfc",
    b"\xe9",
    b"\xf0\x9f",
    b"\xed\xa0\x80",
    b"\x1b[MC\x8e%",
    b"\x1b[MC\x8eq",
    b"\x1b[M \xff\xff",
    b"\x1b[M \x00q",
    b"\x1b[MC\xc2\x8eq",
    b"\x1b[35;100;5M",
    b"\x1b[<64;3;3M",
    b"\x1b[?62;4c",
    b"\x1b[?2048;2$y",
    b"\x1b[48;900;900;0;0t",
    b"\x1b]11;rgb:1212/1515/1a1a\x07",
    b"\x1bP>|kitty(0.40)\x1b\\",
    b"\x1b[" + b"1;" * 40 + b"q",
    b"\x1b[9999999u",
    b"\x1b[97;1;99999999999999999999u",
    b"\x1b[57441;2u",
    b"\x1b[57442;5u",
    b"\x1b[57358;65u",
    b"\x1b[115;1:3u",
    b"\x1b[200~q\r\x1b[A\xfc\x1b[201~",
]


@pytest.mark.parametrize("data", NOT_KEYS)
def test_input_that_is_not_a_key_is_ignored_however_it_is_split(data):
    is_control_string = data[1:2] in (b"]", b"P")  # After a lone ESC, ] and P are keys.
    for index in range(2 if is_control_string else 0, len(data)):
        assert parse_key_names(b"a" + data[:index], data[index:] + b"b") == ["a", "b"]


@pytest.mark.parametrize(
    ("sequence", "name", "character"),
    [
        ("\x1b[57413u", "plus", "+"),
        ("\x1b[57413;129;43u", "plus", "+"),
        ("\x1b[57412;129u", "minus", "-"),
        ("\x1b[57409u", "full_stop", "."),
        ("\x1b[57410u", "slash", "/"),
        ("\x1b[57411u", "asterisk", "*"),
        ("\x1b[57416u", "comma", ","),
        ("\x1b[57406;129u", "7", "7"),
        ("\x1b[57414u", "enter", "\r"),
        ("\x1b[57414;129u", "enter", None),
        ("\x1b[57419u", "up", None),
        ("\x1b[27u", "escape", None),
        ("\x1b[1089::99;5u", "ctrl+c", None),
        ("\x1b[1089;5u", "ctrl+c", None),
        ("\x1b[1099;133u", "ctrl+s", None),
        ("\x1b[968::99;5u", "ctrl+c", None),
        ("\x1b[106::99;5u", "ctrl+j", None),
        ("\x1b[110:78;2;78u", "N", "N"),
        ("\x1b[1;2A", "shift+up", None),
        ("\x1b[1;129:2B", "down", None),
        ("\x1b[6~", "pagedown", None),
        ("\x1b[[A", "f1", None),
        ("\x1bOk", "plus", "+"),
        ("\x1bs", "alt+s", "s"),
        ("γ", "γ", "γ"),
    ],
)
def test_a_key_has_one_name_in_every_protocol(sequence, name, character):
    assert [(key.key, key.character) for key in parse_keys(sequence.encode())] == [
        (name, character)
    ]


@pytest.mark.parametrize(
    ("packets", "expected"),
    [
        ([b"\x1b", TIMEOUT, b"s"], ["escape", "s"]),
        ([b"\x1b", b"s"], ["escape", "s"]),
        ([b"\x1b\x1b", TIMEOUT], ["escape", "escape"]),
        ([b"\x1b", TIMEOUT, b"[A"], ["escape", "up"]),
        ([b"\x1b", TIMEOUT, TIMEOUT, b"O"], ["escape", "O"]),
        ([b"\x1b[1;", TIMEOUT, b"s"], ["s"]),
        ([b"\x1b[1;\x03"], ["ctrl+c"]),
        ([b"\x1b[200~text", TIMEOUT, b"s"], ["s"]),
    ],
)
def test_an_incomplete_sequence_does_not_block_later_keys(packets, expected):
    assert parse_key_names(*packets) == expected


def test_an_endless_paste_is_truncated_and_still_ends():
    paste, key = decode_packets(b"\x1b[200~", *[b"x" * 2**16] * 8, b"\x1b[20", b"1~s")
    assert (len(paste) < 2**18 + 20, key) == (True, "s")


FRAGMENTS = st.sampled_from(
    [b"\x1b", b"\x1b[", b"\x1b[M", b"\x1b[<", b"48", b"1", b";", b":", b"u"]
)


@given(st.lists(st.lists(FRAGMENTS | st.binary(max_size=3)).map(b"".join)))
def test_ctrl_c_is_read_after_any_bytes(packets):
    assert parse_key_names(*packets, TIMEOUT, TIMEOUT, b"\x03")[-1] == "ctrl+c"


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ("xterm-ghostty alacritty foot foot-extra wezterm xterm-kitty rio xterm-direct", "true"),
        ("xterm-256color tmux-256color screen.xterm-256color st konsole a-new-terminal", "256"),
        ("xterm xterm-color xterm-16color linux vt100 screen rxvt ansi", "16"),
    ],
)
def test_color_depth_follows_term(terms, expected):
    assert {colours_of({"TERM": term}) for term in terms.split()} == {expected}
    assert {colours_of({"TERM": term, "NO_COLOR": "1"}) for term in terms.split()} == {"none"}


async def test_a_panic_sets_a_non_zero_return_code(open_app):
    async with open_app() as user:
        user.app.panic("a fault")
        user.app.exit()
    assert user.app.return_code == 1
