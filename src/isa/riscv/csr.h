// The names of the control and status registers.
#pragma once

#include "base/text.h"

enum {
  RV_CSR_FFLAGS = 1,
  RV_CSR_FRM,
  RV_CSR_FCSR,
  RV_CSR_CYCLE = 0xc00,
  RV_CSR_TIME,
  RV_CSR_INSTRET,
  RV_CSR_UPPER_HALF = 0x80,  // Added to a counter's number, on RV32.
};

// Case is ignored.
bool rv_csr_named(Str name, int64_t *number);
// Prints the number where there is no name.
void rv_print_csr(Text *out, unsigned number);
void rv_offer_csr_names(Nearest *nearest);
