"""What the log, the trace and --explain tell a user."""

import json
import re

from project import Project

PROGRAM = """#include <rhizome/rhizome.hpp>
int bias = 1;
struct Limits { int low = 0, high = 9; };
struct RHIZOME_KERNEL Gather {
  std::vector<int> values{1, 2}, columns{1, 0}, sums{0, 0}, unused;
  Limits limits;
  void gpuMethod() {
    int sum = bias;
    for (std::size_t k = 0; k < columns.size(); ++k)
      sum += values[columns[k]];
    sums[rhizome::globalId()] = std::min(sum, limits.high);
  }
};
struct RHIZOME_KERNEL Grow {
  std::vector<int> seen;
  int depth(int n) { return n < 2 ? n : depth(n - 1) + depth(n - 2); }
  void gpuMethod() {
    seen.push_back(depth(static_cast<int>(seen.size())));
  }
};
int main() {
  const auto device = rhizome::Device::best();
  Gather gather;
  device.run(gather, 2);
  rhizome::Mirror mirror(device);
  mirror.run(gather, 2);
  mirror.pull();
  rhizome::Device::host().run(Grow());
  try { device.run(gather, 3); } catch (const rhizome::KernelFault&) {}
}
"""

GATHER = """Gather
  reads:
    bias at k.cpp:8
    columns[...] at k.cpp:10
    limits.high at k.cpp:11
    values[...] at k.cpp:10
  writes:
    sums[...] at k.cpp:11
  features: none
  layout:
    columns: the range of columns is found once, in place of checks
  checks in loops of version 0, for any launch:
    index N is out of range for size N at k.cpp:10
  checks in loops of version 1, if what is written overlaps nothing else:
    index N is out of range for size N (without a branch) at k.cpp:10
"""


class Insight(Project):
    def setUp(self) -> None:
        super().setUp()
        self.write("k.cpp", PROGRAM)

    def test_explain_lists_fields_features_and_checks(self) -> None:
        explanation = self.shell("rhizome-translate --explain k.cpp")
        self.assertIn(GATHER, explanation)
        self.assertIn("    recursion at k.cpp:16\n    the allocator at k.cpp:18\n", explanation)

    def test_the_log_and_the_trace_show_each_call(self) -> None:
        self.assertIn(GATHER, self.compile("k.cpp", "--explain g++"))
        self.assertEqual(self.shell("./app"), "")
        times = r": [\d.]+ \w+ to the device, .* back; [\d.]+ ms \(build [\d.]+, serialize .*, waiting [\d.]+\)"
        lines = self.shell("RHIZOME_LOG=info RHIZOME_TRACE=trace-%p.json ./app").splitlines()
        lines = [line for line in lines if "will be cached" not in line]
        self.assertEqual(len(lines), 9, lines)
        self.assertEqual([index for index, line in enumerate(lines) if ", starts on " in line], [0, 2, 5, 7])
        lines = [line for line in lines if ", starts on " not in line]
        for line, pattern in zip(lines, [f"Gather, 2 items, on .+{times}", f"Gather, 2 items, on .+{times}",
                                         f"pull on .+{times}", f"Grow, 1 items?, on host{times}",
                                         "Gather, 3 items, on .+ failed: k.cpp:11: index 2"]):
            self.assertRegex(line, pattern)

        [path] = self.folder.glob("trace-*.json")
        events = json.loads(path.read_text())
        self.assertEqual({(event["ph"], event["pid"]) for event in events}, {("X", int(re.sub(r"\D", "", path.name)))})
        calls = [event for event in events if event["cat"] == "call"]
        self.assertEqual([(call["name"], call["args"]["failed"]) for call in calls],
                         [("Gather", False), ("Gather", False), ("pull", False), ("Grow", False), ("Gather", True)])
        phases = events[:events.index(calls[0])]
        self.assertEqual(list(dict.fromkeys(phase["name"] for phase in phases)),
                         ["serialize", "build", "upload", "execute", "deserialize", "download"])
        ends = [calls[0]["ts"]] + [phase["ts"] + phase["dur"] for phase in phases]
        for end, start in zip(ends, [phase["ts"] for phase in phases] + [calls[0]["ts"] + calls[0]["dur"]]):
            self.assertLessEqual(end, start + 0.01)

        self.assertIn('cannot write RHIZOME_TRACE to "no/trace.json"', self.shell("RHIZOME_LOG= RHIZOME_TRACE=no/trace.json ./app"))
