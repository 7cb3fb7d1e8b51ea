// An RGB picture that a kernel can paint, and that libpng can save.
#pragma once

#include <png.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iostream>
#include <stdexcept>
#include <vector>

struct Pixel {
  std::uint8_t red = 0, green = 0, blue = 0;
};

class Picture {
 public:
  Picture(std::size_t width, std::size_t height) : width_(width), height_(height), pixels_(width * height) {}

  std::size_t width() const { return width_; }
  std::size_t height() const { return height_; }
  Pixel& at(std::size_t column, std::size_t row) { return pixels_[row * width_ + column]; }

  void save(const std::filesystem::path& path) const {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    image.width = static_cast<png_uint_32>(width_);
    image.height = static_cast<png_uint_32>(height_);
    image.format = PNG_FORMAT_RGB;
    if (!png_image_write_to_file(&image, path.c_str(), 0, pixels_.data(), 0, nullptr))
      throw std::runtime_error("cannot write " + path.string() + ": " + image.message);
    std::cout << "Wrote " << std::filesystem::absolute(path).string() << '\n';
  }

 private:
  std::size_t width_;
  std::size_t height_;
  std::vector<Pixel> pixels_;
};
