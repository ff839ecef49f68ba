"""The commands that list documents by their fields, and change those."""

from typing import Any

import click

from chunkwright.app.cli import options
from chunkwright.app.cli.options import open_library
from chunkwright.app.fields import parse_fields
from chunkwright.app.terminal import one_line, print_json, say
from chunkwright.model.search_options import FILTERS
from chunkwright.model.where_syntax import read_where


@click.command()
@options.search_flags({"where": FILTERS["where"]})
@options.as_json
@options.store
@options.config
def documents(where: str | None, as_json: bool, **flags: Any) -> None:
    """List documents, each with its id. With --json, also with its fields."""
    with open_library(flags) as library:
        if as_json:
            view = library.scoped(where) if where is not None and read_where(where) else library
            for record in view.status().documents:
                print_json(record.to_json())
        elif listed := library.documents(where=where):
            for each in listed:
                print(f"{one_line(each.doc_id)}  {each.status:7}  {one_line(each.path)}")
        else:
            say("There are none.")


@click.command("update-meta")
@click.argument("doc_id")
@click.argument("pairs", nargs=-1, required=True, metavar="KEY=VALUE...")
@options.store
@options.config
def update_meta(doc_id: str, pairs: tuple[str, ...], **flags: Any) -> None:
    """Change a document's fields, and print them. KEY:=JSON sets a number or a list; KEY:=null deletes."""
    with open_library(flags) as library:
        print_json(library.update_meta(doc_id, parse_fields(pairs)).fields)
