"""The pieces of C++ from which a random kernel is put together. `T` is its element type."""

from dataclasses import dataclass
from enum import Enum, auto


class Access(Enum):
    """As in recipe.hpp."""

    Strided = auto()
    InView = auto()
    ById = auto()
    Backward = auto()
    Single = auto()
    Terminated = auto()
    Address = auto()


@dataclass(frozen=True)
class Holder:
    """Where a kernel finds an operand."""

    name: str  # As in recipe.hpp.
    value: str  # An expression, from {node}, {row}, and the {name} of a member or variable of its own.
    pointer: str = "{}"  # From that value to a raw pointer.
    is_view: bool = False
    is_const: bool = False
    owns: bool = False
    is_reference: bool = False
    needs_text: bool = False
    member: str = ""  # Its declaration in the kernel's class.
    initial: str = "{window}.data()"


DATA = "{}.data()"

HOLDERS = [
    Holder("Values", "{node}.values", DATA, owns=True),
    Holder("Rows", "{node}.rows[{row}]", DATA, owns=True),
    Holder("Unique", "{node}.unique", "{}.get()", owns=True),
    Holder("Shared", "{node}.shared", "{}.get()", owns=True),
    Holder("Text", "{node}.text", DATA, owns=True, needs_text=True),
    Holder("Array", "{node}.array", "&{}[0]", owns=True),
    Holder("GlobalArray", "{name}Array", "std::begin({})", owns=True),
    Holder("Pointer", "{node}.pointer"),
    Holder("ConstPointer", "{node}.constPointer", is_const=True),
    Holder("Untyped", "static_cast<T*>({node}.untyped)"),
    Holder("Atomic", "{node}.atomic.load(std::memory_order_relaxed)"),
    Holder("Reference", "&{node}.reference->get()", is_reference=True),
    Holder("Table", "{node}.table[{row}]"),
    Holder("Pointers", "{node}.pointers[{row}]"),
    Holder("View", "{node}.view", DATA, is_view=True),
    Holder("ConstView", "{node}.constView", DATA, is_view=True, is_const=True),
    Holder("Views", "{node}.views[{row}]", DATA, is_view=True),
    Holder("Letters", "{node}.letters", DATA, is_view=True, is_const=True, needs_text=True),
    Holder("KernelPointer", "{name}", member="T* {name}"),
    Holder("KernelPointer", "{name}", is_const=True, member="const T* {name}"),
    Holder("KernelReference", "&{name}", is_reference=True, member="T& {name}", initial="*{window}.data()"),
    Holder("KernelView", "{name}", DATA, is_view=True, member="std::span<T> {name}", initial="{window}"),
    Holder(
        "KernelView", "{name}", DATA, is_view=True, is_const=True,
        member="std::span<const T> {name}", initial="{window}",
    ),
    Holder("GlobalPointer", "{name}Pointer"),
]

# By the names in recipe.hpp: from one node to the next.
EDGES = {
    "Next": "(*{}.next)",
    "Child": "(*{}.child)",
    "SharedChild": "(*{}.sharedChild)",
    "Children": "{}.children.back()",
    "Listed": "{}.listed.front()",
}

# Each declares {to} as a copy of {source}, a pointer or view of the type {type}. {temporary} is a free name.
ROUTES = [
    "{type} {to}{{}}; assignByReference({to}, {source});",
    "{type} {to}{{}}; assignByPointer(&{to}, {source});",
    "{type} {to}{{}}, {temporary} = {source}; std::swap({to}, {temporary});",
    "{type} {to}{{}}; int {temporary}; std::tie({to}, {temporary}) = std::make_pair({source}, 1);",
    "const auto [{temporary}a, {temporary}b] = std::pair(1, {source}); {type} {to} = {temporary}b;",
    "{type} {to}{{}}; [&] {{ {to} = {source}; }}();",
    "{type} {to} = [captured = {source}] {{ return captured; }}();",
    "{type} {to}{{}}, {temporary} = {source}; std::memcpy(&{to}, &{temporary}, sizeof {to});",
    "{type} {temporary}[2]{{}}; {temporary}[i % 2] = {source}; {type} {to} = {temporary}[(i + never) % 2];",
    "std::optional<{type}> {temporary}; if (!never) {temporary} = {source}; {type} {to} = *{temporary};",
    "{type} {temporary} = {source}; {type}& {to} = {temporary};",
    "{type} {to} = never ? {type}() : {source};",
    "{type} {to} = std::bit_cast<{type}>(std::bit_cast<std::array<std::byte, sizeof({type})>>({source}));",
]

