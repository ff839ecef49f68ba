"""Checks, and how whatever a trial raises becomes one."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Literal

from chunkwright.model.errors import ChunkwrightError

Verdict = Literal["ok", "failed", "absent", "skipped"]


@dataclass(frozen=True, slots=True)
class Check:
    """One line of `doctor`. What is `absent` is optional, and no failure."""

    name: str
    status: Verdict
    detail: str
    remedy: str = ""


@dataclass(frozen=True, slots=True)
class Checkup:
    """All of `doctor`'s checks. It is `ok` where none failed."""

    checks: tuple[Check, ...]

    @property
    def ok(self) -> bool:
        return all(check.status != "failed" for check in self.checks)

    def to_json(self) -> dict[str, object]:
        return {"ok": self.ok, "checks": list(map(asdict, self.checks))}


class Finding(ChunkwrightError):
    """A trial's own account of why it did not pass."""

    def __init__(self, detail: str, remedy: str = "", status: Verdict = "failed") -> None:
        super().__init__(detail)
        self.remedy, self.status = remedy, status


def expect(holds: bool, fault: str) -> None:
    if not holds:
        raise Finding(fault)


def checked(name: str, trial: Callable[[], str], remedy: str) -> Check:
    """`trial` says what it saw to work. `remedy` is for a failure that names none."""
    try:
        return Check(name, "ok", trial())
    except Finding as finding:
        return Check(name, finding.status, str(finding), finding.remedy or remedy)
    except ChunkwrightError as error:
        return Check(name, "failed", str(error), remedy)
    except Exception as error:  # a broken part can raise anything, and the other checks must still run
        return Check(name, "failed", f"{type(error).__name__}: {error}", remedy)
