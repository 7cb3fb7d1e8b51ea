"""Writes what one work-item of a sequence's kernel does. Its id is `i`, and it folds all that it reads into `hash`."""

from dataclasses import dataclass
from itertools import count
from random import Random

from sequences import vocabulary as words
from sequences.element_types import Number, Scope, Struct, Type


@dataclass(frozen=True)
class Collection:
    """As in collection.hpp."""

    name: str
    element: Type
    margin: int


@dataclass(frozen=True)
class Part:
    """Of each element. If one item writes it, no other may access it."""

    suffix: str
    type_: Type
    is_written: bool


class Body:
    def __init__(self, random: Random, collections: list[Collection]) -> None:
        self.random = random
        self.collections = collections
        self.scope = Scope(random, (f"v{number}" for number in count()))

    def lines(self) -> list[str]:
        used = self.random.sample(self.collections, self.random.randint(1, len(self.collections)))
        uses = [line for collection in used for line in self.use(collection)]
        if self.random.random() < 0.25:
            number, most = self.random.choice(words.LOCAL_NUMBERS), self.random.choice(words.LOCAL_SIZES)
            uses.append(f"fold(hash, {self.random.choice(words.LOCAL_WORK)}<{number}, {most}>(hash));")
        self.random.shuffle(uses)
        return ["std::uint64_t hash = i;", *uses, self.random.choice(["results[i] = hash;", "fold(results[i], hash);"])]

    def parts_of(self, element: Type) -> list[Part]:
        parts = [("", element)]
        if isinstance(element, Struct) and element.keyword != "union" and self.random.random() < 0.75:
            members = [(f".{name}", type_) for name, type_ in element.members.items()]
            parts = self.random.sample(members, self.random.randint(1, min(4, len(members))))
        writes = self.random.random() < 0.6
        # Bit-fields side by side are one memory location.
        writes_bits = writes and self.random.random() < 0.6

        def is_written(type_: Type) -> bool:
            if isinstance(type_, Number) and type_.bits:
                return writes_bits
            return writes and type_.is_writable and self.random.random() < 0.6

        return [Part(suffix, type_, is_written(type_)) for suffix, type_ in parts]

    def use(self, collection: Collection) -> list[str]:
        usual = self.random.choice(words.ELEMENTS)

        def element(at: str) -> str:
            pattern = usual if self.random.random() < 0.93 else self.random.choice(words.ELEMENTS)
            return pattern.format(array=collection.name, at=at, margin=collection.margin)

        own = self.random.choice(words.OWN_INDICES)
        parts = self.parts_of(collection.element)
        self.scope.unwritten += [(element(own) + part.suffix, part.type_) for part in parts if not part.is_written]
        lines = []
        for part in parts:
            if not part.is_written or self.random.random() < 0.4:
                lines.append(part.type_.read(element(own) + part.suffix, self.scope))
            if part.is_written:
                condition = self.random.choice(["true", "true", "hash % 3 != 0"])
                lines.append(f"if ({condition}) {{ {part.type_.write(element(own) + part.suffix, self.scope)} }}")
            elif self.random.random() < 0.3:
                body = part.type_.read(element("at") + part.suffix, self.scope)
                lines.append(self.scope.choose(words.NEIGHBOURS, body=body))
            elif self.random.random() < 0.2:
                name = next(self.scope.names)
                body = part.type_.read(name + part.suffix, self.scope)
                lines.append(self.scope.choose(words.WALKS, array=collection.name, part=name, body=body))
        return lines
