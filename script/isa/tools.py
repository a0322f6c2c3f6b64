"""Finds and runs LLVM's binary tools."""

import shutil
import subprocess
from pathlib import Path


class ReportError(Exception):
    """A fault of the input or of the machine, put in one line for the user."""


def run_llvm(tool: str, *arguments: str | Path) -> str:
    """Returns what llvm-TOOL prints. Version 22 comes first: older ones lack targets."""
    program = shutil.which(f"llvm-{tool}-22") or shutil.which(f"llvm-{tool}")
    if program is None:
        raise ReportError(f"llvm-{tool} is not on the PATH (Debian's package: llvm-22)")
    result = subprocess.run(
        [program, *arguments], capture_output=True, text=True, errors="replace"
    )
    if result.returncode != 0:
        lines = result.stderr.strip().splitlines() or [f"status {result.returncode}"]
        # The quoted path is that of a temporary copy, which would only mislead.
        reason = lines[0].rpartition("': ")[2]
        raise ReportError(f"llvm-{tool} failed: {reason}")
    return result.stdout
