"""The `goldboard` command."""

import os
import signal
import sys

from . import _native

# A site starts its readers with this. It imports nothing but the compiled module, so they start fast.
_READER = (
    "import sys; sys.path.append(sys.argv[1]); import _native; "
    "sys.exit(_native.main(sys.argv[2:], sys.executable, []))"
)


def main() -> int:
    # Python's own handler would only note a Ctrl-C until the command has ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    folder = os.path.dirname(os.path.abspath(_native.__file__))
    return _native.main(sys.argv[1:], sys.executable, ["-I", "-S", "-c", _READER, folder])


if __name__ == "__main__":
    sys.exit(main())
