#include "isa/riscv/csr.h"

#include <stdio.h>

enum { NAME_SIZE = 16 };

typedef struct {
  uint16_t number;
  char name[NAME_SIZE];
} Csr;

// Registers that are numbered in a row. Index 0 would be at `base`.
typedef struct {
  uint16_t base;
  uint8_t first, last;
  char format[NAME_SIZE];
} CsrRun;

// clang-format off
static const Csr singles[] = {
    // Unprivileged.
    {0x001, "fflags"}, {0x002, "frm"}, {0x003, "fcsr"}, {0x008, "vstart"}, {0x009, "vxsat"},
    {0x00a, "vxrm"}, {0x00f, "vcsr"}, {0x015, "seed"}, {0xc00, "cycle"}, {0xc01, "time"},
    {0xc02, "instret"}, {0xc20, "vl"}, {0xc21, "vtype"}, {0xc22, "vlenb"}, {0xc80, "cycleh"},
    {0xc81, "timeh"}, {0xc82, "instreth"},
    // Supervisor.
    {0x100, "sstatus"}, {0x104, "sie"}, {0x105, "stvec"},
    {0x106, "scounteren"}, {0x10a, "senvcfg"}, {0x114, "sieh"}, {0x140, "sscratch"},
    {0x141, "sepc"}, {0x142, "scause"}, {0x143, "stval"}, {0x144, "sip"}, {0x14d, "stimecmp"},
    {0x150, "siselect"}, {0x151, "sireg"}, {0x154, "siph"}, {0x15c, "stopei"},
    {0x15d, "stimecmph"}, {0x180, "satp"}, {0x5a8, "scontext"}, {0xda0, "scountovf"},
    {0xdb0, "stopi"},
    // Virtual supervisor.
    {0x200, "vsstatus"}, {0x204, "vsie"}, {0x205, "vstvec"}, {0x214, "vsieh"},
    {0x240, "vsscratch"}, {0x241, "vsepc"}, {0x242, "vscause"}, {0x243, "vstval"}, {0x244, "vsip"},
    {0x24d, "vstimecmp"}, {0x250, "vsiselect"}, {0x251, "vsireg"}, {0x254, "vsiph"},
    {0x25c, "vstopei"}, {0x25d, "vstimecmph"}, {0x280, "vsatp"}, {0xeb0, "vstopi"},
    // Hypervisor.
    {0x600, "hstatus"}, {0x602, "hedeleg"}, {0x603, "hideleg"}, {0x604, "hie"},
    {0x605, "htimedelta"}, {0x606, "hcounteren"}, {0x607, "hgeie"}, {0x608, "hvien"},
    {0x609, "hvictl"}, {0x60a, "henvcfg"}, {0x613, "hidelegh"}, {0x615, "htimedeltah"},
    {0x618, "hvienh"}, {0x61a, "henvcfgh"}, {0x643, "htval"}, {0x644, "hip"}, {0x645, "hvip"},
    {0x64a, "htinst"}, {0x655, "hviph"}, {0x680, "hgatp"}, {0x6a8, "hcontext"}, {0xe12, "hgeip"},
    // Machine.
    {0x300, "mstatus"}, {0x301, "misa"}, {0x302, "medeleg"}, {0x303, "mideleg"}, {0x304, "mie"},
    {0x305, "mtvec"}, {0x306, "mcounteren"}, {0x308, "mvien"}, {0x309, "mvip"}, {0x30a, "menvcfg"},
    {0x310, "mstatush"}, {0x313, "midelegh"}, {0x314, "mieh"}, {0x318, "mvienh"}, {0x319, "mviph"},
    {0x31a, "menvcfgh"}, {0x320, "mcountinhibit"}, {0x340, "mscratch"}, {0x341, "mepc"},
    {0x342, "mcause"}, {0x343, "mtval"}, {0x344, "mip"}, {0x34a, "mtinst"}, {0x34b, "mtval2"},
    {0x350, "miselect"}, {0x351, "mireg"}, {0x354, "miph"}, {0x35c, "mtopei"}, {0x747, "mseccfg"},
    {0x757, "mseccfgh"}, {0xb00, "mcycle"}, {0xb02, "minstret"}, {0xb80, "mcycleh"},
    {0xb82, "minstreth"}, {0xf11, "mvendorid"}, {0xf12, "marchid"}, {0xf13, "mimpid"},
    {0xf14, "mhartid"}, {0xf15, "mconfigptr"}, {0xfb0, "mtopi"},
    // Debugging.
    {0x7a0, "tselect"}, {0x7a1, "tdata1"}, {0x7a2, "tdata2"}, {0x7a3, "tdata3"}, {0x7a4, "tinfo"},
    {0x7a5, "tcontrol"}, {0x7a8, "mcontext"}, {0x7aa, "mscontext"}, {0x7b0, "dcsr"}, {0x7b1, "dpc"},
    {0x7b2, "dscratch0"}, {0x7b3, "dscratch1"},
};

