#include "runtime/support/static_storage.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <span>

#include "format/variable_table.hpp"

/// Null unless the program runs under AddressSanitizer.
extern "C" [[gnu::weak]] void* __asan_region_is_poisoned(void* start, std::size_t size);

namespace rhizome::runtime {
namespace {

/// A loaded segment, with the executable or library that it belongs to.
struct LoadedSegment {
  StaticObject extent;
  Elf64_Word flags;
  Address loadBias;
  std::span<const Elf64_Phdr> programHeaders;
  std::uint64_t unloadCount;  ///< Of the whole process. While it stays the same, an address keeps its meaning.
};

std::optional<LoadedSegment> loadedSegmentAt(Address address) {
#if __GLIBC_PREREQ(2, 35)
  // Most addresses are on the heap, and this rules them out without the loader's lock.
  if (dl_find_object file; _dl_find_object(hostBytes(address), &file) != 0) return std::nullopt;
#endif
  struct Search {
    Address address;
    std::optional<LoadedSegment> found;
  } search{address, std::nullopt};
  const auto searchFile = [](dl_phdr_info* file, std::size_t, void* context) {
    auto& [wanted, found] = *static_cast<Search*>(context);
    const std::span headers(file->dlpi_phdr, file->dlpi_phnum);
    for (const Elf64_Phdr& header : headers) {
      const Address start = file->dlpi_addr + header.p_vaddr;
      if (header.p_type != PT_LOAD || wanted - start >= header.p_memsz) continue;
      found = {{start, header.p_memsz}, header.p_flags, file->dlpi_addr, headers, file->dlpi_subs};
      return 1;
    }
    return 0;
  };
  dl_iterate_phdr(searchFile, &search);
  return search.found;
}

/// Nothing for a file that the translator did not link.
std::optional<std::span<const format::VariableExtent>> variableTableOf(const LoadedSegment& segment) {
  for (const Elf64_Phdr& header : segment.programHeaders) {
    if (header.p_type != PT_NOTE) continue;
    const std::uint64_t alignment = std::max<std::uint64_t>(header.p_align, 4);
    const Address end = segment.loadBias + header.p_vaddr + header.p_memsz;
    for (Address start = end - header.p_memsz; start + sizeof(Elf64_Nhdr) <= end;) {
      const auto note = load<Elf64_Nhdr>(hostBytes(start));
      const std::string_view name(reinterpret_cast<const char*>(start + sizeof note), note.n_namesz);
      const Address descriptor = alignUp(start + sizeof note + note.n_namesz, alignment);
      if (note.n_type == format::variableNoteType && name == format::variableNoteName) {
        const auto* count = reinterpret_cast<const std::uint64_t*>(start + load(hostBytes(descriptor)));
        return std::span(reinterpret_cast<const format::VariableExtent*>(count + 1), *count);
      }
      start = alignUp(descriptor + note.n_descsz, alignment);
    }
  }
  return std::nullopt;
}

/// The loader searches a library's symbols one by one, so recent answers are kept.
std::optional<StaticObject> exportedVariableHolding(Address address, std::uint64_t unloadCount) {
  struct Answer {
    Address address = 0;
    std::uint64_t unloadCount = 0;
    std::optional<StaticObject> variable;
  };
  thread_local std::array<Answer, 251> answers;
  Answer& answer = answers[address % answers.size()];
  if (answer.address == address && answer.unloadCount == unloadCount) return answer.variable;

  answer = {address, unloadCount, std::nullopt};
  Dl_info place;
  void* entry = nullptr;
  if (dladdr1(hostBytes(address), &place, &entry, RTLD_DL_SYMENT) == 0 || !entry) return std::nullopt;
  const auto& symbol = *static_cast<const Elf64_Sym*>(entry);
  if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && address - addressOf(place.dli_saddr) < symbol.st_size)
    answer.variable = {addressOf(place.dli_saddr), symbol.st_size};
  return answer.variable;
}

/// With `needsOwnEnd`, leaves out a constant that a literal may follow directly, since its end would be ambiguous.
std::optional<StaticObject> variableHolding(Address address, bool needsOwnEnd) {
  const std::optional<LoadedSegment> segment = loadedSegmentAt(address);
  if (!segment) return std::nullopt;
  const bool needsPadding = needsOwnEnd && !(segment->flags & PF_W);
  const auto table = variableTableOf(*segment);
  if (!table) return needsPadding ? std::nullopt : exportedVariableHolding(address, segment->unloadCount);
  const Address linked = address - segment->loadBias;
  const auto next = std::ranges::upper_bound(*table, linked, {}, &format::VariableExtent::start);
  if (next == table->begin()) return std::nullopt;
  const format::VariableExtent& variable = *std::prev(next);
  if (linked - variable.start >= variable.size || (needsPadding && !variable.isPadded)) return std::nullopt;
  return StaticObject{segment->loadBias + variable.start, variable.size};
}

}  // namespace

std::optional<StaticObject> staticObjectAt(Address address) {
  std::optional<StaticObject> variable = variableHolding(address, /*needsOwnEnd=*/false);
  if (!variable) variable = variableHolding(address - 1, /*needsOwnEnd=*/true);
  if (!variable || !__asan_region_is_poisoned) return variable;
  // Clang counts a variable's red zone in the size of its symbol.
  if (const void* redZone = __asan_region_is_poisoned(hostBytes(variable->start), variable->size))
    variable->size = addressOf(redZone) - variable->start;
  return address - variable->start <= variable->size ? variable : std::nullopt;
}

std::optional<StaticObject> readOnlySegmentAt(Address address) {
  const std::optional<LoadedSegment> segment = loadedSegmentAt(address);
  if (!segment || (segment->flags & (PF_R | PF_W)) != PF_R) return std::nullopt;
  return segment->extent;
}

}  // namespace rhizome::runtime
