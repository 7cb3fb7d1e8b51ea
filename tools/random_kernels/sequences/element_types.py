"""Random types for the elements of an array. Each writes the C++ that makes, reads and changes its values."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from random import Random

from sequences import vocabulary as words


@dataclass
class Scope:
    """Of one kernel."""

    random: Random
    names: Iterator[str]
    unwritten: list[tuple[str, "Type"]] = field(default_factory=list)  # Values that may be copied.

    def choose(self, patterns: list[str], **parts: object) -> str:
        return self.random.choice(patterns).format(local=next(self.names), **parts)


class Type(ABC):
    name: str
    is_plain = True  # It can be copied without allocating.
    is_writable = True

    def declare(self, member: str) -> str:
        return f"{self.name} {member};"

    @abstractmethod
    def make(self) -> str:
        """An expression for a random value, from `supply`."""

    @abstractmethod
    def digest(self, value: str, depth: int = 0) -> str:
        """For the host: folds all of `value` into `hash`."""

    @abstractmethod
    def read(self, value: str, scope: Scope) -> str:
        """For a kernel: folds some of `value` into `hash`."""

    @abstractmethod
    def change(self, value: str, scope: Scope) -> str:
        """For a kernel: changes some of `value`."""

    def write(self, value: str, scope: Scope) -> str:
        """Changes `value`, or assigns another to it."""
        sources = [source for source, type_ in scope.unwritten if type_ is self and self.is_plain]
        if sources and scope.random.random() < 0.4:
            return f"{value} = {scope.random.choice(sources)};"
        return self.change(value, scope)


@dataclass
class Number(Type):
    name: str
    bits: int = 0  # Of a bit-field.

    def declare(self, member: str) -> str:
        return f"{self.name} {member} : {self.bits};" if self.bits else super().declare(member)

    def make(self) -> str:
        return f"supply.number<{self.name}>()"

    def digest(self, value: str, depth: int = 0) -> str:
        return f"fold(hash, {value});"

    def read(self, value: str, scope: Scope) -> str:
        return self.digest(value)

    def change(self, value: str, scope: Scope) -> str:
        before = self.digest(value) if scope.random.random() < 0.5 else ""
        return f"{before} {value} = numberFrom<{self.name}>(hash);".lstrip()


class Index(Number):
    """Into `table`."""

    def make(self) -> str:
        return f"supply.index<{self.name}>()"

    def read(self, value: str, scope: Scope) -> str:
        return scope.choose(words.GATHERS, index=value)

    def change(self, value: str, scope: Scope) -> str:
        return f"{value} = hash % std::min<std::size_t>(writtenIndexLimit, 128);"


@dataclass
class Array(Type):
    element: Type
    length: int

    def __post_init__(self) -> None:
        self.name = f"std::array<{self.element.name}, {self.length}>"

    def make(self) -> str:
        return f"{self.name}{{{{{', '.join([self.element.make()] * self.length)}}}}}"

    def digest(self, value: str, depth: int = 0) -> str:
        return f"for (const auto& part{depth} : {value}) {{ {self.element.digest(f'part{depth}', depth + 1)} }}"

    def read(self, value: str, scope: Scope) -> str:
        part = next(scope.names)
        return self.visit(value, part, self.element.read(part, scope), scope)

    def change(self, value: str, scope: Scope) -> str:
        part = next(scope.names)
        return self.visit(value, part, self.element.write(part, scope), scope)

    def visit(self, value: str, part: str, body: str, scope: Scope) -> str:
        at = scope.random.randrange(self.length)
        return scope.choose(words.ARRAY_VISITS, array=value, part=part, body=body, at=at)


@dataclass
class Struct(Type):
    name: str
    members: dict[str, Type]
    keyword: str = "struct"

    def __post_init__(self) -> None:
        self.is_plain = all(member.is_plain for member in self.members.values())
        self.is_writable = any(member.is_writable for member in self.members.values())

    def definition(self) -> str:
        members = " ".join(type_.declare(name) for name, type_ in self.members.items())
        return f"{self.keyword} {self.name} {{ {members} }};"

    def stored(self) -> list[tuple[str, Type]]:
        """A union's first member covers the others."""
        return list(self.members.items())[: 1 if self.keyword == "union" else None]

    def make(self) -> str:
        return f"{self.name}{{{', '.join(type_.make() for _, type_ in self.stored())}}}"

    def digest(self, value: str, depth: int = 0) -> str:
        return " ".join(type_.digest(f"{value}.{name}", depth) for name, type_ in self.stored())

    def some(self, value: str, scope: Scope, to_write: bool) -> list[tuple[str, Type]]:
        choices = [(f"{value}.{name}", one) for name, one in self.members.items() if one.is_writable or not to_write]
        return scope.random.choices(choices, k=scope.random.choice([1, 2, 2, 3]))

    def read(self, value: str, scope: Scope) -> str:
        copy = next(scope.names) if self.is_plain and scope.random.random() < 0.25 else value
        body = " ".join(type_.read(member, scope) for member, type_ in self.some(copy, scope, False))
        return body if copy == value else f"{{ const auto {copy} = {value}; {body} }}"

    def change(self, value: str, scope: Scope) -> str:
        copy = next(scope.names) if self.is_plain and scope.random.random() < 0.35 else value
        body = " ".join(type_.write(member, scope) for member, type_ in self.some(copy, scope, True))
        return body if copy == value else scope.choose(words.WHOLE_WRITES, value=value, copy=copy, body=body)


