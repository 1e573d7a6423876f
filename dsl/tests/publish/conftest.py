"""One small game and one overlay on it, each published once for all of these tests."""

import textwrap
from html.parser import HTMLParser

import pytest
from click.testing import CliRunner

from rulewright.cli.main import main

AWKWARD = "</title><b>*a* _b_ [c](d) & {#e} | \\f"
"""Text that HTML, SVG and Markdown would each take for markup."""
HEADER = "# rulewright ledger, format 1\nid\tbook\tchapter\tsection\tfeature\n"
FILES = {
    "duel/pack.toml": f"format = 1\nname = 'duel'\nversion = '2.1'\ntitle = 'Duel {AWKWARD}'\n",
    "duel/fighting.rules": f"""
        # Blows, and what they leave behind.
        use checks, hit_points, durations

        extend scale damage_type: blunt

        extend kind creature:
            forgotten: number

        kind move is effect:
            inflicts: list of effect

        ## Reeling from a blow.
        condition dazed:
            cites duel.dazed
            on check by bearer: -2

        kind stupor is condition:
            on check by bearer: -5

        stupor out_cold

        ## Hit someone, who is left dazed.
        action punch (target: creature):
            cites duel.punch
            target takes 1d4 blunt
            target becomes dazed

        ## A crack on the skull.
        move headbutt, inflicts dazed

        action unleash (move: move) at (target: creature):
            for one in move.inflicts: target gains one

        ## Nothing shakes you.
        effect steady:
            on gain of dazed to bearer: cancel

        ## The crowd may take pity.
        action plead:
            if ask gm "Is the crowd moved?": actor regains 1

        action grovel, is plead

        action beg:
            actor pleads

        extend kind creature:
            ## The GM says so.
            favoured: truth

        kind omen:
            ## What the GM describes.
            vision: text

        omen comet, vision "a long tail"

        rule favouritism:
            on check when roller.favoured: +1

        ## Bow first. {AWKWARD}
        rule manners

        rule cheering:
            on damage: note "the crowd roars"
        """,
    "duel/scenarios/fighting.rules": f"""
        scenario "a punch hurts":
            covers duel.punch
            given ann, bob: creature with hp 10
            dice d4: 3
            ann punches bob
            expect bob.hp == 7

        ## {AWKWARD}
        scenario "the dazed roll badly":
            covers duel.dazed
            given ann: creature with is dazed
            dice d20: 10
            raise check by ann
            expect last check.total == 8

        requirement duel.dazed: corrected "the list says 3, and the book says 2"
        """,
    "duel/ledger/duel.tsv": HEADER
    + "duel.punch\tDuelling\tBlows\tFists\tpunching\n"
    + "duel.dazed\tDuelling\tBlows\tHarm\tharm\n"
    + "duel.bleed\tDuelling\tBlows\tHarm\tharm\n"
    + f"duel.odd\tBook {AWKWARD}\tPart {AWKWARD}\tBit {AWKWARD}\tFeature {AWKWARD}\n",
    "rough/pack.toml": f"format = 1\nname = 'rough'\ntitle = '{AWKWARD}'\nextends = ['../duel']\n",
    "rough/blows.rules": """
        ## Punches land harder.
        amend action punch:
            target takes 1d4 + 2 blunt

        remove action plead

        ## Out of breath.
        condition winded:
            on check by bearer: -1
        """,
    "rough/scenarios/blows.rules": """
        supersede "a punch hurts": "it hurts more"

        probe "one punch":
            given ann, bob: creature with hp 10
            ann punches bob
            observe 10 - bob.hp as "<b>harm</b>"

        probe "a winded check":
            given ann: creature with is winded
            raise check by ann, dc 11
            observe last check.succeeded as "success"
        """,
}


class Shown(HTMLParser):
    """What a reader sees of some HTML: its `text`, and the `tags` that it is made of."""

    def __init__(self, html):
        super().__init__()
        self.text, self.tags = "", set()
        self.feed(html)
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="session")
def awkward():
    return AWKWARD


@pytest.fixture(scope="session")
def shown():
    """`shown(file)` is a whole page, and `shown(file, anchor)` is one heading's part of it."""

    def read(file, anchor=""):
        html = file.read_text("utf-8")
        if anchor:
            html = "<h " + html.split(f'id="{anchor}"')[1].split("<h2")[0].split("<h3")[0]
        return Shown(html)

    return read


@pytest.fixture(scope="session")
def packs(tmp_path_factory):
    root = tmp_path_factory.mktemp("packs")
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(textwrap.dedent(text).lstrip("\n"), "utf-8")
    return root


def publish(packs, name, *options):
    out = packs / f"{name}-site"
    arguments = ["docs", str(packs / name), "--out", str(out), "--strict", *options]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return out


@pytest.fixture(scope="session")
def duel(packs):
    return publish(packs, "duel")


@pytest.fixture(scope="session")
def rough(packs):
    return publish(packs, "rough", "--no-roadmap")
