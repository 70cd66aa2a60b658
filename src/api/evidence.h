// Reads sources for signs of their machine and dialect. detect.h draws the conclusions.
//
// It counts what only some machines or dialects write. A large file is read only until more of it
// could hardly change the answer.
#pragma once

#include "api/architectures.h"

typedef enum {
  // Mnemonics, operands and directives that a machine has and another lacks. These are at the
  // values of TrineArch.
  SIGN_UCPU = TRINE_ARCH_UCPU,
  SIGN_A64 = TRINE_ARCH_A64,
  SIGN_RISCV = TRINE_ARCH_RV64,
  SIGN_ONLY_UCPU,
  SIGN_A64_NOT_RISCV,
  SIGN_RISCV_NOT_A64,

  // Statements with the registers of a machine that Trine lacks.
  SIGN_X86,
  SIGN_MIPS,
  SIGN_ARM32,  // UCPU has these registers too.
  SIGN_ONLY_ARM32,
  SIGN_OPERANDS,  // Any statement that has some, but for directives.

  SIGN_WIDE,  // RV64
  SIGN_NARROW,
  SIGN_NARROW_FRAME,  // The return address or frame pointer is saved as 32 bits.

  SIGN_APPLE,
  SIGN_NOT_APPLE,
  SIGN_APPLE_MAIN,
  SIGN_DEMANGLED,
  SIGN_START,
  SIGN_MAIN,
  SIGN_ELF,  // Directives and calls that no simulator has.
  SIGN_COMPILER,
  SIGN_LINUX_CALL,
  SIGN_RARS_CALL,
  SIGN_RARS_SYNTAX,
  SIGN_VENUS,
  SIGN_SIMULATOR_HABIT,  // What GNU's rules refuse or misread, but a slip could explain.
  SIGN_ECALL,
  SIGN_SETS_A7,
  SIGN_LEAVES,  // A return, a call or a system call.
  SIGN_COUNT
} Sign;

typedef struct {
  uint32_t counts[SIGN_COUNT];
  SourceSpan first[SIGN_COUNT];
  bool has_asm_file, has_pl_file, has_c_file, has_nameless_file;  // By the ending of the name.
} Evidence;

// Adds to the evidence, and says whether this file is shaped like a filtered listing. With
// `machine_only`, reading stops sooner.
bool evidence_gather(Evidence *evidence, const Source *source, bool machine_only);
