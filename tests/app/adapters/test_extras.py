import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("extra", "package", "use", "exit_code"),
    [
        ("langchain", "langchain_core", "import chunkwright.langchain", 1),
        ("llamaindex", "llama_index", "import chunkwright.llamaindex", 1),
        ("mcp", "mcp", "from chunkwright.app.cli import program; program(['mcp'])", 2),
    ],
)
def test_a_missing_extra_says_how_to_install_it(extra, package, use, exit_code):
    script = f"import sys; sys.modules[{package!r}] = None; {use}"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == exit_code
    assert f"pip install 'chunkwright[{extra}]'" in result.stderr.splitlines()[-1]
