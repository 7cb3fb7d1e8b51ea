// Keeps one thread's text from the standard streams, and loses none of the other threads'.
#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <utility>

#include "runtime/launch/console.hpp"
#include "runtime/support/standard_streams.hpp"

namespace rhizome::runtime {
namespace {

thread_local bool isThreadMuted = false;

/// Stands in front of a stream's buffer.
class BufferFilter final : public std::streambuf {
 public:
  void install(std::ostream& stream) {
    next_ = stream.rdbuf();
    if (next_) replaceBuffer(stream, this);
  }

  void remove(std::ostream& stream) const { replaceBuffer(stream, next_); }

 private:
  /// `rdbuf` would clear the state.
  static void replaceBuffer(std::ostream& stream, std::streambuf* buffer) {
    const ConsoleFormat format = ConsoleFormat::of(stream);
    stream.exceptions(std::ios::goodbit);
    stream.rdbuf(buffer);
    format.applyTo(stream);
  }

  std::streamsize xsputn(const char* text, std::streamsize size) override {
    return isThreadMuted ? size : next_.load()->sputn(text, size);
  }

  int_type overflow(int_type c) override {
    const bool isDropped = isThreadMuted || c == traits_type::eof();
    return isDropped ? traits_type::not_eof(c) : next_.load()->sputc(traits_type::to_char_type(c));
  }

  int sync() override { return isThreadMuted ? 0 : next_.load()->pubsync(); }

  std::atomic<std::streambuf*> next_;
};

/// Other threads wait for the file meanwhile. It keeps its address, which the kernel's objects may hold.
class MutedFile {
 public:
  explicit MutedFile(std::FILE* file) : file_(file), sink_(open("/dev/null", O_WRONLY | O_CLOEXEC)) {
    flockfile(file_);
    std::fflush(file_);
    descriptor_ = file_->_fileno;
    offset_ = file_->_offset;
    if (sink_ >= 0) file_->_fileno = sink_;
  }
  MutedFile(const MutedFile&) = delete;
  MutedFile& operator=(const MutedFile&) = delete;
  ~MutedFile() {
    std::fflush(file_);
    file_->_fileno = descriptor_;
    file_->_offset = offset_;
    funlockfile(file_);
    if (sink_ >= 0) close(sink_);
  }

 private:
  std::FILE* file_;
  int sink_;
  int descriptor_;
  off64_t offset_;
};

class MutedStreams {
 public:
  MutedStreams() {
    for (unsigned index = 0; !isNested_ && index < consoles.size(); ++index) filters()[index].install(*consoles[index]);
  }
  MutedStreams(const MutedStreams&) = delete;
  MutedStreams& operator=(const MutedStreams&) = delete;
  ~MutedStreams() {
    for (unsigned index = 0; !isNested_ && index < consoles.size(); ++index) filters()[index].remove(*consoles[index]);
    isThreadMuted = isNested_;
    outer_.apply();
  }

 private:
  /// Never destroyed, since another thread may still be in one.
  static std::array<BufferFilter, format::consoleCount>& filters() {
    static auto* const all = new std::array<BufferFilter, format::consoleCount>;
    return *all;
  }

  ConsoleFormats outer_ = ConsoleFormats::current();
  bool isNested_ = std::exchange(isThreadMuted, true);
};

}  // namespace

void runMuted(const ConsoleFormats& formats, const std::function<void()>& action) {
  const auto lock = lockConsole();
  const MutedFile output(stdout);
  const MutedFile errors(stderr);
  const MutedStreams streams;
  formats.apply();
  action();
}

}  // namespace rhizome::runtime
