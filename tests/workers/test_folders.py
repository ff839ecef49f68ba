import subprocess
import sys
from pathlib import Path

import psutil

from chunkwright.workers.folders import temporary_folder
from tests.files import zipped


def killed_once_it_speaks(program):
    """What it said. Its guards have ended by then."""
    with subprocess.Popen(
        [sys.executable, "-c", program], stdin=-1, stdout=-1, stderr=-1, text=True
    ) as process:
        said, guards = process.stdout.readline().strip(), psutil.Process(process.pid).children()
        assert Path(said).is_dir(), process.communicate()
        process.kill()
    psutil.wait_procs(guards, 2)
    return said


def test_a_temporary_folder_ends_with_its_block_or_with_a_killed_process():
    with temporary_folder() as folder:
        Path(folder, "page").touch()
    assert not Path(folder).exists()
    program = (
        "from chunkwright.workers.folders import temporary_folder\n"
        "with temporary_folder() as folder: input(folder + '\\n')"
    )
    assert not Path(killed_once_it_speaks(program)).exists()


def test_a_killed_process_leaves_no_unpacked_files(tmp_path):
    (archive := tmp_path / "a.zip").write_bytes(zipped({"pay.txt": "Private."}))
    program = (
        "from pathlib import Path; from chunkwright.ingest import ReadOptions, read_document, unpacking\n"
        f"with unpacking.scratch() as new_nest: at = new_nest(Path({str(archive)!r}));"
        " unpacking.unpacked(read_document(at.outermost, ReadOptions()), at); input(f'{at.nest.parent}\\n')"
    )
    assert not Path(killed_once_it_speaks(program)).exists()
