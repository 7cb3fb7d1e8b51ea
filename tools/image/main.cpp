// rhizome-image: prints the types and values of an image, without the program that made it.
#include <CLI/CLI.hpp>
#include <iostream>

#include "rhizome/device.hpp"
#include "rhizome/image.hpp"
#include "tools/image/json.hpp"

namespace rhizome::tools {
namespace {

std::string oneLine(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

/// Without the quotes, but with its control characters escaped.
std::string bare(const Json& text) {
  const std::string quoted = oneLine(text);
  return quoted.substr(1, quoted.size() - 2);
}

void printType(const Json& type) {
  const bool isTheUsers = type["kind"] == "record" || type["kind"] == "union";
  if (!isTheUsers && !type.contains("enumerators")) return;
  std::cout << "  " << bare(type["name"]) << " (" << type["size"] << " bytes)\n";
  for (const Json& member : type.value("members", Json::array()))
    std::cout << "    " << bare(member["name"]) << ": " << bare(member["type"]) << '\n';
  const Json enumerators = type.value("enumerators", Json::object());
  for (const auto& [name, value] : enumerators.items()) std::cout << "    " << bare(name) << " = " << value << '\n';
}

/// One line for each value, with its path. A list of numbers stays on one.
void printValue(const std::string& path, const Json& value) {
  if (value.is_object() && value.contains("$ref")) {
    std::cout << path << " -> " << bare(value["$ref"]);
    if (value.contains("$length")) std::cout << ", length " << value["$length"];
    std::cout << '\n';
  } else if (value.is_object() && !value.empty()) {
    for (const auto& [name, member] : value.items()) {
      if (name == "$type")
        std::cout << path << ": " << bare(member) << '\n';
      else
        printValue(name == "$value" ? path : path + '.' + bare(name), member);
    }
  } else if (value.is_array() && !std::ranges::all_of(value, &Json::is_number)) {
    for (std::size_t index = 0; index < value.size(); ++index)
      printValue(path + '[' + std::to_string(index) + ']', value[index]);
  } else {
    std::cout << path << " = " << oneLine(value) << '\n';
  }
}

void printText(const Json& image) {
  std::cout << "An image of " << bare(image["type"]) << ", in format " << image["version"] << ".\n\nTypes:\n";
  std::ranges::for_each(image["types"], printType);
  std::cout << "\nValues:\n";
  for (const char* section : {"root", "blocks", "shared", "deep"})
    if (image.contains(section)) printValue(section, image[section]);
}

}  // namespace
}  // namespace rhizome::tools

int main(int argc, char** argv) {
  using rhizome::tools::Json;
  CLI::App app("Prints the types and values of an image, without the program that made it.", "rhizome-image");
  app.set_version_flag("--version", "rhizome-image " + std::string(rhizome::version()));
  std::string file;
  app.add_option("file", file, "What Image::save wrote")->required();
  bool asJson = false;
  app.add_flag("--json", asJson, "Print JSON");
  CLI11_PARSE(app, argc, argv);

  try {
    const Json image = rhizome::tools::describeImage(rhizome::Image::load(file).bytes());
    if (asJson)
      std::cout << image.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
    else
      rhizome::tools::printText(image);
    if (!std::cout.flush()) throw std::runtime_error("cannot write the output");
  } catch (const std::exception& error) {
    std::cerr << "rhizome-image: " << error.what() << '\n';
    return 1;
  }
}
