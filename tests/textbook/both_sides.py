"""both_sides.py RUNNER NAME: the program must print the same, and end the same, on the device as on the host."""
import os
import subprocess
import sys
import unittest


def outcome(side: str) -> tuple[int, str, str]:
    # The log would add to the standard error.
    quiet = {**os.environ, "RHIZOME_LOG": "off"}
    ended = subprocess.run([*sys.argv[1:], side], capture_output=True, text=True, env=quiet, check=False)
    return ended.returncode, ended.stdout, ended.stderr


host, device = outcome("host"), outcome("device")
case = unittest.TestCase()
case.maxDiff = None
case.assertTrue(host[0] >= 0 and host[1], host)
for expected, found in reversed(list(zip(host, device))):
    case.assertEqual(expected, found)
