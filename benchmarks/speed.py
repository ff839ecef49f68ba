"""Times `convert --jobs 1 --ocr off` beside other parsers, each as one process over all the PDFs."""

import argparse
import shutil
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

import pypdfium2 as pdfium

from benchmarks import peer
from benchmarks.measuring import best_of, compile_ours, measure, ours, print_table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="folders of PDFs")
    parser.add_argument("--peers", nargs="*", choices=peer.PEERS, default=list(peer.PEERS))
    parser.add_argument("--environment", type=Path, default=Path(".cache/peers"), help="the peers' venv")
    parser.add_argument("--rounds", type=int, default=3, help="the quickest counts")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep Markdown as DIR/PARSER/FOLDER/NAME.md")
    arguments = parser.parse_args()
    python = arguments.environment / "bin" / "python"
    if arguments.peers and not python.exists():
        parser.error(f"there is no {python}: run `make peers`")

    with tempfile.TemporaryDirectory() as scratch:
        inputs, out = Path(scratch, "in"), Path(scratch, "out")
        files = gather(arguments.folders, inputs)
        if not (pages := sum(map(page_count, files))):
            parser.error("those folders hold no readable PDF")
        commands = {"chunkwright": ours("convert", inputs, "--out", out / "chunkwright", "--jobs", 1)}
        commands |= {name: [python, peer.__file__, name, out / name, inputs] for name in arguments.peers}
        compile_ours()
        costs = best_of(arguments.rounds, [partial(measure, command) for command in commands.values()])
        print(f"{len(files)} files, {pages} pages, start-up included, best of {arguments.rounds}\n")
        header = [
            "Parser",
            "Files written",
            "Seconds",
            "ms a page",
            "CPU ms a page",
            "MB",
            "Our time / theirs",
        ]
        rows = [
            [
                name,
                len(list((out / name).rglob("*.md"))),
                f"{cost.seconds:.2f}",
                f"{1000 * cost.seconds / pages:.1f}",
                f"{1000 * cost.cpu_seconds / pages:.1f}",
                f"{cost.megabytes:.0f}",
                f"{costs[0].seconds / cost.seconds:.2f}",
            ]
            for name, cost in zip(commands, costs, strict=True)
        ]
        print_table(header, rows)
        if arguments.keep:
            shutil.copytree(out, arguments.keep, dirs_exist_ok=True)


def gather(folders, inputs):
    """Links to the PDFs alone, in one tree, so that every parser is given the same files."""
    links = []
    for place, folder in enumerate(folder.resolve() for folder in folders):
        name = f"{folder.name}-{place}" if (inputs / folder.name).exists() else folder.name
        for path in sorted(folder.rglob("[!.]*.[pP][dD][fF]")):
            links.append((inputs / name / path.relative_to(folder)).with_suffix(".pdf"))
            links[-1].parent.mkdir(parents=True, exist_ok=True)
            links[-1].symlink_to(path)
    return links


def page_count(path):
    try:
        with closing(pdfium.PdfDocument(path)) as document:
            return len(document)
    except pdfium.PdfiumError:
        return 0


if __name__ == "__main__":
    main()
