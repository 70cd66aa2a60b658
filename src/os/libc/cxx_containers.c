// What std::list, std::map, std::set and the unordered containers leave out of line.

#include <math.h>

#include "os/libc/cxx.h"
#include "os/libc/real.h"
#include "os/libc/tables.h"

// Lists -------------------------------------------------------------------------------------------

enum { NEXT = 0, PREVIOUS = 8 };

static void chain(Call *call, uint64_t first, uint64_t second) {
  cxx_store(call, first + NEXT, second);
  cxx_store(call, second + PREVIOUS, first);
}

static uint64_t run_hook(Call *call) {
  uint64_t node = argument(call, 0), before = argument(call, 1);
  chain(call, cxx_load(call, before + PREVIOUS), node);
  chain(call, node, before);
  return 0;
}

static uint64_t run_unhook(Call *call) {
  uint64_t node = argument(call, 0);
  chain(call, cxx_load(call, node + PREVIOUS), cxx_load(call, node + NEXT));
  return 0;
}

static uint64_t run_transfer(Call *call) {
  uint64_t before = argument(call, 0), first = argument(call, 1), end = argument(call, 2);
  uint64_t last = cxx_load(call, end + PREVIOUS);
  if (before != end) {
    chain(call, cxx_load(call, first + PREVIOUS), end);
    chain(call, cxx_load(call, before + PREVIOUS), first);
    chain(call, last, before);
  }
  return 0;
}

// Gives a list's head the nodes that the other head had.
static void take_over(Call *call, uint64_t head, uint64_t other, uint64_t first, uint64_t last) {
  chain(call, head, first == other ? head : first);
  chain(call, last == other ? head : last, head);
}

static uint64_t run_swap_lists(Call *call) {
  uint64_t a = argument(call, 0), b = argument(call, 1);
  uint64_t first = cxx_load(call, a + NEXT), last = cxx_load(call, a + PREVIOUS);
  take_over(call, a, b, cxx_load(call, b + NEXT), cxx_load(call, b + PREVIOUS));
  take_over(call, b, a, first, last);
  return 0;
}

static uint64_t run_reverse_list(Call *call) {
  uint64_t head = argument(call, 0), node = head;
  for (uint64_t left = call->process->options.memory_size / 16; left > 0; left--) {
    uint64_t next = cxx_load(call, node + NEXT);
    cxx_store(call, node + NEXT, cxx_load(call, node + PREVIOUS));
    cxx_store(call, node + PREVIOUS, next);
    node = next;
    if (node == head || call_stopped(call))
      return 0;
  }
  return cxx_damaged(call, "a std::list");
}

// Red-black trees ---------------------------------------------------------------------------------

// A tree's header is a red node. Its parent is the root, and its children are the first and last
// nodes.
enum { COLOUR = 0, PARENT = 8, MAX_STEPS = 1024 };
typedef enum { LEFT = 16, RIGHT = 24 } Side;
typedef enum { RED, BLACK } Colour;

typedef struct {
  Call *call;
  uint64_t header;
  unsigned steps;
} Tree;

static Side opposite(Side side) {
  return LEFT + RIGHT - side;
}

// Every loop asks this, so one over nodes that form no tree ends too.
static bool may_step(Tree *tree) {
  return !call_stopped(tree->call) &&
         (++tree->steps < MAX_STEPS || cxx_damaged(tree->call, "a std::map or std::set"));
}

static uint64_t parent_of(const Tree *tree, uint64_t node) {
  return cxx_load(tree->call, node + PARENT);
}

static uint64_t child_of(const Tree *tree, uint64_t node, Side side) {
  return cxx_load(tree->call, node + side);
}

static Colour colour_of(const Tree *tree, uint64_t node) {
  return node && guest_load(tree->call, node + COLOUR, 4) == RED ? RED : BLACK;
}

static void paint(const Tree *tree, uint64_t node, Colour colour) {
  guest_store(tree->call, node + COLOUR, 4, colour);
}

static Side side_of(const Tree *tree, uint64_t parent, uint64_t child) {
  return child_of(tree, parent, LEFT) == child ? LEFT : RIGHT;
}

static void adopt(const Tree *tree, uint64_t parent, Side side, uint64_t child) {
  cxx_store(tree->call, parent + (parent == tree->header ? PARENT : side), child);
  if (child)
    cxx_store(tree->call, child + PARENT, parent);
}

static void take_place_of(const Tree *tree, uint64_t old, uint64_t node) {
  uint64_t parent = parent_of(tree, old);
  adopt(tree, parent, side_of(tree, parent, old), node);
}

// The node goes down on this side.
static void rotate(const Tree *tree, uint64_t node, Side side) {
  uint64_t rising = child_of(tree, node, opposite(side));
  adopt(tree, node, opposite(side), child_of(tree, rising, side));
  take_place_of(tree, node, rising);
  adopt(tree, rising, side, node);
}

