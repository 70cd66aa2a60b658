// Random expressions over every pure and float operation, and what they should come to.
//
// A tree is IR that no builder has seen, so evaluating it owes nothing to the folding rules.
#pragma once

#include "ir/builder.h"
#include "support/test.h"

enum { TREE_MOST_OPERATIONS = 96, TREE_VARS = 6 };

typedef struct {
  IrInsn code[TREE_MOST_OPERATIONS];  // Index 0 is the NOP. The SETs come last.
  IrRef count;
  // Testing those may raise "invalid", which a real comparison has raised already. Lifters don't
  // use them while subnormals are flushed.
  bool has_float_conditions;
} Tree;

// It reads and sets the first TREE_VARS variables of each bank.
void tree_make(Random *random, Tree *tree);
// Fills those variables with edge values.
void tree_fill_state(Random *random, CpuState *cpu);
// Passes it through a builder, and gives each operation's result there.
void tree_build(const Tree *tree, IrBuilder *ir, IrRef refs[TREE_MOST_OPERATIONS]);
// Runs straight code with ir_evaluate(), and gives each operation's value.
void tree_evaluate(const IrInsn *code, size_t count, CpuState *cpu, IrValue *values);
void tree_print(const IrInsn *code, size_t count);
