"""Chooses what a random kernel works on: its element type and its operands."""

from dataclasses import dataclass
from random import Random

from vocabulary import EDGES, HOLDERS, WRITES, Access, Holder


@dataclass(frozen=True)
class Operand:
    """As in recipe.hpp."""

    holder: Holder
    path: tuple[str, ...]
    access: Access
    is_written: bool
    offset: int
    partner: int


def choose_element(random: Random) -> str:
    return random.choice(list(WRITES))


def choose_access(random: Random, holder: Holder, element: str) -> Access:
    if holder.owns:
        return random.choice([Access.Strided, Access.ById])
    choices = [Access.Strided, Access.Strided, Access.ById, Access.ById, Access.Single]
    if not holder.is_reference:
        choices.append(Access.Backward)
    if holder.is_view:
        choices += [Access.InView] * 6
    if element == "char":
        choices += [Access.Terminated] * 4
    return random.choice(choices)


def choose_place(random: Random, holders: list[Holder], earlier: list[Operand]) -> tuple[Holder, tuple[str, ...]]:
    """A member of a node can hold only one operand."""
    while True:
        holder = random.choice(holders)
        length = random.choice([0, 0, 0, 1, 1, 2, 3]) if "{node}" in holder.value else 0
        path = tuple(random.choices(list(EDGES), k=length))
        if "{node}" not in holder.value or all((holder, path) != (other.holder, other.path) for other in earlier):
            return holder, path


def choose_operands(random: Random, element: str) -> list[Operand]:
    """Few, because one operand that makes the launch send a whole array can hide a fault with another."""
    holders = [holder for holder in HOLDERS if element == "char" or not holder.needs_text]
    if element == "Link":  # A void* does not say where the pointers in its array are, so the launch is refused.
        holders = [holder for holder in holders if holder.name != "Untyped"]
    operands: list[Operand] = []
    for _ in range(random.choice([1, 1, 2, 2, 2, 3])):
        holder, path = choose_place(random, holders, operands)
        access = choose_access(random, holder, element)
        is_written = access is not Access.Terminated and random.random() < 0.55
        operands.append(Operand(holder, path, access, is_written, random.choice([0, 0, 1, 3, -1]), 0))
    operands.sort(key=lambda operand: not operand.holder.owns)
    if random.random() < 0.25:
        holder, path = choose_place(random, [holder for holder in holders if not holder.owns], operands)
        operands.append(Operand(holder, path, Access.Address, False, 0, random.randrange(len(operands))))
    return operands
