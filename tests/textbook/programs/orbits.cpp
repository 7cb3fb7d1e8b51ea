// Three bodies under gravity, with the energy before and after.
#include <cmath>
#include <cstdio>
#include <ctime>

struct Body {
  double x, y, vx, vy, mass;
};

static Body bodies[] = {{0, 0, 0, 0, 100}, {5, 0, 0, 4.4, 1}, {0, -9, 3.3, 0, 0.5}};

static double distance(const Body& a, const Body& b) {
  return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

static double energy() {
  double e = 0;
  for (const Body& a : bodies) {
    e += a.mass * (a.vx * a.vx + a.vy * a.vy) / 2;
    for (const Body* b = bodies; b < &a; b++) e -= a.mass * b->mass / distance(a, *b);
  }
  return e;
}

int main() {
  const clock_t start = clock();
  printf("%.9f\n", energy());
  for (int step = 0; step < 5000; step++) {
    for (Body& a : bodies) {
      for (const Body& b : bodies) {
        if (&a == &b) continue;
        const double r = distance(a, b);
        a.vx += 0.001 * b.mass * (b.x - a.x) / (r * r * r);
        a.vy += 0.001 * b.mass * (b.y - a.y) / (r * r * r);
      }
    }
    for (Body& a : bodies) {
      a.x += 0.001 * a.vx;
      a.y += 0.001 * a.vy;
    }
  }
  fprintf(stdout, "%.9f\n", energy());
  return clock() < start;
}
