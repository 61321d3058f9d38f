"""What both programs of a bundle run. Each knows itself by its name."""

import os
import sys
from pathlib import Path

from choicescope import __version__
from choicescope.kernel_cache import user_folder


def main() -> int:
    os.environ["CHOICESCOPE_KERNELS"] = str(Path(__file__).parent / "kernels" / __version__)
    # Of our own, so that fonts are listed once, and no user's matplotlibrc restyles a figure.
    os.environ["MPLCONFIGDIR"] = str(user_folder() / "matplotlib")
    if sys.platform == "linux":  # programs that we start, such as the file manager, need their own
        os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")
    if Path(sys.executable).stem.lower() == "choicescope":
        from choicescope.cli import process

        return process()
    from choicescope_desktop.app import main as open_window

    return open_window()


if __name__ == "__main__":
    sys.exit(main())
