"""A newcomer's first guess at a command works, or says what does."""


def test_odds_of_bare_dice_names_the_option(cli):
    result = cli("odds", "2d4+2")
    assert result.exit_code == 2
    assert '--dice "2d4+2"' in result.output


def test_show_finds_a_rule_by_the_words_of_its_description(cli):
    result = cli("show", "srd5", "death saving throw")
    assert result.exit_code == 2
    assert "`death_save`" in result.output


def test_exit_leaves_the_table(cli):
    result = cli("play", "srd5", input="exit\nnonsense\n")
    assert result.exit_code == 0
    assert "nonsense" not in result.output


def test_diff_plays_an_overlays_own_probe_on_the_base(cli, make_pack):
    make_pack("phrase sting -> number: roll d4", name="base")
    rules = """
        replace phrase sting -> number: roll d6

        probe "a wasp":
            observe sting as "pain"
    """
    result = cli("diff", make_pack(rules, extends="../base").parent / "base", "mine")
    assert "mean 2.50" in result.output
    assert "mean 3.50" in result.output
