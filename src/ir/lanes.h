// The lanes of a value, whatever their width: 8, 16, 32 or 64 bits. A scalar is lane 0.
#pragma once

#include "ir/state.h"

static inline uint64_t lane_get(const IrValue *value, unsigned bits, unsigned lane) {
  switch (bits) {
    case 8:
      return value->u8[lane];
    case 16:
      return value->u16[lane];
    case 32:
      return value->u32[lane];
    default:
      return value->u64[lane];
  }
}

static inline void lane_set(IrValue *value, unsigned bits, unsigned lane, uint64_t content) {
  switch (bits) {
    case 8:
      value->u8[lane] = (uint8_t)content;
      break;
    case 16:
      value->u16[lane] = (uint16_t)content;
      break;
    case 32:
      value->u32[lane] = (uint32_t)content;
      break;
    default:
      value->u64[lane] = content;
  }
}

static inline IrValue value_of(uint64_t low) {
  return (IrValue){.u64 = {low, 0}};
}
