import re
import shutil
import signal
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from chunkwright import Library
from chunkwright.cluster.handler import MOST_CRASHES
from tests.cluster.rig import eventually
from tests.files import QUICK, lettered, stored_texts, write_pdf, write_text, zipped
from tests.servers.embeddings import embedding_server
from tests.servers.relay import Reply

ROOT = Path(__file__).parents[2]


def failures(store):
    with Library(store) as library:
        return {record.file: record.cause for record in library.status().documents if record.status != "ok"}


def retries(worker):
    metrics = worker.metrics()
    return [metrics.get(f"chunkwright_retries_total {reason}", 0) for reason in ("strike", "redelivered")]


def test_a_killed_worker_and_a_restarted_broker_change_no_chunk(rig, rabbitmq, opened, tmp_path):
    for name in ("report.pdf", "contract.docx"):
        shutil.copy(ROOT / "fixtures" / name, rig.files)
    for number in range(12):
        write_text(rig.files / f"{number}.md", f"# Note {number}\n\n" + f"Sluice {number} is shut. " * 40)
    shutil.copy(rig.files / "0.md", rig.files / "twin.md")
    write_text(rig.files / "caf\udce9.txt", "Its name is not UTF-8.")
    write_text(rig.files / "broken.docx", "This is no Word file.")
    write_text(rig.files / "long.cue", "enter('long'); hold_until('go')")

    with embedding_server() as server:
        flags = ("--model", server.model, "--meta", "year:=2024")
        workers = {worker.pid: worker for worker in (rig.worker(*flags[:2]), rig.worker(*flags[:2]))}
        submitter = rig.ingest(*flags)
        [first] = eventually(lambda: rig.entered("long"))
        workers.pop(first).kill()
        [survivor] = workers.values()
        eventually(lambda: survivor.pid in rig.entered("long"))
        crashes, innocent = retries(survivor)
        assert crashes and not innocent
        rabbitmq.kill()
        submitter.says("Waiting for the broker")
        rabbitmq.start()
        eventually(lambda: retries(survivor) != [crashes, 0])
        assert retries(survivor)[0] == crashes
        rig.cue("go")
        said = submitter.ends(1)
        alone = rig.ingest(*flags, "--broker", "", "--jobs", 1, "--store", tmp_path / "alone.db").ends(1)

    def reported(said):
        """A task that ran twice may find its own work done."""
        *problems, summary = re.findall(r"^(?:failed|partial|Files):.*", said, re.MULTILINE)
        files = sum(map(int, re.findall(r"(\d+) (?:added|unchanged|embedded)", summary)))
        return problems, files, summary.partition(".")[2]

    assert reported(said) == reported(alone)
    ours, theirs = opened(rig.store), opened(str(tmp_path / "alone.db"))
    documents = sorted(record.doc_id for record in theirs.records())
    assert sorted(record.doc_id for record in ours.records()) == documents
    assert len(documents) == 18
    for doc_id in documents:
        chunks = theirs.chunks(doc_id)
        assert ours.chunks(doc_id) == chunks
        for ordinal in range(len(chunks)):
            assert np.allclose(
                ours.vectors(doc_id)[ordinal][1], theirs.vectors(doc_id)[ordinal][1], atol=1e-6
            )
    assert list(failures(rig.store)) == ["broken.docx"]
    assert rig.backlog("dead") == 0
    assert survivor.metrics()["chunkwright_stage_seconds_count other embed"] >= 1


