#include "runtime/marshal/writer.hpp"

#include "runtime/support/parallel.hpp"
#include "runtime/types/control_block.hpp"
#include "runtime/types/key_order.hpp"
#include "runtime/types/path.hpp"
#include "runtime/types/symbols.hpp"

namespace rhizome::runtime {

void Writer::copySegment(const Layout& layout, std::uint32_t segment, AddressRange host) {
  const Segment& whole = layout.segments()[segment];
  host = host.within(AddressRange::of(whole.address, whole.used));
  if (host.empty()) return;
  const AddressRange copy = host.movedBy(shiftOf(segment));
  const std::byte* const from = hostBytes(host.start);
  if (whole.isPlain && sendDirectly(whole, {copy.start, {from, host.size()}})) return;
  std::byte* const to = bytesFor(copy);
  const bool hasCounts =
      whole.ownership == Ownership::Shared && host.contains(AddressRange::of(whole.address, controlHeaderBytes));
  const std::uint64_t done = hasCounts ? copyControlHeader(to, from) : 0;
  copyInParallel(to + done, from + done, host.size() - done);
}

void Writer::relocatePointers(const Plans& plans, const Layout& layout) {
  requireKeyOrders(plans, layout.regions());
  layout.forEachPointer([&](const Pointer& pointer) {
    const Address word = layout.segments()[pointer.segment].address + pointer.offset;
    const Address value = relocated(plans, pointer);
    if (pointer.kind == Word::Kind::Vtable && plans.program()->readsVtables && Symbols::isForeign(value))
      Paths(plans, Memory(), layout.regions())
          .refuse(pointer.region, word,
                  CopyError("no translated file defines the virtual functions of its class; call "
                            "rhizome_add_kernels() on the target that does"));
    writePointer(pointer, word + shiftOf(pointer.segment), value);
  });
}

Address Writer::relocated(const Plans& plans, const Pointer& pointer) const {
  return pointer.target == format::none ? plans.module().symbols().toDevice(pointer.kind, pointer.value)
                                        : pointer.value + shiftOf(pointer.target);
}

void Writer::writePointer(const Pointer& /*pointer*/, Address word, Address value) {
  store(bytesFor(AddressRange::of(word, sizeof value)), value);
}

}  // namespace rhizome::runtime
