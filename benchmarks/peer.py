"""`peer.py NAME OUT FOLDER` writes one peer's Markdown. It runs in the peers' own environment."""

import sys
from pathlib import Path


def liteparse():
    from liteparse import LiteParse

    parser = LiteParse(ocr_enabled=False, output_format="markdown", image_mode="off", quiet=True)
    return lambda path: parser.parse(path).text


def pdf_inspector():
    from pdf_inspector import process_pdf

    return lambda path: process_pdf(path).markdown or ""


def pymupdf4llm():
    from pymupdf4llm import to_markdown

    return lambda path: to_markdown(path, use_ocr=False, header=False, footer=False)


PEERS = {"liteparse": liteparse, "pdf-inspector": pdf_inspector, "pymupdf4llm": pymupdf4llm}


def main(name, out, folder):
    convert = PEERS[name]()
    for path in sorted(Path(folder).rglob("*.pdf")):
        output = (Path(out) / path.relative_to(folder)).with_suffix(".md")
        output.parent.mkdir(parents=True, exist_ok=True)
        try:
            output.write_text(convert(str(path)), encoding="utf-8", errors="replace")
        except Exception as error:  # it shows in the count of files written
            print(f"{path}: {error}", file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
