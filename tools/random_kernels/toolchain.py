"""Builds programs of random kernels with a build folder or an installed copy of Rhizome."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
HARNESS = ["graph", "judge", "main", "sequences/sequence", "sequences/supply"]
FLAGS = ["-std=c++20", "-O0", "-w", "-ffp-contract=off"]


@dataclass(frozen=True)
class Rhizome:
    translator: Path
    headers: Path
    libraries: Path

    @staticmethod
    def find(folder: Path) -> "Rhizome | None":
        translator = folder / "bin/rhizome-translate"
        found = [path for place in ("runtime", "lib*", "lib/*") for path in folder.glob(f"{place}/librhizome.so")]
        if not translator.exists() or not found:
            return None
        headers = folder / "include" if (folder / "include/rhizome").is_dir() else ROOT / "runtime/include"
        return Rhizome(translator, headers, found[0].parent)


class Toolchain:
    """Programs find the runtime beside themselves, so their folder may be carried to another machine."""

    def __init__(self, rhizome: Rhizome, compiler: str, sanitizes: bool, objects: Path, output: Path) -> None:
        self.command = [str(rhizome.translator), *(["--sanitize"] if sanitizes else []), compiler]
        self.rhizome = rhizome
        self.objects = objects
        self.output = output
        for library in rhizome.libraries.glob("librhizome.so.*"):
            if library.is_symlink():  # Programs ask for it by this name.
                shutil.copy(library, output)

    def run(self, *arguments: str | Path) -> None:
        subprocess.run([*self.command, *map(str, arguments)], check=True, capture_output=True, text=True)

    def compile(self, source: Path) -> None:
        output = self.objects / f"{source.stem}.o"
        self.run(*FLAGS, f"-I{self.rhizome.headers}", f"-I{HERE}", "-c", source, "-o", output)

    def compile_harness(self, name: str) -> None:
        self.compile(HERE / f"{name}.cpp")

    def build(self, name: str, text: str) -> Path:
        """Needs the harness. Leaves the source beside the program."""
        source = self.output / f"{name}.cpp"
        source.write_text(text)
        self.compile(source)
        objects = [self.objects / f"{Path(each).name}.o" for each in (name, *HARNESS)]
        self.run(*objects, f"-L{self.rhizome.libraries}", "-Wl,-rpath,$ORIGIN", "-lrhizome", "-o", self.output / name)
        return self.output / name
