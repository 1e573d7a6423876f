"""Phrases of the standard library that no bundled game uses."""


def test_faces_and_least_faces(cli, make_pack):
    scenarios = """
    scenario "faces are the dice that count, without the flat part":
        dice d6: 5, 2, 6, 4, 1, 3
        expect faces of (3d6 + 10) == [5, 2, 6]
        expect faces of 3d6kh2 == [4, 3]

    scenario "each die below the least face counts as that face":
        dice d6: 1, 2, 3, 4
        expect roll ((4d6 + 1) with no die below 3) == 3 + 3 + 3 + 4 + 1
        expect minimum of (2d6 with no die below 3) == 6
        expect maximum of (2d6 with no die below 3) == 12

    scenario "a least face takes the chances of those below it":
        let face = roll (d6 with no die below 3)
        expect chance of face == 3 is 1/2
        expect mean of face is 4
    """
    result = cli("test", make_pack("", scenarios), "--update", "--jobs", "1")
    assert "3 passed, 0 failed" in result.output
