"""Every connection here goes to a server that the test started, on loopback."""

import asyncio
import os
import re
import subprocess
import time
from contextlib import nullcontext
from types import SimpleNamespace

import asyncssh
import psutil
import pytest

from rltui.errors import InputError
from rltui.ssh import keys
from rltui.ssh.server import Rules, Server
from tests.support.server import Served
from tests.support.terminal import PATIENCE

pytestmark = pytest.mark.xdist_group("ssh")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secret-folder")
    (folder / "homework.txt").write_text("[learn]\nagent = 'td'\npolicy = 'east.txt'\n---\nS..G")
    (folder / "east.txt").write_text(">>>G")
    return folder


@pytest.fixture(scope="module")
def served(home):
    env = {**os.environ, "XDG_STATE_HOME": str(home)}
    with Served(home / "homework.txt", "--max-guests", "3", env=env) as server:
        yield server


def connect(server, **how):
    how = {"password": server.code, "client_keys": None, **how}
    return asyncssh.connect(
        "127.0.0.1", server.port, known_hosts=None, config=None, agent_path=None, **how
    )


async def enter(connection, size=(80, 24)):
    guest = await connection.create_process(term_type="xterm", term_size=size)
    await asyncio.wait_for(guest.stdout.readuntil("quit"), PATIENCE)
    return guest


def join(server, **how):
    terminal = server.ssh(**how)
    terminal.expect("password:")
    terminal.send(server.code.upper() + "\n")
    terminal.expect(r"step 0 (.|\n)*homework: ")
    return terminal


def until_no_guests(server):
    (fork_server,) = psutil.Process(server.process.pid).children()
    deadline = time.monotonic() + PATIENCE
    while guests := fork_server.children():
        psutil.wait_procs(guests, timeout=1)
        assert time.monotonic() < deadline


def test_two_guests_each_get_their_own_app(served):
    with join(served) as first, join(served) as second:
        first.send("sss")
        second.send("s")
        first.expect("step 3 ")
        second.expect("step 1 ")
        second.resize(130, 40)
        second.expect("Cell ")
        first.send("q")
        assert first.status() == 0
        assert first.is_restored()
    until_no_guests(served)


def test_a_guest_sees_no_path(served):
    with join(served, size=(130, 40)) as guest:
        for typed, sign in [
            ("y", "No command gives this screen"),
            ("\r", r"\A(?!(.|\n)*No command)"),
            ("o", "Policy +east.txt"),
        ]:
            guest.send(typed)
            guest.expect(sign)
        assert b"secret-folder" not in guest.output
    until_no_guests(served)


def test_a_guest_steps_on_from_a_saved_moment(tmp_path, command):
    saved = tmp_path / "handout.run"
    command("snapshot", "cliff", "--steps", "70", "--hide-answer", "--save", str(saved))
    with Served(saved, "--open", "--host-key", tmp_path / "key") as server, server.ssh() as guest:
        guest.expect("step 70 ")
        guest.send("s")
        guest.expect("step 71 ")
        assert b"Distance from the exact answer" not in guest.output


def test_the_host_key_is_private_and_the_one_announced(served, home):
    key = home / "rltui" / "ssh_host_ed25519_key"
    assert key.stat().st_mode & 0o777 == 0o600
    fingerprint = subprocess.check_output(["ssh-keygen", "-lf", key], text=True).split()[1]
    assert fingerprint in served.announcement


async def test_a_wrong_code_is_refused(served):
    with pytest.raises(asyncssh.PermissionDenied):
        await connect(served, password="aaaa-aaaa")


@pytest.mark.parametrize(("wrong", "gets_in"), [(0, True), (4, True), (5, False)])
async def test_each_wrong_code_costs_a_second_and_five_end_the_connection(
    monkeypatch, wrong, gets_in
):
    waits, codes = [], iter(["aaaa-aaaa"] * wrong + ["good-code"])

    async def sleep(seconds):
        waits.append(seconds)

    class Guesser(asyncssh.SSHClient):
        def password_auth_requested(self):
            return next(codes)

    impatient = SimpleNamespace(**{**vars(asyncio), "sleep": sleep})
    monkeypatch.setattr("rltui.ssh.server.asyncio", impatient)
    host_key = asyncssh.generate_private_key("ssh-ed25519")
    rules = Rules("127.0.0.1", 0, host_key, "good-code", None, 1, PATIENCE, PATIENCE)
    async with await Server(rules, None)._listen() as listener:
        address = SimpleNamespace(port=listener.get_port(), code=None)
        with nullcontext() if gets_in else pytest.raises(asyncssh.Error, match="too many wrong"):
            async with connect(address, client_factory=Guesser):
                pass
    assert waits == [1] * wrong


