"""Peak memory on a long sheet: python -m benchmarks.sheets [ROWS]. Exits 1 over the limit."""

import csv
import sys
import tempfile
from pathlib import Path

import xlsxwriter

from benchmarks.measuring import measure, ours, print_table

LIMIT_MEGABYTES = 500
HEADER = ["Order", "客户", "City", "Product", "Quantity", "Amount", "Rate", "Date"]
FORMATS = ["General"] * 5 + ["#,##0.00", "0.0%", "yyyy-mm-dd"]


def lines(count):
    yield HEADER
    for n in range(count):
        names = [f"SO-{n:07}", f"示例客户{n % 9973}", f"Town {n % 311}", f"Part {n % 4001}"]
        yield [*names, n % 97, n * 37 % 999_983 / 100, n % 173 / 1000, 44_000 + n % 1500]


def write_files(folder, count):
    with (folder / "long.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(lines(count))
    # A child's peak starts from its parent's size, so this process must stay small.
    with xlsxwriter.Workbook(folder / "long.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet("Orders")
        for column, code in enumerate(FORMATS):
            sheet.set_column(column, column, 14, book.add_format({"num_format": code}))
        for row, line in enumerate(lines(count)):
            sheet.write_row(row, 0, line)
    return folder / "long.xlsx", folder / "long.csv"


def main(count=200_000):
    with tempfile.TemporaryDirectory() as name:
        folder, peaks = Path(name), {}
        for file in write_files(folder, count):
            store = folder / f"{file.name}.db"
            commands = [["convert", "--out", folder], ["chunk"], ["ingest", "--no-vectors", "--store", store]]
            peaks[file.suffix] = [round(measure(ours(*command, file)).megabytes) for command in commands]
    header = ["Peak MB", "convert", "chunk", "ingest --no-vectors"]
    print_table(header, [[suffix, *own] for suffix, own in peaks.items()])
    return int(max(map(max, peaks.values())) > LIMIT_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
