// Catches an exception, so that a test can examine it.
#pragma once

#include <stdexcept>
#include <string>

namespace rhizome::testing {

/// The exception that `action` throws. The test fails if there is none, or one of another type.
template <class Exception, class Action>
Exception thrownBy(Action action) {
  try {
    action();
  } catch (const Exception& exception) {
    return exception;
  }
  throw std::logic_error("nothing was thrown");
}

template <class Exception, class Action>
std::string messageOf(Action action) {
  return thrownBy<Exception>(action).what();
}

}  // namespace rhizome::testing
