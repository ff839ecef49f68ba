"""Plain output. Text from documents and file names is shown, and never obeyed."""

import sys

from chunkwright.model.printing import json_line
from chunkwright.model.printing import printable as printable


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def print_json(record: object) -> None:
    print(json_line(record))


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
