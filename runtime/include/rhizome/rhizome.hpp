// Everything that a program needs to write kernels, run them and check their results.
#pragma once

#include "rhizome/compare.hpp"
#include "rhizome/device.hpp"
#include "rhizome/device_group.hpp"
#include "rhizome/device_info.hpp"
#include "rhizome/errors.hpp"
#include "rhizome/group.hpp"
#include "rhizome/image.hpp"
#include "rhizome/mirror.hpp"
#include "rhizome/monitor.hpp"
#include "rhizome/options.hpp"
#include "rhizome/range.hpp"
#include "rhizome/report.hpp"
#include "rhizome/stats.hpp"
#include "rhizome/vector_types.hpp"
#include "rhizome/verify.hpp"
#include "rhizome/work_item.hpp"
