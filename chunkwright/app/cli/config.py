"""The `--config` file: TOML whose keys are the names of flags, and the table `[ranking]`."""

import json
import tomllib
from pathlib import Path
from typing import Any

import click

import chunkwright


def config_defaults(path: str, context: click.Context) -> dict[str, Any]:
    """One file serves every command, so a key is refused only where no command has that flag."""
    try:
        table = tomllib.loads(Path(path).expanduser().read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise click.BadParameter(f"cannot read {path}: {error}") from error
    if "ranking" in table:
        context.meta["ranking"] = chunkwright.Ranking.from_table(table.pop("ranking"))
    program = context.find_root().command
    assert isinstance(program, click.Group)
    known = {key for command in program.commands.values() for key in _flags(command)}
    ours = _flags(context.command)
    defaults = {}
    for written, value in table.items():
        key = written.replace("_", "-")
        if key not in known:
            raise click.BadParameter(f"{path} sets {written!r}, which is not a flag.")
        if (option := ours.get(key)) and option.envvar:
            defaults[str(option.name)] = _as_typed(value, option)
    return defaults


def _flags(command: click.Command) -> dict[str, click.Parameter]:
    options = [param for param in command.params if isinstance(param, click.Option) and param.expose_value]
    return {option.opts[0].lstrip("-"): option for option in options}


def _as_typed(value: object, option: click.Parameter) -> str | list[str]:
    """The value as it would be typed after the flag, so that it meets the same checks."""
    if option.name == "meta" and isinstance(value, dict):
        return [f"{key}:={json.dumps(field, default=str)}" for key, field in value.items()]
    if option.name == "where" and isinstance(value, dict):
        return json.dumps(value, default=str)
    values = value if option.multiple and isinstance(value, list) else [value]
    if any(isinstance(each, list | dict) for each in values):
        raise click.BadParameter(f"{option.opts[0].lstrip('-')!r} has a value of the wrong kind.")
    return [str(each) for each in values] if option.multiple else str(value)
