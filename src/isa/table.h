// The instruction tables that tools/tablegen writes, and the two ways of looking a row up: by
// mnemonic for assembling, and by instruction word for decoding. The generator's README has the
// text format.
#pragma once

#include "asm/lexer.h"

enum { TABLE_NAME_SIZE = 16 };

// What the fields mean is up to the machine's code for the kind.
typedef struct {
  uint8_t kind;
  uint8_t shape;
  uint8_t constants[2];
} TableOperand;

typedef struct {
  uint32_t bits, mask;  // The fixed bits.
  uint32_t extensions;  // All of these are needed.
  uint16_t op;
  uint16_t mnemonic;       // In Table.mnemonics.
  uint16_t first_operand;  // In Table.operands.
  uint8_t operand_count;
  uint8_t family;
  uint8_t shape;
  uint8_t size;  // In bytes.
  bool is_alias;
} TableRow;

typedef struct {
  char name[TABLE_NAME_SIZE];  // In small letters, padded with NULs.
  uint16_t first_row, row_count;
} TableMnemonic;

// A node with a width has 1 << width children from `first` on, chosen by that field of the word.
// One without is a leaf, and `first` starts a list in Table.candidates.
typedef struct {
  uint16_t first;
  uint8_t shift, width;
} TableNode;

enum { TABLE_END = UINT16_MAX };  // Ends a list of candidates, and marks an empty slot.

// Made by an inline function, so that it is neither stored nor relocated.
typedef struct {
  const TableRow *rows;
  size_t row_count;
  const TableOperand *operands;
  const TableMnemonic *mnemonics;
  size_t mnemonic_count;
  const uint16_t *slots;  // The hash table of mnemonics, probed linearly.
  unsigned slot_bits;
  const TableNode *nodes;
  const uint16_t *candidates;
} Table;

// A mnemonic's 16 bytes.
typedef struct {
  uint64_t low, high;
} TableKey;

static inline size_t table_first_slot(TableKey key, unsigned slot_bits) {
  return (size_t)((key.low + key.high * 31) * 0x9e3779b97f4a7c15U >> (64 - slot_bits));
}

// NULL if there is none. Case is ignored. Sixteen bytes must be readable at `name.data`, as they
// are in any source text.
static inline const TableMnemonic *table_find_mnemonic(Table table, Str name) {
  if (name.size >= TABLE_NAME_SIZE)
    return NULL;
  TableKey key = {name_key(name.data, name.size),
                  name.size > 8 ? name_key(name.data + 8, name.size - 8) : 0};
  size_t slot = table_first_slot(key, table.slot_bits);
  for (; table.slots[slot] != TABLE_END; slot = (slot + 1) & low_mask(table.slot_bits)) {
    const TableMnemonic *mnemonic = &table.mnemonics[table.slots[slot]];
    if (load_le(mnemonic->name, 8) == key.low && load_le(mnemonic->name + 8, 8) == key.high)
      return mnemonic;
  }
  return NULL;
}

// Where table_next_match starts. For a 16-bit instruction, the word's upper half is ignored.
static inline const uint16_t *table_candidates(Table table, uint32_t word) {
  TableNode node = table.nodes[0];
  while (node.width > 0)
    node = table.nodes[node.first + bit_field(word, node.shift, node.width)];
  return &table.candidates[node.first];
}

// The next row that has the word's fixed bits and needs only these extensions, or NULL. Printed
// aliases come before base rows.
static inline const TableRow *table_next_match(Table table, const uint16_t **candidates,
                                               uint32_t word, uint32_t extensions) {
  while (**candidates != TABLE_END) {
    const TableRow *row = &table.rows[*(*candidates)++];
    if ((word & row->mask) == row->bits && (row->extensions & ~extensions) == 0)
      return row;
  }
  return NULL;
}
