"""Run mailbot from a checkout with nothing but Python. It keeps its own environment in .venv.

python3 run.py demo     any mailbot command
python3 run.py test     the tests; further arguments go to pytest
python3 run.py check    ruff, mypy and the import rules
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
CHECKS = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])


def install(extra):
    """Once for each extra, and again whenever the dependencies may have changed."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = VENV / f"installed-{extra or 'mailbot'}"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing into {VENV}. This happens once.", file=sys.stderr)
    subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
    project = f".[{extra}]" if extra else "."
    subprocess.run([PROGRAMS / "python", "-m", "pip", "install", "--quiet", "-e", project], check=True, cwd=ROOT)
    stamp.write_text(wanted)


def main(arguments):
    if arguments[:1] == ["test"]:
        install("test")
        subprocess.run([PROGRAMS / "pytest", "-n", "auto", *arguments[1:]], check=True, cwd=ROOT)
    elif arguments == ["check"]:
        install("dev")
        for program, *options in CHECKS:
            subprocess.run([PROGRAMS / program, *options], check=True, cwd=ROOT)
    else:
        install("")
        command = [str(PROGRAMS / "mailbot"), *arguments]
        if os.name == "posix":
            os.execv(command[0], command)  # so that a signal reaches the server itself
        subprocess.run(command, check=True)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is what an older Python gets to see
        sys.exit("mailbot needs Python 3.11 or later.")
    try:
        main(sys.argv[1:])
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