async def test_a_whole_class_can_be_at_the_password_prompt_at_once(served):
    everyone_is_asked = asyncio.Barrier(40)

    class Slow(asyncssh.SSHClient):
        async def password_auth_requested(self):
            await everyone_is_asked.wait()
            return served.code

    arriving = (connect(served, password=None, client_factory=Slow) for _ in range(40))
    connections = await asyncio.wait_for(asyncio.gather(*arriving), PATIENCE)
    assert not any(connection.is_closed() for connection in connections)
    for connection in connections:
        connection.close()


async def test_a_stalled_guest_holds_nobody_up(served):
    async with connect(served) as connection:
        stalled = await connection.create_process(
            term_type="xterm", term_size=(300, 100), window=1024
        )
        stalled.channel.pause_reading()
        stalled.stdin.write("f")
        with await asyncio.to_thread(join, served) as other:
            other.send("s")
            other.expect("step 1 ")
    await asyncio.to_thread(until_no_guests, served)


async def test_a_guest_gets_the_app_and_nothing_else(served):
    async with connect(served) as connection:
        for how, reason in [
            ({"command": "id"}, "only the rltui app"),
            ({"command": "id", "term_type": "xterm"}, "only the rltui app"),
            ({}, "ssh -t"),
            ({"term_type": "xterm", "term_size": (5000, 5000)}, "limit of 400x120"),
        ]:
            done = await connection.run(**how)
            assert (done.exit_status, done.stdout) == (1, "")
            assert reason in done.stderr
        with pytest.raises((asyncssh.ChannelOpenError, asyncssh.SFTPError)):
            await connection.start_sftp_client()
        with pytest.raises(asyncssh.ChannelOpenError):
            await connection.open_connection("127.0.0.1", served.port)
        with pytest.raises(asyncssh.ChannelListenError):
            await connection.forward_remote_port("127.0.0.1", 0, "127.0.0.1", served.port)


async def test_a_full_server_says_so_and_dropped_guests_leave_nothing(served):
    server = psutil.Process(served.process.pid)
    open_files = server.num_fds()
    async with connect(served) as first, connect(served) as second:
        for connection in (first, first, second):
            (await enter(connection)).stdin.write("f")
        assert "the server is full" in (await second.run(term_type="xterm")).stderr
        first.abort()
        second.abort()
    await asyncio.to_thread(until_no_guests, served)
    async with connect(served) as again:
        await enter(again)
        assert server.num_fds() <= open_files + 3  # Its socket, its terminal and its line.
    await asyncio.to_thread(until_no_guests, served)


async def test_time_limits(tmp_path):
    limits = "--idle-minutes", "0.02", "--login-seconds", "1"
    with Served("--open", "--host-key", tmp_path / "key", *limits) as server:
        async with connect(server) as idle, connect(server) as loitering:
            done = await idle.run(term_type="xterm")
            assert re.search(r"\?1049l.*no key was pressed", done.stdout)
            await asyncio.wait_for(loitering.wait_closed(), PATIENCE)


async def test_authorized_keys_and_stopping(tmp_path, capfd):
    subprocess.run(
        ["ssh-keygen", "-q", "-N", "", "-t", "ed25519", "-f", tmp_path / "id"], check=True
    )
    asyncssh.generate_private_key("ssh-ed25519").write_private_key(tmp_path / "host")
    kept = (tmp_path / "host").read_bytes()
    kind, key, *_ = (tmp_path / "id.pub").read_text().split()
    (tmp_path / "class").write_text(f'from="oops\r\n{kind} {key} josé@laptop\r\n', "utf-8-sig")
    with Served("--authorized-keys", tmp_path / "class", "--host-key", tmp_path / "host") as server:
        assert "class:1: skipped" in capfd.readouterr().err
        with pytest.raises(asyncssh.PermissionDenied):
            await connect(server, client_keys=[asyncssh.generate_private_key("ssh-ed25519")])
        with server.ssh("-i", str(tmp_path / "id")) as guest:
            guest.expect("step 0 ")
            guest.send("f")
            guest.expect(r"step \d+,")
            family = psutil.Process(server.process.pid).children(recursive=True)
            assert server.stop() == 0
            guest.status()
            assert guest.is_restored()
            assert b"the server has stopped" in guest.output
        assert len(family) == 2
        assert not any(process.is_running() for process in family)
    assert (tmp_path / "host").read_bytes() == kept


