// Shortest paths, as written for a contest.
#include <iostream>
#include <queue>
#include <vector>
using namespace std;

using ll = long long;
const ll INF = 1e18;
vector<pair<int, int>> adj[100];

int main() {
  ios::sync_with_stdio(false);
  cin.tie(nullptr);
  int n = 30;
  for (int u = 0; u < n - 1; u++)
    for (int k : {2, 3, 7}) adj[u].emplace_back((u * k + 1) % (n - 1), u * k % 11 + 1);
  vector<ll> dist(n, INF);
  priority_queue<pair<ll, int>, vector<pair<ll, int>>, greater<>> pq;
  pq.emplace(dist[0] = 0, 0);
  while (!pq.empty()) {
    auto [d, u] = pq.top();
    pq.pop();
    if (d > dist[u]) continue;
    for (auto [v, w] : adj[u])
      if (d + w < dist[v]) pq.emplace(dist[v] = d + w, v);
  }
  for (int u = 0; u < n; u++) cout << (dist[u] == INF ? -1 : dist[u]) << " \n"[u == n - 1];
  return 0;
}
