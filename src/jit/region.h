// A region: the code that has run so far from one entry, with small callees inlined.
//
// It is built in stages, one file each:
//   discover.c  lifts instructions into a graph of nodes, following the interpreter's profile
//   flow.c      lifts each instruction for that, and turns short diamonds into choices
//   loops.c     orders the nodes, finds loops, and peels the first round off small ones
//   blocks.c    groups nodes into blocks, which have one entry and any number of exits
//   optimise.c  rebuilds each block's IR until what is known at every entry holds
//   liveness.c  finds which variables each block needs, and how soon
//
// Only variables carry values from block to block. Whatever a region doesn't cover is a guard, a
// FAULT_IF that hands the instruction to the interpreter.
#pragma once

#include "engine/machine.h"
#include "jit/var_set.h"

typedef uint32_t NodeId;
typedef uint32_t BlockId;
typedef uint32_t LoopId;  // 0 is the region itself.
#define NO_ID UINT32_MAX

// Compiled code lies below this, and finds other code through a table with a slot per address.
#define CODE_SPACE ((uint64_t)1 << 31)

enum { REGION_MOST_NODES = 4000, SWITCH_MOST_SLOTS = 1 << 15, LONGEST_CHOSEN_WAY = 4 };

// The JIT's own guards have the kinds that no lifter uses. Trips of the first two lead to compiling
// again, without the guess made at the pc in the guard's imm, or without runs of floats.
#define GUARD_GUESS FAULT_NONE
#define GUARD_FLOATS FAULT_HOST_CALL
#define GUARD_STOP FAULT_ABORT
#define GUARD_COUNTDOWN FAULT_FETCH

typedef enum {
  END_NEXT,    // One edge.
  END_BRANCH,  // The likelier edge, then the other if it was ever taken.
  END_CHOICE,  // One edge, to where a branch's two ways join.
  END_SWITCH,  // An edge for each target seen. One of several leads to the instruction again.
  END_CALL,    // These two have an edge to an empty node, where control comes back.
  END_STEP,    // The interpreter runs this one instruction.
  END_RETURN,  // The rest have no edges.
  END_JUMP_OUT,
  END_INTERPRET,  // The interpreter takes over, before this instruction.
} Ending;

// One guest instruction's IR, in Region.lifted.
typedef struct {
  IrRef first, end;
  uint32_t size;
  bool needs_interpreter;
  bool has_effects;  // Beyond variables and float flags, so it can't be part of a run.
  VarSet read, written;
  // For a branch made into a choice: the instructions if it is not taken, and if it is.
  uint8_t way_lengths[2];
  uint32_t ways[2][LONGEST_CHOSEN_WAY];
} Lifted;

typedef struct {
  NodeId to;
  uint64_t pc;
  uint8_t rarity;  // About how many times its chance halves.
  bool is_taken;
} Edge;

typedef struct {
  uint64_t pc;
  uint32_t lifted;  // NO_ID for an empty node.
  uint32_t frame;
  uint8_t ending;  // Ending
  bool is_peeled;  // A copy, for a loop's first round.
  uint32_t first_edge, edge_count;
  uint32_t first_predecessor, predecessor_count;
  uint32_t order;
  LoopId loop;
  BlockId block;
} Node;

// An inlined call. Frames 0 and 1 are the region's own: see discover.c.
typedef struct {
  uint32_t caller;
  uint32_t depth;
  uint64_t comes_back_to;
} Frame;

typedef struct {
  NodeId header;
  LoopId parent;
  uint32_t depth;
  uint32_t size;
  bool has_calls, has_loops;
  VarSet used, written;
} Loop;

// What holds for a variable on every path to a block.
typedef struct {
  uint64_t constant;
  IrRef value;  // In the block's IR.
  IrBits bits;
  bool is_const;
  bool was_extended;  // By an operation, on some way in. See passes_as_word().
  IrVar leader;       // The first variable that is equal to it.
  uint16_t distance;  // To its next use.
  int8_t reg;         // Where the allocator has it, or -1.
} Fact;

