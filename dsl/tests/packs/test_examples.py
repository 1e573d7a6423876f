import re
import shutil
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"
PACKS = sorted(manifest.parent for manifest in EXAMPLES.rglob("pack.toml"))


@pytest.mark.parametrize("pack", PACKS, ids=lambda pack: pack.name)
def test_example_passes(cli, pack):
    """pf2e has too many scenarios to rerun for each example, so `make examples` does that."""
    sampled = '"pf2e' in (pack / "pack.toml").read_text()
    for arguments in [[pack / "scenarios"], [pack, "--shard", "1/20"]] if sampled else [[pack]]:
        result = cli("test", *arguments, "--brief", "--jobs", 1)
        assert result.exit_code == 0, result.output


def test_the_sample_workflow_runs(cli, tmp_path):
    shutil.copytree(EXAMPLES / "first-pack", tmp_path, dirs_exist_ok=True)
    workflow = (EXAMPLES / "ci/rules.yml").read_text().replace("${{ matrix.shard }}", "1")
    for step in re.findall(r"run: rulewright (.*)", workflow):
        result = cli(*step.split())
        assert result.exit_code == 0, result.output
    assert (tmp_path / "results.xml").exists()
