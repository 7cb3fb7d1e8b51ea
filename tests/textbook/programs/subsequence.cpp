// The longest common subsequence, in a global table.
#include <algorithm>
#include <cstdio>
#include <cstring>

char a[100], b[100];
int dp[101][101];

void print(int i, int j) {
  if (dp[i][j] == 0) return;
  if (a[i - 1] == b[j - 1]) {
    print(i - 1, j - 1);
    fputc(a[i - 1], stdout);
  } else if (dp[i - 1][j] >= dp[i][j - 1]) {
    print(i - 1, j);
  } else {
    print(i, j - 1);
  }
}

int main() {
  int n = 0, m = 0;
  if (sscanf("11 12\nunderground thunderstorm", "%d %d %99s %99s", &n, &m, a, b) != 4) return 1;
  memset(dp, 0, sizeof dp);
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++)
      dp[i][j] = a[i - 1] == b[j - 1] ? dp[i - 1][j - 1] + 1 : std::max(dp[i - 1][j], dp[i][j - 1]);
  printf("%d\n", dp[n][m]);
  print(n, m);
  puts("");
  fflush(stdout);
  return 0;
}
