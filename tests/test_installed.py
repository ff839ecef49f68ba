"""The main job, from a copy installed outside the checkout. Only the dependencies are borrowed."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*command, cwd):
    result = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """What a commit of the working tree would hold."""
    copy = tmp_path_factory.mktemp("repository")
    shutil.copytree(ROOT / "chunkwright", copy / "chunkwright")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-verify", "-m", "Copy"]):
        run(*git, *arguments, cwd=copy)
    return copy


def built_wheel(repository):
    run(sys.executable, "-m", "build", "--no-isolation", cwd=repository)
    return next((repository / "dist").glob("*.whl"))


def git_url(repository):
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("package", [built_wheel, git_url])
def test_the_main_job_runs_when_installed(package, repository, tmp_path, monkeypatch):
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    python, command = home / "bin" / "python", home / "bin" / "chunkwright"
    # A folder named in a .pth file has its own .pth files ignored, and so the editable install.
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(home)}))
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    absent = dict.fromkeys(["torch", "transformers", "sentence_transformers", "sklearn", "onnx"])
    (site / "plain.pth").write_text(f"import sys; sys.modules.update({absent})")  # as in a plain install
    monkeypatch.setenv("CHUNKWRIGHT_CACHE", str(tmp_path / "cache"))
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed", "--no-cache-dir"]
    run(python, "-m", "pip", "install", *offline, package(repository), cwd=tmp_path)
    assert run(python, "-c", "import chunkwright as c; print(c.__file__)", cwd=tmp_path).startswith(str(site))
    assert (site / "chunkwright" / "py.typed").exists()

    for name in ("judgment.pdf", "contract.docx"):
        shutil.copy(ROOT / "fixtures" / name, tmp_path)
    run(command, "ingest", "judgment.pdf", "contract.docx", "--jobs", 2, cwd=tmp_path)
    hit = json.loads(run(command, "search", "医疗费是多少", "-k", 1, "--json", cwd=tmp_path))
    assert (hit["file"], hit["kind"], hit["pages"]) == ("judgment.pdf", "table", [6])
    assert hit["why"]["vector_rank"]
