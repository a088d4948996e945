"""The entry point."""

import sys


def main() -> None:
    # The hook runs on every message, so it goes its way before anything heavy is imported.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from reflectord.agents.hook import main as hook

        hook()
    else:
        from reflectord.cli.app import main as command_line

        command_line()


if __name__ == "__main__":
    main()
