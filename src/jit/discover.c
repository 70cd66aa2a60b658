// Finds a region's instructions: those that the interpreter has reached from its entry.
//
// A region that starts inside a loop would make that loop and the ones around it into one. So it
// begins in frame 1, and the first jump back past its entry leads to frame 0, a second copy in
// which the loops nest as they were written.

#include "engine/profile.h"
#include "jit/flow.h"

enum {
  LARGEST_INLINED_LEAF = 100,
  LARGEST_INLINED_CALLER = 64,
  DEEPEST_INLINING = 2,
  MOST_INLINED_TARGETS = 4,
  MOST_NODES_FOR_INLINING = 1200,
  NOT_INLINED = 1 << 20,
  LOOP_ENTRY_FRAME = 1,
  BACKWARD_BRANCH_WEIGHT = 8,
};

typedef struct {
  uint64_t pcs[LARGEST_INLINED_LEAF];
  size_t count;
  bool is_too_large;
} Walk;

static void visit(Walk *walk, uint64_t pc) {
  for (size_t i = walk->count; i-- > 0;)
    if (walk->pcs[i] == pc)
      return;
  if (walk->count == COUNT_OF(walk->pcs))
    walk->is_too_large = true;
  else
    walk->pcs[walk->count++] = pc;
}

static bool lies_outside(Region *region, uint64_t pc) {
  return pc >= CODE_SPACE || (machine_is_host_function(region->machine, pc) &&
                              observed_flow(region, pc).kind != FLOW_RETURN);
}

static uint64_t measure_callee(Region *region, uint64_t pc) {
  Walk walk = {.pcs = {pc}, .count = 1};
  bool makes_calls = false;
  bool returns = false;
  for (size_t i = 0; i < walk.count && !walk.is_too_large; i++) {
    Flow flow = observed_flow(region, walk.pcs[i]);
    bool is_switch = flow.kind == FLOW_JUMP && flow.is_computed;
    if (lies_outside(region, walk.pcs[i]) || (is_switch && flow.target_count != 1))
      return NOT_INLINED;
    makes_calls |= flow.kind == FLOW_CALL;
    returns |= flow.kind == FLOW_RETURN;
    if (flow.kind == FLOW_ON || flow.kind == FLOW_CALL || flow.counts[0])
      visit(&walk, flow.next);
    if (flow.kind == FLOW_JUMP || flow.counts[1])
      visit(&walk, is_switch ? flow.targets[0] : flow.target);
  }
  bool is_too_large = walk.is_too_large || (makes_calls && walk.count > LARGEST_INLINED_CALLER);
  return is_too_large || !returns ? NOT_INLINED : walk.count;
}

static bool should_inline(Region *region, const Node *call, const Flow *flow) {
  size_t count = flow->is_computed ? flow->target_count : 1;
  if (region->countdown || region->frames.items[call->frame].depth >= DEEPEST_INLINING ||
      count == 0 || count > MOST_INLINED_TARGETS)
    return false;
  uint64_t total = region->nodes.count;
  for (size_t i = 0; i < count; i++) {
    uint64_t callee = flow->is_computed ? flow->targets[i] : flow->target;
    uint64_t size = map_get(&region->callee_sizes, callee);
    if (!size) {
      size = measure_callee(region, callee);
      region->failed |= !map_put(&region->callee_sizes, callee, size);
    }
    total += size;
  }
  return total <= MOST_NODES_FOR_INLINING;
}

static NodeId add_node(Region *region, uint64_t pc, uint32_t frame, uint32_t lifted) {
  return region_add_node(region, (Node){.pc = pc, .frame = frame, .lifted = lifted});
}