def test_poison_is_dead_lettered_and_listed_without_its_neighbour_or_its_submitter(rig):
    write_text(rig.files / "crash.cue", "os.kill(os.getpid(), 9)")
    # Beside the killer it never finishes, so it would share every death if the two were not parted.
    killer = "enter('killer'); hold_until('neighbour'); time.sleep(0.3); os.kill(os.getppid(), 9)"
    neighbour = "time.sleep(1000 if enter('neighbour') == 1 else 2)"
    write_text(rig.files / "killer.cue", killer)
    write_text(rig.files / "neighbour.cue", neighbour)
    submitter = rig.ingest("--no-vectors")
    submitter.says("No worker serves the queue light")
    submitter.send_signal(signal.SIGINT)
    assert "stay so" in submitter.ends(130)
    assert rig.backlog("light") == 3

    for _ in range(MOST_CRASHES):
        rig.worker("--jobs", 3).ends(-signal.SIGKILL)
    worker = rig.worker("--jobs", 3)
    eventually(lambda: {task.file.file for task, _ in rig.queued("dead")} == {"crash.cue", "killer.cue"})
    with Library(rig.store) as library:
        assert eventually(lambda: stored_texts(library)) == [("neighbour.cue", "Read at last.")]
    listed = failures(rig.store)
    assert listed.keys() == {"crash.cue", "killer.cue"}
    assert "ended unexpectedly" in listed["crash.cue"]
    assert "3 workers died" in listed["killer.cue"]
    assert worker.metrics()["chunkwright_failures_total other poison"] >= 1

    assert "2 hung or crashed" in rig.ingest("--no-vectors").ends(1)
    assert len(rig.entered("killer")) == MOST_CRASHES


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")
def test_scans_hold_up_no_other_file_and_a_deploy_is_not_held_against_them(rig):
    rig.hold_scans()
    for word in ("weir", "lock"):
        page = Image.new("L", (1000, 700), 255)
        page.paste(lettered(f"The {word} is closed for repairs", "until the end of the month."))
        page.save(rig.files / f"{word}.pdf", resolution=200)
    worker = rig.worker()
    submitter = rig.ingest("--no-vectors")
    eventually(lambda: (rig.cues / "scanning").exists() and rig.backlog("ocr") == 1)

    write_text(rig.files / "later" / "note.txt", "Text goes first.")
    write_pdf(rig.files / "later" / "typed.pdf", "So does a typed page.")
    assert "2 added" in rig.run("ingest", rig.files / "later", "--no-vectors").ends(0)
    metrics = worker.metrics()
    assert metrics["chunkwright_backlog ocr"] == metrics["chunkwright_queue_workers ocr"] == 1
    assert metrics["chunkwright_files_total text ok"] == metrics["chunkwright_files_total pdf ok"] == 1
    assert metrics["chunkwright_stage_seconds_count pdf parse"] == 3
    assert metrics["chunkwright_stage_seconds_sum text write"] > 0
    alerted = set(re.findall(r"chunkwright_\w+", (ROOT / "deploy" / "alerts.yml").read_text()))
    assert {"chunkwright_backlog"} <= alerted <= {key.split()[0] for key in metrics}

    worker.terminate()
    assert "Connection to broker lost" not in worker.ends(0)
    submitter.says("No worker serves the queue ocr")
    assert [(task.crashes, redelivered) for task, redelivered in rig.queued("ocr")] == [(0, False)] * 2
    rig.cue("scan")
    rig.worker("--queues", "ocr", "--jobs", 2)
    assert "2 added" in submitter.ends(0)
    with Library(rig.store) as library:
        assert "The weir is closed" in dict(stored_texts(library))["weir.pdf"]


