"""Installs a faulty OpenCL driver beside the good ones. Takes the paths of rhizome-devices and of that driver."""

import json
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile

PROGRAM, DRIVER = sys.argv[1:]
WARNINGS = {
    "empty": "Faulty has no device",
    "broken": "clGetDeviceIDs failed with CL_OUT_OF_HOST_MEMORY",
    "silent": "failed with CL_OUT_OF_RESOURCES",
    "old": "Faulty is older than OpenCL 1.2",
}


def names_and_warnings(**environment: str) -> tuple[list[str], str]:
    environment = os.environ | {"RHIZOME_DEVICE": ""} | environment
    result = subprocess.run([PROGRAM, "--json"], env=environment, check=True, capture_output=True, text=True)
    platforms = json.loads(result.stdout)["platforms"]
    return sorted(device["name"] for platform in platforms for device in platform["devices"]), result.stderr


good, _ = names_and_warnings()
with tempfile.TemporaryDirectory() as vendors:
    shutil.copytree(os.environ.get("OCL_ICD_VENDORS", "/etc/OpenCL/vendors"), vendors, dirs_exist_ok=True)
    pathlib.Path(vendors, "faulty.icd").write_text(DRIVER)
    for fault, warning in WARNINGS.items():
        names, log = names_and_warnings(OCL_ICD_VENDORS=vendors, FAULTY_PLATFORM=fault)
        assert names == good, (fault, names)
        assert "skipping" in log and warning in log, (fault, log)

    text = pathlib.Path(vendors, "libtext.so")
    text.write_text("This is no library. " * 10)
    for library, reason in {text: "invalid ELF header", "libabsent.so": "cannot open shared object file"}.items():
        pathlib.Path(vendors, "faulty.icd").write_text(f"{library}\n")
        names, log = names_and_warnings(OCL_ICD_VENDORS=vendors)
        assert names == good and f"{library}, which does not load" in log and reason in log, log
assert "does not load" not in names_and_warnings()[1]
