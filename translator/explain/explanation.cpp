// Formats the findings as text.
#include "translator/explain/explanation.hpp"

namespace rhizome::translator {
namespace {

std::string sectionOf(const std::string& heading, const Findings& findings) {
  std::string text = "  " + heading + (findings.empty() ? ": none\n" : ":\n");
  for (const auto& [what, lines] : findings) text += "    " + what + lines.text() + "\n";
  return text;
}

/// The features were found before optimisation. This corrects them by what the finished code still has.
Findings finalFeatures(Findings features, const format::Program& program) {
  const format::Code& code = program.versions.front();
  const auto settle = [&](const std::string& name, bool isPresent) {
    if (isPresent)
      features[name];
    else
      features.erase(name);
  };
  settle("the allocator", program.allocates);
  settle("a heap for each item, since not all of its blocks could become locals", code.hasItemHeap);
  settle(llvm::formatv("a heap in private memory while {0} bytes suffice", code.privateHeapBytes),
         code.privateHeapBytes != 0);
  settle("printing", program.prints);
  settle("barriers", program.hasBarriers);
  if (!code.growsStack) features.erase("recursion");
  settle("a stack that may grow", code.growsStack);
  settle(llvm::formatv("{0} bytes of stack for each item", code.stackBytes), code.stackBytes != 0);
  const std::uint64_t sharedBytes = code.sharedBytes + code.groupBlockBytes;
  settle(llvm::formatv("{0} bytes of shared memory", sharedBytes), sharedBytes != 0);
  settle("double precision", code.needs.doubles);
  settle("64-bit atomics", code.needs.longAtomics);
  settle("a device-wide fence", code.needs.deviceFence);
  return features;
}

Findings finalLayout(Findings layout, const format::Program& program) {
  if (program.allocates)
    layout["the host's, since the kernel allocates"];
  else if (!program.effects.isKnown)
    layout["the host's, since not every write can be traced to an array or a field"];
  return layout;
}

const char* premiseText(format::Premise premise) {
  switch (premise) {
    case format::Premise::None: return "for any launch";
    case format::Premise::NoOverlap: return "if what is written overlaps nothing else";
    case format::Premise::NoFailure: break;
  }
  return "if the range also keeps its indices in bounds";
}

}  // namespace

std::string Explanation::text(const format::Program& program) const {
  std::string text = program.name + "\n" + sectionOf("reads", fields.reads) + sectionOf("writes", fields.writes) +
                     sectionOf("features", finalFeatures(features, program)) +
                     sectionOf("layout", finalLayout(layout, program));
  for (const auto& [index, code] : llvm::enumerate(program.versions))
    text += sectionOf(llvm::formatv("checks in loops of version {0}, {1}", index, premiseText(code.premise)),
                      checksInLoops[index]);
  return text;
}

}  // namespace rhizome::translator
