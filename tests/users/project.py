"""A user's project in a scratch folder, and the examples of the manual to put in it."""

import os
import pathlib
import re
import subprocess
import tempfile
import unittest

SOURCE = pathlib.Path(__file__).resolve().parents[2]
PREFIX = pathlib.Path(os.environ["RHIZOME_PREFIX"])
BUILD = pathlib.Path(os.environ["RHIZOME_BUILD"])
CLANG = "clang++-19"


def examples(page: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", (SOURCE / page).read_text(), re.MULTILINE | re.DOTALL)


EXAMPLE = examples("README.md", "cpp")[0]
EXAMPLE_LISTS = examples("README.md", "cmake")[0]


class Project(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = os.environ | {
            "PATH": f"{PREFIX / 'bin'}:{os.environ['PATH']}",
            "PKG_CONFIG_PATH": str(next(PREFIX.rglob("pkgconfig"))),
            "CMAKE_PREFIX_PATH": str(PREFIX),
            "RHIZOME_LOG": "error",  # On a busy machine, a build may be slow enough for a warning.
        }

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text.encode())

    def shell(self, script: str, succeeds: bool = True) -> str:
        """Returns what the script wrote to both streams."""
        result = subprocess.run(["bash", "-ec", script], cwd=self.folder, env=self.environment, errors="replace",
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assertEqual(result.returncode == 0, succeeds, f"{script}\n{result.stdout}")
        return result.stdout

    def compile(self, arguments: str, compiler: str = "g++", succeeds: bool = True) -> str:
        flags = "$(pkg-config --cflags --libs rhizome)"
        return self.shell(f"rhizome-translate {compiler} -std=c++20 {arguments} {flags} -o app", succeeds)

    def check_example(self, program: str) -> None:
        """The example verifies itself, which it could not do without a device."""
        self.assertRegex(self.shell(program), r"\A27\n11\n.*no values differ")
