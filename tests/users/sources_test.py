"""Sources as people save them, with the flags and in the locales that they use."""

import json

from project import CLANG, EXAMPLE, EXAMPLE_LISTS, Project

FOREIGN = """\ufeff#include <clocale>
#include <iostream>
#include <locale>
#include <rhizome/rhizome.hpp>
#include "maß einheit.hpp"
struct RHIZOME_KERNEL Größe {
  std::vector<double> längen{1.5, 2.5}, 長さ{0, 0};
  std::string grüße;
  void gpuMethod() {
    const auto é = rhizome::globalId();
    長さ[é] = längen[é] * \\
        fünftel(1234.5);
    if (é == 0) grüße = "grüß dich " + std::to_string(é);
  }
};
int main() {
  std::locale::global(std::locale(""));
  Größe kernel;
  const auto device = rhizome::Device::best();
  std::cout << rhizome::verify(device, kernel, 2) << kernel.長さ[1] << kernel.grüße << '\\n';
  Größe other = kernel;
  other.längen[0] = 1234.25;
  std::cout << rhizome::compare(kernel, other);
  try {
    device.run(kernel, 3);
  } catch (const rhizome::KernelFault& fault) {
    std::cout << fault.what() << '\\n';
  }
}
"""


class Sources(Project):
    def test_foreign_names_windows_files_and_a_decimal_comma(self) -> None:
        self.shell("mkdir locales; localedef -i de_DE -f UTF-8 locales/de_DE.UTF-8")
        self.environment |= {"LOCPATH": str(self.folder / "locales"), "LC_ALL": "de_DE.UTF-8", "LANGUAGE": "de"}
        self.assertEqual(self.shell("locale decimal_point"), ",\n")
        self.write("my projé/größe.cpp", FOREIGN.replace("\n", "\r\n"))
        self.write("my projé/maß einheit.hpp", "\ufeffinline double fünftel(double x) { return x * 0.2; }\r\n")
        self.write("my projé/CMakeLists.txt", EXAMPLE_LISTS.replace("main.cpp", "größe.cpp"))
        for compiler, generator in ("g++", "Ninja"), (CLANG, "Unix Makefiles"):
            with self.subTest(compiler):
                build = f"'bau ü {generator}'"
                self.shell(f"CXX={compiler} cmake -S 'my projé' -B {build} -G '{generator}'; cmake --build {build}")
                self.assertNotIn("Building", self.shell(f"cmake --build {build}"))
                output = self.shell(f"XDG_CACHE_HOME=$PWD/'cache ü' RHIZOME_TRACE='spur ü.json' {build}/app")
                self.assertRegex(output, r"no values differ.*\n617.25grüß dich 0\n")
                self.assertRegex(output, r"längen\[0\].*1\.5.*1234\.25")
                self.assertIn("größe.cpp:11: index 2 is out of range for size 2 (work-item 2 of Größe)", output)
                self.assertIn("Größe", [event["name"] for event in json.loads((self.folder / "spur ü.json").read_text())])

    def test_flags_that_only_gcc_knows(self) -> None:
        self.write("main.cpp", EXAMPLE)
        self.compile("-O2 -Wall -Wextra -Werror -Wlogical-op -Wduplicated-cond -Wno-maybe-uninitialized -fcoroutines "
                     "-fconcepts-diagnostics-depth=2 -fno-gnu-unique -fipa-pta -fno-tree-pre -flto=auto -fopenmp "
                     "--param max-inline-insns-single=50 -fmax-errors=3 -march=native -mtune=intel -mno-avx256-split-"
                     "unaligned-load -fstack-reuse=none -fconstexpr-ops-limit=99999999 -fdiagnostics-urls=never -pipe "
                     "-ggdb3 -fno-plt -fvisibility=hidden -D_FORTIFY_SOURCE=2 -Wl,--gc-sections,--as-needed main.cpp")
        self.check_example("./app")
