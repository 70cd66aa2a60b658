// Puts a region's nodes in order, finds its loops, and peels the first round off small ones.
//
// After a peeled round, the way into a loop looks just like the way around it: its pointers are
// proven, its flags stand for the same registers, and its constants are known. So the loop itself
// has no work to do for any of them. Tiny loops are also unrolled, to poll less often.

#include "jit/region.h"

enum {
  LARGEST_PEELED_LOOP = 96,
  LARGEST_UNROLLED_LOOP = 16,
  MOST_DOUBLINGS = 2,
  MOST_NODES_FOR_COPYING = 2500,
  VISITING = NO_ID - 1
};

// Reverse postorder, with each node's likeliest successor straight after it where possible.
static void sort_nodes(Region *region) {
  Node *nodes = region->nodes.items;
  size_t count = region->nodes.count;
  for (size_t i = 0; i < count; i++) {
    nodes[i].order = NO_ID;
    nodes[i].predecessor_count = 0;
    nodes[i].loop = 0;
  }
  uint32_t *stack = region->stack.items;  // Pairs: a node, and how many of its edges are left.
  size_t depth = 0;
  stack[depth++] = 0;
  stack[depth++] = nodes[0].edge_count;
  size_t position = count;
  while (depth > 0) {
    const Node *node = &nodes[stack[depth - 2]];
    if (stack[depth - 1] == 0) {
      region->order.items[--position] = stack[depth - 2];
      depth -= 2;
      continue;
    }
    NodeId next = region->edges.items[node->first_edge + --stack[depth - 1]].to;
    nodes[next].predecessor_count++;
    if (nodes[next].order == NO_ID) {
      nodes[next].order = VISITING;
      stack[depth++] = next;
      stack[depth++] = nodes[next].edge_count;
    }
  }
  region->order.count = count - position;
  memmove(region->order.items, region->order.items + position, (count - position) * sizeof(NodeId));
}

static void list_predecessors(Region *region) {
  Node *nodes = region->nodes.items;
  uint32_t total = 0;
  for (uint32_t i = 0; i < region->order.count; i++) {
    Node *node = &nodes[region->order.items[i]];
    node->order = i;
    total += node->predecessor_count;
    node->first_predecessor = total;
  }
  for (uint32_t i = 0; i < region->order.count; i++) {
    const Node *node = &nodes[region->order.items[i]];
    for (uint32_t e = 0; e < node->edge_count; e++) {
      Node *next = &nodes[region->edges.items[node->first_edge + e].to];
      region->predecessors.items[--next->first_predecessor] = region->order.items[i];
    }
  }
}

// Those at or after the header in the order, which leaves out the ways in.
static void push_predecessors(Region *region, const Node *node, const Node *header) {
  for (uint32_t i = 0; i < node->predecessor_count; i++) {
    NodeId id = region->predecessors.items[node->first_predecessor + i];
    if (region->nodes.items[id].order >= header->order)
      region->failed |= !VEC_PUSH(&region->stack, id);
  }
}

static void add_to_loop(Region *region, Node *node, LoopId id) {
  Loop *loop = &region->loops.items[id];
  node->loop = id;
  loop->size++;
  loop->has_calls |= node->ending == END_CALL || node->ending == END_STEP;
  if (node->lifted != NO_ID) {
    const Lifted *lifted = &region->instructions.items[node->lifted];
    loop->used |= lifted->read | lifted->written;
    loop->written |= lifted->written;
  }
}

static void nest_loop(Loop *outer, Loop *inner, LoopId outer_id) {
  inner->parent = outer_id;
  outer->has_loops = true;
  outer->has_calls |= inner->has_calls;
  outer->used |= inner->used;
  outer->written |= inner->written;
}

