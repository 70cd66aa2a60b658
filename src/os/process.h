// A process: a program loaded into a machine, and everything outside the processor that it uses.
//
//   Process *process = process_new(machine, image, &options);
//   process_start(process);
//   machine_run(machine);
//   process_finish(process);
#pragma once

#include "os/files.h"
#include "os/observer.h"

typedef struct Process Process;
typedef struct GuestValue GuestValue;

// What a program expects of its surroundings.
typedef struct {
  char name[8];
  // Sets up the machine's memory and registers. Reports to the process's diags when it fails.
  bool (*load)(Process *process);
  // Carries out what an instruction asked for. Built-in functions don't come here.
  HostResult (*serve)(Process *process, HostRequest request, uint64_t number);
  void (*free)(Process *process);  // Frees Process.state, also after a failed load. May be NULL.
  // These two are for a personality with no Runtime, and otherwise NULL. The first is its
  // process_call(). The second may change the stop of a run that has ended.
  bool (*call)(Process *process, uint64_t address, const GuestValue *arguments, size_t count);
  void (*settle)(Process *process);
  // For Process.state, if there is one; see saving.h.
  bool (*save)(const Process *process, Bytes *out);
  bool (*restore)(Process *process, const uint8_t *saved);
  bool is_apple;      // Variable arguments are on the stack; long double is double.
  bool is_simulator;  // Running off the end of the code is a normal exit.
} Personality;

extern const Personality personality_linux, personality_darwin, personality_rars, personality_venus,
    personality_ucpu;

#define DEFAULT_MEMORY_SIZE ((uint64_t)1 << 30)

// Whatever this points to must outlive the process.
typedef struct {
  const Personality *personality;
  const char *const *arguments;  // The program's name first.
  size_t argument_count;
  uint64_t memory_size;  // 0 for the default.
  bool has_max_output;
  uint64_t max_output;
  bool has_seed;
  uint64_t seed;
  const Policy *policy;  // NULL for no files at all.
  StandardStreams streams;
  WindowKind window;
  bool is_executable;  // It was linked elsewhere, and brings its own start-up code and libc.
  Diags *diags;        // For load errors, and for warnings during the run.
} ProcessOptions;

typedef struct Runtime Runtime;

struct Process {
  Machine *machine;
  const Image *image;
  ProcessOptions options;
  Files files;
  const ProcessObserver *observer;  // Or NULL.
  bool has_returned;                // See process_call().
  void *state;                      // The personality's own.
  Runtime *runtime;  // The address space and the built-in libc; NULL if code isn't in memory.
};

// The machine and the image must outlive the process. NULL after reporting an error.
Process *process_new(Machine *machine, const Image *image, const ProcessOptions *options);
void process_free(Process *process);

// Makes the next run begin the program. If Image.entry is the symbol `main`, or for Apple, it
// is called as C calls it, between constructors and exit handlers; any other entry is jumped to.
void process_start(Process *process);
// Writes out whatever output is still held, after any stop. It may be called more than once. False
// when that broke a stream or passed the limit; Machine.stop says so if the run had ended well. It
// also turns a simulator program's run off the end of its code into an exit, so read the stop
// after.
bool process_finish(Process *process);

// The options' seed if there is one, or else one that differs from run to run.
uint64_t process_seed(const Process *process);

// Calls into the guest.

typedef enum { VALUE_INTEGER, VALUE_FLOAT, VALUE_DOUBLE, VALUE_STRING } ValueKind;

struct GuestValue {
  ValueKind kind;
  uint64_t integer;  // As the register should hold it.
  double real;
  Str string;  // Copied to the guest's stack, with a NUL.
};

// Makes the next run call a function, below the current stack pointer. When it returns, the run
// stops with STOP_PAUSE, `has_returned` is set and the stack pointer is as before. The first call
// runs the constructors beforehand. False when the stack or the host's memory has run out.
bool process_call(Process *process, uint64_t address, const GuestValue *arguments, size_t count);
// Argument registers as a function sees them; number 0 is also its result. Not VALUE_STRING.
GuestValue process_argument(const Process *process, ValueKind kind, unsigned number);
void process_set_result(Process *process, GuestValue value);

// Built-in functions and data.

enum {
  LOWEST_ADDRESS = 0x10000,
  BUILTIN_DATA_START = 0x3e0000,
  BUILTIN_FUNCTIONS_START = 0x3f0000,
  OFFERED_FUNCTIONS_START = 0x3fc000,
  BUILTIN_FUNCTIONS_END = 0x400000,
  MAX_OFFERED_FUNCTIONS = (BUILTIN_FUNCTIONS_END - OFFERED_FUNCTIONS_START) / HOST_FUNCTION_BYTES,
};

// The address of a built-in function or object, by its C or C++ name; 0 when there is none.
uint64_t builtin_address(Str name, unsigned word_bytes);
// Offers every name to a search for a misspelt one.
void builtin_suggest(Nearest *nearest);
// The C name of the built-in function at the address, or NULL.
const char *builtin_name(uint64_t address);

// The embedder's own functions. The one numbered n is at this address, known before linking.
static inline uint64_t offered_function_address(size_t number) {
  return OFFERED_FUNCTIONS_START + number * HOST_FUNCTION_BYTES;
}

// Returns HOST_RETURNED, upon which the process returns to the caller, or HOST_STOPPED.
typedef HostResult OfferedHandler(void *user, Process *process, size_t number);
void process_offer(Process *process, OfferedHandler *handler, void *user);

// For fault reports and checks.

// The observer must outlive the process. From then on, heap blocks have at least 16 unused bytes
// after them, and a freed one is not reused for a while.
void process_observe(Process *process, const ProcessObserver *observer);

typedef enum {
  RETURNS_NOTHING,  // Or the function sets its result itself, as those that give floats do.
  RETURNS_INT,
  RETURNS_WORD,
  RETURNS_INT64,
  RETURNS_WORD_ALONE,  // Its callers may count on every other register.
} ResultKind;

// Of the built-in function at the address.
ResultKind builtin_result_kind(uint64_t address);

typedef enum {
  REGION_NONE,   // Nothing is mapped there.
  REGION_IMAGE,  // See image_section_at().
  REGION_STACK,
  REGION_BELOW_STACK,  // Where a stack that overflows lands.
  REGION_BREAK,        // From brk or sbrk.
  REGION_MAPPING,      // From mmap.
  REGION_HEAP_BLOCK,   // From malloc. The address may lie in the padding after the range.
  REGION_FREED_BLOCK,
  REGION_HEAP,  // malloc's, but in no block.
  REGION_BUILTIN_DATA,
  REGION_BUILTIN_FUNCTION,
} RegionKind;

typedef struct {
  RegionKind kind;
  AddressRange range;  // Of the stack, the break or a block.
} Region;

Region process_region_at(const Process *process, uint64_t address);

// A guest function that a built-in one has called, such as qsort's comparison, `main` or the
// function of process_call(), returns to this address.
enum { CALLBACK_RETURN_ADDRESS = BUILTIN_FUNCTIONS_START };

typedef struct {
  uint64_t function;        // The built-in function that is waiting.
  uint64_t return_address;  // Its own, or 0 for start-up and process_call().
  uint64_t stack;           // The stack pointer with which it was entered.
} WaitingCall;

// Depth 0 is the innermost. False when there are no more.
bool process_waiting_call(const Process *process, size_t depth, WaitingCall *call);
