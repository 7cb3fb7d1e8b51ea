"""Writes the types and kernels of one sequence."""

from random import Random

from sequences.element_types import TypeChooser
from sequences.kernels import Body, Collection

SEQUENCE = """
namespace kernel{seed} {{

{structs}
{rules}
struct World : WorldBase {{
  static constexpr std::size_t kernelCount = {kernel_count};
  {members}

  explicit World(Supply& supply) : WorldBase(supply), {initialisers} {{}}
  std::vector<AnyCollection*> collections() {{ return {{{addresses}}}; }}

  template <std::size_t kernel, bool isReference>
  void runItem(const long i) {{{kernels}
  }}
}};

void perform(Trial& trial) {{ performSequence<World>(trial); }}

}}  // namespace kernel{seed}
"""

RULES = """
struct Rules{number} {{
  using Element = {name};
  static Element make(Supply& supply) {{ return {make}; }}
  static void digest(std::uint64_t& hash, const Element& element) {{ {digest} }}
}};
"""

KERNEL = """
    if constexpr (kernel == {number}) {{
      {body}
    }}"""


def sequence_source(seed: int) -> str:
    random = Random(seed)
    types = TypeChooser(random)
    collections: list[Collection] = []
    for number in range(random.choice([1, 2, 2, 3])):
        element = collections[0].element if collections and random.random() < 0.25 else types.element()
        collections.append(Collection(f"array{number}", element, random.choice([0, 0, 1, 3])))
    bodies = ["\n      ".join(Body(random, collections).lines()) for _ in range(random.choice([2, 2, 3]))]
    return SEQUENCE.format(
        seed=seed,
        structs="\n".join(struct.definition() for struct in types.structs),
        rules="".join(
            RULES.format(number=number, name=type_.name, make=type_.make(), digest=type_.digest("element"))
            for number, type_ in enumerate(collection.element for collection in collections)
        ),
        kernel_count=len(bodies),
        members=" ".join(f"Collection<Rules{number}> {one.name};" for number, one in enumerate(collections)),
        initialisers=", ".join(f"{one.name}(supply, {one.margin})" for one in collections),
        addresses=", ".join(f"&{one.name}" for one in collections),
        kernels="".join(KERNEL.format(number=number, body=body) for number, body in enumerate(bodies)),
    )
