// ISA strings such as rv64gc_zba: which instructions they allow, and their canonical spelling.
#pragma once

#include "base/diag.h"
#include "base/text.h"

// Every extension that the table has instructions for, to follow "rv32" or "rv64".
#define RV_ALL_EXTENSIONS "gch_zicond_zihintpause_zba_zbb_zbs_svinval"

enum { RV_MAX_EXTENSIONS = 160, RV_EXTENSION_NAME_SIZE = 24 };

typedef struct {
  char name[RV_EXTENSION_NAME_SIZE];
  uint16_t major, minor;
} RvExtensionEntry;

typedef struct {
  unsigned word_bytes;
  RvExtensionEntry items[RV_MAX_EXTENSIONS];  // In canonical order.
  size_t count;
} RvArch;

// These report at `where`. The first takes a whole ISA string, and the second one extension, with
// or without a version.
bool rv_arch_parse(RvArch *arch, Str text, Diags *diags, SourceSpan where);
bool rv_arch_change(RvArch *arch, Str text, bool is_added, Diags *diags, SourceSpan where);

// As RV_EXT_ bits.
uint32_t rv_arch_extensions(const RvArch *arch);
// The name of an extension that brings one of these bits.
const char *rv_extension_name(uint32_t extensions);
void rv_arch_print(const RvArch *arch, Text *out);
