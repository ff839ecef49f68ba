"""The examples in the manual, and the rule that says which of them can run. See docs/development.md."""

import re
import shlex
from itertools import takewhile
from typing import NamedTuple

from markdown_it import MarkdownIt

NEEDS_MORE = re.compile(r"\w://|# needs .*(server|broker|network|install)", re.IGNORECASE)
ENDLESS = re.compile(r"chunkwright (serve|worker|mcp)\b|--watch\b")
COMMAND = re.compile(r"(\w+=\S* +)*(\S*/)?chunkwright( |$)")


class Example(NamedTuple):
    language: str
    code: str
    runs: bool
    exports: tuple[str, ...] = ()

    @property
    def arguments(self):
        """Those of the command, up to any pipe or redirection."""
        lexer = shlex.shlex(self.code[COMMAND.match(self.code).end() :], posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        return list(takewhile(lambda word: not re.fullmatch(r"[|&;<>]+", word), lexer))

    @property
    def variables(self):
        """Those that are exported above it, or set before the command."""
        lines = [*self.exports, COMMAND.match(self.code)[0]]
        words = (word for line in lines for word in shlex.split(line, comments=True))
        return dict(word.split("=", 1) for word in words if "=" in word)

    @property
    def needs_shell(self):
        return bool(self.exports) or shlex.split(self.code, comments=True) != ["chunkwright", *self.arguments]


def examples(markdown):
    for token in MarkdownIt().parse(markdown):
        if token.type == "fence" and token.info == "python":
            yield Example("python", token.content, not NEEDS_MORE.search(token.content))
        elif token.type == "fence" and token.info in ("sh", "bash", "shell"):
            yield from _commands(token.content)


def shown_output(markdown):
    """The lines of its `text` blocks. An ellipsis stands for those that are left out."""
    blocks = [token.content for token in MarkdownIt().parse(markdown) if token.info == "text"]
    return [" ".join(line.split()) for line in "".join(blocks).splitlines() if line.strip() != "…"]


def _commands(block):
    above = []
    for line in map(str.strip, block.replace("\\\n", " ").splitlines()):
        if line.startswith(("#", "export ")):
            above.append(line)
        elif COMMAND.match(line):
            runs = not (ENDLESS.search(line) or any(map(NEEDS_MORE.search, [*above, line])))
            yield Example("sh", line, runs, tuple(each for each in above if each.startswith("export ")))