def test_a_worker_has_its_own_store_address_mounts_and_password(rig, start_relay, index_name, tmp_path):
    write_pdf(rig.files / "locked.pdf", "For members only.", password="sesame")
    write_text(rig.files / "note.txt", "As the submitter has it.")
    write_text(rig.files / "away.txt", "Stored before.")
    with Library(rig.store) as library:
        # As part of a wider folder it becomes another document, which must keep its fields.
        library.ingest(write_text(rig.files / "sub" / "old.txt", "Old."), meta={"team": "locks"}, **QUICK)
        library.ingest(rig.files / "away.txt", **QUICK)
    write_text(rig.files / "sub" / "old.txt", "Edited.")
    write_text(rig.files / "away.txt", "Edited where no worker can see.")
    mount = shutil.copytree(rig.files, tmp_path / "mount", ignore=shutil.ignore_patterns("away.txt"))
    write_text(mount / "note.txt", "As the worker has it.")
    relay = start_relay("opensearch")
    own = ("--store", f"{relay.url}/{index_name}", "--mount", f"{rig.files}={mount}", "--password", "sesame")
    worker = rig.worker(*own)
    worker.says("Serving")

    relay.intercept = lambda request: Reply(503, {"error": {"reason": "down for repairs"}})
    submitter = rig.ingest("--no-vectors")
    submitter.says("will try again: .* down for repairs")
    eventually(lambda: worker.metrics().get("chunkwright_retries_total unavailable", 0) > MOST_CRASHES)
    relay.intercept = lambda request: None
    assert re.search(f"failed: {rig.files}/away.txt: .* cannot see {mount}/away.txt", submitter.ends(1))
    assert worker.metrics()["chunkwright_failures_total text unseen"] == 1
    assert not failures(rig.store)
    with Library(rig.store) as library:
        assert stored_texts(library) == [
            ("away.txt", "Stored before."),
            ("locked.pdf", "For members only."),
            ("note.txt", "As the worker has it."),
            ("sub/old.txt", "Edited."),
        ]
        records = {record.file: record for record in library.status().documents}
    assert records["note.txt"].path == str(rig.files / "note.txt")
    assert records["sub/old.txt"].meta == {"team": "locks"}
    assert rig.backlog("dead") == 0


def test_the_files_in_a_file_go_with_its_task(rig, tmp_path):
    lettered("The weir is closed for repairs", "until the end of the month.").save(
        scan := tmp_path / "scan.png"
    )
    (box := rig.files / "box.zip").write_bytes(zipped({"a.txt": "Apples.", "scan.png": scan.read_bytes()}))
    rig.worker()
    assert "Files: 3 added." in rig.ingest("--no-vectors").ends(0)
    with Library(rig.store) as library:
        assert "The weir is closed" in dict(stored_texts(library))["box.zip/scan.png"]
        box.write_bytes(zipped({"b.txt": "Bananas."}))
        assert "1 updated, 2 removed, 1 added" in rig.ingest("--no-vectors").ends(0)
        assert stored_texts(library) == [("box.zip/b.txt", "Bananas.")]


def test_an_inner_file_that_kills_its_parser_costs_only_itself(rig):
    (rig.files / "box.zip").write_bytes(zipped({"a.txt": "Apples.", "b.cue": "enter('b'); os._exit(3)"}))
    for _ in range(2):
        assert "box.zip/b.cue: the process reading it ended" in rig.ingest(
            "--no-vectors", "--broker", ""
        ).ends(1)
        assert len(rig.entered("b")) == 2  # it is tried twice, and by no later run
    with Library(rig.store) as library:
        assert stored_texts(library) == [("box.zip/a.txt", "Apples.")]


def test_a_task_for_another_store_is_not_written(rig):
    write_text(rig.files / "note.txt", "For the other index.")
    rig.ingest("--no-vectors")
    [(task, _)] = eventually(lambda: rig.queued("light"))
    stray = write_text(rig.files / "stray.txt", "Misdirected.")
    file = task.file._replace(doc_id="stray", file="stray.txt", path=str(stray))
    rig.broker.send(replace(task, store="other.12345678", file=file))
    rig.worker().says("added: ")
    assert [task.file.file for task, _ in eventually(lambda: rig.queued("dead"))] == ["stray.txt"]
    with Library(rig.store) as library:
        assert [file for file, _ in stored_texts(library)] == ["note.txt"]


def test_a_queued_new_budget_cuts_the_stored_document(rig):
    write_text(rig.files / "once.cue", "enter('read')")
    rig.worker()
    assert "1 added" in rig.ingest("--no-vectors").ends(0)
    assert "1 updated" in rig.ingest("--no-vectors", "--max-tokens", 200).ends(0)
    assert len(rig.entered("read")) == 1
