// A work-item's variable for each of the three consoles.
#pragma once

#include "stdlib-cl/streams/console.hpp"

namespace rhizome::device {

template <class Value>
Value forConsole(Channel console, Value ofCout, Value ofCerr, Value ofClog) {
  // Nested, these would become a switch, and then a choice between the variables' addresses.
  const Value ofOther = console == Channel::Cerr ? ofCerr : ofClog;
  return console == Channel::Cout ? ofCout : ofOther;
}

/// An array would have an address, and so cost a test at each access. These start as zeros. `Tag` tells them apart.
template <class Value, class Tag>
class ConsoleVariable {
 public:
  static Value get(Channel console) { return forConsole(console, ofCout_, ofCerr_, ofClog_); }

  static void set(Channel console, Value value) {
    ofCout_ = forConsole(console, value, ofCout_, ofCout_);
    ofCerr_ = forConsole(console, ofCerr_, value, ofCerr_);
    ofClog_ = forConsole(console, ofClog_, ofClog_, value);
  }

 private:
  static inline thread_local Value ofCout_{}, ofCerr_{}, ofClog_{};
};

}  // namespace rhizome::device
