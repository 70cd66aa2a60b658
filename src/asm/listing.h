// The listing dialect: compiler output that has been demangled and filtered.
#pragma once

#include "asm/directives.h"
#include "asm/expression.h"

enum { LISTING_MAX_NAME_SIZE = 16 << 10 };

// gcc's `.set .LANCHOR0, . + 0`.
#define LISTING_FILTER_HINT                                                                  \
  "a filter has removed it: in Compiler Explorer's Filter menu, turn off \"Unused labels\" " \
  "and \"Directives\""

typedef struct {
  SymbolId symbol;
  Expr value;
} Anchor;

typedef struct {
  Names labels;  // Every one that the source defines.
  Map sizes;     // The sizes that their names have.
  size_t longest;
  Names stems;                // The part of each before its parameters.
  VEC(NameId) label_by_stem;  // NO_NAME where several share it.
  Map twins;                  // From a symbol to the next that demangles to the same name.
  SymbolId latest_datum;      // What the data just before refers to.
  int32_t latest_datum_offset;
  VEC(Anchor) anchors;
  SourceSpan thread_access;  // A use of thread-local data, if there is any.
  SymbolId new_block;        // An anchor that waits for its first datum.
  bool is_in_anchored_block;
} Listing;

// Collects the source's labels, before it is read.
void listing_start(Pass *pass, const Source *source);
// The label that the statement at the cursor starts with, if it isn't a plain name; or empty.
Str listing_peek_label(const Lexer *lex);
// The longest name at the cursor, or an empty text.
Str listing_peek_name(const Pass *pass);
SymbolId listing_lookup(Pass *pass, Str name);
// Takes the operands of `.size` if they are about a name that several functions may have.
bool listing_skips_size(Pass *pass);
// The symbol that a label of this name defines.
SymbolId listing_new_label(Pass *pass, Str name);
// Deals with an assignment that places an anchor or says nothing, and returns whether it did.
bool listing_takes_assignment(Pass *pass, SymbolId symbol, Expr value);
// Moves to the section that suits the content, with its labels, and aligns it.
void listing_place(Pass *pass, Content content, unsigned unit);
// Reports the compiler's own labels that the filter has lost, and returns whether it lost none.
bool listing_finish(Pass *pass);
void listing_free(Listing *listing);
