"""Each part must import with the plain install and its own extra alone."""

import subprocess
import sys

import pytest

EXTRAS = {
    "docs": {"markdown", "mkdocs", "material", "watchfiles"},
    "fix": {"anthropic"},
    "serve": {"jinja2", "starlette", "uvicorn"},
    "tools": {"prompt_toolkit", "pygls", "lsprotocol", "watchfiles"},
}


@pytest.mark.parametrize(
    ("extra", "code"),
    [
        ("", "import rulewright.api; from rulewright.cli.main import main; main(['--help'])"),
        ("serve", "import rulewright.workbench.app, rulewright.fixes.claude"),
        ("tools", "import rulewright.lsp.server, rulewright.cli.table.terminal"),
        ("docs", "import rulewright.publish.rulebook, rulewright.publish.manual"),
    ],
)
def test_a_part_needs_no_other_extra(extra, code):
    absent = set().union(*EXTRAS.values()) - EXTRAS.get(extra, set())
    script = f"import sys; sys.modules.update(dict.fromkeys({sorted(absent)})); {code}"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
