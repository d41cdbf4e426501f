"""The isokern command."""

import os
import signal
import sys

from . import _native


def main() -> int:
    # Python's handler would only take note of Ctrl-C until the command is over.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_command([os.fsencode(word) for word in sys.argv])


if __name__ == "__main__":
    sys.exit(main())
