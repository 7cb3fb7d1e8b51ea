"""Starts a sample several times over one program cache. Takes the sample's path.

PoCL uses Rhizome's cache only when its own is off.
"""

import os
import pathlib
import subprocess
import sys
import tempfile


def log_of_run(folder: str) -> str:
    environment = dict(os.environ, XDG_CACHE_HOME=folder, RHIZOME_LOG="debug", POCL_KERNEL_CACHE="0")
    return subprocess.run([sys.argv[1]], env=environment, check=True, capture_output=True, text=True).stderr


with tempfile.TemporaryDirectory() as folder:
    assert "building" in log_of_run(folder)
    again = log_of_run(folder)
    assert "loaded" in again and "building" not in again, again
    for entry in pathlib.Path(folder, "rhizome").iterdir():
        entry.write_bytes(entry.read_bytes()[:-1])
    assert "building" in log_of_run(folder)
    assert "building" not in log_of_run(folder)
