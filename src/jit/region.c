#include "jit/region.h"

#include <inttypes.h>

#include "ir/print.h"

NodeId region_add_node(Region *region, Node node) {
  region->failed |= !VEC_PUSH(&region->nodes, node);
  return region->failed ? 0 : (NodeId)region->nodes.count - 1;
}

void region_add_edge(Region *region, Edge edge) {
  region->failed |= !VEC_PUSH(&region->edges, edge);
}

bool region_build(Region *region) {
  static void (*const stages[])(Region *) = {discover_nodes, order_nodes, form_blocks,
                                             optimise_blocks, find_liveness};
  region->failed = false;
  for (size_t i = 0; i < COUNT_OF(stages) && !region->failed; i++)
    stages[i](region);
  return !region->failed;
}

void region_free(Region *region) {
  ir_builder_free(&region->lifted);
  ir_builder_free(&region->ir);
  map_free(&region->instruction_at);
  map_free(&region->node_at);
  map_free(&region->callee_sizes);
  VEC_FREE(&region->instructions);
  VEC_FREE(&region->frames);
  VEC_FREE(&region->nodes);
  VEC_FREE(&region->edges);
  VEC_FREE(&region->predecessors);
  VEC_FREE(&region->order);
  VEC_FREE(&region->stack);
  VEC_FREE(&region->loops);
  VEC_FREE(&region->blocks);
  VEC_FREE(&region->exits);
  VEC_FREE(&region->facts);
  VEC_FREE(&region->copies);
}

void region_print(Text *out, const Region *region) {
  static const char *const endings[] = {"next", "branch", "choice",   "switch",   "call",
                                        "step", "return", "jump out", "interpret"};
  for (size_t id = 0; id < region->blocks.count; id++) {
    const Block *block = &region->blocks.items[id];
    if (!block->is_reached)
      continue;
    text_printf(out, "block %zu, loop %" PRIu32 "%s:\n", id, block->loop,
                block->is_header ? " (header)" : "");
    for (IrRef ref = block->first; ref < block->end; ref++) {
      if (!ir_is_const(&region->ir, ref)) {
        text_add_string(out, "  ");
        ir_print(out, &region->ir, ref);
      }
    }
    text_printf(out, "  %s; exits:", endings[block->ending]);
    for (uint32_t i = 0; i < block->exit_count; i++)
      text_printf(out, " %" PRIu32, region->exits.items[block->first_exit + i].to);
    text_add_char(out, '\n');
  }
}
