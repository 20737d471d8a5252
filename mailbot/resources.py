"""The files that ship with mailbot: templates, the seed catalogue and the starter community."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def bundled(name: str) -> Path:
    """Locate a bundled file: inside the package once installed, at the top of the checkout otherwise."""
    installed = _PACKAGE / "_bundled"
    return (installed if installed.is_dir() else _PACKAGE.parent) / name