# These make a kernel several times as long, so they are chosen less often.
COSTLY_ROUTES = [
    "std::vector<{type}> {temporary}(1); {temporary}[never] = {source}; {type} {to} = {temporary}.back();",
    "std::vector<{type}> {temporary}; {temporary}.push_back({source}); {type} {to} = {temporary}[0];",
    "{type} {to} = *std::make_unique<{type}>({source});",
    "{type} {to} = recurse({source}, indices[0].rounds);",
    "{type} (*{temporary})({type}) = never ? nullptr : &identity<{type}>; {type} {to} = {temporary}({source});",
]

# For raw pointers only. {kept} is a pointer in the graph that belongs to this item.
POINTER_ROUTES = [
    "std::atomic<{type}> {temporary}; {temporary}.store({source}, std::memory_order_relaxed); "
    "{type} {to} = {temporary}.exchange(nullptr, std::memory_order_relaxed);",
    "auto {temporary} = reinterpret_cast<std::uintptr_t>({source}); "
    "{type} {to} = reinterpret_cast<{type}>({temporary});",
    "auto {temporary} = reinterpret_cast<std::uintptr_t>({source}) ^ never; "
    "auto {to} = std::bit_cast<{type}>({temporary});",
    "const void* {temporary} = {source}; auto {to} = static_cast<{type}>(const_cast<void*>({temporary}));",
    "auto {temporary} = reinterpret_cast<const std::byte*>({source}); "
    "auto {to} = reinterpret_cast<{type}>(const_cast<std::byte*>({temporary}));",
    "{type} {to} = std::span({source}, 0).data();",
    "{kept} = const_cast<T*>({source}); {type} {to} = {kept};",
]

# Each is {source}, a raw pointer of the type {type}, moved by {index} elements.
MOVES = [
    "&{source}[{index}]",
    "({source} + ({index}))",
    "({source} - (0 - ({index})))",
    "std::next({source}, {index})",
    "reinterpret_cast<{type}>(reinterpret_cast<std::uintptr_t>({source}) + ({index}) * sizeof(T))",
    "reinterpret_cast<{type}>(const_cast<char*>(reinterpret_cast<const char*>({source})) + "
    "({index}) * long{{sizeof(T)}})",
    "(std::atomic<{type}>({source}).fetch_add(0, std::memory_order_relaxed) + ({index}))",
]

# Each is an element of the view {source}, without a raw pointer.
VIEW_ELEMENTS = [
    "{source}[{index}]",
    "{source}.begin()[{index}]",
    "*({source}.end() - (std::ssize({source}) - ({index})))",
    "std::span({source}).subspan({index}).front()",
]

# Each runs {body} for the strided elements of an item, whose index is `at`. {indices} is the operand's `Indices`.
LOOPS = [
    "{{ const long at = {indices}.first + i; {body} }}",
    "for (long round = 0; round < {indices}.rounds; ++round) "
    "{{ const long at = {indices}.first + i + round * {indices}.step; {body} }}",
    "for (long at = {indices}.first + i; at < {indices}.first + {indices}.rounds * {indices}.step; "
    "at += {indices}.step) {{ {body} }}",
    "for (int round = int({indices}.rounds) - 1; round >= 0; --round) "
    "{{ const long at = {indices}.first + i + round * {indices}.step; {body} }}",
]

# Numbers that depend on where two pointers into one array are.
RELATIONS = [
    "{left} - {right}",
    "std::distance<const T*>({left}, {right})",
    "reinterpret_cast<std::uintptr_t>({left}) - reinterpret_cast<std::uintptr_t>({right})",
    "({left} < {right}) + 2 * ({left} == {right})",
    "std::less<const T*>()({right}, {left})",
]

# Each names a member, so that the launch holds it, but uses none of its elements.
MENTIONS = ["root.values.size()", "root.rows.size()", "root.text.size()", "root.children.size()", "!root.child"]

# By element type: statements that change `element`.
PLAIN_WRITES = ["{element} = T(hash % 100 + 1);", "{element} = T(numberIn({element}) % 50 + hash % 50 + 1);"]
WRITES = {
    "char": PLAIN_WRITES,
    "float": PLAIN_WRITES,
    "std::uint64_t": [*PLAIN_WRITES, "std::memcpy(&{element}, &hash, sizeof hash);"],
    "Cell": ["{element}.value += hash;", "{element}.hits = hash;", "{element} = Cell{{std::uint32_t(hash), 1}};"],
    "Link": ["{element}.value += hash;", "{element}.value = hash;"],
}
