// The first chapter on inheritance.
#include <iostream>
#include <memory>
#include <numbers>
#include <vector>

class Shape {
 public:
  virtual ~Shape() { std::cout << "a shape ends\n"; }
  virtual double area() const = 0;
  virtual void print(std::ostream& out) const = 0;
};

class Circle : public Shape {
 public:
  explicit Circle(double r) : radius(r) {}
  double area() const override { return std::numbers::pi * radius * radius; }
  void print(std::ostream& out) const override { out << "circle of radius " << radius; }

 private:
  double radius;
};

class Rectangle : public Shape {
 public:
  Rectangle(int w, int h) : width(w), height(h) {}
  double area() const override { return width * height; }
  void print(std::ostream& out) const override { out << width << " by " << height << " rectangle"; }

 private:
  int width, height;
};

int main() {
  std::vector<std::unique_ptr<Shape>> shapes;
  shapes.push_back(std::make_unique<Circle>(1.5));
  shapes.push_back(std::make_unique<Rectangle>(1200, 3400));
  for (const auto& shape : shapes) {
    shape->print(std::cout);
    std::cout << ", area " << shape->area() << std::flush << '\n';
  }
  return 0;
}
