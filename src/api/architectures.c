#include "api/architectures.h"

#include <stdio.h>

#include "isa/a64/syntax.h"
#include "isa/riscv/parse.h"
#include "isa/ucpu/ucpu.h"

const Isa *arch_isa(TrineArch arch) {
  switch (arch) {
    case TRINE_ARCH_UCPU:
      return &isa_ucpu;
    case TRINE_ARCH_A64:
      return &isa_a64;
    case TRINE_ARCH_RV64:
      return &isa_rv64;
    case TRINE_ARCH_RV32:
      return &isa_rv32;
    default:
      return NULL;
  }
}

bool arch_has_mnemonic(TrineArch arch, Str mnemonic) {
  if (arch == TRINE_ARCH_UCPU)
    return ucpu_is_mnemonic(mnemonic);
  return arch == TRINE_ARCH_A64 ? a64_is_mnemonic(mnemonic) : rv_is_mnemonic(mnemonic);
}

Idioms arch_idioms(TrineArch arch, TrineDialect dialect) {
  if (arch == TRINE_ARCH_A64 && dialect == TRINE_DIALECT_APPLE)
    return (Idioms){"adrp and add", "mov x0, #0 / mov x16, #1 / svc #0x80"};
  if (arch == TRINE_ARCH_A64)
    return (Idioms){"adr, or ldr with =label", "mov x0, #0 / mov x8, #93 / svc #0"};
  if (dialect == TRINE_DIALECT_VENUS)
    return (Idioms){"la", "li a0, 10 / ecall"};
  if (dialect == TRINE_DIALECT_RARS)
    return (Idioms){"la", "li a7, 10 / ecall"};
  return (Idioms){"la", "li a0, 0 / li a7, 93 / ecall"};
}

#define DEFINE(name, value) "#define " #name " " #value "\n"

void predefine_macros(TrineArch arch, TrineDialect dialect, char text[PREDEFINED_SIZE]) {
  static const char a64[] = DEFINE(__aarch64__, 1) DEFINE(__AARCH64EL__, 1) DEFINE(__ARM_ARCH, 8);
  static const char riscv[] = DEFINE(__riscv, 1) DEFINE(__riscv_flen, 64) DEFINE(__riscv_mul, 1);
  static const char apple[] = DEFINE(__APPLE__, 1) DEFINE(__MACH__, 1) DEFINE(__arm64__, 1);
  static const char gnu[] = DEFINE(__linux__, 1) DEFINE(__unix__, 1) DEFINE(__ELF__, 1);
  unsigned bytes = arch_isa(arch)->word_bytes;
  int size =
      snprintf(text, PREDEFINED_SIZE, "%s%s%s#define __SIZEOF_POINTER__ %u\n",
               arch == TRINE_ARCH_A64 ? a64 : riscv, dialect == TRINE_DIALECT_APPLE ? apple : gnu,
               bytes == 8 ? DEFINE(__LP64__, 1) : DEFINE(__ILP32__, 1), bytes);
  if (arch != TRINE_ARCH_A64)
    snprintf(text + size, PREDEFINED_SIZE - (size_t)size, "#define __riscv_xlen %u\n", bytes * 8);
}

Dialect dialect_for_assembler(TrineDialect dialect) {
  static const Dialect dialects[] = {
      [TRINE_DIALECT_GNU] = DIALECT_GNU,         [TRINE_DIALECT_APPLE] = DIALECT_APPLE,
      [TRINE_DIALECT_LISTING] = DIALECT_LISTING, [TRINE_DIALECT_RARS] = DIALECT_RARS,
      [TRINE_DIALECT_VENUS] = DIALECT_VENUS,
  };
  return dialects[dialect];
}

const char *dialect_name(TrineDialect dialect) {
  static const char names[][8] = {"", "gnu", "apple", "listing", "rars", "venus"};
  return names[dialect];
}

const Personality *personality_for(TrineArch arch, TrineDialect dialect) {
  if (arch == TRINE_ARCH_UCPU)
    return &personality_ucpu;
  switch (dialect) {
    case TRINE_DIALECT_APPLE:
      return &personality_darwin;
    case TRINE_DIALECT_RARS:
      return &personality_rars;
    case TRINE_DIALECT_VENUS:
      return &personality_venus;
    default:
      return &personality_linux;
  }
}
