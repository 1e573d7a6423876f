# Copy this to .github/workflows/ in a repository that has a pack at its root, and a
# requirements.txt that says where Rulewright comes from.
name: Rules

on: [push, pull_request]

permissions:
  contents: read

jobs:
  scenarios:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install -r requirements.txt
      - run: rulewright check . --strict
      - run: rulewright test . --shard ${{ matrix.shard }}/2 --format github --junit results.xml
      - run: rulewright test . --shard ${{ matrix.shard }}/2 --reverse-ties
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: results-${{ matrix.shard }}
          path: results.xml