// Walks back from the jumps to the header. Loops inside have been found already.
static void find_loop_at(Region *region, NodeId header_id) {
  Node *header = &region->nodes.items[header_id];
  region->stack.count = 0;
  push_predecessors(region, header, header);
  if (region->stack.count == 0)
    return;
  VarSet budget = region->tracked & var_bit(IR_VAR_BUDGET);
  LoopId id = (LoopId)region->loops.count;
  region->failed |=
      !VEC_PUSH(&region->loops, (Loop){.header = header_id, .used = budget, .written = budget});
  if (region->failed)
    return;
  Loop *loops = region->loops.items;
  add_to_loop(region, header, id);
  while (region->stack.count > 0) {
    Node *node = &region->nodes.items[region->stack.items[--region->stack.count]];
    LoopId outermost = node->loop;
    while (loops[outermost].parent != 0)
      outermost = loops[outermost].parent;
    if (outermost == 0) {
      add_to_loop(region, node, id);
      push_predecessors(region, node, header);
    } else if (outermost != id) {
      nest_loop(&loops[id], &loops[outermost], id);
      push_predecessors(region, &region->nodes.items[loops[outermost].header], header);
    }
  }
}

static void analyse(Region *region) {
  region->order.count = region->stack.count = region->loops.count = 0;
  region->failed |= !VEC_RESERVE(&region->order, region->nodes.count) ||
                    !VEC_RESERVE(&region->stack, 2 * region->nodes.count) ||
                    !VEC_RESERVE(&region->predecessors, region->edges.count) ||
                    !VEC_PUSH(&region->loops, (Loop){.header = NO_ID});
  if (region->failed)
    return;
  sort_nodes(region);
  list_predecessors(region);
  for (size_t i = region->order.count; i-- > 0 && !region->failed;)
    find_loop_at(region, region->order.items[i]);
  Loop *loops = region->loops.items;
  for (size_t id = region->loops.count; id-- > 1;)
    loops[id].depth = loops[loops[id].parent].depth + 1;
}

static bool is_small(const Region *region, LoopId id, uint32_t largest) {
  const Loop *loop = &region->loops.items[id];
  return id != 0 && !loop->has_calls && !loop->has_loops && loop->size <= largest;
}

typedef enum { PEEL, UNROLL } Copying;

// A copy's jumps to the header lead to the original. What leads to the copy is every way into the
// loop when peeling, and the original's jumps to the header when unrolling.
static bool leads_to_copy(const Region *region, const Node *from, bool is_copy, NodeId to,
                          Copying copying) {
  LoopId loop = region->nodes.items[to].loop;
  bool is_to_header = region->loops.items[loop].header == to;
  if (from->loop != loop)
    return copying == PEEL;
  return is_copy ? !is_to_header : is_to_header && copying == UNROLL;
}

static void copy_loops(Region *region, Copying copying, uint32_t largest) {
  NodeId count = (NodeId)region->nodes.count;
  if (region->failed || count > MOST_NODES_FOR_COPYING)
    return;
  NodeId *copy_of = region->stack.items;
  for (NodeId id = 0; id < count; id++) {
    Node copy = region->nodes.items[id];
    copy_of[id] = id;
    if (!is_small(region, copy.loop, largest))
      continue;
    copy.is_peeled = copying == PEEL;
    copy.first_edge = (uint32_t)region->edges.count;
    for (uint32_t e = 0; e < copy.edge_count; e++)
      region_add_edge(region, region->edges.items[region->nodes.items[id].first_edge + e]);
    copy_of[id] = region_add_node(region, copy);
  }
  if (region->failed || region->nodes.count == count)
    return;
  for (NodeId id = 0; id < region->nodes.count; id++) {
    const Node *node = &region->nodes.items[id];
    for (uint32_t e = 0; e < node->edge_count; e++) {
      Edge *edge = &region->edges.items[node->first_edge + e];
      if (leads_to_copy(region, node, id >= count, edge->to, copying))
        edge->to = copy_of[edge->to];
    }
  }
  analyse(region);
}

void order_nodes(Region *region) {
  analyse(region);
  copy_loops(region, PEEL, LARGEST_PEELED_LOOP);
  for (int i = 0; i < MOST_DOUBLINGS; i++)
    copy_loops(region, UNROLL, LARGEST_UNROLLED_LOOP);
}
