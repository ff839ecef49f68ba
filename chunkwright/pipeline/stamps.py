"""A file's size and times, by which a change shows without the file being opened."""

import os
import time

SIDECAR_SUFFIX = ".meta.json"
# A file system's clock moves in ticks, and a second write within one leaves the times as they were.
_TICK, _COARSE_TICK = 0.02, 2.0


def stamp_of(path: str, sidecar: bool = True) -> str:
    """Empty where the file cannot be reached. `sidecar` is False where it is known to have none.

    `cp -p` and `rsync -t` set the modification time, so the inode and its time of change count too.
    """
    try:
        facts = os.stat(path)  # noqa: PTH116 (a Path costs more than the call)
    except OSError:
        return ""
    stamp = f"{facts.st_size}:{facts.st_mtime_ns}:{facts.st_ctime_ns}:{facts.st_ino}"
    if sidecar and os.path.lexists(path + SIDECAR_SUFFIX):
        return f"{stamp}+{stamp_of(path + SIDECAR_SUFFIX, sidecar=False)}"
    return stamp


def outlast_tick(stamp: str) -> None:
    """Wait until any further write would change the stamp."""
    for part in filter(None, stamp.split("+")):
        moments = [int(time_ns) / 1e9 for time_ns in part.split(":")[1:3]]
        tick = _COARSE_TICK if all(moment.is_integer() for moment in moments) else _TICK
        for moment in moments:
            if abs(age := time.time() - moment) < tick:
                time.sleep(tick - age)