static uint64_t outermost(Tree *tree, uint64_t node, Side side) {
  while (child_of(tree, node, side) && may_step(tree))
    node = child_of(tree, node, side);
  return node;
}

// The root is its own grandparent too, but black.
static bool is_header(const Tree *tree, uint64_t node) {
  return colour_of(tree, node) == RED && parent_of(tree, parent_of(tree, node)) == node;
}

static uint64_t neighbour(Tree *tree, uint64_t node, Side side) {
  if (is_header(tree, node))
    return child_of(tree, node, opposite(side));
  if (child_of(tree, node, side))
    return outermost(tree, child_of(tree, node, side), opposite(side));
  uint64_t parent = parent_of(tree, node);
  while (child_of(tree, parent, side) == node && !is_header(tree, parent) && may_step(tree)) {
    node = parent;
    parent = parent_of(tree, node);
  }
  return parent;
}

// The variant is the side.
static uint64_t run_neighbour(Call *call) {
  return neighbour(&(Tree){.call = call}, argument(call, 0), call_variant(call));
}

static void mend_red_pair(Tree *tree, uint64_t node) {
  for (uint64_t parent; (parent = parent_of(tree, node)) != tree->header &&
                        colour_of(tree, parent) == RED && may_step(tree);) {
    uint64_t grandparent = parent_of(tree, parent);
    Side side = side_of(tree, grandparent, parent);
    uint64_t uncle = child_of(tree, grandparent, opposite(side));
    if (colour_of(tree, uncle) == RED) {
      paint(tree, parent, BLACK);
      paint(tree, uncle, BLACK);
      paint(tree, grandparent, RED);
      node = grandparent;
    } else if (side_of(tree, parent, node) != side) {
      rotate(tree, parent, side);
      node = parent;
    } else {
      paint(tree, parent, BLACK);
      paint(tree, grandparent, RED);
      rotate(tree, grandparent, opposite(side));
    }
  }
  paint(tree, parent_of(tree, tree->header), BLACK);
}

static uint64_t run_insert(Call *call) {
  Side side = (uint8_t)sized_argument(call, 0, 1) ? LEFT : RIGHT;
  uint64_t node = argument(call, 1), parent = argument(call, 2);
  Tree tree = {call, argument(call, 3), 0};
  paint(&tree, node, RED);
  for (Side end = LEFT; end <= RIGHT; end += RIGHT - LEFT) {
    cxx_store(call, node + end, 0);
    if (parent == tree.header || (end == side && child_of(&tree, tree.header, end) == parent))
      cxx_store(call, tree.header + end, node);
  }
  adopt(&tree, parent, side, node);
  mend_red_pair(&tree, node);
  return 0;
}

// The paths through `node`, which may be null, are one black node short.
static void mend_shortage(Tree *tree, uint64_t parent, uint64_t node) {
  while (parent != tree->header && colour_of(tree, node) == BLACK && may_step(tree)) {
    Side side = side_of(tree, parent, node);
    uint64_t sibling = child_of(tree, parent, opposite(side));
    uint64_t near = child_of(tree, sibling, side), far = child_of(tree, sibling, opposite(side));
    if (colour_of(tree, sibling) == RED) {
      paint(tree, sibling, BLACK);
      paint(tree, parent, RED);
      rotate(tree, parent, side);
    } else if (colour_of(tree, far) == RED) {
      paint(tree, sibling, colour_of(tree, parent));
      paint(tree, parent, BLACK);
      paint(tree, far, BLACK);
      rotate(tree, parent, side);
      return;
    } else if (colour_of(tree, near) == RED) {
      paint(tree, near, BLACK);
      paint(tree, sibling, RED);
      rotate(tree, sibling, opposite(side));
    } else {
      paint(tree, sibling, RED);
      node = parent;
      parent = parent_of(tree, node);
    }
  }
  if (node)
    paint(tree, node, BLACK);
}

static uint64_t run_erase(Call *call) {
  uint64_t node = argument(call, 0);
  Tree tree = {call, argument(call, 1), 0};
  for (Side end = LEFT; end <= RIGHT; end += RIGHT - LEFT)
    if (child_of(&tree, tree.header, end) == node)
      cxx_store(call, tree.header + end, neighbour(&tree, node, opposite(end)));
  // A node with two children stays in the tree's shape: its successor leaves, and replaces it.
  bool is_full = child_of(&tree, node, LEFT) && child_of(&tree, node, RIGHT);
  uint64_t leaving = is_full ? neighbour(&tree, node, RIGHT) : node;
  uint64_t orphan = child_of(&tree, leaving, LEFT) ?: child_of(&tree, leaving, RIGHT);
  uint64_t parent = parent_of(&tree, leaving);
  Colour lost = colour_of(&tree, leaving);
  take_place_of(&tree, leaving, orphan);
  if (is_full) {
    take_place_of(&tree, node, leaving);
    adopt(&tree, leaving, LEFT, child_of(&tree, node, LEFT));
    adopt(&tree, leaving, RIGHT, child_of(&tree, node, RIGHT));
    paint(&tree, leaving, colour_of(&tree, node));
  }
  if (lost == BLACK)
    mend_shortage(&tree, parent == node ? leaving : parent, orphan);
  return node;
}

