// Call frame information: for each procedure, the rules that tell an unwinder where the caller's
// registers are. It becomes `.eh_frame` or `.debug_frame`, with the bytes that GNU as gives.
#pragma once

#include "object/object.h"

typedef enum {
  CFI_DEF_CFA,
  CFI_DEF_CFA_REGISTER,
  CFI_DEF_CFA_OFFSET,
  CFI_ADJUST_CFA_OFFSET,
  CFI_OFFSET,
  CFI_REL_OFFSET,
  CFI_VAL_OFFSET,
  CFI_REGISTER,
  CFI_RESTORE,
  CFI_UNDEFINED,
  CFI_SAME_VALUE,
  CFI_REMEMBER_STATE,
  CFI_RESTORE_STATE,
  CFI_WINDOW_SAVE,  // On AArch64 it says that the return address is signed, or no longer is.
  CFI_ESCAPE,       // One byte, as it is.
} CfiRule;

enum { POINTER_OMITTED = 0xff };

typedef struct {
  uint8_t encoding;  // DW_EH_PE_, or POINTER_OMITTED.
  SymbolId symbol;
  int64_t addend;
} EncodedPointer;

// The rules from this byte on hold from this place.
typedef struct {
  Place place;
  uint32_t first_byte;
} FrameStep;

// A symbol that `.cfi_label` puts before this byte of the rules.
typedef struct {
  SymbolId symbol;
  uint32_t step_count, byte;
} FrameLabel;

typedef struct {
  SectionId section;
  Place start, end;
  SourceSpan where;
  EncodedPointer personality, language_data;
  uint32_t return_column;
  bool is_signal_frame, uses_b_key;
  bool has_own_rules;     // The rules that follow can't be shared with other procedures.
  uint32_t shared_bytes;  // How many of the first can.
  int64_t cfa_offset;
  Bytes rules;
  VEC(FrameStep) steps;
  VEC(FrameLabel) labels;
  VEC(int64_t) remembered_offsets;
} Frame;

typedef struct {
  VEC(Frame) frames;
  Map open_by_section;  // A frame's index plus one.
  bool omits_eh_frame, has_debug_frame;
} FrameTable;

// Each reports its own errors. All but the first work on the current section's open procedure.
bool cfi_start(Object *object, bool has_initial_rules, SourceSpan where);
Frame *cfi_frame(Object *object, SourceSpan where);
bool cfi_add(Object *object, CfiRule rule, uint32_t reg, int64_t value, SourceSpan where);
bool cfi_add_label(Object *object, SymbolId symbol, SourceSpan where);
bool cfi_end(Object *object, SourceSpan where);

// 0 for an encoding that isn't supported.
unsigned encoded_pointer_size(const Object *object, unsigned encoding);

void cfi_settle(const Object *object, FrameTable *table);
bool cfi_encode(Object *object, const FrameTable *table);
void cfi_free(FrameTable *table);
