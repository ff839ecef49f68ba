"""The tools of `chunkwright mcp`. Their docstrings and descriptions are for the model that calls them.

Each answers in JSON, so that no document's text can pass for another passage or citation.
"""

import json
import sys
from collections.abc import Callable, Sequence
from inspect import Parameter, signature
from typing import Annotated, Any, TypeVar

from pydantic import Field

from chunkwright import Chunk, Hit, Library, NotFoundError, Place, Summary, UsageError, cite
from chunkwright.model.declaration import Option
from chunkwright.model.search_options import FILTERS, SEARCH
from chunkwright.model.where import Where

Tool = TypeVar("Tool", bound=Callable[..., str])

# How hits are ordered is not the model's to choose, and its audience is the server's.
_SEARCH_ARGUMENTS = ("k", "mode", *FILTERS, "cursor")
_COPIES_CITED = 5  # hundreds would fill the model's context
_WHERE = (
    'Only documents whose meta passes, as {"team": "legal", "year": {"gte": 2024}, "tags": {"any": ["a"]}}. '
    "Ranges are gt, gte, lt and lte, of numbers or ISO dates. $or and $and take lists, and $not a filter."
)
# Where a model needs other words or limits than a person does.
_FOR_A_MODEL: dict[str, dict[str, Any]] = {
    "k": {"ge": 1, "le": 20},
    "files": {"description": "Only these files, as list_documents names them."},
    "authors": {"description": "Only by these, as a hit names them."},
    "meta": {"description": "Only passages with all these exact values, as seen in a hit's meta."},
    "where": {"description": _WHERE},
    "cursor": {"description": "For more hits, repeat the search with its next_cursor here."},
}


def _argument(option: Option) -> Parameter:
    default = None if option.repeated else option.default
    field = Field(**dict[str, Any](description=option.help) | _FOR_A_MODEL.get(option.name, {}))
    plain = dict[str, Any] if option.kind is Where else option.kind
    kind: Any = Annotated[plain | None if default is None else plain, field]
    return Parameter(option.name, Parameter.KEYWORD_ONLY, default=default, annotation=kind)


def _taking(*names: str) -> Callable[[Tool], Tool]:
    """These options of a search. The SDK makes a tool's schema from its signature."""

    def describe(tool: Tool) -> Tool:
        own = signature(tool)
        *plain, _options = own.parameters.values()
        arguments = [_argument(SEARCH[name]) for name in names]
        tool.__signature__ = own.replace(parameters=plain + arguments)  # type: ignore[attr-defined]
        return tool

    return describe


