// A table, searched from the top.
#include "translator/transforms/prepare/host_facilities.hpp"

#include <llvm/Support/Regex.h>

namespace rhizome::translator {
namespace {

constexpr HostFacility hostFacilities[] = {
    {"^(std::w?cin|stdin|(__isoc[0-9]+_)?v?scanf|getchar(_unlocked)?|gets)$", "the standard input",
     "read the input before the launch; a kernel can parse a string with std::istringstream or sscanf"},
    {"^std::(w?[io]?fstream|w?filebuf|__basic_file|filesystem::)|"
     "^(f(open|reopen|close|read|gets|getc|seek|tell|eof)|(__isoc[0-9]+_)?v?fscanf|getc|getline|rewind|remove|rename|"
     "tmpfile|open|close|read|write|mmap|stat)(64)?$",
     "files", "read files before the launch and write them after it; a kernel can use string streams"},
    {"^std::(j?thread|async|future|shared_future|__future_base|promise|packaged_task|condition_variable|latch|barrier|"
     "counting_semaphore|__atomic_wait|__atomic_notify)|^(pthread_|thrd_|omp_)",
     "the host's threads",
     "call the thread's function directly, or give each thread's work to a work-item of the launch"},
    {"^(std::random_device|getrandom|getentropy|arc4random)", "the host's entropy",
     "draw a seed on the host, and seed each work-item's engine from that and globalId()"},
    {"^std::(w?regex|locale|use_facet|has_facet|ctype|codecvt|collate|put_time|get_time|put_money|get_money)|"
     "^(setlocale|localeconv)$",
     "the host's locales", "do this before or after the launch; a kernel works in the \"C\" locale"},
    {"^(getenv|secure_getenv|setenv|system|popen|fork|signal|raise|localtime(_r)?|mktime|ctime(_r)?|strftime|getpid|"
     "getopt(_long)?|isatty|sysconf)$",
     "the operating system", "call it before the launch, and give the result to the kernel as a field or a capture"},
    {"^(atexit|at_quick_exit)$", "the end of the process", "register the function before or after the launch"},
    {"^_*(sig)?(setjmp|longjmp)", "the host's stack", "throw an exception instead"},
};

}  // namespace

const HostFacility* facilityNeededBy(llvm::StringRef name) {
  for (const HostFacility& facility : hostFacilities)
    if (llvm::Regex(facility.names).match(name)) return &facility;
  return nullptr;
}

}  // namespace rhizome::translator
