// Large factorials, in base 10^9.
#include <iomanip>
#include <iostream>
#include <vector>

struct Big {
  std::vector<unsigned> limbs{1};

  Big& operator*=(unsigned factor) {
    unsigned long long carry = 0;
    for (unsigned& limb : limbs) {
      carry += 1ULL * limb * factor;
      limb = carry % 1000000000;
      carry /= 1000000000;
    }
    if (carry) limbs.push_back(carry);
    return *this;
  }

  friend std::ostream& operator<<(std::ostream& out, const Big& number) {
    out << number.limbs.back();
    const char fill = out.fill('0');
    for (auto limb = number.limbs.rbegin() + 1; limb != number.limbs.rend(); ++limb) out << std::setw(9) << *limb;
    out.fill(fill);
    return out;
  }
};

int main() {
  Big product;
  for (unsigned n = 1; n <= 100; n++) {
    product *= n;
    if (n % 25 == 0) std::cout << std::setw(3) << n << "! = " << product << '\n';
  }
  return 0;
}
