// Generates host code for a region, allocating registers in the same forward pass.
//
// Host registers cache values, and a variable is written to the CpuState only when its value is
// evicted or control leaves. A site records where everything was, so a fault costs the hot path
// nothing. The stages, a file each:
//   schedule.c  when each of a block's values is computed, used, and last seen
//   allocate.c  registers and spills within a block
//   edges.c     where variables are when a block begins, and the moves that get them there
//   sites.c     how to rebuild exact state
//   generate.c  the walk over blocks, which asks the host (host.h) for each instruction
#pragma once

#include "jit/code.h"
#include "jit/frame.h"
#include "jit/region.h"
#include "jit/sites.h"

typedef int8_t Reg;
typedef uint64_t RegSet;
#define NO_REG (-1)

// Registers from this number up are in the vector bank.
enum { HOST_FIRST_VECTOR = 32 };

// The order of computing. An operation's own place in the block is its low half, and the place of
// the one that it was put off until is its high half.
typedef uint32_t Moment;

typedef struct {
  Moment at;
  uint32_t next;  // In Generator.uses; 0 ends the list.
} Use;

typedef struct {
  uint32_t first_use;
  Moment end;             // The last moment that anything needs it.
  Moment due;             // The first exit that needs it computed, or 0.
  uint32_t later_use;     // About when, by place in the block, another block uses it; or 0.
  IrRef put_off_to_here;  // The first of the operations to compute just before this one.
  IrRef next_put_off;
  uint16_t user_count;  // Operations that take it, other than as an address or to SET it.
  bool is_wanted;
  bool is_put_off;
  bool is_computed;
  uint8_t recipe_depth;
  IrVar hint;  // The variable that it is to end up in.
  Reg reg;
  IrVar home;     // A variable whose place in the CpuState holds it.
  int16_t spill;  // Or -1.
} Value;

typedef enum { IN_REGISTER, IN_MACHINE, IN_CODE } PlaceKind;

typedef struct {
  uint8_t kind;  // PlaceKind
  bool is_vector;
  Reg reg;
  int32_t offset;    // From the Machine.
  IrValue constant;  // IN_CODE
} Place;

static inline Place register_place(Reg reg) {
  return (Place){.kind = IN_REGISTER, .is_vector = reg >= HOST_FIRST_VECTOR, .reg = reg};
}

// What the runtime gives the generator.
typedef struct {
  uintptr_t stubs[STUB_COUNT];
  Reg pinned[IR_VAR_COUNT];
  RegSet allocatable;
  // The address of a word that always holds the code to go to for a pc; 0 on failure.
  uintptr_t (*slot_for)(void *user, uint64_t pc);
  void *user;
} Linkage;

typedef struct Generator {
  const Linkage *linkage;
  Region *region;
  const IrBuilder *ir;
  Sites *sites;
  Code code;
  Label first_block_label;
  bool uses_floats;

  Block *block;
  VEC(Value) values;  // By place in the block.
  VEC(Use) uses;
  Moment now;
  const IrInsn *mark;
  IrRef current[IR_VAR_COUNT];
  IrRef stored[IR_VAR_COUNT];  // What each variable's place in the CpuState holds.
  IrRef holders[HOST_MOST_REGISTERS];
  IrRef spills[SPILL_SLOT_COUNT];
  unsigned spill_count;
  Reg preferred[IR_VAR_COUNT];
  RegSet spoken_for;  // Preferred by some variable.
  RegSet locked;      // In use by the operation being selected.
  Reg result;         // Its result.

  // The last conditional jump, which the host may turn around if a jump follows at once.
  struct {
    uint8_t *start, *end;
    unsigned condition;
    Label label;
  } jump_if;
  bool holds_target;  // See host_hold_target().
} Generator;

// Leaves the region's code in g->code and its sites in g->sites. False when there is no room.
bool generate_region(Generator *g);
void generator_free(Generator *g);

static inline const IrInsn *insn_at(const Generator *g, IrRef ref) {
  return ir_at(g->ir, ref);
}

static inline Value *value_of_ref(const Generator *g, IrRef ref) {
  return &g->values.items[ref - g->block->first];
}

static inline Moment moment_of(const Generator *g, IrRef anchor, IrRef ref) {
  return (anchor - g->block->first) << 16 | (ref - g->block->first);
}

static inline bool is_vector_ref(const Generator *g, IrRef ref) {
  return !ir_gives_general(insn_at(g, ref));
}

// Constants of both banks have no Value: they are made again wherever they are wanted.
static inline bool is_constant_ref(const Generator *g, IrRef ref) {
  const IrInsn *insn = insn_at(g, ref);
  return insn->op == IR_CONST || insn->op == IR_NOP ||
         (insn->op == IR_PAIR && ir_is_const(g->ir, insn->a) && ir_is_const(g->ir, insn->b));
}

static inline Label block_label(const Generator *g, BlockId id) {
  return g->first_block_label + id;
}

static inline Label stub_label(Generator *g, Stub stub) {
  return code_outside(&g->code, g->linkage->stubs[stub]);
}

// schedule.c
bool schedule_block(Generator *g);

// allocate.c. Those that hand out a register lock it until the operation is finished.
Place place_of(const Generator *g, IrRef ref);
Reg use_register(Generator *g, IrRef ref);
// Leaves in memory, or as a constant, what isn't worth a register.
Place use_anywhere(Generator *g, IrRef ref);
// A register for the result. It may be that of an operand which isn't needed afterwards,
// preferably `reusable`; a fresh one is not.
Reg define(Generator *g, IrRef ref, IrRef reusable);
Reg define_fresh(Generator *g, IrRef ref);
// That of an operand which is in a register and has no more uses.
Reg define_in_place(Generator *g, IrRef operand);
Reg take_temporary(Generator *g, bool is_vector);
// Empties a particular register. Comes before any use.
void claim_register(Generator *g, Reg reg);
void finish_operation(Generator *g, IrRef ref);
bool has_uses(const Generator *g, IrRef ref);

// edges.c
void choose_preferences(Generator *g);
void enter_block(Generator *g);
// Decides the target's layout if it has none, and says whether getting there takes any code.
bool edge_needs_moves(Generator *g, Block *target);
// Without a target, to where variables are between regions.
void move_to_layout(Generator *g, Block *target);

// sites.c. The first is for the next host instruction; the second gives a label to jump to.
void add_access_site(Generator *g);
Label add_guard_site(Generator *g, FaultKind guard, uint64_t guessed_at);
