"""Plants a mistake in a copy of a random kernel, for SANITIZE to find. It is made only while `isWrong` is set."""

from dataclasses import dataclass
from random import Random

import vocabulary as words
from statements import ALL_ROUTES, Body

KERNEL = """
namespace planted {{

using T = {element};
using Pointer = T*;
T before[{length}], global[{length}], after[{length}];

struct RHIZOME_KERNEL Mistaken : WithMistake<Kernel, T> {{
  using WithMistake::WithMistake;
  void gpuMethod() {{
    const long i = rhizome::globalId();
    if (i < std::ssize(results)) runItem(i);
    std::uint64_t hash = i + (never ? before[i] + after[i] : 0);
    {body}
    hashes[i] = hash;
  }}
  static constexpr Mistake mistake{{Mistake::{kind}, __LINE__ - 3, {length}}};
}};

}}  // namespace planted
"""


@dataclass(frozen=True)
class Kind:
    name: str  # As in mistake.hpp.
    starts: list[str]  # Each makes `start`, an array of {length} elements.
    endings: tuple[str, ...] = ("",)  # Each comes between the pointer's route and the access.
    index: str = "isWrong ? {outside} : {inside}"


KINDS = [
    Kind("HeapOverrun", ["Pointer start = array.data();"]),
    Kind("GlobalOverrun", ["Pointer start = global;"]),
    Kind("LocalOverrun", ["T start[{length}]{{}};", "std::array<T, {length}> local{{}}; Pointer start = local.data();"]),
    Kind(
        "AllocationOverrun",
        [
            "std::vector<T> block({length}); Pointer start = block.data();",
            "auto block = std::make_unique<T[]>({length}); Pointer start = block.get();",
        ],
    ),
    Kind(
        "UseAfterFree",
        ["std::vector<T> block({length}); Pointer start = block.data();"],
        ("if (isWrong) block.resize(1000);", "if (isWrong) std::vector<T>().swap(block), block.resize({length});"),
        index="{inside}",
    ),
    Kind(
        "UseAfterReturn",
        [
            "Pointer start = addressOfLocal<{length}>(array.data(), isWrong);",
            "Pointer start = array.data(); {{ T local[{length}]{{}}; if (isWrong) start = local; }}",
        ],
        index="{inside}",
    ),
    Kind(
        "GlobalRace",
        ["Pointer start = owned.data(); owned[i] += 1;"],
        index="isWrong ? (i + 1 + {inside} % (std::ssize(owned) - 1)) % std::ssize(owned) : i",
    ),
    Kind(
        "SharedRace",
        ["RHIZOME_SHARED T start[largestGroup]; start[rhizome::localId()] = 0;"],
        ("if (!isWrong) rhizome::barrier();",),
        index="long(rhizome::localId() + 1) % long(rhizome::groupSize())",
    ),
]


class MistakenBody(Body):
    def kept_pointer(self, index: int) -> str:
        return "pointers[i]"

    def plant(self, kind: Kind, length: int) -> list[str]:
        choose = self.random.choice
        lines = [choose(kind.starts).format(length=length)]
        pointer = self.travel(0, "(start + 0)", "Pointer", lines, ALL_ROUTES)
        outside = choose([length, length, -1, length + self.random.randrange(1000)])
        index = kind.index.format(inside=self.random.randrange(length), outside=outside)
        element = "*" + choose(words.MOVES).format(source=pointer, index="at", type="Pointer")
        access = choose([f"hash += {element};", f"{element} = hash % 100 + 2;"])
        ending = choose(kind.endings).format(length=length)
        return [*lines, f"const long at = {index}; {ending}", f"if (i == culprit) {access}"]


def mistaken_source(seed: int) -> str:
    random = Random(f"mistake {seed}")
    kind = KINDS[seed % len(KINDS)]
    element = random.choice(["char", "short", "float", "std::uint64_t"])
    length = random.choice([1, 3, 4, 16, 37])
    body = "\n    ".join(MistakenBody(random, element, []).plant(kind, length))
    return KERNEL.format(element=element, length=length, kind=kind.name, body=body)
