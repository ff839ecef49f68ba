"""Truncated and bit-flipped files, ingested beside good ones."""

import io
import random
import shutil
import subprocess
import zipfile
from collections import Counter
from pathlib import Path

from benchmarks.small_files import write_small
from benchmarks.trials import Trial, command, held

FIXTURES = Path(__file__).parents[1] / "fixtures"
GENERATED = (".xlsx", ".pptx", ".html", ".csv", ".md", ".png", ".jpg", ".tif")
# How often a kind is drawn, where not 1: a picture that still opens goes through OCR.
WEIGHTS = {".pdf": 3, ".png": 0.2, ".jpg": 0.2, ".tif": 0.2}
FILE_SECONDS = 120


def check_damage(scratch, count, seed):
    dice, folder, trial = random.Random(seed), scratch / "damaged", Trial()
    good = write_originals(folder / "good", dice)
    undisturbed, store = scratch / "good.db", scratch / "damaged.db"
    ingest = ["ingest", folder, "--no-vectors", "--tokenizer", "chars", "--timeout", FILE_SECONDS]
    subprocess.run(command(*ingest, store=undisturbed), capture_output=True, check=True)
    write_damaged(folder, good, count, dice)
    result = subprocess.run(command(*ingest, store=store), capture_output=True, errors="replace")

    (records, chunks), (_, expected) = held(store), held(undisturbed)
    lines = result.stderr.splitlines()
    causes = [f"{record.file}: {record.cause}" for record in records if record.cause]
    trial.counts.update(Counter(f"Files {record.status}" for record in records))
    trial.expect_none("Exit codes other than 0 and 1", {result.returncode} - {0, 1})
    trial.expect_none(
        "Tracebacks or other noise",
        [line for line in lines if not line.startswith(("failed: ", "partial: ", "Files: "))],
    )
    trial.expect_none("Hangs", [cause for cause in causes if ": too slow" in cause])
    trial.expect_none("Unexpected errors", [cause for cause in causes if ": unexpected " in cause])
    trial.expect_none("Crashes", [cause for cause in causes if "ended unexpectedly" in cause])
    names = {path.relative_to(folder).as_posix() for path in folder.rglob("*.*")}
    trial.expect_none("Files with no record", names - {record.file for record in records})
    trial.expect_none("Good files lost", [file for file in expected if chunks.get(file) != expected[file]])
    return trial


def write_originals(folder, dice):
    generated = [write_small(folder / f"small{suffix}", dice) for suffix in GENERATED]
    fixtures = sorted(path for path in FIXTURES.iterdir() if path.suffix != ".jsonl")
    return generated + [Path(shutil.copy(path, folder)) for path in fixtures]


def write_damaged(folder, originals, count, dice):
    weights = [WEIGHTS.get(path.suffix, 1) for path in originals]
    for number, path in enumerate(dice.choices(originals, weights, k=count)):
        inside = zipfile.is_zipfile(path) and dice.random() < 0.7
        content = (_damaged_inside if inside else _damaged)(path.read_bytes(), dice)
        (folder / f"{number:04}-{path.name}").write_bytes(content)


def _damaged(content, dice):
    if dice.random() < 0.3:
        return content[: dice.randrange(len(content))]
    flipped = bytearray(content)
    for _ in range(dice.choice([1, 1, 2, 4, 16])):
        flipped[dice.randrange(len(flipped))] ^= 1 << dice.randrange(8)
    return bytes(flipped)


def _damaged_inside(content, dice):
    """Packed again with true checksums, or hardly any damage would get as far as the reader."""
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(packed, "w") as new:
        names = old.namelist()
        is_body = [any(part in name for part in ("/document.", "sheets/", "slides/")) for name in names]
        (victim,) = dice.choices(names, [10 if body else 1 for body in is_body])
        for name in names:
            part = old.read(name)
            new.writestr(name, _damaged(part, dice) if name == victim else part, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
