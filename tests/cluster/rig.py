"""Real workers and submitters, as processes, and files that hold or kill them on cue."""

import json
import os
import re
import shutil
import subprocess
import sys
import time

import urllib3
from prometheus_client.parser import text_string_to_metric_families

from chunkwright.cluster.broker import Broker
from chunkwright.cluster.tasks import Task, store_name

PATIENCE = 180
# A .cue file is read by running it, in a parser process of the worker.
READER = """
import os, time
from pathlib import Path
from chunkwright.model.blocks import Block
from chunkwright.model.document import Document

CUES = Path(__file__).parent

def enter(name):
    with (CUES / name).open("a") as file:
        print(os.getppid(), file=file)
    return len((CUES / name).read_text().split())

def hold_until(name):
    while not (CUES / name).exists():
        time.sleep(0.05)

def read(path, options, share):
    exec(path.read_text())
    return Document("cue", "", (Block("paragraph", "Read at last."),), characters_read=10)
"""
SLOW_TESSERACT = """#!/bin/sh
case "$1" in --*) ;; *) echo >> "{cues}/scanning"; until [ -e "{cues}/scan" ]; do sleep 0.1; done ;; esac
exec "{tesseract}" "$@"
"""


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


class Command(subprocess.Popen):
    def __init__(self, arguments, environment, log):
        self._log = log
        with log.open("wb") as output:
            command = [sys.executable, "-m", "chunkwright", *map(str, arguments)]
            super().__init__(command, env=environment, stdout=output, stderr=output)

    @property
    def said(self):
        return self._log.read_text()

    def says(self, pattern):
        eventually(lambda: self.poll() is not None or re.search(pattern, self.said))
        match = re.search(pattern, self.said)
        assert match, self.said
        return match

    def ends(self, code):
        assert self.wait(PATIENCE) == code, self.said
        return self.said

    def metrics(self):
        """Values by name and label values, as in `chunkwright_backlog dead`."""
        port = self.says(r"Metrics are on 127\.0\.0\.1, port (\d+)")[1]
        page = urllib3.request("GET", f"http://127.0.0.1:{port}/metrics", timeout=PATIENCE).data.decode()
        return {
            " ".join([name, *(labels[key] for key in sorted(labels.keys() - {"store"}))]): value
            for family in text_string_to_metric_families(page)
            for name, labels, value, *_ in family.samples
        }


class Rig:
    def __init__(self, folder, broker_url, store):
        self.store, self.files, self.cues = store, folder / "files", folder / "cues"
        self.broker = Broker(broker_url, store_name([store], None), print)
        self.commands = []
        self.files.mkdir()
        (plugin := self.cues / "cue-1.dist-info").mkdir(parents=True)
        (plugin / "METADATA").write_text("Name: cue\nVersion: 1\n")
        (plugin / "entry_points.txt").write_text("[chunkwright.readers]\ncue = cue:read\n")
        (self.cues / "cue.py").write_text(READER)
        self._environment = os.environ | {
            "CHUNKWRIGHT_BROKER": broker_url,
            "CHUNKWRIGHT_STORE": store,
            "PYTHONPATH": str(self.cues),
            "PATH": f"{self.cues}{os.pathsep}{os.environ['PATH']}",
        }

    def run(self, *arguments):
        self.commands.append(Command(arguments, self._environment, self.cues / f"{len(self.commands)}.log"))
        return self.commands[-1]

    def worker(self, *flags):
        return self.run("worker", "--jobs", 1, "--mount", self.files.parent, *flags)

    def ingest(self, *flags):
        return self.run("ingest", self.files, "--tokenizer", "chars", *flags)

    def hold_scans(self):
        """Until the cue `scan`."""
        script = self.cues / "tesseract"
        script.write_text(SLOW_TESSERACT.format(cues=self.cues, tesseract=shutil.which("tesseract")))
        script.chmod(0o755)

    def cue(self, name):
        (self.cues / name).touch()

    def entered(self, name):
        """The worker that read the file, each time that one did."""
        path = self.cues / name
        return list(map(int, path.read_text().split())) if path.exists() else []

    def queued(self, queue):
        """Each task that waits there, and whether the broker has delivered it before."""
        with self.broker.channel() as channel:
            messages = list(iter(lambda: channel.basic_get(self.broker.queues[queue].name), None))
        return [(Task.decode(json.loads(m.body)[0][0]), m.delivery_info["redelivered"]) for m in messages]

    def backlog(self, queue):
        with self.broker.channel() as channel:
            return self.broker.count(channel, queue)[0]

    def close(self):
        self.broker.close()
        for command in self.commands:
            command.kill()
            command.wait()
