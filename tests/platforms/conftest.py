import os
import subprocess

import pytest
from platform_tools import PLATFORMS


@pytest.fixture(scope="session")
def wine():
    """The command that runs a Windows program, in a wine prefix of the checkout's own."""
    PLATFORMS.mkdir(parents=True, exist_ok=True)
    settings = {
        "WINEPREFIX": str(PLATFORMS / "wine"),
        "WINEDEBUG": "-all",
        # No installers for .NET and HTML, and no menu entries or crash dialogue.
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
        "LC_ALL": "C.UTF-8",
    }
    # Without pipes, which wine's services would inherit and hold open.
    options = {
        "env": os.environ | settings,
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.STDOUT,
    }
    (PLATFORMS / "wine").mkdir(exist_ok=True)
    subprocess.run(["wineserver", "--persistent=600"], check=False, **options)
    subprocess.run(["wineboot"], check=True, **options)
    yield ["env", *(f"{name}={value}" for name, value in settings.items()), "wine"]
    subprocess.run(["wineserver", "--kill"], check=False, **options)
