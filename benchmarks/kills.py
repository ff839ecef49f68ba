"""Ingests that are killed at random moments, over a folder that keeps changing."""

import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import psutil

import chunkwright
from benchmarks.every_format import QUICK_SUFFIXES, write_any
from benchmarks.trials import Trial, command, held
from chunkwright.model.errors import NoStoreError
from chunkwright.workers.serving import serve

# A run whose worker is killed goes on to its end, and so costs the most.
BLOWS = {"SIGKILL of the command": 6, "SIGINT": 3, "SIGKILL of a worker": 1}
FILES = 20
EDITS_A_ROUND = 6
MOST_WRITES = 3  # a blow that is aimed at a write falls on one of the first few
KILLS_A_COMPARISON = 25
HANG_SECONDS = 300


class Folder:
    def __init__(self, path, dice):
        self._path, self._dice, self._numbers = path, dice, count()
        for _ in range(FILES):
            write_any(self._new(dice.choice(QUICK_SUFFIXES)), dice)

    def edit(self):
        dice = self._dice
        for _ in range(EDITS_A_ROUND):
            files = sorted(self._path.rglob("*.*"))
            file, change = dice.choice(files), dice.choice(["edit", "edit", "move", "copy", "add", "delete"])
            if change == "edit":
                write_any(file, dice)
            elif change == "move":
                file.rename(self._new(file.suffix))
            elif len(files) > FILES * (0.9 if change == "delete" else 1.1):
                file.unlink()
            elif change == "copy":
                shutil.copyfile(file, self._new(file.suffix))
            else:
                write_any(self._new(dice.choice(QUICK_SUFFIXES)), dice)

    def _new(self, suffix):
        path = self._path / self._dice.choice("abc") / f"{next(self._numbers)}{suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


def check_kills(scratch, kills, seed, server, model):
    dice, trial, path = random.Random(seed), Trial(), scratch / "edited"
    folder, store = Folder(path, dice), server or scratch / "killed.db"
    vectors = ["--model", model] if model else ["--no-vectors", "--tokenizer", "chars"]
    ingest = ["ingest", path, "--max-tokens", 200, *vectors]
    # A shell starts a background job with SIGINT ignored, and its children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def finish_and_compare():
        undisturbed = scratch / "undisturbed.db"
        undisturbed.unlink(missing_ok=True)
        for place in (store, undisturbed):
            result = subprocess.run(command(*ingest, store=place), capture_output=True, timeout=HANG_SECONDS)
            trial.expect_none("Failed runs", [result.stderr] * (result.returncode != 0))
        _check_store(store, server is None, True, trial)
        ours, theirs = _state(store), _state(undisturbed)
        differing = [file for file in sorted(ours | theirs) if ours.get(file) != theirs.get(file)]
        trial.counts["Files compared"] += len(theirs)
        trial.expect_none("Files unlike an undisturbed run's", differing)

    span, created, landed = 1.0, False, 0  # a run's seconds at work are learnt on the way
    while landed < kills:
        folder.edit()
        (blow,) = dice.choices(list(BLOWS), list(BLOWS.values()))
        at_a_write = not server and "worker" not in blow and dice.random() < 0.5
        aim = Aim(dice.randint(1, MOST_WRITES), 0) if at_a_write else Aim(0, dice.random() * span)
        run = command(*ingest, "--jobs", dice.choice([1, 1, 2]), store=store)
        has_landed = _strike(run, blow, aim, Path(f"{store}-wal"), trial)
        created = _check_store(store, server is None, created, trial)
        if not at_a_write:
            span *= 1.02 if has_landed else 0.8
        if not has_landed:
            trial.counts["Runs that ended before their kill"] += 1
            continue
        landed += 1
        trial.counts[blow + ", as it wrote" * at_a_write] += 1
        if landed % KILLS_A_COMPARISON == 0 or landed == kills:
            finish_and_compare()
            print(f"{landed} kills, {trial.misses} misses", file=sys.stderr)
    return trial


class Aim(NamedTuple):
    """Counted from when a run is at work, since a blow during Python's start tests little."""

    writes: int
    seconds: float

    def wait(self, process, log):
        writes, size = 0, 0
        while process.poll() is None and (writes < self.writes if self.writes else not process.children()):
            with suppress(FileNotFoundError):
                before, size = size, log.stat().st_size
                writes += size > before
            time.sleep(0.001 if self.writes else 0.05)
        with suppress(psutil.TimeoutExpired):
            process.wait(self.seconds)


def _strike(ingest, blow, aim, log, trial):
    """Whether the blow landed before the run had finished."""
    with tempfile.TemporaryFile("w+", errors="replace") as messages, tempfile.TemporaryDirectory() as own:
        streams, environment = {"stdout": messages, "stderr": messages}, os.environ | {"TMPDIR": own}
        process = psutil.Popen(ingest, **streams, env=environment, start_new_session=True)
        offspring, landed = [], False
        with suppress(psutil.NoSuchProcess):
            aim.wait(process, log)
        while not landed and process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                process.suspend()  # or the write would be over by the time that its workers are listed
                offspring = process.children(recursive=True)
                landed = _deal(blow, process, offspring)
            with suppress(psutil.NoSuchProcess):
                process.resume()
            time.sleep(0.02)
        _, hung = psutil.wait_procs([process], HANG_SECONDS)
        orphans = _survivors(offspring)
        for each in (*hung, *orphans):
            each.kill()
        messages.seek(0)
        said = messages.read()
        trial.expect_none("Temporary files left behind", [f"{blow}: {name}" for name in Path(own).iterdir()])
    trial.expect_none("Hangs", [f"{blow} at {aim}"] * len(hung))
    trial.expect_none("Processes left behind", orphans)
    trial.expect_none("Tracebacks", [said] * ("Traceback" in said))
    of_a_worker = blow == "SIGKILL of a worker"
    trial.expect_none("Failed runs", [said] * ((of_a_worker or not landed) and process.returncode != 0))
    return landed and (of_a_worker or "Files: " not in said)


def _deal(blow, process, offspring):
    if blow != "SIGKILL of a worker":
        os.kill(process.pid, signal.SIGINT if blow == "SIGINT" else signal.SIGKILL)
        return True
    workers = [child for child in offspring if serve.__module__ in " ".join(child.cmdline())]
    if workers:
        workers[0].kill()
    return bool(workers)


def _survivors(processes):
    def lives(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 10
    while (processes := list(filter(lives, processes))) and time.monotonic() < deadline:
        time.sleep(0.05)
    return processes


def _check_store(store, is_file, created, trial):
    """Whether there is a store yet. A first run may be killed before it has made one."""
    faults = []
    try:
        with chunkwright.Library(store) as library:
            library.search("river", mode="keyword")
    except chunkwright.ChunkwrightError as error:
        if not created and isinstance(error, NoStoreError):
            return False
        faults.append(error)
    if is_file:
        with closing(sqlite3.connect(store)) as database:
            faults += [row for row in database.execute("PRAGMA integrity_check") if row != ("ok",)]
    if not faults:
        records, chunks = held(store)
        promised = {r.file: [r.revision] * r.chunk_count for r in records if r.chunk_count}
        found = {file: [chunk["revision"] for chunk in own] for file, own in chunks.items()}
        faults += [
            f"the chunks of {file} are not its record's"
            for file in promised | found
            if promised.get(file) != found.get(file)
        ]
    trial.expect_none("Faults in the store", faults)
    return True


def _state(store):
    records, chunks = held(store)
    return {record.file: (record.status, record.vector_count, chunks.get(record.file)) for record in records}
