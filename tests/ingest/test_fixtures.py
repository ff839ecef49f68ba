import subprocess
import sys
from pathlib import Path

from chunkwright.ingest import read_document
from chunkwright.model.options import ReadOptions

ROOT = Path(__file__).parents[2]


def test_the_fixtures_are_what_their_script_makes(tmp_path):
    subprocess.run([sys.executable, "-m", "scripts.fixtures", tmp_path], cwd=ROOT, check=True)

    # Read, since the bytes also depend on the versions of the libraries that write them.
    def documents(folder):
        paths = set(folder.glob("[!.]*")) - {folder / "questions.jsonl"}
        return {path.name: read_document(path, ReadOptions()) for path in paths}

    assert documents(tmp_path) == documents(ROOT / "fixtures")