def new_key():
    key = asyncssh.generate_private_key("ssh-ed25519")
    return key, key.export_public_key().decode().strip()


def read_keys(folder, data):
    """A test of whether a key gets in, and the notes."""
    (folder / "class").write_bytes(data)
    notes = []
    authorized = keys.authorized_keys(folder / "class", notes.extend)
    return lambda key: authorized.validate(key.convert_to_public(), "", "127.0.0.1"), notes


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16", "utf-16-be"])
@pytest.mark.parametrize(
    "form",
    [
        "{} josé@laptop\r\n",
        "# Zoë\r\r\t{}\tO'Neil \"the\x85key\r",
        'from="127.0.0.1",environment="WHO=José \\"G\\"" {} josé\n',
        "restrict,pty {}\n",
    ],
)
def test_a_key_works_however_it_was_saved(tmp_path, form, encoding):
    (key, line), (other, plain) = new_key(), new_key()
    data = form.format(line).encode(encoding)
    options_of, notes = read_keys(tmp_path, data + f"{plain}\n".encode() + data)
    assert None not in (options_of(key), options_of(other))
    assert notes == []


@pytest.mark.parametrize(
    ("spoil", "lines", "reason"),
    [
        (lambda key, line: f"{line[:40]}\n{line[40:]}", [2, 3], "cut short"),
        (lambda key, line: line.replace(" ", "\n"), [2, 3], "whole public key"),
        (lambda key, line: f"José García {line}", [2], "whole public key"),
        (lambda key, line: key.export_private_key().decode(), [2], "private key"),
        (lambda key, line: key.export_private_key().decode()[:99], [2], "private key"),
        (lambda key, line: key.export_public_key("rfc4716").decode(), [2], "ssh-keygen -i"),
        (lambda key, line: f"from {line}", [2], "mend the options"),
        (lambda key, line: f'from="127.0.0.1 {line}', [2], "whole public key"),
        (lambda key, line: f"restrict {line}", [2], "needs a terminal"),
        (lambda key, line: f'command="ls" {line}', [2], "needs a terminal"),
        (lambda key, line: f"{new_key()[1]} me@home{line}", [2], "only the first"),
    ],
)
def test_a_bad_line_is_named_and_shuts_nobody_else_out(tmp_path, spoil, lines, reason):
    (before, first), (key, line), (after, last) = new_key(), new_key(), new_key()
    options_of, notes = read_keys(tmp_path, f"{first}\n{spoil(key, line)}\n{last}".encode())
    assert [options_of(each) for each in (before, key, after)] == [{}, None, {}]
    assert [note.split(": ")[0] for note in notes] == [f"{tmp_path}/class:{n}" for n in lines]
    assert reason in notes[0]


def test_a_key_keeps_its_restrictions(tmp_path):
    key, line = new_key()
    options_of, _ = read_keys(tmp_path, f'from="!127.0.0.1,*" {line} josé'.encode())
    assert options_of(key) is None


@pytest.mark.parametrize("data", [b"", b"# nobody yet", b"ssh-rsa AAAA"])
def test_no_usable_key(tmp_path, data):
    with pytest.raises(InputError, match="no public key"):
        read_keys(tmp_path, data)


def test_a_port_in_use(served, command):
    done = command("serve", "--port", str(served.port), "--host-key", "key")
    assert done.status == 2
    assert "address already in use" in done.err


def test_joins_and_leaves_are_logged_and_a_lesson_is_served(tmp_path):
    async def visit(server):
        async with connect(server, username="ada") as connection:
            guest = await connection.create_process(term_type="xterm", term_size=(80, 24))
            await asyncio.wait_for(guest.stdout.readuntil("1/"), PATIENCE)
            guest.stdin.write("n")
            await asyncio.wait_for(guest.stdout.readuntil("2/"), PATIENCE)

    env = {**os.environ, "XDG_STATE_HOME": str(tmp_path)}
    with Served("tour", env=env, stderr=subprocess.PIPE) as server, server.process.stderr as log:
        asyncio.run(visit(server))
        events = (line for line in log if not line.startswith("note:"))
        assert re.fullmatch(r"[\d:]{8} ada from 127.0.0.1 joined; 1 here\n", next(events))
        assert re.fullmatch(r"[\d:]{8} ada from 127.0.0.1 left; 0 here\n", next(events))
        server.stop()
