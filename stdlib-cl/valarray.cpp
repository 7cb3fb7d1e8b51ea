// The one part of <valarray> that libstdc++ keeps out of its headers.
#include <valarray>

/// Lists the indices that a generalized slice selects. The last dimension varies fastest.
std::gslice::_Indexer::_Indexer(size_t start, const valarray<size_t>& sizes, const valarray<size_t>& strides)
    : _M_count(1), _M_start(start), _M_size(sizes), _M_stride(strides) {
  size_t count = sizes.size() == 0 ? 0 : 1;
  for (const size_t size : sizes) count *= size;
  _M_index.resize(count, start);
  for (size_t position = 0; position < count; ++position)
    for (size_t rest = position, dimension = sizes.size(); dimension-- > 0; rest /= sizes[dimension])
      _M_index[position] += rest % sizes[dimension] * strides[dimension];
}
