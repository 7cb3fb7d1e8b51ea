// std::to_string for floating-point numbers before C++26. The definitions in libstdc++'s header, which these replace,
// would bring all of `printf` into the kernel.
#include <cfloat>
#include <string>

#include "stdlib-cl/text/host_locale.hpp"
#include "stdlib-cl/text/write_real.hpp"

namespace rhizome::device {

std::string toString(double value) asm("_ZNSt7__cxx119to_stringEd");
std::string toString(float value) asm("_ZNSt7__cxx119to_stringEf");
std::string toString(long double value) asm("_ZNSt7__cxx119to_stringEe");

[[gnu::noinline]] std::string toString(double value) {
  requireDecimalPoint();
  char text[DBL_MAX_10_EXP + sizeof "-1.000000"];
  Writer out(text, sizeof text);
  if (Binary::of(value).isNegative()) out.put('-');
  writeReal(out, Binary::of(value), Notation::Fixed, -1);
  return {text, out.length()};
}

std::string toString(float value) { return toString(double{value}); }
std::string toString(long double value) { return toString(static_cast<double>(value)); }

}  // namespace rhizome::device