class Tools:
    def __init__(self, library: Library, audience: Sequence[str]) -> None:
        self._library, self._audience = library, audience

    @_taking(*_SEARCH_ARGUMENTS)
    def search(
        self,
        query: Annotated[
            str,
            Field(
                description='A question or keywords. Hits with a "quoted phrase" come first. '
                "Keyword mode gives no others."
            ),
        ],
        **options: Any,
    ) -> str:
        """Find the passages of the user's documents that best answer a query, best first.

        Each has its text, a citation (file, section, page) to give with your answer, and an id for
        read_around. The nearest passages are returned even if none answers the query, so check their text:
        weak says that none matched well.
        One marked stale is from an earlier version of its file, and also_in cites the same text elsewhere.
        Leave out a filter that you do not need: an empty list passes nothing.
        """
        if not query.strip():
            raise UsageError("The query is empty.")
        hits = self._library.search(query, audience=self._audience, **options)
        advice = "Try other words or fewer filters, or see list_documents."
        if any(options.get(name) == () for name, each in FILTERS.items() if each.default is None):
            advice = "An empty list passes nothing. Leave out a filter that you do not need."
        note = hits.note if hits else f"Nothing was found. {hits.note or advice}"
        about = _present(next_cursor=hits.cursor, weak=hits.weak, note=note)
        return _answer({"hits": list(map(_hit, hits))} | about)

    def read_around(
        self,
        id: Annotated[str, Field(description="A passage's id, from search or read_around.")],
        neighbours: Annotated[int, Field(ge=0, description="How many passages on each side.")] = 1,
        section: Annotated[bool, Field(description="Its whole section, in place of neighbours.")] = False,
        table: Annotated[bool, Field(description="For a passage with a table_id, the whole table.")] = False,
        max_tokens: Annotated[
            int, Field(ge=1, le=20_000, description="For the passages' text and headings together.")
        ] = 2000,
    ) -> str:
        """Read a passage with those around it, in reading order. Use it when a hit needs its context.

        The nearest passages that fit max_tokens are given, whole and without gaps. Where the budget cut the
        reading short, earlier_id or later_id names the next passage: call again with it to read on.
        """
        try:
            chunk = self._library.chunk(id)
        except NotFoundError as error:
            raise NotFoundError(f"{error} Search again, and use the id of a hit.") from None
        around = self._library.widen(chunk, neighbours=neighbours, section=section, table=table)
        subject = "This passage alone"
        if chunk not in around:
            chunk, subject = around[0], "The whole table"
        if (needed := self._size(chunk)) > max_tokens:
            raise UsageError(f"{subject} needs a max_tokens of {needed}.")
        start, end = _fitting(around, around.index(chunk), max_tokens, self._size)
        cut = _present(
            earlier_id=start > 0 and around[start - 1].id, later_id=end < len(around) and around[end].id
        )
        return _answer({"passages": [_passage(each) for each in around[start:end]]} | cut)

    @_taking(*FILTERS)
    def locate(
        self,
        quote: Annotated[str, Field(description="The words to be quoted, with … for any left out.")],
        **filters: Any,
    ) -> str:
        """Check that a quote is really in the user's documents, and get its citation. Use it before quoting.

        Spacing, quotation marks and hyphenation may differ, but no word, digit or sign. Where it is not
        found, the answer has the nearest passage and the first difference: correct the quote, or drop it.
        """
        check = self._library.check_quote(quote, **filters)
        if check.place:
            return _answer({"found": True} | _place(check.place))
        nearest = check.nearest and _place(check.nearest)
        return _answer({"found": False} | _present(note=check.note, nearest=nearest))

    def list_documents(
        self,
        contains: Annotated[str, Field(description="Only files with this in their path, in any case.")] = "",
        where: Annotated[dict[str, Any] | None, Field(description="As for search.")] = None,
        offset: Annotated[int, Field(ge=0, description="For the next page, the last one's next_offset.")] = 0,
        limit: Annotated[int, Field(ge=1, le=200, description="How many documents.")] = 50,
    ) -> str:
        """List the documents that can be searched, to see what there is or to find a file's exact name.

        One with a problem could not be read, wholly or in part, so search may miss what it says.
        """
        wanted = contains.casefold()
        matching = [each for each in self._library.documents(where) if wanted in each.file.casefold()]
        end = offset + limit
        page = {"total": len(matching), "documents": [self._listed(each) for each in matching[offset:end]]}
        return _answer(page | _present(next_offset=end < len(matching) and end))

    def _size(self, chunk: Chunk) -> int:
        """A table's own count leaves out its markup, which the model is given."""
        return self._library.pack([chunk], sys.maxsize).tokens if chunk.table else chunk.tokens

    def _listed(self, document: Summary) -> dict[str, Any]:
        line = {"file": document.file, "source": document.source, "passages": document.chunk_count}
        if document.status != "ok":
            line["problem"] = f"{document.status}: {self._library.document(document.doc_id).cause}"
        return line


def _fitting(chunks: Sequence[Chunk], at: int, budget: int, size: Callable[[Chunk], int]) -> tuple[int, int]:
    """The slice that grows from `at`, a chunk on each side in turn, until neither side's next one fits."""
    start, end, left = at, at + 1, budget - size(chunks[at])
    while True:
        before = (start, end)
        if end < len(chunks) and size(chunks[end]) <= left:
            left -= size(chunks[end])
            end += 1
        if start > 0 and size(chunks[start - 1]) <= left:
            start -= 1
            left -= size(chunks[start])
        if (start, end) == before:
            return before


def _hit(hit: Hit) -> dict[str, Any]:
    return _passage(hit.chunk) | _present(
        author=hit.chunk.author,
        meta=hit.chunk.meta,
        stale=hit.stale,
        also_in=list(map(cite, hit.copies[:_COPIES_CITED])),
        more_places=len(hit.copies[_COPIES_CITED:]),
    )


def _place(place: Place) -> dict[str, Any]:
    cited = {"id": place.chunk.id, "citation": place.citation, "text": place.text}
    return cited | _present(stale=place.stale)


def _passage(chunk: Chunk) -> dict[str, Any]:
    return {"id": chunk.id, "citation": cite(chunk), "text": chunk.text} | _present(table_id=chunk.table_id)


def _present(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def _answer(record: dict[str, Any]) -> str:
    return json.dumps(record, ensure_ascii=False, separators=(",", ":"))
