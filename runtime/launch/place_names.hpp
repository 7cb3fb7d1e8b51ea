// Names the memory at a device address, for a fault's message.
#pragma once

#include "runtime/launch/fault.hpp"

namespace rhizome::runtime {

/// A phrase such as "'rows[2].weight'" or "the shared variable 'tile[3]'".
std::string nameOfPlace(Address address, PathEnd wanted, const format::Catalog& catalog, const format::Program& program,
                        Address groupBlocks, const Fault::PathTo& pathTo);

}  // namespace rhizome::runtime
