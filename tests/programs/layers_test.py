"""No file of the runtime includes a header from a layer that its own does not link. Takes the runtime's folder."""

import pathlib
import re
import sys

runtime = pathlib.Path(sys.argv[1])
declarations = (runtime / "CMakeLists.txt").read_text()
layers: dict[str, str] = dict(re.findall(r"^add_layer\((\S+) (.*)\)", declarations, re.MULTILINE))
folders = {f"runtime_{folder.split('/')[-1]}": folder for folder in layers}
visible: dict[str, set[str]] = {}
for folder, links in layers.items():
    # A layer that is listed further down has no entry yet, so there can be no cycle.
    visible[folder] = {folder}.union(*(visible[folders[link]] for link in links.split() if link in folders))


def layer_of(path: str) -> str:
    return next(folder for folder in layers if path.startswith(f"{folder}/"))


files = [path for path in runtime.rglob("*.?pp") if not path.is_relative_to(runtime / "include")]
assert len(files) > 100
for path in files:
    text, own = path.read_text(), layer_of(str(path.relative_to(runtime)))
    linked = visible["api" if path.parent.name == "mpi" else own]  # That is a library, which links the whole runtime.
    for header in re.findall(r'#include "runtime/(.*)"', text):
        assert layer_of(header) in linked, f"{path} includes {header}"
    assert own == "backends/opencl" or "<CL/" not in text, f"{path} includes OpenCL"
    assert "dynamic_cast" not in text, f"{path} has a dynamic_cast"
