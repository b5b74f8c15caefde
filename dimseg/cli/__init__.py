"""The command line: argument parsing only. Nothing heavy is imported until a command runs."""

import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer

from dimseg import __version__
from dimseg.cli.commands import COMMANDS, REQUIRED, Command
from dimseg.cli.options import OPTIONS


def main(arguments: Sequence[str] | None = None) -> None:
    app = typer.Typer(
        help="Segment and classify spoken dialogue in several dimensions at once.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_options_of_all)
    for name, command in COMMANDS.items():
        app.command(name, help=command.help)(_callback(name, command))
    app(arguments, prog_name="dimseg")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"dimseg {__version__}")
        raise typer.Exit


def _options_of_all(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Typer reads the options of the program as a whole from this signature."""


def _callback(name: str, command: Command) -> Callable[..., None]:
    """A function with the signature from which typer builds the command."""

    def callback(**given: Any) -> None:
        from dimseg.cli.running import run

        values = [given.pop(argument.name) for argument in command.arguments]
        flat = [
            each for value in values for each in (value if isinstance(value, list) else [value])
        ]
        raise typer.Exit(run(name, [each for each in flat if each is not None], given))

    parameters = []
    for argument in command.arguments:
        default = typer.Argument(
            REQUIRED if argument.required else None, help=argument.help, show_default=False
        )
        parameters.append(_parameter(argument.name, list[str] if argument.many else str, default))
    for key in command.options:
        option = OPTIONS[key]._replace(**command.changes.get(key, {}))
        flag = key.replace("_", "-")
        flags = filter(
            None, [f"--{flag}{f'/--no-{flag}' if option.default is True else ''}", option.short]
        )
        shown = option.default not in (None, False, REQUIRED)
        default = typer.Option(
            option.default, *flags, help=option.help, metavar=option.metavar, show_default=shown
        )
        parameters.append(_parameter(key, option.type, default))
    callback.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    callback.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return callback


def _parameter(name: str, kind: Any, default: Any) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
