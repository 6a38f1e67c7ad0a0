"""Arguments that several commands share. They arrive as text, for `reading` to check."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click
from click.shell_completion import CompletionItem

from rltui import checks
from rltui.agents.options import OPTIONS, Option, flag_of
from rltui.errors import Place, at
from rltui.world import bundled

C = TypeVar("C", bound=Callable[..., Any])


class OneOf(click.Choice):  # type: ignore[type-arg]
    """A choice whose error suggests the nearest name."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        flag = param.opts[0] if param else ""
        with at(Place(flag)):
            return checks.one_of(flag.lstrip("-"), value, self.choices)


def complete_world(ctx: click.Context, param: object, incomplete: str) -> list[CompletionItem]:
    names = [*bundled.names(), *(file.name for file in Path().glob("*.txt"))]
    matching = [CompletionItem(name) for name in names if name.startswith(incomplete)]
    return matching or [CompletionItem(incomplete, type="file")]


def together(*decorators: Callable[[Any], Any]) -> Callable[[C], C]:
    def decorate(command: C) -> C:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


length_options = together(
    click.option("--steps", metavar="N", help="How many steps to learn for.  [100000]"),
    click.option("--episodes", metavar="N", help="Or how many episodes."),
)
experience_options = together(
    click.option(
        "--from",
        "experience",
        metavar="FILE",
        type=click.Path(readable=False),
        help="Learn from the steps in this file. The world may then be left out.",
    ),
    click.option("--passes", metavar="N", help="How many times to go through them.  [1]"),
)
format_option = click.option(
    "--format", "form", type=OneOf(["table", "json", "csv", "markdown", "latex"]), default="table"
)
figure_option = click.option(
    "-o", "--output", "figure", metavar="FILE.svg", help="Also draw a figure: .svg, .png or .pdf."
)
blank_option = click.option(
    "--blank", is_flag=True, help="Leave the answers out of the figure, to set a question."
)
look_options = together(
    click.option("--hide-answer", is_flag=True, help="Start with the exact answer hidden."),
    click.option("--theme", type=OneOf(["dark", "light"]), help="Light suits projectors.  [dark]"),
    click.option(
        "--ascii", "only_ascii", is_flag=True, help="For fonts without arrows or braille."
    ),
)


def settings_options(repeatable: bool = False) -> Callable[[C], C]:
    return together(
        click.option("--gamma", metavar="G", help="Discount, from 0 to 1.", multiple=repeatable),
        click.option(
            "--set",
            "assignments",
            metavar="KEY=VALUE",
            multiple=True,
            help="Any world setting, such as slip.side=0.3. Repeatable.",
        ),
    )


def world_argument(required: bool = True, repeatable: bool = False) -> Callable[[C], C]:
    argument = click.argument("world", shell_complete=complete_world, required=required)
    return together(argument, settings_options(repeatable))


def learning_options(repeatable: bool = False) -> Callable[[C], C]:
    def declared(name: str, option: Option) -> Callable[[Any], Any]:
        def complete(ctx: object, param: object, incomplete: str) -> list[str]:
            files = map(str, Path().glob(option.files)) if option.files else ()
            return [word for word in (*option.words, *files) if word.startswith(incomplete)]

        return click.option(
            flag_of(name),
            name,
            metavar=option.metavar,
            help=f"{option.help}  [{option.default}]".removesuffix("  []"),
            multiple=repeatable,
            shell_complete=complete,
        )

    return together(*(declared(name, option) for name, option in OPTIONS.items()))
