// Names that are hard to read back once demangled, in a program that needs only libc.
extern "C" int printf(const char *, ...);

namespace {
int hidden = 3;
__attribute__((noinline)) int scale(int n) {
  return n * hidden++;
}
}  // namespace

namespace geometry {
char mark = 'g';
long table[6] = {1, 2, 3, 5, 8, 13};

template <typename T, int N>
struct Row {
  T cells[N];
  __attribute__((noinline)) T operator[](int i) const {
    return cells[i];
  }
  __attribute__((noinline)) Row &operator<<(T value) {
    cells[value % N] += value;
    return *this;
  }
  __attribute__((noinline)) bool operator<(const Row &other) const {
    return cells[0] < other.cells[0];
  }
  __attribute__((noinline)) T operator()(int a, int b) {
    return cells[a] - cells[b];
  }
};

struct Shape {
  int sides;
  __attribute__((noinline)) explicit Shape(int count) : sides(count) {}
  virtual ~Shape() {
    printf("shape %d ends\n", sides);
  }
  virtual double area() const {
    return 0.25;
  }
};

struct Square : Shape {
  Square() : Shape(4) {}
  double area() const override {
    return 6.125 * sides;
  }
};
}  // namespace geometry

template <typename F>
__attribute__((noinline)) long apply(F function, long (*other)(long), long n) {
  static int calls;
  return function(other(n)) + ++calls;
}

__attribute__((noinline)) long choose(long n) {
  switch (n) {
    case 0:
      return scale(4);
    case 1:
      return printf("one\n");
    case 2:
      return geometry::table[hidden % 6]++;
    case 3:
      return geometry::mark++;
    case 4:
      return scale(hidden) + 2;
    case 5:
      return printf("five %d\n", hidden) * 2;
    case 6:
      return hidden << 3;
    default:
      return -1;
  }
}

__attribute__((noinline)) void finish(geometry::Shape *shape) {
  printf("%.3f\n", shape->area());
  delete shape;
}

int main() {
  geometry::Row<long, 3> a = {{1, 2, 3}}, b = {{4, 5, 6}};
  a << 7 << 11;
  printf("%ld %ld %d\n", a[1], a(2, 0), a < b);
  for (long n = 0; n < 8; n++)
    printf("%ld\n", apply(
                        [&](long x) __attribute__((noinline)) { return x * b[2]; }, choose, n));
  finish(new geometry::Square);
  finish(new geometry::Shape(3));
}
