// Holds back what kernels print, for a caller that may yet discard their launches and do the work on the host.
#pragma once

#include <string>
#include <vector>

namespace rhizome::runtime {

/// Takes the output of its thread's launches while it lives. What has not been released by then is dropped.
class HeldOutput {
 public:
  HeldOutput();
  HeldOutput(const HeldOutput&) = delete;
  HeldOutput& operator=(const HeldOutput&) = delete;
  ~HeldOutput();

  /// Prints a launch's output now, unless the thread's is being held.
  static void submit(const std::string& output);
  void release();

 private:
  HeldOutput* outer_;
  std::vector<std::string> held_;
};

}  // namespace rhizome::runtime
