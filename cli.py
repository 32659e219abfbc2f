"""Runs the command from a checkout: `python cli.py --help`."""

from roadrunner.cli import main

if __name__ == "__main__":
    main()
