// Bit fields, rounding and little-endian access: the small arithmetic that every layer uses.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the host must be little-endian");

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// `count` is 0..64.
static inline uint64_t low_mask(unsigned count) {
  return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

static inline uint64_t bit_field(uint64_t value, unsigned lowest, unsigned count) {
  return value >> lowest & low_mask(count);
}

// `bits` is 1..64.
static inline int64_t sign_extend(uint64_t value, unsigned bits) {
  unsigned spare = (64 - bits) & 63;
  return (int64_t)(value << spare) >> spare;
}

static inline bool fits_signed(int64_t value, unsigned bits) {
  return sign_extend((uint64_t)value, bits) == value;
}

static inline bool fits_unsigned(uint64_t value, unsigned bits) {
  return value <= low_mask(bits);
}

static inline bool is_power_of_two(uint64_t value) {
  return value != 0 && (value & (value - 1)) == 0;
}

// How many bits it takes to write the value; 0 for 0.
static inline unsigned bit_length(uint64_t value) {
  return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

// `alignment` is a power of two.
static inline uint64_t align_down(uint64_t value, uint64_t alignment) {
  return value & ~(alignment - 1);
}

static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
  return align_down(value + alignment - 1, alignment);
}

static inline uint64_t min_u64(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b) {
  return a > b ? a : b;
}

// `size` is at most 8. With a constant size, each of these is one host instruction.
static inline uint64_t load_le(const void *from, size_t size) {
  uint64_t value = 0;
  memcpy(&value, from, size);
  return value;
}

static inline void store_le(void *to, size_t size, uint64_t value) {
  memcpy(to, &value, size);
}

// Spreads the bits of a number over the whole word.
static inline uint64_t hash_mix(uint64_t value) {
  value = (value ^ value >> 32) * 0xd6e8feb86659fd93U;
  return value ^ value >> 29;
}

// How many of the sorted entries are at or before the address. `first` is the first one's address.
static inline size_t count_up_to(const uint64_t *first, size_t stride, size_t count,
                                 uint64_t address) {
  size_t low = 0;
  while (low < count) {
    size_t middle = low + (count - low) / 2;
    if (load_le((const char *)first + middle * stride, 8) <= address)
      low = middle + 1;
    else
      count = middle;
  }
  return low;
}
