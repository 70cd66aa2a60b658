// The parts of libstdc++ that are built in: standard streams, strings, containers and casts.
#include <algorithm>
#include <functional>
#include <iomanip>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

using namespace std;

string greeting = "constructed before main, and too long to be short";

void read() {
  int count;
  short small;
  double real;
  char letter;
  string word, line;
  cin >> count >> real >> letter >> word;
  cin.ignore(100, ',');
  getline(cin, line);
  cout << count << ' ' << real << letter << word << line << cin.peek() << endl;
  char first[4], second[8];
  cin >> first;
  cout << first << !cin.getline(second, 8) << second << !cin.getline(second, 8) << second << '\n';
  cin.clear();
  cin.ignore(100, '\n');
  cout << !(cin >> small) << small << cin.eof() << '\n';
  cin.clear();
  while (cin >> hex >> count)
    cout << count << ',';
  cout << cin.eof() << !getline(cin, line) << cin.get() << '\n';
  if (real > 1000)
    throw runtime_error("never");
}

void write() {
  cout << -7 << 7U << -8L << 9ULL << true << 1.5F << 1e100 << 2.25L << (void *)0x10 << '\n';
  cout << setw(6) << -1 << left << setw(6) << "a" << internal << setfill('*') << setw(6) << -2
       << right << setw(3) << 'c' << boolalpha << false << showpos << 3 << noshowpos << '\n';
  cout << hex << -1 << showbase << uppercase << 255 << oct << 8 << dec << nouppercase << fixed
       << setprecision(2) << 3.14159 << scientific << -1234.5 << flush;
  cout.put('!').write("abc\n", 4);
}

void strings() {
  string text = "hello", other(20, 'x');
  text += ", world";
  text.append(text).push_back('!');
  text.insert(2, text.c_str() + 1, 3).replace(0, 1, "J").erase(7, 2);
  other.swap(text);
  text.resize(3);
  text = text + other.substr(4, 9) + to_string(-42) + '.';
  text.reserve(100);
  text.pop_back();
  cout << greeting << text << other << text.size() << text[1] << text.at(2) << text.back() << '\n';
  cout << other.find("wor") << other.rfind('o') << other.find_first_of(",!") << other.find("zz")
       << other.find_last_not_of("d!") << (text < other) << (text == "x") << stoi("17") << '\n';
  string moved = move(other);
  reverse(moved.begin(), moved.end());
  moved.erase(remove(moved.begin(), moved.end(), 'l'), moved.end());
  moved.insert(moved.erase(moved.begin() + 1), '+');
  cout << string(moved.rbegin(), moved.rend()) << string{'a', 'b'} << string_view(moved);
  cout << moved << other.empty() << '\n';
}

void containers() {
  static vector<int> numbers(2);
  set<int> members;
  unordered_map<string, int> counts;
  unsigned random = 1;
  for (int i = 0; i < 3000; i++) {
    random = random * 1103515245 + 12345;
    int key = (random >> 16) % 200;
    if (!members.insert(key).second)
      members.erase(key);
    if (i % 300 == 0)
      numbers.push_back(*members.begin() + *members.rbegin());
    counts[to_string(key)]++;
  }
  sort(numbers.begin(), numbers.end(), [](int a, int b) { return a > b; });
  list<int> queue(numbers.begin(), numbers.end());
  queue.sort();
  queue.reverse();
  list<int> spare;
  spare.swap(queue);
  queue.swap(spare);
  queue.pop_front();
  queue.splice(queue.begin(), queue, --queue.end());
  for (int number : queue)
    cout << number << ' ';
  for (const auto &entry : map<string, int>(counts.begin(), counts.end()))
    cout << entry.first << '=' << entry.second << ' ';
  for (; !members.empty(); members.erase(members.begin()))
    cout << *members.begin() << ' ';
}

struct Named {
  virtual ~Named() = default;
  virtual string name() const = 0;
};

struct Counted {
  virtual ~Counted() = default;
  int count = 5;
};

struct Plain : Named {
  string name() const override {
    return "plain";
  }
};

struct Both : Plain, Counted {};

__attribute__((noinline)) void describe(shared_ptr<Named> named) {
  auto *counted = dynamic_cast<Counted *>(named.get());
  function<int()> count = [&] { return counted ? counted->count : -1; };
  cout << named->name() << count() << !dynamic_cast<Both *>(named.get()) << endl;
}

int main() {
  read();
  write();
  strings();
  containers();
  describe(make_shared<Plain>());
  describe(make_unique<Both>());
}
