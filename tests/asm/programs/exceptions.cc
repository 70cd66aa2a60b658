// Exceptions through destructors, templates in groups, virtual calls and static locals.
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Noisy {
  std::string name;
  explicit Noisy(std::string text) : name(std::move(text)) {}
  virtual ~Noisy() {
    std::printf("leaving %s\n", name.c_str());
  }
};

inline int &call_count() {
  static int count = std::puts("first call") > 0;
  return count;
}

thread_local std::vector<int> depths;

template <typename Thrown>
int descend(int depth, Thrown thrown) {
  auto guard = std::make_unique<Noisy>(std::to_string(depth));
  depths.push_back(call_count()++);
  if (depth == 0)
    throw thrown;
  return descend(depth - 1, thrown) + 1;
}

int main() {
  try {
    try {
      descend(2, 42);
    } catch (int number) {
      descend(1, std::runtime_error("after " + std::to_string(number)));
    }
  } catch (const std::exception &error) {
    std::printf("caught %s at %zu\n", error.what(), depths.size());
  }
}
