// Objects within objects, in arrays and behind pointers. Each access is named after its field.
#include <memory>
#include <rhizome/rhizome.hpp>
#include <vector>

struct Vec2 {
  float x, y;
};

struct Body {
  Vec2 position, velocity;
  float mass;
};

struct Material {
  int id;
  float drag;
};

struct Cluster {
  std::unique_ptr<Material> material;
  std::vector<Body> bodies;
  float energy;
};

struct RHIZOME_KERNEL Advance {
  std::vector<Cluster> clusters;
  Vec2 wind;

  void gpuMethod() {
    Cluster& cluster = clusters[rhizome::globalId()];
    for (Body& body : cluster.bodies) {
      body.position.x += body.velocity.x + wind.x * cluster.material->drag;
      cluster.energy += body.mass * body.velocity.y * body.velocity.y;
    }
  }
};
