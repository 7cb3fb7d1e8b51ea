// The operations of `std::filesystem::path` that need no file system. Each change edits the text and splits it again.
//
// A path of several components keeps them in a block: their number, the capacity, and then each as a path with its
// position. Otherwise the low bits of the pointer to that block say what its one component is.
#include <algorithm>
#include <filesystem>
#include <memory>
#include <string_view>

namespace std::filesystem {
namespace {

constexpr char separator = path::preferred_separator;
constexpr size_t npos = string_view::npos;
constexpr uintptr_t typeMask = 3;

/// Yields the root directory if there is one, each name, and an empty name after a final separator.
class Components {
 public:
  explicit Components(string_view text) : text_(text), next_(text.empty() ? npos : 0) {}

  bool isDone() const { return next_ == npos; }
  size_t position() const { return next_; }

  string_view take() {
    const size_t start = next_;
    const bool isRoot = start == 0 && text_[0] == separator;
    const size_t end = isRoot ? 1 : std::min(text_.find(separator, start), text_.size());
    next_ = text_.find_first_not_of(separator, end);
    if (next_ == npos && !isRoot && end < text_.size()) next_ = text_.size();
    return {text_.data() + start, end - start};
  }

 private:
  string_view text_;
  size_t next_;
};

int countOf(Components components) {
  int count = 0;
  for (; !components.isDone(); components.take()) ++count;
  return count;
}

/// Without the root directory.
string_view relativePart(string_view text) {
  return text.substr(std::min(text.find_first_not_of(separator), text.size()));
}

/// Where the last name starts; the end of the text if that is a separator.
size_t startOfFilename(string_view text) { return text.rfind(separator) + 1; }

void appendName(string& text, string_view name) {
  if (!text.empty() && text.back() != separator) text += separator;
  text += name;
}

}  // namespace

struct path::_List::_Impl {
  static _Impl* of(const _List& list) {
    return reinterpret_cast<_Impl*>(reinterpret_cast<uintptr_t>(list._M_impl.get()) & ~typeMask);
  }
  _Cmpt* components() { return reinterpret_cast<_Cmpt*>(this + 1); }

