#include "api/detect.h"

// In signs. A slip in one word gives at most one.
enum { CONVINCING = 2 };

static bool conflict(const Evidence *evidence, Sign sign, const char *name, Sign other_sign,
                     const char *other_name, const char *options, Diags *diags) {
  diag_error(diags, evidence->first[sign], "this line looks like %s, but another looks like %s",
             name, other_name);
  diag_related(diags, evidence->first[other_sign], "this one looks like %s", other_name);
  return diag_hint(diags, "choose with %s", options);
}

static bool is_ucpu(const Evidence *evidence) {
  const uint32_t *counts = evidence->counts;
  uint64_t ucpu = counts[SIGN_UCPU], real = max_u64(counts[SIGN_A64], counts[SIGN_RISCV]);
  if (evidence->has_pl_file)
    return true;
  if (evidence->has_asm_file)
    return real < ucpu + counts[SIGN_ONLY_UCPU] + CONVINCING;
  if (counts[SIGN_START] || counts[SIGN_ELF])
    return false;
  return ucpu >= real + (evidence->has_nameless_file ? 1 : CONVINCING);
}

static bool prevails(const Evidence *evidence, Sign sign) {
  uint64_t count = evidence->counts[sign];
  return count >= CONVINCING && 2 * count > evidence->counts[SIGN_OPERANDS];
}

// One error says more than one for every line would.
static bool check_language(const Evidence *evidence, Diags *diags) {
  static const struct {
    Sign sign;
    char name[12];
  } others[] = {{SIGN_X86, "x86"}, {SIGN_MIPS, "MIPS"}, {SIGN_ARM32, "32-bit Arm"}};
  if (evidence->has_c_file)
    return diag_error(diags, NO_SPAN, "Trine reads assembly, not C or C++") ||
           diag_hint(diags, "compile it first, as with aarch64-linux-gnu-gcc -S");
  for (size_t i = 0; i < COUNT_OF(others); i++) {
    Sign sign = others[i].sign;
    if (prevails(evidence, sign) && (sign != SIGN_ARM32 || evidence->counts[SIGN_ONLY_ARM32]))
      return diag_error(diags, evidence->first[sign],
                        "this is %s assembly; Trine reads AArch64, RISC-V and UCPU",
                        others[i].name) ||
             diag_hint(diags,
                       "in Compiler Explorer, choose an ARM64 or RISC-V compiler; if this is "
                       "wrong, give --arch");
  }
  return true;
}

static bool detect_machine(const Evidence *evidence, TrineDialect dialect, TrineArch *arch,
                           Diags *diags) {
  uint64_t a64 = evidence->counts[SIGN_A64_NOT_RISCV], riscv = evidence->counts[SIGN_RISCV_NOT_A64];
  if (dialect == TRINE_DIALECT_AUTO && is_ucpu(evidence))
    *arch = TRINE_ARCH_UCPU;
  else if (dialect == TRINE_DIALECT_APPLE)
    *arch = TRINE_ARCH_A64;
  else if (dialect == TRINE_DIALECT_RARS || dialect == TRINE_DIALECT_VENUS)
    *arch = TRINE_ARCH_RV64;
  else if (a64 > 0 && (a64 == riscv || (min_u64(a64, riscv) > CONVINCING &&
                                        max_u64(a64, riscv) < 2 * min_u64(a64, riscv))))
    return conflict(evidence, SIGN_A64_NOT_RISCV, "AArch64", SIGN_RISCV_NOT_A64, "RISC-V",
                    "--arch a64 or --arch rv64", diags);
  else
    *arch = riscv > a64 ? TRINE_ARCH_RV64 : TRINE_ARCH_A64;
  return true;
}

static bool detect_a64_dialect(const Evidence *evidence, TrineDialect *dialect, Diags *diags) {
  const uint32_t *counts = evidence->counts;
  if (counts[SIGN_APPLE] && counts[SIGN_NOT_APPLE])
    return conflict(evidence, SIGN_APPLE, "macOS code", SIGN_NOT_APPLE, "Linux code",
                    "--dialect apple or --dialect gnu", diags);
  if (counts[SIGN_APPLE] && counts[SIGN_DEMANGLED])
    return diag_error(diags, evidence->first[SIGN_DEMANGLED],
                      "a listing for macOS must have its names mangled") ||
           diag_hint(diags,
                     "in Compiler Explorer, turn off \"Demangle identifiers\" and the "
                     "\"Directives\" filter");
  bool has_only_apple_entry = counts[SIGN_APPLE_MAIN] && !counts[SIGN_MAIN] && !counts[SIGN_START];
  bool is_apple = counts[SIGN_APPLE] || (has_only_apple_entry && !counts[SIGN_NOT_APPLE]);
  *dialect = is_apple ? TRINE_DIALECT_APPLE : TRINE_DIALECT_GNU;
  return true;
}

static bool detect_riscv_dialect(const Evidence *evidence, TrineDialect *dialect, Diags *diags) {
  const uint32_t *counts = evidence->counts;
  if (counts[SIGN_RARS_CALL] && counts[SIGN_LINUX_CALL])
    return conflict(evidence, SIGN_RARS_CALL, "a RARS service", SIGN_LINUX_CALL,
                    "a Linux system call", "--dialect rars or --dialect gnu", diags);
  bool shows_linux = counts[SIGN_START] || counts[SIGN_ELF] || counts[SIGN_LINUX_CALL];
  bool shows_habits = counts[SIGN_SIMULATOR_HABIT] || evidence->has_asm_file ||
                      (counts[SIGN_MAIN] && !counts[SIGN_LEAVES]);
  if (!counts[SIGN_SETS_A7] && !counts[SIGN_RARS_SYNTAX] &&
      (counts[SIGN_VENUS] || (counts[SIGN_ECALL] && !shows_linux)))
    *dialect = TRINE_DIALECT_VENUS;
  else if (counts[SIGN_RARS_CALL] || counts[SIGN_RARS_SYNTAX] || (shows_habits && !shows_linux))
    *dialect = TRINE_DIALECT_RARS;
  else
    *dialect = TRINE_DIALECT_GNU;
  return true;
}

static bool is_narrow(const Evidence *evidence, bool has_listing, TrineDialect dialect) {
  const uint32_t *counts = evidence->counts;
  if (counts[SIGN_NARROW] || counts[SIGN_WIDE])
    return counts[SIGN_NARROW];
  return dialect == TRINE_DIALECT_RARS || dialect == TRINE_DIALECT_VENUS ||
         (has_listing && counts[SIGN_NARROW_FRAME]);
}

bool detect_target(const Evidence *evidence, bool has_listing, TrineArch *arch,
                   TrineDialect *dialect, Diags *diags) {
  bool arch_was_given = *arch != TRINE_ARCH_AUTO;
  if (!arch_was_given &&
      !(check_language(evidence, diags) && detect_machine(evidence, *dialect, arch, diags)))
    return false;
  if (*dialect == TRINE_DIALECT_AUTO && *arch == TRINE_ARCH_UCPU)
    *dialect = TRINE_DIALECT_GNU;
  if (*dialect == TRINE_DIALECT_AUTO &&
      !(*arch == TRINE_ARCH_A64 ? detect_a64_dialect : detect_riscv_dialect)(evidence, dialect,
                                                                             diags))
    return false;
  if (!arch_was_given && *arch == TRINE_ARCH_RV64 && is_narrow(evidence, has_listing, *dialect))
    *arch = TRINE_ARCH_RV32;
  return true;
}