@dataclass
class Row(Type):
    name: str
    element: Type
    is_plain = False

    def make(self) -> str:
        return f"supply.row<{self.name}>([&] {{ return {self.element.make()}; }})"

    def digest(self, value: str, depth: int = 0) -> str:
        parts = f"for (const auto& part{depth} : {value}) {{ {self.element.digest(f'part{depth}', depth + 1)} }}"
        return f"fold(hash, {value}.size()); {parts}"

    def read(self, value: str, scope: Scope) -> str:
        if isinstance(self.element, Number) and scope.random.random() < 0.3:
            more = words.STRING_READS if self.name == "std::string" else []
            return scope.choose(words.ROW_READS + more, row=value)
        part = next(scope.names)
        return scope.choose(words.ROW_VISITS, row=value, part=part, body=self.element.read(part, scope))

    def change(self, value: str, scope: Scope) -> str:
        if scope.random.random() < 0.2:
            return scope.choose(words.ROW_WRITES, row=value)
        part = next(scope.names)
        return scope.choose(words.ROW_VISITS, row=value, part=part, body=self.element.write(part, scope))


@dataclass
class Shape(Type):
    """A class of shapes.hpp, behind a pointer."""

    name: str

    def make(self) -> str:
        return f"anyShape<{self.name}>(supply)"

    def digest(self, value: str, depth: int = 0) -> str:
        return f"fold(hash, {value}.measure());"

    def read(self, value: str, scope: Scope) -> str:
        return scope.choose(words.SHAPE_READS, shape=value)

    def change(self, value: str, scope: Scope) -> str:
        return scope.choose(words.SHAPE_WRITES, shape=value)


@dataclass
class Pointer(Type):
    kind: str  # A method of `Supply`.
    pointee: Type

    def __post_init__(self) -> None:
        self.name = words.POINTERS[self.kind].format(self.pointee.name)
        self.is_plain = self.kind == "raw"
        self.is_writable = self.kind == "unique"  # The objects of the others may belong to several items.

    def make(self) -> str:
        made = self.pointee.make()
        owned = made if isinstance(self.pointee, Shape) else f"std::make_unique<{self.pointee.name}>({made})"
        return f"supply.{self.kind}({owned})"

    def digest(self, value: str, depth: int = 0) -> str:
        return f"fold(hash, !{value}); if ({value}) {{ {self.pointee.digest(f'(*{value})', depth)} }}"

    def read(self, value: str, scope: Scope) -> str:
        return self.visit(value, self.pointee.read(f"(*{value})", scope), scope)

    def change(self, value: str, scope: Scope) -> str:
        return self.visit(value, self.pointee.write(f"(*{value})", scope), scope)

    def visit(self, value: str, body: str, scope: Scope) -> str:
        if isinstance(self.pointee, Shape) and scope.random.random() < 0.15:
            return f"fold(hash, objectOf<isReference>({value}).measure()); {body}"
        return f"if ({value}) {{ {body} }}"


class TypeChooser:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.structs: list[Struct] = []  # In the order of their definitions.
        self.numbers = [Number(name) for name in words.NUMBERS]

    def one_of(self, *makers: Callable[[], Type]) -> Type:
        return self.random.choice(makers)()

    def element(self) -> Type:
        return self.one_of(*[self.record] * 4, self.row, self.row, self.pointer, self.pointer, self.index)

    def record(self) -> Type:
        if self.random.random() < 0.3:
            return self.struct([self.plain, self.plain, self.number, self.row, self.pointer], 6)
        return self.plain_struct(9)

    def plain(self) -> Type:
        return self.one_of(*[self.number] * 7, self.index, self.array, self.array, self.union, self.plain_struct)

    def plain_struct(self, most_members: int = 3) -> Type:
        earlier = [struct for struct in self.structs if struct.is_plain]
        if earlier and self.random.random() < 0.3:
            return self.random.choice(earlier)
        if self.random.random() < 0.15:  # No reference may be bound to the members of this one.
            return self.struct([self.number, self.number, self.bit_field], most_members, "struct [[gnu::packed]]")
        return self.struct([self.plain] * 7 + [self.bit_field], most_members)

    def struct(self, makers: list[Callable[[], Type]], most_members: int, keyword: str = "struct") -> Type:
        return self.define([self.one_of(*makers) for _ in range(self.random.randint(2, most_members))], keyword)

    def define(self, members: list[Type], keyword: str) -> Type:
        named = {f"m{number}": member for number, member in enumerate(members)}
        self.structs.append(Struct(f"S{len(self.structs)}", named, keyword))
        return self.structs[-1]

    def union(self) -> Type:
        size, real = self.random.choice([(4, "float"), (8, "double")])
        part = self.random.choice([1, 2, size // 2])
        parts = Array(Number(f"std::uint{8 * part}_t"), size // part)
        return self.define([Number(f"std::uint{8 * size}_t"), Number(real), parts], "union")

    def number(self) -> Type:
        return self.random.choice(self.numbers)

    def index(self) -> Type:
        return Index(self.random.choice(words.INTEGERS))

    def bit_field(self) -> Type:
        return Number(self.random.choice(["unsigned", "int", "std::uint64_t"]), self.random.randint(1, 20))

    def array(self) -> Type:
        return Array(self.number() if self.random.random() < 0.8 else self.plain_struct(2), self.random.randint(2, 4))

    def row(self) -> Type:
        if self.random.random() < 0.35:
            return Row("std::string", Number("char"))
        element = self.one_of(self.number, self.number, self.index, self.plain_struct)
        if element.name == "bool":  # A vector of these has no references to its elements.
            return self.row()
        return Row(f"std::vector<{element.name}>", element)

    def pointer(self) -> Type:
        pointee = Shape(self.random.choice(words.SHAPES)) if self.random.random() < 0.7 else self.plain_struct(4)
        return Pointer(self.random.choice(["unique", *words.POINTERS]), pointee)
