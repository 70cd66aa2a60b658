// Emits functions with Trine and with asmjit's AArch64 assembler, and prints how many instructions
// a second each manages. Every ten instructions have two labels and two branches. Registers and
// immediates are known only at run time, and each function is timed from making the emitter to
// having the bytes in a buffer. The two must give the same bytes. One column resets an emitter
// instead of making a new one.

#include <asmjit/arm.h>
#include <asmjit/arm/a64assembler.h>
#include <trine/a64.h>
#include <trine/riscv.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <memory>
#include <vector>

namespace {

constexpr size_t BLOCK_INSTRUCTIONS = 10, ROUND_INSTRUCTIONS = 4000000, ROUNDS = 9;

struct Block {
  unsigned a, b, c, number;
};

using Blocks = std::vector<Block>;
using Code = std::vector<uint8_t>;

size_t emit_a64(TrineEmitter *e, const Blocks &blocks, Code &code) {
  for (const Block &block : blocks) {
    TrineA64X a = trine_a64_x(block.a), b = trine_a64_x(block.b), c = trine_a64_x(block.c);
    TrineLabel again = trine_new_label(e), skip = trine_new_label(e);
    trine_bind(e, again);
    trine_a64_ldr_x(e, a, b, block.number * 8);
    trine_a64_add_x(e, a, a, c);
    trine_a64_cbz_x(e, a, skip);
    trine_a64_eor_x(e, c, c, a);
    trine_a64_mul_x(e, a, a, b);
    trine_a64_str_x(e, a, b, block.number * 8);
    trine_bind(e, skip);
    trine_a64_sub_x_imm(e, c, c, block.number);
    trine_a64_add_x_imm(e, b, b, 8);
    trine_a64_cmp_x(e, b, c);
    trine_a64_b_ne(e, again);
  }
  return trine_finish(e, 0, code.data(), code.size());
}

size_t emit_riscv(TrineEmitter *e, const Blocks &blocks, Code &code) {
  for (const Block &block : blocks) {
    TrineRvX a = trine_rv_x(block.a), b = trine_rv_x(block.b), c = trine_rv_x(block.c);
    TrineLabel again = trine_new_label(e), skip = trine_new_label(e);
    trine_bind(e, again);
    trine_rv_ld(e, a, block.number * 8, b);
    trine_rv_add(e, a, a, c);
    trine_rv_beqz(e, a, skip);
    trine_rv_xor(e, c, c, a);
    trine_rv_mul(e, a, a, b);
    trine_rv_sd(e, a, block.number * 8, b);
    trine_bind(e, skip);
    trine_rv_addi(e, c, c, block.number);
    trine_rv_addi(e, b, b, 8);
    trine_rv_sltu(e, a, b, c);
    trine_rv_bnez(e, a, again);
  }
  return trine_finish(e, 0, code.data(), code.size());
}

using Owner = std::unique_ptr<TrineEmitter, decltype(&trine_emitter_free)>;

Owner new_emitter(TrineArch arch) {
  return Owner(trine_emitter_new(arch), trine_emitter_free);
}

size_t emit_a64_afresh(const Blocks &blocks, Code &code) {
  return emit_a64(new_emitter(TRINE_ARCH_A64).get(), blocks, code);
}

size_t emit_riscv_afresh(const Blocks &blocks, Code &code) {
  return emit_riscv(new_emitter(TRINE_ARCH_RV64).get(), blocks, code);
}

size_t emit_a64_reusing(const Blocks &blocks, Code &code) {
  static Owner emitter = new_emitter(TRINE_ARCH_A64);
  trine_emitter_reset(emitter.get());
  return emit_a64(emitter.get(), blocks, code);
}

size_t emit_asmjit(const Blocks &blocks, Code &code) {
  using namespace asmjit;
  CodeHolder holder;
  holder.init(Environment(Arch::kAArch64));
  a64::Assembler as(&holder);
  for (const Block &block : blocks) {
    a64::Gp a = a64::x(block.a), b = a64::x(block.b), c = a64::x(block.c);
    Label again = as.newLabel(), skip = as.newLabel();
    as.bind(again);
    as.ldr(a, a64::ptr(b, int32_t(block.number * 8)));
    as.add(a, a, c);
    as.cbz(a, skip);
    as.eor(c, c, a);
    as.mul(a, a, b);
    as.str(a, a64::ptr(b, int32_t(block.number * 8)));
    as.bind(skip);
    as.sub(c, c, block.number);
    as.add(b, b, 8);
    as.cmp(b, c);
    as.b_ne(again);
  }
  bool failed = holder.flatten() || holder.resolveUnresolvedLinks() || holder.relocateToBase(0) ||
                holder.copyFlattenedData(code.data(), code.size());
  return failed ? 0 : holder.codeSize();
}

struct Contender {
  size_t (*emit)(const Blocks &, Code &);
  Code code;
  std::vector<double> rates;  // Millions of instructions a second.

  bool run_round(const Blocks &blocks) {
    size_t instructions = blocks.size() * BLOCK_INSTRUCTIONS;
    code.resize(instructions * 4);
    auto start = std::chrono::steady_clock::now();
    for (size_t done = 0; done < ROUND_INSTRUCTIONS; done += instructions) {
      if (emit(blocks, code) != code.size())
        return false;
    }
    std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    rates.push_back(ROUND_INSTRUCTIONS / time.count());
    return true;
  }

  double median() {
    std::sort(rates.begin(), rates.end());
    return rates[rates.size() / 2];
  }
};

bool report(size_t instructions) {
  Blocks blocks;
  for (unsigned i = 0; i < instructions / BLOCK_INSTRUCTIONS; i++)
    blocks.push_back({i % 29, i * 7 % 23, i * 3 % 19, i * 5 % 251});
  Contender all[] = {{emit_a64_afresh, {}, {}},
                     {emit_a64_reusing, {}, {}},
                     {emit_riscv_afresh, {}, {}},
                     {emit_asmjit, {}, {}}};
  Contender &a64 = all[0], &peer = all[3];
  bool is_right = true;
  for (size_t round = 0; round < ROUNDS; round++) {
    for (Contender &contender : all)
      is_right &= contender.run_round(blocks);
  }
  std::printf("  %-26zu", instructions);
  if (!is_right || a64.code != peer.code || all[1].code != peer.code) {
    std::printf("FAILED: wrong code\n");
    return false;
  }
  for (Contender &contender : all)
    std::printf("%16.0f", contender.median());
  std::printf("%16.2f\n", a64.median() / peer.median());
  return true;
}

}  // namespace

int main() {
  std::printf("Emitting, in millions of instructions a second (target: a64/asmjit >= 4)\n");
  std::printf("  %-26s%16s%16s%16s%16s%16s\n", "instructions in a function", "a64", "a64, reused",
              "rv64", "asmjit", "a64/asmjit");
  bool is_right = true;
  for (size_t instructions : {100, 1000, 10000, 100000, 1000000})
    is_right &= report(instructions);
  return is_right ? 0 : 1;
}
