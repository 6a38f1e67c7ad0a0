"""Makes `rltui WORLD` short for `rltui app WORLD`, and refuses an option that is given twice."""

import copy
import os

import click
from click.shell_completion import CompletionItem

from rltui.cli.options import complete_world
from rltui.errors import Place, given_twice, unknown
from rltui.lesson import bundled as lessons
from rltui.world import bundled

_OWN_OPTIONS = ("-h", "--help", "--version")


class Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args else ""
        if first in (*self.commands, *_OWN_OPTIONS) or (ctx.resilient_parsing and not args):
            return super().parse_args(ctx, args)
        named = [*bundled.list_accepted_names(), *lessons.names()]
        if first.isalpha() and first not in named and not os.path.lexists(first):
            guess = unknown("command or world", first, [*self.commands, *named])
            if not ctx.resilient_parsing and not os.path.lexists(f"{first}.txt"):
                raise guess
        return super().parse_args(ctx, ["app", *args])

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_repeats(command, rest, ctx)
        return name, command, rest

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return ["[WORLD] [OPTIONS]", "| rltui COMMAND [ARGS]..."]

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        if incomplete.startswith("-"):
            return self.commands["app"].shell_complete(ctx, incomplete)
        named = super().shell_complete(ctx, incomplete)
        named += [CompletionItem(each) for each in lessons.names() if each.startswith(incomplete)]
        worlds = complete_world(ctx, None, incomplete)
        return named + [each for each in worlds if not named or each.type == "plain"]


def _refuse_repeats(command: click.Command, args: list[str], parent: click.Context) -> None:
    """Click would keep the last value, and drop the others without a word."""
    lenient = copy.copy(command)
    lenient.params = [copy.copy(each) for each in command.params]
    single = [
        each
        for each in lenient.params
        if isinstance(each, click.Option) and not (each.multiple or each.is_flag)
    ]
    for option in single:
        option.multiple = True
    ctx = click.Context(lenient, parent, resilient_parsing=True)
    given, _, _ = lenient.make_parser(ctx).parse_args(list(args))
    for option in single:
        values = given.get(str(option.name))
        if isinstance(values, list) and len(set(values)) > 1:
            raise given_twice(dict.fromkeys(values), Place(option.opts[-1]))
