// Groups ordered nodes into blocks: each follows likely edges for as long as nothing joins it.

#include "jit/region.h"

// Positions within a block have 16 bits, and optimising can make an operation into several.
enum { MOST_LIFTED_OPERATIONS = 3000, MOST_BLOCK_NODES = 1000 };

static bool continues_block(const Region *region, const Node *before, NodeId id) {
  const Node *node = &region->nodes.items[id];
  bool flows_on =
      before->ending <= END_CHOICE || (before->ending == END_SWITCH && before->edge_count == 1);
  return flows_on && region->edges.items[before->first_edge].to == id &&
         node->predecessor_count == 1 && node->loop == before->loop;
}

void form_blocks(Region *region) {
  region->blocks.count = region->facts.count = 0;
  const Node *before = NULL;
  uint32_t operations = 0;
  for (uint32_t i = 0; i < region->order.count; i++) {
    NodeId id = region->order.items[i];
    Node *node = &region->nodes.items[id];
    if (!before || !continues_block(region, before, id) || operations > MOST_LIFTED_OPERATIONS ||
        VEC_LAST(&region->blocks).node_count == MOST_BLOCK_NODES) {
      Block block = {.first_node = i,
                     .loop = node->loop,
                     .is_header = region->loops.items[node->loop].header == id,
                     .is_merge = node->predecessor_count > 1,
                     .is_arrival = node->lifted == NO_ID && node->ending == END_NEXT};
      region->failed |= !VEC_PUSH(&region->blocks, block);
      if (region->failed)
        return;
      operations = 0;
    }
    if (node->lifted != NO_ID)
      operations += region->instructions.items[node->lifted].end -
                    region->instructions.items[node->lifted].first;
    node->block = (BlockId)region->blocks.count - 1;
    VEC_LAST(&region->blocks).node_count++;
    before = node;
  }
  region->failed |= !VEC_RESERVE(&region->facts, region->blocks.count * region->var_count);
  for (size_t id = 0; id < region->blocks.count && !region->failed; id++)
    region->blocks.items[id].facts = region->facts.items + id * region->var_count;
}