static NodeId node_for(Region *region, const Node *from, uint32_t frame, uint64_t pc) {
  if (frame == LOOP_ENTRY_FRAME && pc < region->entry && from->frame == frame)
    frame = 0;
  uint64_t key = pc ^ frame * ((uint64_t)1 << 48);
  uint64_t known = map_get(&region->node_at, key);
  if (known && region->nodes.items[known - 1].pc == pc)
    return (NodeId)known - 1;
  NodeId id = add_node(region, pc, frame, lift_at(region, pc));
  region->failed |= !map_put(&region->node_at, key, id + 1);
  return id;
}

static void add_edge(Region *region, const Node *from, uint32_t frame, uint64_t pc) {
  region_add_edge(region, (Edge){.to = node_for(region, from, frame, pc), .pc = pc});
}

// A node whose one edge is known at once. It is marked as connected by having that edge.
static NodeId add_link(Region *region, const Node *like, uint32_t lifted, uint32_t frame,
                       uint64_t pc) {
  Node link = {.pc = lifted == NO_ID ? pc : like->pc,
               .frame = like->frame,
               .lifted = lifted,
               .first_edge = (uint32_t)region->edges.count,
               .edge_count = 1};
  add_edge(region, like, frame, pc);
  return region_add_node(region, link);
}

static Ending connect_branch(Region *region, Node *node, const Flow *flow) {
  uint64_t join = 0;
  uint32_t choice = lift_as_choice(region, node->pc, flow, &join);
  if (choice != NO_ID) {
    node->lifted = choice;
    add_edge(region, node, node->frame, join);
    return END_CHOICE;
  }
  // A loop that was short while it was profiled may be long later.
  uint64_t weight = flow->target <= node->pc ? BACKWARD_BRANCH_WEIGHT : 1;
  bool likely = flow->counts[1] * weight > flow->counts[0];
  unsigned total = bit_length((uint64_t)flow->counts[0] + flow->counts[1]);
  for (int i = 0; i < 2; i++) {
    bool is_taken = likely ^ i;
    uint64_t pc = is_taken ? flow->target : flow->next;
    if (flow->counts[is_taken])
      region_add_edge(region,
                      (Edge){node_for(region, node, node->frame, pc), pc,
                             (uint8_t)(total - bit_length(flow->counts[is_taken])), is_taken});
  }
  return END_BRANCH;
}

static Ending connect_targets(Region *region, Node *node, const Flow *flow, uint32_t frame) {
  if (!flow->is_computed || flow->target_count == 1) {
    add_edge(region, node, frame, flow->is_computed ? flow->targets[0] : flow->target);
    return flow->is_computed ? END_SWITCH : END_NEXT;
  }
  NodeId links[PROFILE_MOST_TARGETS];
  for (size_t i = 0; i < flow->target_count; i++)
    links[i] = add_link(region, node, node->lifted, frame, flow->targets[i]);
  node->first_edge = (uint32_t)region->edges.count;
  for (size_t i = 0; i < flow->target_count; i++)
    region_add_edge(region, (Edge){.to = links[i],
                                   .pc = flow->targets[i],
                                   .rarity = (uint8_t)(bit_length(flow->target_count) / 2)});
  return END_SWITCH;
}

static bool suits_a_table(const Region *region, const Flow *flow) {
  uint64_t alignment = region->machine->isa->code_alignment;
  uint64_t lowest = UINT64_MAX;
  uint64_t highest = 0;
  for (size_t i = 0; i < flow->target_count; i++) {
    if (flow->targets[i] % alignment != 0 || flow->targets[i] >= CODE_SPACE ||
        machine_is_host_function(region->machine, flow->targets[i]))
      return false;
    lowest = min_u64(lowest, flow->targets[i]);
    highest = max_u64(highest, flow->targets[i]);
  }
  return flow->target_count > 0 && (highest - lowest) / alignment < SWITCH_MOST_SLOTS;
}

static Ending connect_comeback(Region *region, Node *node, uint64_t pc, Ending ending) {
  NodeId arrival = add_link(region, node, NO_ID, node->frame, pc);
  node->first_edge = (uint32_t)region->edges.count;
  region_add_edge(region, (Edge){.to = arrival, .pc = pc});
  return ending;
}

