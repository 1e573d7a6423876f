"""The fuzzers run outside CI. Their seeds run here, so that they keep up with the product."""

from importlib import import_module
from random import Random

import pytest

from fuzz.harness import Findings


@pytest.mark.parametrize(
    ("name", "deepest"),
    [
        ("parser", {"ran"}),
        ("notation", {"enumerated", "computed"}),
        ("importers", {"read as 5e-srd", "read as open5e", "read as foundry-pf2e"}),
        ("saves", {"played"}),
    ],
)
def test_the_seeds_go_all_the_way(name, deepest, tmp_path):
    target = import_module(f"fuzz.{name}").Target(tmp_path)
    seeds = target.seeds()[:16]
    assert deepest <= {target.check(seed) for seed in seeds}
    assert any(target.mutate(seed, Random(i)) not in seeds for i, seed in enumerate(seeds))


def test_a_finding_keeps_its_shortest_input_and_the_run_goes_on(tmp_path):
    class Brittle:
        def check(self, data):
            return data.decode()

    findings = Findings(Brittle(), tmp_path)
    for data in (b"\xff\xff", b"fine", b"\xff", b"\xff\xff\xff"):
        findings.run(data)
    assert findings.outcomes == {"failed": 3, "fine": 1}
    assert [file.read_bytes() for file in tmp_path.iterdir() if not file.suffix] == [b"\xff"]
