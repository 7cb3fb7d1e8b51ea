// The standard's parallel algorithms, with a `Device` or a `Mirror` where the execution policy stands. The first pair
// of iterators may be one range instead. See docs/algorithms.md.
#pragma once

#include "rhizome/algorithm/elementwise.hpp"
#include "rhizome/algorithm/ordering.hpp"
#include "rhizome/algorithm/reductions.hpp"
#include "rhizome/algorithm/scans.hpp"
#include "rhizome/algorithm/selections.hpp"
#include "rhizome/rhizome.hpp"
