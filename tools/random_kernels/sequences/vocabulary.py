"""The pieces of C++ from which the kernels of a sequence are put together. {local} is a free name."""

INTEGERS = [f"std::{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)]
NUMBERS = [*INTEGERS, "bool", "char", "float", "float", "double"]
SHAPES = ["Shape", "Shape", "Left"]
POINTERS = {"unique": "std::unique_ptr<{}>", "shared": "std::shared_ptr<{}>", "raw": "const {}*"}

# Each is element {at} of the `Collection` {array}, not counting its {margin}.
ELEMENTS = [
    *["{array}.all[{at} + {margin}]"] * 4,
    "{array}.all.at({at} + {margin})",
    "{array}.all.data()[{at} + {margin}]",
    "{array}.all.begin()[{at} + {margin}]",
    "{array}.all.end()[{at} - count - {margin}]",
    "{array}.all.rbegin()[count + {margin} - 1 - ({at})]",
    "{array}.view[{at}]",
    "{array}.view[{at}]",
    "{array}.middle[{at} - count / 2]",
    "{array}.middle[{at} - count / 2]",
    "(*{array}.pointers[{at}])",
]

# Each gives item `i` an element of its own.
OWN_INDICES = [*["i"] * 6, "count - 1 - i", "order[i]"]

# Each runs {body} with `at` as the index of elements that may be other items'.
NEIGHBOURS = [
    "if (const long at = i + 1; at < count) {{ {body} }}",
    "if (const long at = i - 1; at >= 0) {{ {body} }}",
    "{{ const long at = (i + 1) % count; {body} }}",
    "{{ const long at = order[i]; {body} }}",
    "{{ const long at = hash % count; {body} }}",
    "for (long at = i; at < std::min(i + 3, count); ++at) {{ {body} }}",
]

# Each runs {body} with {part} as such elements of {array}.
WALKS = [
    "{{ const auto& {part} = {array}.all.back(); {body} }}",
    "{{ const auto& {part} = {array}.all.front(); {body} }}",
    "for (const auto& {part} : {array}.view.first(std::min(count, 4L))) {{ {body} }}",
    "if (count < 100) for (const auto& {part} : {array}.all) {{ {body} }}",
]

GATHERS = [
    *["fold(hash, elementOf<isReference>(table, {index}));"] * 3,
    "fold(hash, elementOf<isReference>(table, table.size() - 1 - {index}));",
    "fold(hash, elementOf<isReference>(table, {index} / 2 + 1));",
    "if ({index} > 0) fold(hash, elementOf<isReference>(table, {index} - 1));",
    "if (std::size_t({index}) < table.size()) fold(hash, table[{index}]);",
    "for (long {local} = {index} / 2, end = std::min<long>({index}, {local} + 3); {local} < end; ++{local}) "
    "fold(hash, elementOf<isReference>(table, {local}));",
]

# Each runs {body} with {part} as some elements of {array}, which has more than {at}.
ARRAY_VISITS = [
    *["{{ auto& {part} = {array}[{at}]; {body} }}"] * 3,
    *["for (auto& {part} : {array}) {{ {body} }}"] * 2,
    "{{ auto& {part} = {array}[i % {array}.size()]; {body} }}",
]

# Each runs {body}, which changes {copy}, and stores that in {value}.
WHOLE_WRITES = [
    "{{ auto {copy} = {value}; {body} {value} = {copy}; }}",
    "{{ auto {copy} = {value}; {body} std::swap({value}, {copy}); }}",
    "{{ auto {copy} = {value}; {body} std::memcpy(&{value}, &{copy}, sizeof {copy}); }}",
    "{{ std::remove_reference_t<decltype({value})> {copy}{{}}; {body} {value} = {copy}; }}",
]

# Each runs {body} with {part} as some elements of {row}.
ROW_VISITS = [
    *["for (auto& {part} : {row}) {{ {body} }}"] * 2,
    "for (std::size_t {local} = 0; {local} < {row}.size(); ++{local}) {{ auto& {part} = {row}[{local}]; {body} }}",
    "for (int {local} = int({row}.size()) - 1; {local} >= 0; {local} -= 2) {{ auto& {part} = {row}[{local}]; {body} }}",
    "for (auto {local} = {row}.rbegin(); {local} != {row}.rend(); ++{local}) {{ auto& {part} = *{local}; {body} }}",
    "for (std::size_t {local} = 0; {local} < {row}.size(); ++{local}) "
    "{{ fold(hash, elementOf<isReference>(table, {local})); auto& {part} = {row}.data()[{local}]; {body} }}",
    "std::for_each({row}.begin(), {row}.end(), [&](auto& {part}) {{ {body} }});",
    "if (!{row}.empty()) {{ auto& {part} = {row}.back(); {body} }}",
    "if (!{row}.empty()) {{ auto& {part} = {row}[hash % {row}.size()]; {body} }}",
    "if (!{row}.empty()) {{ auto& {part} = elementOf<isReference>({row}, {row}.size() > 100 ? 200 : 0); {body} }}",
]

# For rows of numbers.
ROW_READS = [
    "fold(hash, {row}.size());",
    "fold(hash, std::count_if({row}.begin(), {row}.end(), [](auto one) {{ return one > 50; }}));",
    "fold(hash, std::max_element({row}.begin(), {row}.end()) - {row}.begin());",
    "fold(hash, std::find({row}.begin(), {row}.end(), 7) - {row}.begin());",
    "fold(hash, std::equal({row}.begin(), {row}.end(), {row}.rbegin()));",
]

STRING_READS = [
    "fold(hash, std::hash<std::string>()({row}));",
    "fold(hash, std::strlen({row}.c_str()));",
    "fold(hash, {row}[{row}.size()]);",
    "fold(hash, {row}.find('a'));",
    'fold(hash, {row} < "middle");',
]

ROW_WRITES = [
    "std::reverse({row}.begin(), {row}.end());",
    "if (!{row}.empty()) {row}.front() = {row}.back();",
    "if (!{row}.empty() && hash % 3 == 0) {row}.pop_back();",
]

SHAPE_READS = [*["fold(hash, {shape}.measure());"] * 2, "fold(hash, {shape}.tag);", "fold(hash, {shape}.sides());"]
SHAPE_WRITES = ["{shape}.grow(hash);", "{shape}.tag += hash;"]

# The functions of local_work.hpp, and their template arguments.
LOCAL_WORK = ["growVector", "sizeVector", "buildString", "sortArray", "sortVector", "countKeys", "descend", "branch"]
LOCAL_NUMBERS = [*INTEGERS, "float", "double"]
LOCAL_SIZES = ["2", "3", "5", "8", "9", "16", "17", "33", "300"]
