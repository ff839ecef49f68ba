"""Programs and data that the tests install once, into a cache outside the checkout."""

import os
import shutil
import subprocess
from pathlib import Path

from filelock import FileLock


class MissingTool(Exception):
    pass


def is_root():
    return hasattr(os, "geteuid") and os.geteuid() == 0


def cache_folder():
    # Under root the server runs as `nobody`, who cannot enter root's home.
    home = (
        Path("/var/cache") if is_root() else Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    )
    folder = Path(os.environ.get("CHUNKWRIGHT_TEST_CACHE") or home / "chunkwright-tests").absolute()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def install_once(name, install):
    """Call `install(folder)` unless an earlier call ran to its end."""
    folder = cache_folder() / name
    with FileLock(f"{folder}.lock"):
        if not (folder / ".installed").exists():
            shutil.rmtree(folder, ignore_errors=True)
            install(folder)
            (folder / ".installed").touch()
    return folder


def conda_package(name, version, *others):
    def install(folder):
        if not shutil.which("micromamba"):
            raise MissingTool(f"micromamba is needed to install {name}")
        run("micromamba", "create", "-y", "-p", folder, "-c", "conda-forge", f"{name}={version}", *others)

    return install_once(f"{name}-{version}", install)


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout
