"""Writes what one work-item of a random kernel does. Its id is `i`, and it folds all that it reads into `hash`."""

from functools import reduce
from itertools import count
from random import Random

import vocabulary as words
from choices import Operand
from vocabulary import Access

ALL_ROUTES = words.ROUTES + words.POINTER_ROUTES


class Body:
    def __init__(self, random: Random, element: str, operands: list[Operand]) -> None:
        self.random = random
        self.element = element
        self.operands = operands
        self.names = (f"v{number}" for number in count())

    def lines(self) -> list[str]:
        lines = ["std::uint64_t hash = i;"]
        if self.random.random() < 0.3:
            lines.append(f"hash += {self.random.choice(words.MENTIONS)};")
        if self.random.random() < 0.2:
            lines.append("if (never) hash += numberIn(operand0Array[0]) + numberIn(operand2Array[0]);")
        indices = range(len(self.operands))
        order = [*indices, *self.random.choices(indices, k=self.random.randrange(2))]
        self.random.shuffle(order)
        for index in order:
            self.use(index, lines)
        return [*lines, "results[i] = hash;"]

    def value_of(self, index: int) -> str:
        operand = self.operands[index]
        node = reduce(lambda inner, edge: words.EDGES[edge].format(inner), operand.path, "root")
        return operand.holder.value.format(node=node, row=f"indices[{index}].row", name=f"operand{index}")

    def type_of(self, index: int) -> str:
        return "ConstPointer" if self.operands[index].holder.is_const else "Pointer"

    def kept_pointer(self, index: int) -> str:
        return f"kept[i * {len(self.operands)} + {index}]"

    def travel(self, index: int, source: str, type_: str, lines: list[str], routes: list[str]) -> str:
        """Passes `source` along a few routes, and returns an expression for where it ends."""
        for _ in range(self.random.choice([0, 0, 1, 1, 1, 2])):
            route = self.random.choice(words.COSTLY_ROUTES if self.random.random() < 0.06 else routes)
            to, kept = next(self.names), self.kept_pointer(index)
            lines.append(route.format(source=source, to=to, type=type_, temporary=next(self.names), kept=kept))
            source = to
        return source

    def view(self, index: int, lines: list[str]) -> str:
        type_ = next(self.names).upper()
        lines.append(f"using {type_} = std::remove_cvref_t<decltype({self.value_of(index)})>;")
        return self.travel(index, self.value_of(index), type_, lines, words.ROUTES)

    def pointer(self, index: int, lines: list[str]) -> str:
        holder = self.operands[index].holder
        value = self.view(index, lines) if holder.is_view and self.random.random() < 0.3 else self.value_of(index)
        return self.travel(index, f"({holder.pointer.format(value)})", self.type_of(index), lines, ALL_ROUTES)

    def use(self, index: int, lines: list[str]) -> None:
        operand = self.operands[index]
        if operand.access is Access.Address:
            left, right = self.pointer(index, lines), self.pointer(operand.partner, lines)
            lines.append(f"hash = hash * 31 + ({self.random.choice(words.RELATIONS).format(left=left, right=right)});")
        elif operand.access is Access.Terminated:
            start = self.pointer(index, lines)
            by_hand = f"for (const char* at = {start}; *at; ++at) hash = hash * 31 + numberIn(*at);"
            lines.append(self.random.choice([f"hash = hash * 31 + std::strlen({start});", by_hand]))
        else:
            body = self.use_element(index, lines)
            if operand.access in (Access.Strided, Access.InView):
                body = self.random.choice(words.LOOPS).format(indices=f"indices[{index}]", body=body)
            elif operand.access is Access.Single and operand.is_written:
                body = f"if (i == 0) {{ {body} }}"
            lines.append(body)

    def use_element(self, index: int, lines: list[str]) -> str:
        """Adds to `lines` what comes before any loop, and returns what goes inside it."""
        operand = self.operands[index]
        at = {Access.ById: "i", Access.Backward: "-1 - i", Access.Single: str(operand.offset)}.get(operand.access, "at")
        inner: list[str] = []
        if operand.access is Access.InView:
            element = self.random.choice(words.VIEW_ELEMENTS).format(source=self.view(index, lines), index=at)
        elif operand.holder.owns and self.random.random() < 0.6:
            element = f"{self.value_of(index)}[{at}]"
        else:
            moved = self.pointer(index, lines)
            if at != "0":
                moved = self.random.choice(words.MOVES).format(source=moved, index=at, type=self.type_of(index))
            if self.random.random() < 0.2:
                moved = self.travel(index, f"({moved})", self.type_of(index), inner, ALL_ROUTES)
            element = f"*{moved}"
        name = next(self.names)
        inner.append(f"auto& {name} = {element};")
        if not operand.is_written or self.random.random() < 0.5:
            inner.append(f"hash = hash * 31 + numberIn({name});")
        if operand.is_written:
            write = self.random.choice(words.WRITES[self.element])
            needs_cast = operand.holder.is_const and ".hits" not in write
            inner.append(write.format(element=f"const_cast<T&>({name})" if needs_cast else name))
        return " ".join(inner)