// These are never printed: withdrawn registers, which RARS has, and other spellings.
static const Csr others[] = {
    {0x000, "ustatus"}, {0x004, "uie"}, {0x005, "utvec"}, {0x040, "uscratch"}, {0x041, "uepc"},
    {0x042, "ucause"}, {0x043, "utval"}, {0x044, "uip"}, {0x102, "sedeleg"}, {0x103, "sideleg"},
    {0x043, "ubadaddr"}, {0x143, "sbadaddr"}, {0x180, "sptbr"}, {0x343, "mbadaddr"},
    {0x320, "mucounteren"}, {0x7b2, "dscratch"}, {0x7a1, "mcontrol"}, {0x7a1, "mcontrol6"},
    {0x7a1, "icount"}, {0x7a1, "itrigger"}, {0x7a1, "etrigger"}, {0x7a1, "tmexttrigger"},
    {0x7a3, "textra32"}, {0x7a3, "textra64"},
};

static const CsrRun runs[] = {
    {0xc00, 3, 31, "hpmcounter%u"},  {0xc80, 3, 31, "hpmcounter%uh"},
    {0xb00, 3, 31, "mhpmcounter%u"}, {0xb80, 3, 31, "mhpmcounter%uh"},
    {0x320, 3, 31, "mhpmevent%u"},   {0x720, 3, 31, "mhpmevent%uh"},
    {0x3a0, 0, 15, "pmpcfg%u"},      {0x3b0, 0, 63, "pmpaddr%u"},
    {0x30c, 0, 3, "mstateen%u"},     {0x31c, 0, 3, "mstateen%uh"},
    {0x60c, 0, 3, "hstateen%u"},     {0x61c, 0, 3, "hstateen%uh"},
    {0x645, 1, 2, "hviprio%u"},      {0x655, 1, 2, "hviprio%uh"},
    {0x10c, 0, 3, "sstateen%u"},
};
// clang-format on

static unsigned digits_in(Str name) {
  unsigned number = 0;
  for (size_t i = 0; i < name.size; i++)
    if (name.data[i] >= '0' && name.data[i] <= '9')
      number = number * 10 + (unsigned)(name.data[i] - '0');
  return number;
}

static bool find(const Csr *list, size_t count, Str name, int64_t *number) {
  for (const Csr *csr = list; csr < list + count; csr++) {
    *number = csr->number;
    if (str_equal_ignoring_case(name, str_from(csr->name)))
      return true;
  }
  return false;
}

bool rv_csr_named(Str name, int64_t *number) {
  if (find(singles, COUNT_OF(singles), name, number) ||
      find(others, COUNT_OF(others), name, number))
    return true;
  unsigned index = digits_in(name);
  for (const CsrRun *run = runs; run < runs + COUNT_OF(runs); run++) {
    if (index < run->first || index > run->last)
      continue;
    char text[NAME_SIZE];
    snprintf(text, sizeof text, run->format, index);
    *number = run->base + index;
    if (str_equal_ignoring_case(name, str_from(text)))
      return true;
  }
  return false;
}

void rv_print_csr(Text *out, unsigned number) {
  for (const Csr *csr = singles; csr < singles + COUNT_OF(singles); csr++) {
    if (csr->number == number) {
      text_add_string(out, csr->name);
      return;
    }
  }
  for (const CsrRun *run = runs; run < runs + COUNT_OF(runs); run++) {
    unsigned index = number - run->base;
    if (index >= run->first && index <= run->last) {
      text_printf(out, run->format, index);
      return;
    }
  }
  text_printf(out, "0x%x", number);
}

void rv_offer_csr_names(Nearest *nearest) {
  for (size_t i = 0; i < COUNT_OF(singles); i++)
    nearest_offer(nearest, str_from(singles[i].name));
}