enum { DISTANCE_LEAVING_LOOP = 8192, DISTANCE_NEVER = UINT16_MAX };

typedef struct {
  BlockId to;
  IrRef at;  // Its BRANCH, or the block's end.
  uint64_t pc;
  uint8_t rarity;
} Exit;

typedef struct {
  uint32_t first_node, node_count;  // In Region.order.
  LoopId loop;
  bool is_header;
  bool is_merge;
  bool is_arrival;  // Entered from other code, with the variables in their usual places.
  bool is_reached, is_stale;
  Fact *facts;  // By Region.rank.

  // In Region.ir. A BRANCH's imm is an index into Region.exits.
  IrRef first, first_mark, end;
  uint32_t first_exit, exit_count;
  uint8_t ending;  // Ending. END_BRANCH and END_CHOICE become END_NEXT.
  IrRef target;    // Of a switch, call, return or jump.
  const Node *last;

  VarSet needed;   // Read or seen before being written.
  VarSet changed;  // Perhaps written since the last arrival.
  bool has_layout, is_generated;
  VarSet stored;  // Those whose place in the CpuState is up to date at the entry.
} Block;

typedef struct {
  Machine *machine;
  uint64_t entry;
  bool starts_in_loop;
  bool has_soft_floats;  // The guest has left the float modes that the host shares.
  bool checks_each_float;
  // Where calls are counted down, until there have been enough to make inlining pay. Then NULL.
  uintptr_t *countdown;
  const Map *tripped;  // The addresses where a guess has failed.
  VarSet pinned;
  bool failed;

  IrBuilder lifted;
  VEC(Lifted) instructions;
  Map instruction_at;
  Map node_at;
  Map callee_sizes;
  VEC(Frame) frames;
  VEC(Node) nodes;
  VEC(Edge) edges;
  VEC(NodeId) predecessors;
  VEC(NodeId) order;
  VEC(uint32_t) stack;
  VEC(Loop) loops;
  bool may_leave_by_call;

  // The variables that the region touches, or that are pinned to host registers.
  VarSet tracked;
  unsigned var_count;
  IrVar vars[IR_VAR_COUNT];
  uint8_t rank[IR_VAR_COUNT];

  IrBuilder ir;
  BlockId first_stale;
  VEC(Block) blocks;
  VEC(Exit) exits;
  VEC(Fact) facts;
  VEC(IrRef) copies;
} Region;

// The caller sets the fields above `failed`. False when memory has run out.
bool region_build(Region *region);
void region_free(Region *region);
void region_print(Text *out, const Region *region);

void discover_nodes(Region *region);
void order_nodes(Region *region);
void form_blocks(Region *region);
void optimise_blocks(Region *region);
void find_liveness(Region *region);

// What leaving a block by this exit adds to the distance of a use.
unsigned exit_penalty(const Region *region, const Block *block, const Exit *exit);

// Adds a node or an edge. On failure, `failed` is set.
NodeId region_add_node(Region *region, Node node);
void region_add_edge(Region *region, Edge edge);

static inline void guard_guess(Region *region, const Node *node, IrRef is_wrong) {
  ir_emit(&region->ir, (IrInsn){IR_FAULT_IF, IR_I64, GUARD_GUESS, is_wrong, 0, 0, node->pc});
}

static inline bool loop_contains(const Region *region, LoopId outer, LoopId inner) {
  while (inner != outer && inner != 0)
    inner = region->loops.items[inner].parent;
  return inner == outer;
}

static inline bool ends_outside(Ending ending) {
  return ending >= END_CALL && ending <= END_JUMP_OUT;
}

// Whether compiled code may hand over to the interpreter at this operation.
static inline bool sees_all_vars(const IrInsn *insn) {
  return ir_ops[insn->op].effect == IR_ACCESS;
}

static inline Fact *fact_of(const Region *region, const Block *block, unsigned var) {
  return &block->facts[region->rank[var]];
}
