"""The entry point."""

import sys


def main() -> None:
    # The hook runs on every message, so it goes its way before anything heavy is imported.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from reflectord.agents.hook import main as hook

        hook()
    else:
        import gc

        # Imports and transcripts make many objects and few cycles, so looking for them is mostly wasted time.
        gc.set_threshold(50_000)
        from reflectord.cli.app import main as command_line

        try:
            command_line()
        finally:
            gc.freeze()  # Nor is a last collection needed at exit.


if __name__ == "__main__":
    main()
