// Which of the things that a thread has a kernel needs for each of its work-items.
#pragma once

namespace rhizome::format {

struct ItemStateUse {
  bool drawsRandom = false;
  bool drawsRand48 = false;
  bool usesClocks = false;
  bool locks = false;
  bool exits = false;
  bool hasThreadLocals = false;

  bool operator==(const ItemStateUse&) const = default;

  [[nodiscard]] bool draws() const { return drawsRandom || drawsRand48; }
  /// Whether a launch needs a `format::Environment`.
  [[nodiscard]] bool needsEnvironment() const { return draws() || usesClocks || locks; }

  void add(const ItemStateUse& more) {
    drawsRandom |= more.drawsRandom;
    drawsRand48 |= more.drawsRand48;
    usesClocks |= more.usesClocks;
    locks |= more.locks;
    exits |= more.exits;
    hasThreadLocals |= more.hasThreadLocals;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(drawsRandom, drawsRand48, usesClocks, locks, exits, hasThreadLocals);
  }
};

}  // namespace rhizome::format
