"""The command `crawl`."""

from functools import partial
from typing import Any

import click

import chunkwright
from chunkwright.app import options
from chunkwright.app.progress import watching
from chunkwright.app.running import finish, open_library
from chunkwright.app.syncing import dry_run, finish_plan, follow, globs, syncing
from chunkwright.app.terminal import counted, one_line, say

BROKEN_SHOWN = 20

_limits: options.Decorator[Any] = options.group(
    options.flag(
        "--rate", type=float, metavar="N", help="Requests a second to a host (default: 2). 0 lifts it."
    ),
    options.flag("--max-depth", type=int, metavar="N", help="Links from a start page (default: 30)."),
    options.flag("--max-pages", type=int, metavar="N", help="URLs in one crawl (default: 50000)."),
    options.flag("--max-size", type=float, metavar="MB", help="Of one download, unpacked (default: 50)."),
    options.flag("--fetch-timeout", type=float, metavar="SECONDS", help="For one download (default: 120)."),
)


@click.command()
@click.argument("urls", nargs=-1, required=True, metavar="URL...")
@options.flag(
    "--domain",
    "domains",
    type=options.CommaSeparated(),
    multiple=True,
    metavar="NAME",
    help="Also follow links to this domain and its subdomains.",
)
@globs("--include", "Store only URLs whose paths match, as in .gitignore.")
@globs("--exclude", "Request no URL whose path matches.")
@_limits
@options.flag("--site-ca-file", metavar="FILE", help="Certificates that the sites' are checked against.")
@options.flag("--data", metavar="DIR", help="For the crawl's state (default: the store's name, with -data).")
@dry_run
@options.flag("--watch", is_flag=True, help="Keep going, and crawl again and again.")
@options.flag(
    "--interval", type=float, default=3600, metavar="SECONDS", help="Between crawls (default: 3600)."
)
# No variable or config file sets this one: there it is meant for `ingest`.
@click.option("--broker", hidden=True)
@syncing
@options.chunking
@options.reading
@options.store
@options.config
def crawl(
    urls: tuple[str, ...], no_vectors: bool, watch: bool, interval: float, broker: str | None, **flags: Any
) -> None:
    """Put a site's pages and attachments into a store. A second run syncs, or resumes."""
    if broker:
        raise chunkwright.UsageError(
            "--broker does not apply to crawl: what is fetched is only on this machine, so it is read here."
        )
    flags["vectors"] = not no_vectors
    with open_library(flags) as library:
        given = {name: value for name, value in flags.items() if value is not None}
        if watch:
            follow("Crawling", partial(library.watch_sites, *urls, interval=interval, **given))
        with watching("Crawling", bars=not flags["dry_run"]) as observer:
            report = library.crawl(*urls, observer=observer, **given)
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
