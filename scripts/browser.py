"""The system's Chromium, kept off the network, for the page's tests and its picture."""

import shutil

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


def launch_chromium(playwright):
    return playwright.chromium.launch(executable_path=shutil.which("chromium") or "chromium", args=QUIET)
