// Counts the words of a text.
#include <cctype>
#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>
#include <string>

int main() {
  std::istringstream text("The root feeds the shoot, and the shoot feeds the root.\nNo root, no shoot!");
  std::map<std::string, int> counts;
  for (std::string word; text >> word;) {
    std::erase_if(word, [](unsigned char c) { return std::ispunct(c); });
    for (char& c : word) c = static_cast<char>(std::tolower(c));
    ++counts[word];
  }
  for (const auto& [word, count] : counts)
    std::cout << std::left << std::setfill('.') << std::setw(10) << word << std::right << std::setw(3) << count << '\n';
  return 0;
}
