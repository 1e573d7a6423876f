"""`python -m rulewright`, and the `rulewright` command."""

import sys


def run() -> None:
    try:
        from rulewright.cli.main import main

        main(prog_name="rulewright")
    except KeyboardInterrupt:  # While the command line is still being imported.
        sys.exit(130)


if __name__ == "__main__":
    run()
