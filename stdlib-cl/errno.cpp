// errno. Each work-item has its own, which starts at 0.
extern "C" int* __errno_location() noexcept {
  thread_local int errorNumber = 0;
  return &errorNumber;
}
