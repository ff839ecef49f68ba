"""Plain output. Text from documents and file names is shown, and never obeyed."""

import json
import re
import sys

# Control characters but for tab and newline, and the marks that reorder a line.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def print_json(record: object) -> None:
    line = json.dumps(record, ensure_ascii=False)
    print(_UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", line))


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
