// What all of Trine's public headers share.
#ifndef TRINE_COMMON_H
#define TRINE_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Marks a function that the library exports, with C linkage.
#ifdef __cplusplus
#define TRINE_API extern "C" __attribute__((visibility("default")))
#else
#define TRINE_API __attribute__((visibility("default")))
#endif

typedef enum {
  TRINE_ARCH_AUTO,  // Work it out from the source, where there is one.
  TRINE_ARCH_UCPU,
  TRINE_ARCH_A64,
  TRINE_ARCH_RV64,
  TRINE_ARCH_RV32,
} TrineArch;

#endif
