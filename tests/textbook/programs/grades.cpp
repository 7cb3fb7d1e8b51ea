// Reads comma-separated records, and builds a report in a string.
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>

int main() {
  std::stringstream file;
  file << "algebra,71,88,93\n" << "linear programming," << 64 << ",59\n" << "logic,none\n";
  std::ostringstream report;
  for (std::string line; std::getline(file, line);) {
    std::istringstream fields(line);
    std::string course;
    std::getline(fields, course, ',');
    int total = 0, count = 0;
    for (int mark; fields >> mark; fields.ignore(1)) {
      total += mark;
      count++;
    }
    if (count == 0)
      std::cerr << "no marks for " << std::quoted(course) << '\n';
    else
      report << std::left << std::setw(20) << course << std::showpoint << std::setprecision(4) << 1.0 * total / count
             << '\n';
  }
  std::cout << report.str();
  return 0;
}
