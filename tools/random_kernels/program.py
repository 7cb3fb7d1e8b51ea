"""Writes a C++ file of random kernels. A kernel depends only on its own seed, so it can be made again by itself."""

import string
from collections.abc import Sequence
from random import Random

from choices import Operand, choose_element, choose_operands
from mistakes import mistaken_source
from sequences.source import sequence_source
from statements import Body

PROGRAM = """\
#include "helpers.hpp"
#include "mistake.hpp"
#include "sequences/sequence.hpp"

namespace random_kernels {{
{kernels}
std::span<const Case> cases() {{
  static const Case all[] = {{{cases}}};
  return all;
}}

}}  // namespace random_kernels
"""

KERNEL = """
namespace kernel{seed} {{

using T = {element};
using Pointer = T*;
using ConstPointer = const T*;
{variables}

struct RHIZOME_KERNEL Kernel : BuiltKernel<T> {{
  {members}
  explicit Kernel(Graph<T>& graph) : {initialisers} {{ {assignments} }}
  void gpuMethod() {{ runItem(rhizome::globalId()); }}
  void runItem(const long i) {{
    {body}
  }}
}};
{mistaken}
void perform(Trial& trial) {{
  static const Operand operands[] = {{
      {operands}}};
  const Recipe<T> recipe{{operands, {{operand0Array, operand1Array, operand2Array}}, {constant}}};
  {perform_mistake}
  random_kernels::perform<Kernel, T>(recipe, trial);
}}

}}  // namespace kernel{seed}
"""


def describe(operand: Operand) -> str:
    path = ", ".join(f"Edge::{edge}" for edge in operand.path)
    numbers = f"{str(operand.is_written).lower()}, {operand.offset}, {operand.partner}"
    return f"{{Holder::{operand.holder.name}, {{{path}}}, Access::{operand.access.name}, {numbers}}}"


def global_arrays(random: Random) -> str:
    """Lengths that leave no padding make the end of one array the start of the next."""
    lengths = [random.choice(["32", "64", "64", "37"]) for _ in range(3)]
    if random.random() < 0.05:
        lengths[1] = f"256 * 1024 / sizeof(T) + {random.choice([-1, 0, 32])}"
    arrays = ", ".join(f"operand{index}Array[{length}]" for index, length in enumerate(lengths))
    return f"{random.choice(['', '', 'static ', 'inline '])}T {arrays};"


def constant(random: Random, element: str, variables: list[str]) -> str:
    length = random.randrange(12, 40)
    if element == "char":
        return f'{{"{"".join(random.choices(string.ascii_letters, k=length))}", {length}}}'
    if element in ("Cell", "Link"):
        return "{}"
    variables.append(f"const T table[] = {{{', '.join(str(random.randrange(1, 100)) for _ in range(length))}}};")
    return "table"


def kernel_source(seed: int, plants: bool) -> str:
    random = Random(seed)
    element = choose_element(random)
    operands = choose_operands(random, element)
    variables = [global_arrays(random)]
    constant_span = constant(random, element, variables)
    members, initialisers, assignments = [], ["BuiltKernel(graph)"], []
    for index, operand in enumerate(operands):
        name, initial = f"operand{index}", operand.holder.initial.format(window=f"graph.window({index})")
        if operand.holder.member:
            members.append(operand.holder.member.format(name=name) + ";")
            initialisers.append(f"{name}({initial})")
        elif operand.holder.name == "GlobalPointer":
            variables.append(f"T* {name}Pointer;")
            assignments.append(f"{name}Pointer = {initial};")
    return KERNEL.format(
        seed=seed,
        element=element,
        variables="\n".join(variables),
        members=" ".join(members),
        initialisers=", ".join(initialisers),
        assignments=" ".join(assignments),
        body="\n    ".join(Body(random, element, operands).lines()),
        operands=",\n      ".join(map(describe, operands)),
        constant=constant_span,
        mistaken=mistaken_source(seed) if plants else "",
        perform_mistake="if (trial.usesPlanted) return performMistake<planted::Mistaken>(recipe, trial);" if plants else "",
    )


def is_sequence(seed: int) -> bool:
    """The last ten of each forty. They take far longer, so a short run from the first seed has only a few."""
    return (seed - 1) % 40 >= 30


def program_source(seeds: Sequence[int], plants: bool) -> str:
    cases = ", ".join(f"{{{seed}, kernel{seed}::perform, {int(plants and not is_sequence(seed))}}}" for seed in seeds)
    sources = (sequence_source(seed) if is_sequence(seed) else kernel_source(seed, plants) for seed in seeds)
    return PROGRAM.format(kernels="".join(sources), cases=cases)
