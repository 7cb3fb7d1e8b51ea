"""`cmake --install` works after tools/demo: the targets that it builds make every binary that is installed."""

import pathlib
import re
import subprocess
import sys

ninja, source, build = sys.argv[1], pathlib.Path(sys.argv[2]), pathlib.Path(sys.argv[3])

targets = re.findall(r"^build (.*)$", (source / "tools/demo").read_text(), re.MULTILINE)[0].split()
commands = subprocess.run([ninja, "-C", build, "-t", "commands", *targets], check=True, capture_output=True, text=True)
built = {(build / output).resolve() for output in re.findall(r" -o (\S+)", commands.stdout)}

installed = {
    pathlib.Path(file).resolve()
    for script in build.glob("tools/*/cmake_install.cmake")
    for files in re.findall(r"TYPE (?:EXECUTABLE|\w+_LIBRARY) FILES([^)]*)", script.read_text())
    for file in re.findall(r'"(.*?)"', files)
}
assert any(file.name == "rhizome-devices" for file in installed), installed
assert installed <= built, f"tools/demo does not build {installed - built}"
