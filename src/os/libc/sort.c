// qsort and bsearch, as state machines that stop for each call of the guest's comparison.
//
// qsort merges from the top down, so it is stable and makes the comparisons that glibc 2.36 makes.

#include "os/libc/tables.h"

typedef struct {
  uint64_t start, count;  // In elements.
  uint8_t halves_begun;
} Range;

typedef struct {
  uint64_t base, size, compare, context;
  // The merge in progress, as addresses, and how many bytes of `merged` it has filled.
  uint64_t start, left, middle, right, end, filled;
  size_t depth;
  Range ranges[64];
  uint8_t merged[];
} Sort;

// Finds the next two sorted halves. False when there are none.
static bool begin_merge(Sort *sort) {
  while (sort->depth > 0) {
    Range *range = &sort->ranges[sort->depth - 1];
    uint64_t half = range->count / 2;
    if (range->halves_begun == 2) {
      sort->start = sort->left = sort->base + range->start * sort->size;
      sort->middle = sort->right = sort->start + half * sort->size;
      sort->end = sort->start + range->count * sort->size;
      sort->filled = 0;
      sort->depth--;
      return true;
    }
    Range part = range->halves_begun++ ? (Range){range->start + half, range->count - half, 0}
                                       : (Range){range->start, half, 0};
    if (part.count > 1)
      sort->ranges[sort->depth++] = part;
  }
  return false;
}

static inline bool take(Call *call, Sort *sort, uint64_t address, uint64_t size) {
  const void *bytes = guest_range(call, address, size, ACCESS_READ);
  if (!bytes)
    return false;
  uint8_t *to = sort->merged + sort->filled;
  if (size == 4)
    memcpy(to, bytes, 4);
  else if (size == 8)
    memcpy(to, bytes, 8);
  else
    memcpy(to, bytes, size);
  sort->filled += size;
  return true;
}

static void ask(Call *call, const Waiting *waiting, const Sort *sort) {
  set_argument(call, 0, sort->left);
  set_argument(call, 1, sort->right);
  set_argument(call, 2, sort->context);
  call_guest(call, waiting, sort->compare);
}

static void continue_sort(Call *call, Waiting *waiting) {
  Sort *sort = waiting->owned;
  // A fault may be retried, and must find the merge as it was.
  if (sort->left < sort->middle && sort->right < sort->end) {
    uint64_t *smaller = int_argument(call, 0) <= 0 ? &sort->left : &sort->right;
    if (!take(call, sort, *smaller, sort->size))
      return;
    *smaller += sort->size;
  }
  if (sort->left == sort->middle || sort->right == sort->end) {
    // What remains of the right half is in its place already.
    if (!take(call, sort, sort->left, sort->middle - sort->left))
      return;
    sort->left = sort->middle;
    if (!guest_write(call, sort->start, sort->merged, sort->filled))
      return;
    if (!begin_merge(sort)) {
      call_finish(call);
      return;
    }
  }
  ask(call, waiting, sort);
}

static uint64_t run_qsort(Call *call) {
  uint64_t count = argument(call, 1);
  uint64_t size = argument(call, 2);
  uint64_t bytes;
  if (count < 2 || size == 0)
    return 0;
  if (__builtin_mul_overflow(count, size, &bytes))
    bytes = UINT64_MAX;
  if (!guest_range(call, argument(call, 0), bytes, ACCESS_WRITE))
    return 0;
  Waiting *waiting = call_wait(call, continue_sort, sizeof(Sort) + bytes);
  if (!waiting)
    return 0;
  Sort *sort = waiting->owned;
  sort->base = argument(call, 0);
  sort->size = size;
  sort->compare = argument(call, 3);
  sort->context = possible_argument(call, 4);
  sort->depth = 1;
  sort->ranges[0] = (Range){0, count, 0};
  begin_merge(sort);
  ask(call, waiting, sort);
  return 0;
}

typedef struct {
  uint64_t key, base, size, compare;
  uint64_t low, high;
} Search;

static uint64_t middle_of(const Search *search) {
  return search->low + (search->high - search->low) / 2;
}

static void end_search(Call *call, uint64_t found) {
  call_finish(call);
  set_argument(call, 0, found);
}

static void probe(Call *call, const Waiting *waiting, const Search *search) {
  if (search->low >= search->high) {
    end_search(call, 0);
    return;
  }
  set_argument(call, 0, search->key);
  set_argument(call, 1, search->base + middle_of(search) * search->size);
  call_guest(call, waiting, search->compare);
}

static void continue_search(Call *call, Waiting *waiting) {
  Search *search = waiting->owned;
  uint64_t middle = middle_of(search);
  int order = int_argument(call, 0);
  if (order == 0) {
    end_search(call, search->base + middle * search->size);
    return;
  }
  if (order < 0)
    search->high = middle;
  else
    search->low = middle + 1;
  probe(call, waiting, search);
}

static uint64_t run_bsearch(Call *call) {
  Waiting *waiting = call_wait(call, continue_search, sizeof(Search));
  if (waiting) {
    Search *search = waiting->owned;
    *search =
        (Search){argument(call, 0), argument(call, 1), argument(call, 3), argument(call, 4), 0,
                 argument(call, 2)};
    probe(call, waiting, search);
  }
  return 0;
}

static const Builtin rows[] = {
    {"qsort", run_qsort, RETURNS_NOTHING, 0},
    {"qsort_r", run_qsort, RETURNS_NOTHING, 0},
    {"bsearch", run_bsearch, RETURNS_NOTHING, 0},
};

const BuiltinTable sort_builtins = BUILTIN_TABLE(rows);