  int size;
  int capacity;
};

void path::_List::_Impl_deleter::operator()(_Impl* tagged) const noexcept {
  auto* const block = reinterpret_cast<_Impl*>(reinterpret_cast<uintptr_t>(tagged) & ~typeMask);
  if (!block) return;
  // A component has no block of its own, so there is no need to recurse.
  for (int index = 0; index < block->size; ++index) destroy_at(&block->components()[index]._M_pathname);
  ::operator delete(block);
}

path::_List::_List() : _M_impl(reinterpret_cast<_Impl*>(_Type::_Filename)) {}

path::_List::_List(const _List& other) : _List() {
  if (other.type() != _Type::_Multi) {
    type(other.type());
    return;
  }
  reserve(other.end() - other.begin(), true);
  for (const _Cmpt& component : other)
    new (_M_impl->components() + _M_impl->size++) _Cmpt(component._M_pathname, component._M_type(), component._M_pos);
}

path::_List& path::_List::operator=(const _List& other) { return *this = _List(other); }

void path::_List::type(_Type type) noexcept { _M_impl.reset(reinterpret_cast<_Impl*>(type)); }

/// Unlike libstdc++'s own, it drops the components. Only this file calls it.
void path::_List::reserve(int capacity, bool /*isExact*/) {
  _M_impl.reset(new (::operator new(sizeof(_Impl) + capacity * sizeof(_Cmpt))) _Impl{0, capacity});
}

path::_List::const_iterator path::_List::begin() const noexcept { return _Impl::of(*this)->components(); }
path::_List::const_iterator path::_List::end() const noexcept { return begin() + _Impl::of(*this)->size; }

[[gnu::noinline]] void path::_M_split_cmpts() {
  Components components(_M_pathname);
  const int count = countOf(components);
  if (count <= 1) return _M_cmpts.type(_M_pathname.starts_with(separator) ? _Type::_Root_dir : _Type::_Filename);
  _M_cmpts.reserve(count, true);
  for (_List::_Impl& block = *_M_cmpts._M_impl; !components.isDone(); ++block.size) {
    const size_t position = components.position();
    const string_view name = components.take();
    new (block.components() + block.size)
        _Cmpt(name, name.starts_with(separator) ? _Type::_Root_dir : _Type::_Filename, position);
  }
}

path& path::operator=(const path& other) {
  _M_pathname = other._M_pathname;
  _M_cmpts = other._M_cmpts;
  return *this;
}

void path::_M_append(string_view tail) {
  string_type text = tail.starts_with(separator) ? string_type() : _M_pathname;
  appendName(text, tail);
  _M_pathname = std::move(text);
  _M_split_cmpts();
}

void path::_M_concat(string_view tail) {
  _M_pathname += tail;
  _M_split_cmpts();
}

path& path::operator/=(const path& tail) { return append(tail._M_pathname); }
path& path::operator+=(const path& tail) { return concat(tail._M_pathname); }

path& path::remove_filename() {
  _M_pathname.resize(startOfFilename(_M_pathname));
  _M_split_cmpts();
  return *this;
}

path& path::replace_filename(const path& name) { return remove_filename() /= name; }

path& path::replace_extension(const path& extension) {
  if (const auto [name, dot] = _M_find_extension(); name && dot != npos)
    _M_pathname.resize(_M_pathname.size() - (name->size() - dot));
  if (!extension.empty() && extension._M_pathname[0] != '.') _M_pathname += '.';
  return *this += extension;
}

pair<const path::string_type*, size_t> path::_M_find_extension() const noexcept {
  if (!has_filename()) return {};
  const string_type& name = _M_type() == _Type::_Multi ? _M_cmpts.end()[-1]._M_pathname : _M_pathname;
  const size_t dot = name.rfind('.');
  return {&name, dot == 0 || string_view(name) == ".." ? npos : dot};
}

int path::compare(const path& other) const noexcept { return compare(string_view(other._M_pathname)); }

int path::compare(string_view other) const noexcept {
  if (has_root_directory() != other.starts_with(separator)) return has_root_directory() ? 1 : -1;
  Components left(relativePart(_M_pathname));
  Components right(relativePart(other));
  while (!left.isDone() && !right.isDone())
    if (const int order = left.take().compare(right.take()); order != 0) return order;
  return int{right.isDone()} - int{left.isDone()};
}

bool path::has_root_name() const noexcept { return false; }
bool path::has_root_directory() const noexcept { return _M_pathname.starts_with(separator); }
bool path::has_root_path() const noexcept { return has_root_directory(); }
bool path::has_relative_path() const noexcept { return !relativePart(_M_pathname).empty(); }
bool path::has_parent_path() const noexcept { return _M_pathname.find(separator) != npos; }
bool path::has_filename() const noexcept { return !empty() && _M_pathname.back() != separator; }

path path::root_name() const { return {}; }
path path::root_directory() const { return has_root_directory() ? "/" : ""; }
path path::root_path() const { return root_directory(); }
path path::relative_path() const { return relativePart(_M_pathname); }

path path::parent_path() const {
  if (!has_relative_path()) return *this;
  if (_M_type() != _Type::_Multi) return {};
  const _Cmpt& parent = _M_cmpts.end()[-2];
  return _M_pathname.substr(0, parent._M_pos + parent._M_pathname.size());
}

path path::lexically_normal() const {
  if (!has_relative_path()) return *this;
  string_type text = root_directory().native();
  bool endsInDirectory = false;
  for (Components rest(relativePart(_M_pathname)); !rest.isDone();) {
    const string_view name = rest.take();
    const string_view last = string_view(text).substr(startOfFilename(text));
    endsInDirectory = true;
    if (name == ".." && !last.empty() && last != "..") {
      text.resize(text.size() - last.size());
      if (text.size() > 1) text.pop_back();
    } else if (!name.empty() && name != "." && (name != ".." || !has_root_directory())) {
      appendName(text, name);
      endsInDirectory = false;
    }
  }
  if (endsInDirectory && string_view(text).substr(startOfFilename(text)) != "..") appendName(text, "");
  return text.empty() ? "." : std::move(text);
}

path path::lexically_relative(const path& base) const {
  if (is_absolute() != base.is_absolute()) return {};
  Components own(relativePart(_M_pathname));
  Components other(relativePart(base._M_pathname));
  while (!own.isDone() && !other.isDone() && Components(own).take() == Components(other).take()) {
    own.take();
    other.take();
  }
  int depth = 0;
  while (!other.isDone())
    if (const string_view name = other.take(); !name.empty() && name != ".") depth += name == ".." ? -1 : 1;
  if (depth < 0) return {};
  if (depth == 0 && (own.isDone() || Components(own).take().empty())) return ".";
  string_type text;
  for (; depth > 0; --depth) appendName(text, "..");
  while (!own.isDone()) appendName(text, own.take());
  return text;
}

path path::lexically_proximate(const path& base) const {
  const path relative = lexically_relative(base);
  return relative.empty() ? *this : relative;
}

/// As on the host, which has already put its keys into buckets by it.
size_t __cxx11::hash_value(const path& whole) noexcept {
  constexpr size_t goldenRatio = 0x9e3779b9;
  size_t seed = 0;
  for (const path& component : whole)
    seed ^= hash<string>()(component.native()) + goldenRatio + (seed << 6) + (seed >> 2);
  return seed;
}

}  // namespace std::filesystem
