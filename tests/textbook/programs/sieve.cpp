// The sieve of Eratosthenes, timed in the manner of a benchmark.
#include <bitset>
#include <chrono>
#include <iomanip>
#include <iostream>
using namespace std;

const int N = 50000;
bitset<N + 1> composite;

int main() {
  auto start = chrono::steady_clock::now();
  int count = 0;
  for (long long p = 2; p <= N; p++) {
    if (composite[p]) continue;
    if (++count <= 40) cout << setw(5) << p << (count % 10 ? "" : "\n");
    for (long long m = p * p; m <= N; m += p) composite[m] = true;
  }
  chrono::duration<double> elapsed = chrono::steady_clock::now() - start;
  cout << count << " primes up to " << N << ", time went on: " << boolalpha << (elapsed.count() > 0)
       << endl;  // NOLINT(performance-avoid-endl): as such programs do.
  return 0;
}
