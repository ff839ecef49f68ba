"""Finds a page's style sheets. Its source does this, so that a reader opens only what it is given."""

import posixpath
import re
from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from html import unescape
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import tinycss2

from chunkwright.ingest.decoding import decoded
from chunkwright.ingest.formats import BY_EXTENSION
from chunkwright.model.chunk import digest
from chunkwright.model.document import SheetFiles
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions

MAX_SHEETS, MAX_SHEET_BYTES = 200, 16 << 20  # links of one page, with its imports; and each sheet's size
SHEETS = "|"  # in a page's stamp, before that of its sheets
_TAG = re.compile(rb"<(?:link|base)\s[^<>]*+|<style\b[^<>]*+>(?:[^<]++|<!)*+", re.IGNORECASE)
_HREF = re.compile(r"""\shref\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""", re.IGNORECASE)
_ELSEWHERE = re.compile(r"//|[A-Za-z][\w+.-]*:")


class LinkedSheets(NamedTuple):
    files: SheetFiles = ()
    hashes: tuple[str, ...] = ()
    stamp: str = ""  # to append to the page's; it names the sheets that were looked for, found or not

    def content_hash(self, of_page: str) -> str:
        """The same page with other sheets is another content."""
        return sha256(" ".join((of_page, *self.hashes)).encode()).hexdigest() if self.hashes else of_page


def is_page(name: str) -> bool:
    return BY_EXTENSION.get(name[name.rfind(".") :].lower()) == "html"


def is_sheet(name: str) -> bool:
    return name[-4:].lower() == ".css"


@lru_cache(maxsize=128)
def sheet_text(content: bytes) -> str:
    with suppress(ReadError):
        return decoded(content)
    return content.decode("latin-1")  # its rules are in ASCII, whatever its comments are in


def embedded_sheet(link: str) -> tuple[str, bytes] | None:
    """One that lies in its link, as some programs save a page."""
    kind, _, content = link.partition(",")
    with suppress(ValueError):
        if kind.startswith("data:text/css"):
            return link, b64decode(unquote(content)) if kind.endswith("base64") else unquote(content).encode()
    return None


def imports(rules: list[Any]) -> Iterator[tuple[str, list[Any]]]:
    """Each link, with the tokens of its media."""
    for rule in rules:
        if rule.type == "at-rule" and rule.lower_at_keyword == "import":
            tokens = [each for each in rule.prelude if getattr(each, "lower_name", "") != "layer"]
            for place, token in enumerate(tokens):
                if link := _quoted(getattr(token, "arguments", [token])):
                    yield link, tokens[place + 1 :]
                    break


def _quoted(tokens: list[Any]) -> str:
    return next((token.value.strip() for token in tokens if token.type in ("string", "url")), "")


def _imported(css: str) -> list[str]:
    return [link for link, _ in imports(tinycss2.parse_stylesheet(css))] if "@import" in css.lower() else []


@lru_cache(maxsize=128)
def sheet_facts(content: bytes) -> tuple[str, list[str]]:
    """Its hash, and the links of its imports."""
    return sha256(content).hexdigest(), _imported(sheet_text(content))


def sheet_links(markup: bytes, options: ReadOptions) -> tuple[str, list[str]]:
    """The page's base, and each link that may be to a sheet. No tree is built, which could take hours."""
    tags = b"\0".join(_TAG.findall(markup))
    if not tags.isascii() or b"\0" in markup[:8]:
        with suppress(ReadError):
            tags = b"\0".join(_TAG.findall(decoded(markup, options, is_page=True).encode(errors="replace")))
    bases, links = list[str](), list[str]()
    for tag in tags.decode(errors="replace").split("\0"):
        if tag[:6].lower() == "<style":
            links += _imported(tag.partition(">")[2])
        elif (href := _HREF.search(tag)) and re.search(r"(?i)^<base|stylesheet", tag):
            (bases if tag[1] in "bB" else links).append(unescape(href[href.lastindex or 0]).strip())
    return next(iter(bases), ""), list(dict.fromkeys(links))[:MAX_SHEETS]


def linked_sheets(page: Path, name: str, fetch: Callable[[str], tuple[Path | None, str]]) -> LinkedSheets:
    """`name` is the page's path in its source. `fetch` gives the file and the stamp for such a path."""
    base, links = sheet_links(page.read_bytes(), ReadOptions())
    waiting = [("", _resolved(base, name) if base else name, link) for link in links]
    files, hashes, found = [], [], dict[str, tuple[Path | None, str]]()
    for referrer, at, link in waiting:
        if len(found) == MAX_SHEETS or not (at and is_sheet(target := _resolved(link, at))):
            continue
        if is_new := target not in found:
            found[target] = fetch(target)
        if file := found[target][0]:
            hashed, imported = sheet_facts(file.read_bytes())
            files.append((referrer, link, str(file)))
            hashes.append(hashed)
            waiting += [(str(file), target, each) for each in imported[:MAX_SHEETS] if is_new]
    return LinkedSheets(tuple(files), tuple(hashes), _stamp({name: found[name][1] for name in found}))


def restamped(last: str, stamp_of: Callable[[str], str]) -> str:
    """The stamp that the same sheets have now. `last` is what follows SHEETS in the stored one."""
    return _stamp({unquote(name): stamp_of(unquote(name)) for name in last.split()[1:]})


def _stamp(stamps: dict[str, str]) -> str:
    names = (quote(name, errors="replace") for name in stamps)
    return " ".join((SHEETS + digest(stamps), *names)) if stamps else ""


def _resolved(link: str, at: str) -> str:
    """From the source's root, which a leading slash stands for. Empty for a URL."""
    path = unquote(re.split("[?#]", link)[0]).replace("\\", "/")
    name = posixpath.normpath(posixpath.join(posixpath.dirname(at), path).lstrip("/"))
    return "" if _ELSEWHERE.match(link) or "\0" in name else name + "/" * path.endswith("/")
