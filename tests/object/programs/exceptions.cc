// Needs groups, unwind data and exception tables to be right.
#include <cstdio>
#include <stdexcept>
#include <vector>

struct Noisy {
  int number;
  ~Noisy() {
    std::printf("%d ", number);
  }
};

inline int &calls() {
  static int count;
  return count;
}

template <int N>
__attribute__((noinline)) int descend(const std::vector<int> &values) {
  Noisy noisy{N};
  calls()++;
  if constexpr (N == 0)
    return values.at(10);
  else
    return descend<N - 1>(values) + 1;
}

int main() {
  try {
    return descend<3>({1, 2, 3});
  } catch (const std::out_of_range &) {
    std::printf("caught after %d\n", calls());
  }
}