static Ending connect_call(Region *region, Node *node, const Flow *flow) {
  if (!should_inline(region, node, flow))
    return connect_comeback(region, node, flow->next, END_CALL);
  Frame frame = {node->frame, region->frames.items[node->frame].depth + 1, flow->next};
  region->failed |= !VEC_PUSH(&region->frames, frame);
  return connect_targets(region, node, flow, (uint32_t)region->frames.count - 1);
}

static Ending connect(Region *region, Node *node) {
  Frame frame = region->frames.items[node->frame];
  if (lies_outside(region, node->pc) || region->nodes.count > REGION_MOST_NODES) {
    node->lifted = NO_ID;
    return frame.depth == 0 ? END_JUMP_OUT : END_INTERPRET;
  }
  Flow flow = observed_flow(region, node->pc);
  switch (flow.kind) {
    case FLOW_ON:
      if (region->instructions.items[node->lifted].needs_interpreter)
        return connect_comeback(region, node, flow.next, END_STEP);
      add_edge(region, node, node->frame, flow.next);
      return END_NEXT;
    case FLOW_BRANCH:
      return connect_branch(region, node, &flow);
    case FLOW_JUMP:
      if (flow.is_computed && !suits_a_table(region, &flow))
        return frame.depth == 0 ? END_JUMP_OUT : END_INTERPRET;
      return connect_targets(region, node, &flow, node->frame);
    case FLOW_CALL:
      return connect_call(region, node, &flow);
    case FLOW_RETURN:
      if (frame.depth == 0)
        return END_RETURN;
      add_edge(region, node, frame.caller, frame.comes_back_to);
      return END_SWITCH;
    default:
      return END_INTERPRET;
  }
}

static void track_variables(Region *region) {
  region->tracked = region->pinned;
  if (region->machine->counts_instructions)
    region->tracked |= var_bit(IR_VAR_BUDGET);
  region->may_leave_by_call = false;
  for (size_t i = 0; i < region->nodes.count; i++) {
    const Node *node = &region->nodes.items[i];
    region->may_leave_by_call |= node->ending == END_CALL || node->ending == END_JUMP_OUT;
    if (node->lifted != NO_ID)
      region->tracked |= region->instructions.items[node->lifted].read |
                         region->instructions.items[node->lifted].written;
  }
  region->var_count = 0;
  unsigned var = 0;
  for (VarSet rest = region->tracked; take_var(&rest, &var);) {
    region->rank[var] = (uint8_t)region->var_count;
    region->vars[region->var_count++] = (IrVar)var;
  }
}

// Node 0 is the entry, and empty.
void discover_nodes(Region *region) {
  ir_reset(&region->lifted);
  map_clear(&region->instruction_at);
  map_clear(&region->node_at);
  map_clear(&region->callee_sizes);
  region->instructions.count = region->frames.count = 0;
  region->nodes.count = region->edges.count = 0;
  for (int i = 0; i <= LOOP_ENTRY_FRAME; i++)
    region->failed |= !VEC_PUSH(&region->frames, (Frame){0});
  Node entry = {.pc = region->entry,
                .lifted = NO_ID,
                .frame = region->starts_in_loop ? LOOP_ENTRY_FRAME : 0,
                .edge_count = 1};
  region_add_node(region, entry);
  add_edge(region, &entry, entry.frame, entry.pc);
  for (NodeId id = 1; id < region->nodes.count && !region->failed; id++) {
    Node node = region->nodes.items[id];
    if (node.edge_count > 0)
      continue;
    node.first_edge = (uint32_t)region->edges.count;
    node.ending = connect(region, &node);
    node.edge_count = (uint32_t)region->edges.count - node.first_edge;
    region->nodes.items[id] = node;
  }
  if (!region->failed)
    track_variables(region);
}
