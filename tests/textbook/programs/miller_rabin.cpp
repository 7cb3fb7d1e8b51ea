// A primality test for 64-bit numbers, with 128-bit products.
#include <bitset>
#include <iostream>

using u64 = unsigned long long;

u64 multiply(u64 a, u64 b, u64 m) { return static_cast<unsigned __int128>(a) * b % m; }

u64 power(u64 base, u64 exponent, u64 m) {
  u64 result = 1;
  for (; exponent; exponent >>= 1, base = multiply(base, base, m))
    if (exponent & 1) result = multiply(result, base, m);
  return result;
}

bool isPrime(u64 n) {
  const int twos = __builtin_ctzll(n - 1);
  for (u64 witness : {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37}) {
    u64 x = power(witness, (n - 1) >> twos, n);
    if (x == 1) continue;
    for (int i = 1; i < twos && x != n - 1; i++) x = multiply(x, x, n);
    if (x != n - 1) return false;
  }
  return true;
}

int main() {
  for (u64 n = ~0ULL; n > ~0ULL - 100; n -= 2)
    if (isPrime(n))
      std::cout << std::dec << n << ' ' << std::hex << std::showbase << std::uppercase << n << ' ' << std::bitset<8>(n)
                << '\n';
  return 0;
}
