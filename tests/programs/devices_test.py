"""Runs rhizome-devices, whose path is the first argument, as a user would."""

import json
import os
import subprocess
import sys
import tempfile
import unittest

PROGRAM = sys.argv.pop(1)


def run(*arguments: str, **environment: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([PROGRAM, *arguments], env=os.environ | environment, capture_output=True, text=True)


class Devices(unittest.TestCase):
    def test_text_and_json_mark_the_same_device(self) -> None:
        listing = json.loads(run("--json").stdout)
        [best] = [device for platform in listing["platforms"] for device in platform["devices"] if device["best"]]
        self.assertGreater(best["computeUnits"], 0)
        text = run()
        self.assertEqual(text.returncode, 0)
        self.assertIn(f"Device {best['selector']}: {best['name']}  [best]", text.stdout)

    def test_the_environment_overrides_the_pick(self) -> None:
        self.assertEqual(json.loads(run("--json", RHIZOME_DEVICE="host").stdout)["best"], "host")
        for variable in "RHIZOME_DEVICE", "OPENCL_PLATFORM", "OPENCL_DEVICE":
            result = run(**{"RHIZOME_DEVICE": "", variable: "no such thing"})
            self.assertEqual(result.returncode, 1)
            self.assertIn(variable, result.stderr)

    def test_without_a_platform_it_says_what_to_install(self) -> None:
        with tempfile.TemporaryDirectory() as no_drivers:
            result = run(OCL_ICD_VENDORS=no_drivers, OCL_ICD_FILENAMES="")
        self.assertEqual(result.returncode, 1)
        self.assertIn("pocl-opencl-icd", result.stderr)


if __name__ == "__main__":
    unittest.main()
