"""A crawl of a generated site, against an ingest of the same files: python -m benchmarks.crawl [PAGES...]"""

import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

import chunkwright
from benchmarks.measuring import compile_ours, ours, print_table
from tests.servers.site import Server, generate

ROLES = ("command", "fetcher", "worker")


def run(*arguments):
    """Seconds, and for each kind of process its CPU seconds and the peak megabytes of the largest."""
    began, cpu, peaks = time.perf_counter(), {}, Counter()
    command = psutil.Popen(ours(*map(str, arguments), "--no-vectors"), stderr=subprocess.PIPE, text=True)
    while True:
        with suppress(psutil.Error):
            for process in (command, *command.children()):
                line = " ".join(process.cmdline())
                role = "command" if process is command else "fetcher" if "site.process" in line else "worker"
                peaks[role] = max(peaks[role], process.memory_info().rss / 1e6)
                cpu[role, process.pid] = sum(process.cpu_times()[:2])
        with suppress(subprocess.TimeoutExpired):
            said = command.communicate(timeout=0.2)[1]
            break
    seconds = time.perf_counter() - began
    if command.returncode:
        sys.exit(f"{arguments[0]} ended with {command.returncode}:\n{said[-2000:]}")
    spent = {role: sum(used for (own, _), used in cpu.items() if own == role) for role in ROLES}
    return seconds, [f"{spent[role]:.1f} s, {peaks[role]:.0f} MB" if peaks[role] else "" for role in ROLES]


def check(store, site, outside, documents):
    with chunkwright.Library(store) as library:
        stored = Counter(record.file for record in library.documents() if record.chunk_count)
    wanted, asked = Counter(site.url + target for target in documents), Counter(site.asked())
    faults = {
        "not indexed": wanted - stored,
        "wrongly indexed": stored - wanted,
        "not requested exactly once": [target for target in documents if asked[target] != 1],
        "forbidden, and requested": [target for target in asked if "forbidden" in target] + outside.asked(),
    }
    for fault, targets in faults.items():
        if targets:
            sys.exit(f"{len(targets)} {fault}, such as {next(iter(targets))}")


def compare(size, scratch):
    """The site is served from this process, which does nothing else meanwhile."""
    with Server() as site, Server() as outside:
        documents = generate(site, size, outside.url)
        (files := scratch / "files").mkdir()
        for number, (target, suffix) in enumerate(documents.items()):
            (files / f"{number}{suffix}").write_bytes(site.routes[target].body)
        crawl = ("crawl", site.url, "--rate", 0, "--store", scratch / "crawled.db")
        runs = {"ingest": run("ingest", files, "--store", scratch / "ingested.db"), "crawl": run(*crawl)}
        check(scratch / "crawled.db", site, outside, documents)
        runs["second crawl"] = run(*crawl)
    for name, (seconds, costs) in runs.items():
        yield [f"{size:,}", name, f"{seconds:.1f}", f"{seconds / runs['ingest'][0]:.2f}", *costs]


def main():
    compile_ours()
    rows = []
    for size in map(int, sys.argv[1:] or (500, 5000)):
        with tempfile.TemporaryDirectory() as scratch:
            rows += compare(size, Path(scratch))
    print_table(
        ["Pages", "Run", "Seconds", "To ingest", *(f"{role.title()}: CPU, peak" for role in ROLES)], rows
    )
    print("Every allowed page was requested and indexed once, and nothing forbidden was requested.")


if __name__ == "__main__":
    main()
