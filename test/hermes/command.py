"""Runs the `hermes` command with the arguments after the first, which is the only URL that it may reach."""

import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    runpy.run_path(str(Path(__file__).parents[2] / "bench/peers/hermes.py"))["connect_only_to"](sys.argv.pop(1))
    # Hermes reads its home and its arguments when it is imported.
    from hermes_cli.main import main

    main()
