// Exceptions, iostreams and containers, from a statically linked libstdc++.
#include <fstream>
#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <vector>

struct Noisy {
  int depth;
  ~Noisy() {
    std::cout << "unwinding " << depth << '\n';
  }
};

static void descend(int depth) {
  Noisy noisy{depth};
  if (depth == 0)
    throw std::runtime_error("at the bottom");
  descend(depth - 1);
}

int main() {
  try {
    descend(3);
  } catch (const std::exception &error) {
    std::cout << error.what() << std::endl;
  }
  int caught = 0;
  for (int i = 0; i < 300; i++) {
    try {
      caught += std::vector<int>(3).at(i);
    } catch (const std::out_of_range &) {
      caught++;
    }
  }
  std::map<std::string, int> counts;
  for (std::string word; std::cin >> word;)
    counts[word]++;
  std::ofstream("counts") << counts.size() << ' ' << 1.0 / 3;
  std::ostringstream text;
  text << std::ifstream("counts").rdbuf() << std::setw(8) << std::hex << caught;
  std::cout << text.str() << '\n';
  return 3;
}
