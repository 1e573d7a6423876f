"""What every test shares: no outside service, repeatable properties, packs and the command line."""

import os
import shutil
import textwrap

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from rulewright.cli.main import main
from rulewright.packs.manifest import BUNDLE

for variable in [name for name in os.environ if name.startswith("ANTHROPIC_")]:
    del os.environ[variable]

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=50,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture
def make_pack(tmp_path):
    """`make_pack(rules, scenarios, name=..., extends=[...], files={path: text})` gives a folder.

    The texts are dedented, and go to `main.rules` and `scenarios/main.rules`.
    """

    def make(rules="", scenarios="", *, name="mine", extends=(), files=None):
        bases = ", ".join(
            f'"{base}"' for base in ([extends] if isinstance(extends, str) else extends)
        )
        texts = {
            "pack.toml": f'format = 1\nname = "{name}"\nextends = [{bases}]\n',
            "main.rules": rules,
            "scenarios/main.rules": scenarios,
        }
        for relative, text in (texts | (files or {})).items():
            if text:
                path = tmp_path / name / relative
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(textwrap.dedent(text).lstrip("\n"), "utf-8")
        return tmp_path / name

    return make


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """`cli("test", folder)` runs the command in `tmp_path`, and gives click's `Result`."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, input=None):
        words = [str(argument) for argument in arguments]
        return CliRunner().invoke(main, words, input=input, catch_exceptions=False)

    return run


@pytest.fixture
def skirmish(tmp_path):
    """A copy of the small example that has a Morale Check and a WIL score."""
    return shutil.copytree(BUNDLE / "examples" / "skirmish", tmp_path / "skirmish")
