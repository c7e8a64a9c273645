// A function as the executor runs it. Each PTX instruction has become one Op or a few.
#pragma once

#include <vector>

#include "emulator/ptx/program.hpp"
#include "regions.hpp"

namespace emulator {

struct Worker;
struct Op;

// A register holds its 32 lanes side by side, so that the host's compiler can vectorise an Op.
// Values narrower than 32 bits have lanes of 4 bytes too, whose upper bits mean nothing.
struct Register {
  u32 offset = 0;          // in the frame's registers
  std::uint8_t width = 0;  // of a lane: 4 or 8 bytes. A predicate has 0, and is a set of Lanes

  bool operator==(Register other) const { return offset == other.offset; }
};

// The first register of every frame is a predicate that is true in all lanes.
constexpr Register always_true{};

using Handler = void (*)(const Op& op, char* registers, Lanes lanes, Worker& worker);

enum class AccessKind : std::uint8_t {
  read,
  volatile_read,
  atomic_read,
  copy_from,
  write,  // this kind and the following kinds change memory
  volatile_write,
  atomic_write,
  copy_to,
  atomic_update,
  atomic_exchange,
  atomic_swap,  // the host's compare and swap
};
constexpr bool changes_memory(AccessKind kind) { return kind >= AccessKind::write; }

// The threads for which a fence or an atomic holds.
enum class Scope : std::uint8_t { block, device, system };

// How an access changes a word. `add` stands for the other counting atomics too, `bits` for
// atomicAnd and atomicOr, and `swap` for atomicCAS. An atomicAdd of 0 makes `none`.
enum class Update : std::uint8_t { store, none, add, least, most, bits, exchange, swap };
using Updates = std::uint8_t;  // a bit for each
constexpr Updates all_updates = 0xFF;
constexpr Updates just(Update update) { return 1 << static_cast<int>(update); }

// What an access is for, as the code around it shows. See instructions/purposes.hpp.
struct Purpose {
  Update update = Update::store;
  Updates tolerates = 0;    // which other threads may make meanwhile, if volatile or atomic
  bool is_heeded = false;   // the value may decide what the thread does next
  bool is_awaited = false;  // the thread reads the word again until the value suits it
  bool only_waits = false;  // and does no other work meanwhile
  bool is_update = false;   // a part of *total += x, or a load before an atomic on the same word
};

struct Op {
  enum Kind : std::uint8_t {
    compute,
    copy,    // moves bits without looking at them
    select,  // copies source 0 where source 2 is true, and source 1 elsewhere
    memory,  // source 0 is the address, and the other sources are what it stores
    // The following kinds decide where their lanes go next, and have no handler.
    branch,  // to the Op numbered `value`
    call,    // `value` counts the code's calls, and source 0 may hold the function
    ret,
    exit,
    barrier,        // `value` is a BarrierMode
    warp_function,  // `value` is a WarpFunction, and source 0 is the mask
  };

  Handler run = nullptr;
  u32 guard = always_true.offset;
  Lanes guard_flip = 0;
  Kind kind = compute;
  std::uint8_t result_count = 0;
  std::uint8_t source_count = 0;
  std::array<Register, 4> results{};
  std::array<Register, 5> sources{};
  // The values in the other sources go to other lanes, so a tool cannot follow them.
  std::uint8_t own_lane_sources = 5;
  std::uint8_t tensor_tiles = 0;  // that it multiplies, each of 8 by 4 results, and 16 bytes deep
  std::uint8_t tensor_flops = 0;  // of each lane
  s64 value = 0;
  Handler inner = nullptr;  // that `run` calls with another rounding

  AccessKind access = AccessKind::read;
  Scope scope = Scope::device;
  Purpose purpose;
  bool acquires = false;      // as if a fence followed
  bool is_async = false;      // the store of a cp.async, which its thread must wait for
  bool is_reduction = false;  // an atomic whose old value nothing reads
  bool skips_l1 = false;      // as __ldcg does
  std::uint8_t bytes = 0;     // that each lane accesses
  Address window = 0;         // to which an address of 32 bits is added

  bool starts_instruction = false;
  bool is_lacking = false;           // it stops the kernel, in place of an unknown instruction
  bool is_idle_loop = false;         // a branch back to code that only looks at memory
  bool is_speculative = false;       // a load whose value some lanes may drop
  bool is_in_library = false;        // such as CUB or cooperative groups
  bool has_own_line = false;         // the compiler has not merged it from several lines
  const CodePlace* place = nullptr;  // in the user's code, from which the library was inlined
  const ptx::Instruction* instruction = nullptr;
};

enum class BarrierMode : std::uint8_t { wait, arrive, count_votes, all_vote, any_votes };

enum class WarpFunction : std::uint8_t {
  sync,
  shuffle_up,
  shuffle_down,
  shuffle_xor,
  shuffle_index,
  vote_all,
  vote_any,
  vote_same,
  ballot,
  match_any,
  match_all,
  elect,
  add,
  and_bits,
  or_bits,
  xor_bits,
  least_unsigned,
  most_unsigned,
  least_signed,
  most_signed,
};
constexpr bool is_shuffle(WarpFunction function) {
  return function >= WarpFunction::shuffle_up && function <= WarpFunction::shuffle_index;
}

// Some bytes of a lane's local memory in one frame.
struct LocalPart {
  u32 offset, bytes;
};

struct Code;

struct Call {
  const Code* callee;  // none if a register holds the function
  std::vector<LocalPart> arguments, results;
};

struct Code {
  const ptx::Function* function = nullptr;
  const CodePlace* place = nullptr;  // of its head, if the function is the user's
  std::vector<Op> ops;               // empty until the function is decoded
  std::vector<Call> calls;
  std::vector<Register> variables;             // the registers that the PTX names
  std::vector<char> first_registers;           // what a new frame's registers hold: its constants
  std::vector<LocalPart> parameters, results;  // a kernel's parameters are in its Launch
  std::size_t local_bytes = 0;
  std::vector<u32> shared_slots;      // of the shared variables that it names
  bool is_self_contained = true;      // see Kernel
  bool reads_grid_workspace = false;  // as the barrier for a whole grid does
};

}  // namespace emulator
