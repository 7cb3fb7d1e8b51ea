// The standard exceptions that a kernel's library code throws, built on the host from a name and a message.
#include <any>
#include <ios>
#include <map>
#include <optional>
#include <stdexcept>
#include <typeinfo>
#include <variant>

#include "runtime/marshal/thrown.hpp"

namespace rhizome::runtime {
namespace {

template <class Exception>
std::exception_ptr makeException(const std::string& message) {
  if constexpr (std::is_constructible_v<Exception, std::string>)
    return std::make_exception_ptr(Exception(message));
  else
    return std::make_exception_ptr(Exception());
}

/// Leaves a variant that it is put in without a value. Its member keeps libstdc++ from building it elsewhere first.
struct Unconstructible {
  Unconstructible() { throw std::exception(); }
  std::string text;
};

template <class Action>
std::exception_ptr thrownIfSaying(const std::string& message, Action action) {
  try {
    action();
  } catch (const std::exception& error) {
    if (error.what() == message) return std::current_exception();
  }
  return nullptr;
}

/// Only libstdc++ can give this class a message, so it is made to throw each of its own in turn.
std::exception_ptr makeBadVariantAccess(const std::string& message) {
  std::variant<int, Unconstructible> variant;
  const auto get = [&] { static_cast<void>(std::get<1>(variant)); };
  if (std::exception_ptr wrongIndex = thrownIfSaying(message, get)) return wrongIndex;
  thrownIfSaying(message, [&] { variant.emplace<1>(); });
  if (std::exception_ptr valueless = thrownIfSaying(message, get)) return valueless;
  if (std::exception_ptr visited = thrownIfSaying(message, [&] { std::visit([](const auto&) {}, variant); }))
    return visited;
  if (std::exception_ptr visited = thrownIfSaying(message, [&] { std::visit<void>([](const auto&) {}, variant); }))
    return visited;
  return std::make_exception_ptr(std::bad_variant_access());
}

/// Its constructor adds to the message, so the addition is first taken off where the device has made it.
std::exception_ptr makeStreamFailure(const std::string& message) {
  const std::string added = std::ios::failure("").what();
  return makeException<std::ios::failure>(
      message.substr(0, message.size() - (message.ends_with(added) ? added.size() : 0)));
}

}  // namespace

std::exception_ptr libraryException(std::string_view type, const std::string& message) {
  static const std::map<std::string_view, std::exception_ptr (*)(const std::string&)> makers{
      {"std::exception", makeException<std::exception>},
      {"std::logic_error", makeException<std::logic_error>},
      {"std::domain_error", makeException<std::domain_error>},
      {"std::invalid_argument", makeException<std::invalid_argument>},
      {"std::length_error", makeException<std::length_error>},
      {"std::out_of_range", makeException<std::out_of_range>},
      {"std::runtime_error", makeException<std::runtime_error>},
      {"std::range_error", makeException<std::range_error>},
      {"std::overflow_error", makeException<std::overflow_error>},
      {"std::underflow_error", makeException<std::underflow_error>},
      {"std::bad_alloc", makeException<std::bad_alloc>},
      {"std::bad_array_new_length", makeException<std::bad_array_new_length>},
      {"std::bad_cast", makeException<std::bad_cast>},
      {"std::bad_any_cast", makeException<std::bad_any_cast>},
      {"std::bad_typeid", makeException<std::bad_typeid>},
      {"std::bad_function_call", makeException<std::bad_function_call>},
      {"std::bad_weak_ptr", makeException<std::bad_weak_ptr>},
      {"std::bad_optional_access", makeException<std::bad_optional_access>},
      {"std::bad_variant_access", makeBadVariantAccess},
      {"std::ios_failure", makeStreamFailure},
      {"std::ios_base::failure[abi:cxx11]", makeStreamFailure},
  };
  const auto found = makers.find(type);
  return found == makers.end() ? nullptr : found->second(message);
}

}  // namespace rhizome::runtime
