// On `Device::host()`, a work-item's `rand`, clocks, `exit` and locks must mean what they do on a device. So the linker
// sends the program's calls of them to the runtime ("runtime/backends/host/item.hpp"), if any kernel makes such a call.
#pragma once

#include "format/catalog.hpp"
#include "translator/host_abi/object_file.hpp"
#include "translator/support/process.hpp"

namespace rhizome::translator {

/// Of all the catalog's kernels together.
format::ItemStateUse itemStateUseOf(const format::Catalog& catalog);

/// The linker's options. `trial` is the program, linked without them.
Words wrappingArguments(const format::ItemStateUse& use, const HostObject& trial);

}  // namespace rhizome::translator
