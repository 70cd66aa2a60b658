// The DWARF line table: which line of which file each address comes from.
#pragma once

#include "object/object.h"

enum { LINE_MAX_FILE = 1 << 20, MD5_SIZE = 16 };

typedef enum {
  LINE_IS_NOT_STATEMENT = 1,
  LINE_BASIC_BLOCK = 2,
  LINE_PROLOGUE_END = 4,
  LINE_EPILOGUE_BEGIN = 8,
  LINE_RESETS_VIEW = 16,
  LINE_VIEW_IS_OPEN = 32,  // It depends on padding, so only layout can tell.
} LineFlags;

typedef struct {
  Place place;
  uint32_t file, line, discriminator;
  uint32_t view;  // How many rows before it have the same address.
  uint16_t column;
  uint8_t flags;  // LineFlags
  uint8_t isa;
} LineRow;

// The rows of one section or subsection.
typedef struct {
  VEC(LineRow) rows;
  uint32_t end;  // After layout.
} LineSequence;

typedef struct {
  Str directory, name;  // The name's data is NULL for a number that no file has.
  bool has_md5;
  uint8_t md5[MD5_SIZE];
} LineFile;

typedef struct {
  SectionId section;
  uint32_t row;
  SymbolId symbol;
} OpenView;

// Says which line of the user's a position is on. The name must outlive the object.
typedef void LineLocator(void *user, SourcePosition position, Str *file, uint32_t *line);

typedef struct {
  VEC(LineFile) files;          // By number.
  VEC(LineSequence) sequences;  // By SectionId.
  VEC(OpenView) open_views;
  LineRow next;                    // What the latest `.loc` said.
  bool is_waiting;                 // For an instruction to give it to.
  uint8_t version;                 // Of DWARF. Giving file 0 makes it 5.
  Str directory;                   // Where relative names count from.
  const char *const *prefix_maps;  // OLD=NEW, for all of its paths. The last that matches counts.
  size_t prefix_map_count;
  // While this is set, each instruction gets a row for its own line.
  LineLocator *locate;
  void *user;
  Names located_files;
} LineTable;

// Those that return bool report their own errors.

// `.file N`. The texts must outlive the object. It ends the describing of the assembly source
// itself.
bool line_table_set_file(Object *object, uint32_t number, LineFile file, SourceSpan where);
// Gives `next`, if it is waiting, a row here.
void line_table_flush(Object *object);
// Gives `next` a row here, and defines the symbol, if there is one, as its view.
const LineRow *line_table_add_viewed(Object *object, SymbolId symbol);
void line_table_note_instruction(Object *object, SourceSpan where);

// Called between layouts, since LEB128 values may depend on views.
void line_table_update_views(Object *object, LineTable *table);
void line_table_settle(const Object *object, LineTable *table);
// Also describes the code in `.debug_info`, if nothing else does.
bool line_table_encode(Object *object, const LineTable *table);
// Applies the prefix maps, once all files are known.
bool line_table_map_paths(Object *object, LineTable *table);
void line_table_free(LineTable *table);
