"""The command `crawl`."""

from functools import partial
from typing import Any

import click

import chunkwright
from chunkwright.app import options
from chunkwright.app.progress import watching
from chunkwright.app.running import finish, open_library
from chunkwright.app.syncing import finish_plan, follow
from chunkwright.app.terminal import counted, one_line, say
from chunkwright.model.options import CRAWL

BROKEN_SHOWN = 20


@click.command()
@click.argument("urls", nargs=-1, required=True, metavar="URL...")
@options.flag("--watch", is_flag=True, help="Keep going, and crawl again and again.")
@options.flag(
    "--interval", type=float, default=3600, metavar="SECONDS", help="Between crawls (default: 3600)."
)
# No variable or config file sets this one: there it is meant for `ingest`.
@click.option("--broker", hidden=True)
@options.model
@options.flags(CRAWL)
@options.store
@options.config
def crawl(urls: tuple[str, ...], watch: bool, interval: float, broker: str | None, **flags: Any) -> None:
    """Put a site's pages and attachments into a store. A second run syncs, or resumes."""
    if broker:
        raise chunkwright.UsageError(
            "--broker does not apply to crawl: what is fetched is only on this machine, so it is read here."
        )
    with open_library(flags) as library:
        if watch:
            follow("Crawling", partial(library.watch_sites, *urls, interval=interval, **flags))
        with watching("Crawling", bars=not flags["dry_run"]) as observer:
            report = library.crawl(*urls, observer=observer, **flags)
    _say_links(report)
    (finish_plan if flags["dry_run"] else finish)(report)


def _say_links(report: "chunkwright.CrawlReport") -> None:
    for link in report.broken[:BROKEN_SHOWN]:
        say(one_line(f"broken link: {link.path}: {link.cause}"))
    if report.broken or report.duplicates:
        broken, duplicates = (
            counted(len(report.broken), "broken link"),
            counted(len(report.duplicates), "duplicate"),
        )
        say(f"Not stored: {broken}, {duplicates}.")
