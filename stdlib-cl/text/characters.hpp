// The classes of characters in the "C" locale.
#pragma once

namespace rhizome::device {

constexpr bool isBetween(int c, int first, int last) { return first <= c && c <= last; }
constexpr bool isDigit(int c) { return isBetween(c, '0', '9'); }
constexpr bool isUpper(int c) { return isBetween(c, 'A', 'Z'); }
constexpr bool isLower(int c) { return isBetween(c, 'a', 'z'); }
constexpr bool isSpace(int c) { return c == ' ' || isBetween(c, '\t', '\r'); }
constexpr int toLower(int c) { return isUpper(c) ? c - 'A' + 'a' : c; }
constexpr int toUpper(int c) { return isLower(c) ? c - 'a' + 'A' : c; }

constexpr unsigned largestBase = 36;

/// `largestBase` for what is a digit in no base.
constexpr unsigned digitValue(int c) {
  if (isDigit(c)) return c - '0';
  return isLower(toLower(c)) ? toLower(c) - 'a' + 10 : largestBase;
}

constexpr char digitCharacter(unsigned value) { return static_cast<char>(value < 10 ? '0' + value : 'a' + value - 10); }

}  // namespace rhizome::device
