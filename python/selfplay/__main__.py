"""The `selfplay` command."""

import os
import signal
import sys
from typing import NoReturn

from selfplay import _native


def main() -> NoReturn:
    """Runs the same code as the binary, in a process that is set up as the binary's is."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _fill_closed_streams()
    sys.exit(_native.run_command(["selfplay", *sys.argv[1:]]))


def _fill_closed_streams() -> None:
    """Otherwise an output file could take a closed stream's number, and be printed into."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(descriptor)


if __name__ == "__main__":
    main()