// Hash tables -------------------------------------------------------------------------------------

enum { MAX_LOAD = 0, NEXT_RESIZE = 8, FIRST_BUCKET_COUNT = 13 };

static double load_factor(Call *call, uint64_t policy) {
  return (Real){.bits = guest_load(call, policy + MAX_LOAD, 4)}.f;
}

static uint64_t as_count(double value) {
  return (uint64_t)fmin(fmax(value, 0), UINT32_MAX);
}

static bool is_prime(uint64_t number) {
  for (uint64_t divisor = 2; divisor * divisor <= number; divisor++)
    if (number % divisor == 0)
      return false;
  return number > 1;
}

static uint64_t choose_bucket_count(Call *call, uint64_t policy, uint64_t least) {
  uint64_t count = min_u64(least, UINT32_MAX);
  while (!is_prime(count))
    count++;
  cxx_store(call, policy + NEXT_RESIZE, as_count((double)count * load_factor(call, policy)));
  return count;
}

static uint64_t run_next_bucket_count(Call *call) {
  return argument(call, 1) ? choose_bucket_count(call, argument(call, 0), argument(call, 1)) : 1;
}

// Returns a pair: whether to rehash, and to how many buckets.
static uint64_t run_need_rehash(Call *call) {
  uint64_t policy = argument(call, 0), buckets = argument(call, 1);
  uint64_t elements = argument(call, 2) + argument(call, 3);
  uint64_t needed = as_count(ceil((double)elements / load_factor(call, policy)));
  uint64_t count = 0;
  if (needed > buckets || buckets == 1)
    count = choose_bucket_count(call, policy,
                                max_u64(max_u64(needed, 2 * buckets), FIRST_BUCKET_COUNT));
  return_pair(call, (Bits128)count << 64 | (count > 0));
  return 0;
}

static uint64_t run_hash_bytes(Call *call) {
  uint64_t size = argument(call, 1), hash = argument(call, 2) ^ size;
  const uint8_t *bytes = guest_span(call, argument(call, 0), size, ACCESS_READ);
  for (uint64_t i = 0; bytes && i < size; i++)
    hash = hash_mix(hash ^ bytes[i]);
  return hash;
}

#define LIST "std::__detail::_List_node_base::"
#define LIST_NODE "__detail::_List_node_base"
#define NODE "_Rb_tree_node_base"
#define POLICY "std::__detail::_Prime_rehash_policy::"
#define N "unsigned long"

static const Builtin rows[] = {
    {LIST "_M_hook(" LIST_NODE "*)", run_hook, RETURNS_NOTHING, 0},
    {LIST "_M_unhook()", run_unhook, RETURNS_NOTHING, 0},
    {LIST "_M_transfer(" LIST_NODE "*, " LIST_NODE "*)", run_transfer, RETURNS_NOTHING, 0},
    {LIST "swap(" LIST_NODE "&, " LIST_NODE "&)", run_swap_lists, RETURNS_NOTHING, 0},
    {LIST "_M_reverse()", run_reverse_list, RETURNS_NOTHING, 0},
    {"std::_Rb_tree_increment(" NODE "*)", run_neighbour, RETURNS_WORD, RIGHT},
    {"std::_Rb_tree_decrement(" NODE "*)", run_neighbour, RETURNS_WORD, LEFT},
    {"std::_Rb_tree_insert_and_rebalance(bool, " NODE "*, " NODE "*, " NODE "&)", run_insert,
     RETURNS_NOTHING, 0},
    {"std::_Rb_tree_rebalance_for_erase(" NODE "*, " NODE "&)", run_erase, RETURNS_WORD, 0},
    {POLICY "_M_next_bkt(" N ")", run_next_bucket_count, RETURNS_WORD, 0},
    {POLICY "_M_need_rehash(" N ", " N ", " N ")", run_need_rehash, RETURNS_NOTHING, 0},
    {"std::_Hash_bytes(void*, " N ", " N ")", run_hash_bytes, RETURNS_WORD, 0},
};

const BuiltinTable cxx_container_builtins = BUILTIN_TABLE(rows);
