"""Ingests that are killed at random moments, over a folder that keeps changing."""

import os
import random
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from itertools import count

import psutil

from benchmarks.small_files import write_small
from benchmarks.trials import Trial, command, held

BLOWS = ("SIGKILL of the command", "SIGINT", "SIGKILL of a worker")
SUFFIXES = (".pdf", ".pdf", ".docx", ".html", ".csv", ".md", ".txt")
FILES = 40
EDITS_A_ROUND = 12
HANG_SECONDS = 300


class Folder:
    def __init__(self, path, dice):
        self._path, self._dice, self._numbers = path, dice, count()
        for _ in range(FILES):
            write_small(self._new(dice.choice(SUFFIXES)), dice)

    def edit(self):
        dice = self._dice
        for _ in range(EDITS_A_ROUND):
            files = sorted(self._path.rglob("*.*"))
            file, change = dice.choice(files), dice.choice(["edit", "edit", "move", "copy", "add", "delete"])
            if change == "edit":
                write_small(file, dice)
            elif change == "move":
                file.rename(self._new(file.suffix))
            elif len(files) > FILES * (0.9 if change == "delete" else 1.1):
                file.unlink()
            elif change == "copy":
                shutil.copyfile(file, self._new(file.suffix))
            else:
                write_small(self._new(dice.choice(SUFFIXES)), dice)

    def _new(self, suffix):
        path = self._path / self._dice.choice("abc") / f"{next(self._numbers)}{suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


def check_kills(scratch, kills, seed, server, model):
    dice, trial, path = random.Random(seed), Trial(), scratch / "edited"
    folder, store = Folder(path, dice), server or scratch / "killed.db"
    vectors = ["--model", model] if model else ["--no-vectors", "--tokenizer", "chars"]
    ingest = ["ingest", path, "--jobs", 2, "--max-tokens", 200, *vectors]
    # A shell starts a background job with SIGINT ignored, and its children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    started = time.monotonic()
    subprocess.run(command(*ingest, store=scratch / "timed.db"), capture_output=True, check=True)
    span, created, landed = time.monotonic() - started, False, 0
    while landed < kills:
        folder.edit()
        blow, moment = dice.choice(BLOWS), dice.random() * span
        if _strike(command(*ingest, store=store), blow, moment, trial):
            landed += 1
            trial.counts[blow] += 1
        else:
            span = (span + moment) / 2
            trial.counts["Runs that ended before their kill"] += 1
        created = _check_store(store, server is None, created, trial)

    for place in (store, scratch / "undisturbed.db"):
        result = _run(command(*ingest, store=place))
        trial.expect_none("Failed runs", [result.stderr] * (result.returncode != 0))
    _check_store(store, server is None, True, trial)
    ours, theirs = _state(store), _state(scratch / "undisturbed.db")
    differing = [file for file in sorted(ours | theirs) if ours.get(file) != theirs.get(file)]
    trial.counts["Files compared"] = len(theirs)
    trial.expect_none("Files unlike an undisturbed run's", differing)
    return trial


def _strike(ingest, blow, moment, trial):
    """Whether the blow landed."""
    with tempfile.TemporaryFile("w+", errors="replace") as messages:
        process = psutil.Popen(ingest, stdout=messages, stderr=messages, start_new_session=True)
        time.sleep(moment)
        offspring, landed = [], False
        while not landed and process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                offspring = process.children(recursive=True)
                landed = _deal(blow, process, offspring)
            time.sleep(0.01)
        _, hung = psutil.wait_procs([process], HANG_SECONDS)
        orphans = _survivors(offspring)
        for each in (*hung, *orphans):
            each.kill()
        messages.seek(0)
        said = messages.read()
    trial.expect_none("Hangs", [f"{blow} at {moment:.2f} s"] * len(hung))
    trial.expect_none("Processes left behind", orphans)
    if (
        blow == "SIGINT"
        and "KeyboardInterrupt" in said
        and ", in main\n" not in said
        and "ignored" not in said
    ):
        trial.counts["Interrupts that Python reported, before our main() began"] += 1
    else:
        trial.expect_none("Tracebacks", [said] * ("Traceback" in said))
    must_succeed = blow == "SIGKILL of a worker" or not landed
    trial.expect_none("Failed runs", [said] * (must_succeed and process.returncode != 0))
    return landed


def _deal(blow, process, offspring):
    if blow != "SIGKILL of a worker":
        os.kill(process.pid, signal.SIGINT if blow == "SIGINT" else signal.SIGKILL)
        return True
    workers = [child for child in offspring if "pool.serving" in " ".join(child.cmdline())]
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
    status = _run(command("status", store=store))
    if not created and status.returncode == 2:
        return False
    search = _run(command("search", "river", "--mode", "keyword", store=store))
    faults = [result.stderr for result in (status, search) if result.returncode]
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


def _run(arguments):
    return subprocess.run(arguments, capture_output=True, errors="replace", timeout=HANG_SECONDS)
