// Holds the words and patterns that OpenCL C and its drivers reserve.
#include "translator/emit/namer.hpp"

#include <llvm/Support/Regex.h>

#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

constexpr llvm::StringLiteral reservedWords =
    // C and OpenCL C
    "asm auto break case complex const constant continue default do else enum extern false for generic global goto if "
    "imaginary inline kernel local main pipe private read_only read_write register restrict return signed sizeof "
    "static struct switch true typedef typeof uniform union unsigned vec_step void volatile while write_only "
    // Built-in functions
    "abs abs_diff acos acosh acospi add_sat all any asin asinh asinpi atan atan2 atan2pi atanh atanpi barrier "
    "bit_reverse bitselect cbrt ceil clamp clz copysign cos cosh cospi cross ctz degrees distance dot dot_acc_sat erf "
    "erfc exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod fract frexp hadd hypot ilogb isequal isfinite "
    "isgreater isgreaterequal isinf isless islessequal islessgreater isnan isnormal isnotequal isordered isunordered "
    "ldexp length lgamma lgamma_r log log10 log1p log2 logb mad mad24 mad_hi mad_sat max maxmag mem_fence min minmag "
    "mix modf mul24 mul_hi nan nextafter normalize popcount pow pown powr prefetch printf radians remainder remquo "
    "rhadd rint rootn rotate round rsqrt select shuffle shuffle2 sign signbit sin sincos sinh sinpi smoothstep sqrt "
    "step sub_sat tan tanh tanpi tgamma to_global to_local to_private trunc upsample wait_group_events "
    // What drivers define or call behind the scenes
    "linux unix memcmp memcpy memmove memset "
    // The emitter's own
    "at atLocal atPrivate deviceFence heap in item readOnly Item Char UChar Short UShort Int UInt Long ULong Float "
    "Double";

/// Types, families of built-ins, and macros, which are in capitals.
constexpr llvm::StringLiteral reservedPatterns =
    "^(u?(char|short|int|long)|bool|half|float|double|quad)((2|3|4|8|16)(x[0-9]+)?)?$|_t$|^[A-Z][A-Z0-9_]+$|"
    "^(as|async|atom|atomic|bitfield|cl|cles|clk|CL|CLK|convert|enqueue|fast|get|half|intel|kernel|memory|native|"
    "ndrange|pocl|sub_group|work_group)_|^v(load|store)|^(read|write)_(image|mem_fence|pipe)|_(event|pipe)$";

bool isReserved(llvm::StringRef name) {
  static const llvm::Regex patterns(reservedPatterns);
  static const llvm::StringSet<> words = [] {
    llvm::StringSet<> set;
    for (const llvm::StringRef word : llvm::split(reservedWords, ' ')) set.insert(word);
    return set;
  }();
  // The same names come up in every kernel, and the pattern is slow to match.
  thread_local llvm::StringMap<bool> answers;
  const auto [answer, isNew] = answers.try_emplace(name);
  if (isNew) answer->second = words.contains(name) || patterns.match(name);
  return answer->second;
}

/// Keeps ASCII letters and digits outside template arguments, with one underscore for each run of anything else.
std::string identifierFrom(llvm::StringRef hint) {
  constexpr std::size_t longest = 48;
  hint = hint.ltrim('.').split('.').first;
  hint.consume_front("(anonymous namespace)::");
  hint.consume_front("_M_");
  std::string name;
  int depth = 0;
  for (const char letter : hint) {
    depth += letter == '<';
    if (depth == 0 && llvm::isAlnum(letter)) {
      name += letter;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
    depth -= depth > 0 && letter == '>';
  }
  name = llvm::StringRef(name).take_front(longest).rtrim('_').str();
  return name.empty() || llvm::isDigit(name[0]) ? "v" + name : name;
}

}  // namespace

std::string Namer::unique(llvm::StringRef hint) {
  std::string stem = identifierFrom(hint);
  if (isReserved(stem)) stem = isReserved(stem + "_") ? "my_" + stem : stem + "_";
  std::string name = stem;
  while (isReserved(name) || !taken_.try_emplace(name, 1).second) {
    name = stem + (llvm::isDigit(stem.back()) ? "_" : "") + std::to_string(++taken_[stem]);
    // Every number may give a reserved name, as with "P2" and "P3". None starts with "my_" and ends in a digit.
    if (isReserved(name)) name = "my_" + name;
  }
  return name;
}

}  // namespace rhizome::translator
