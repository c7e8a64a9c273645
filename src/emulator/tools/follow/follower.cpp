// The tool for --follow. It prints the lines that one thread runs, and what the thread loads and
// stores.
#include <cmath>
#include <cstdio>
#include <sstream>

#include "../tools.hpp"
#include "emulator/execute/half_floats.hpp"
#include "emulator/execute/instructions/lanewise.hpp"
#include "emulator/report/words.hpp"

namespace emulator {
namespace {

constexpr int most_lines_for_a_launch = 200;
constexpr int most_launches_of_a_kernel = 3;

// As in "5" or "(1, 2)". A single number counts along x, then y, then z.
std::vector<s64> take_index(std::istream& text) {
  const bool has_parentheses = text.peek() == '(' && text.get() != 0;
  std::vector<s64> index;
  do text >> index.emplace_back();
  while (has_parentheses && text.get() == ',');
  return index;
}

// It is -1 if there is no such block or thread.
s64 number_in(std::vector<s64> index, Dim3 size) {
  if (index.size() == 1) return index[0] < volume(size) ? index[0] : -1;
  index.resize(3);
  if (index[0] >= size[0] || index[1] >= size[1] || index[2] >= size[2]) return -1;
  return index[0] + size[0] * (index[1] + size[1] * index[2]);
}

std::string real_text(double value, int digits) {
  std::ostringstream text;
  text.precision(digits);
  text << value;
  return text.str();
}

// PTX often moves a float as plain bits. So a huge integer is also shown as a float.
std::string value_text(const char* first, std::size_t bytes, const std::string& instruction) {
  u64 bits = 0;
  std::memcpy(&bits, first, bytes);
  const double real = bytes == 8   ? bit_cast<double>(bits)
                      : bytes == 4 ? bit_cast<float>(static_cast<u32>(bits))
                                   : from_half(static_cast<u32>(bits));
  const int digits = bytes == 8 ? 15 : bytes == 4 ? 7 : 4;
  const u64 pattern = bytes == 8 ? unset_pattern : static_cast<u32>(unset_pattern);
  if (bytes >= 4 && (bits == pattern || bits == unset_pattern >> 32))
    return "a value that nothing has set";
  if (instruction.find(".f32") != std::string::npos ||
      instruction.find(".f64") != std::string::npos)
    return real_text(real, digits);
  const std::string whole =
      std::to_string(bytes == 4 ? static_cast<s32>(bits) : static_cast<s64>(bits));
  const bool may_be_real =
      bytes > 1 && std::fabs(real) > (bytes == 2 ? 1e-3 : 1e-12) && std::fabs(real) < 1e12;
  return may_be_real ? whole + " (or " + real_text(real, digits) +
                           (bytes == 8   ? " as a double)"
                            : bytes == 4 ? " as a float)"
                                         : " as a half)")
                     : whole;
}

class Follower final : public Tool {
 public:
  explicit Follower(const std::string& choice) {
    std::istringstream text(choice);
    block_index_ = take_index(text);
    text.ignore();
    thread_index_ = take_index(text >> std::ws);
  }

  bool must_watch() const override { return true; }

  void grid_starts(Worker& worker) override {
    const Launch& launch = *worker.launch;
    const std::string start = "follow: kernel " + launch.kernel->name.name;
    const int launches = ++launches_[launch.kernel];
    block_ = number_in(block_index_, launch.shape.grid);
    thread_ = static_cast<int>(number_in(thread_index_, launch.shape.block));
    line_ = {};
    lines_left_ = launches <= most_launches_of_a_kernel && block_ >= 0 && thread_ >= 0
                      ? most_lines_for_a_launch
                      : 0;
    if (lines_left_ > 0) {
      print_note(start + ", " + block_name(block_, launch.shape.grid) + ", " +
                 thread_name(thread_, launch.shape.block) + '\n');
    } else if (launches <= most_launches_of_a_kernel) {
      print_note(start + " has no such thread. It has " +
                 counted(volume(launch.shape.grid), "block") + " of " +
                 counted(volume(launch.shape.block), "thread") + ".\n");
    } else if (launches == most_launches_of_a_kernel + 1) {
      print_note(start + " is launched again. Only its first " +
                 std::to_string(most_launches_of_a_kernel) + " launches are followed.\n");
    }
  }

  void block_enters(Worker& worker, bool /*is_new*/) override {
    if (lines_left_ > 0 && worker.block->number == block_)
      worker.block->warps[thread_ / warp_size].add_follower(*this);
  }

  // A branch counts also where it is not taken. Loads of the parameters belong to no statement.
  void executes(Worker& worker, const Op& op, Lanes lanes) override {
    if (!is_followed(worker, op.kind >= Op::branch ? worker.path.lanes : lanes) ||
        !op.has_own_line || op.instruction->name.rfind("ld.param", 0) == 0 ||
        op.instruction->name.rfind("cvta", 0) == 0)
      return;
    show_line(place_of(op, *worker.path.frame));
  }

  void accesses(Worker& worker, const WarpAccess& access) override {
    const Op& op = *access.op;
    if (!is_followed(worker, access.lanes) || op.access >= AccessKind::atomic_update) return;
    const bool stores = changes_memory(op.access);
    const std::array<char, 32> stored = stores ? access.stored_by(lane()) : std::array<char, 32>();
    const std::size_t each = op.bytes / (stores ? op.source_count - 1 : op.result_count);
    for (std::size_t at = 0; at < op.bytes; at += each)
      show_access(worker, access, {access.address_of_lane(lane()) + at, each},
                  stores ? "writes " : "reads ",
                  " = " + value_text((stores ? stored.data() : access.bytes_of(lane())) + at, each,
                                     op.instruction->name));
  }

  void atomics_done(Worker& worker, const WarpAccess& access, Lanes /*stored*/) override {
    const Op& op = *access.op;
    if (!is_followed(worker, access.lanes) || op.result_count == 0) return;
    const u64 old = get_lane(access.registers, op.results[0], lane());
    show_access(worker, access, {access.address_of_lane(lane()), op.bytes}, "atomically changes ",
                ", which was " + value_text(reinterpret_cast<const char*>(&old), op.bytes,
                                            op.instruction->name));
  }

  void strays(Worker& worker, const WarpAccess& access) override {
    if (is_followed(worker, access.lanes))
      show_access(worker, access, {access.address_of_lane(lane()), access.op->bytes},
                  changes_memory(access.op->access) ? "writes " : "reads ",
                  ", which is out of bounds");
  }

 private:
  int lane() const { return thread_ % warp_size; }
  bool is_followed(const Worker& worker, Lanes lanes) const {
    return lines_left_ > 0 && worker.block->number == block_ &&
           worker.warp->number == thread_ / warp_size && has_lane(lanes, lane());
  }

  void show(const std::string& text) {
    if (lines_left_ == 0) return;
    print_note(text + '\n');
    if (--lines_left_ == 0) print_note("  The rest of this launch is left out.\n");
  }

  void show_line(const CodePlace* place) {
    const Line line = line_of(place);
    if (line.file != nullptr && !(std::exchange(line_, line) == line))
      show("  " + line.name() + ":  " + std::string(line.text().substr(0, 160)));
  }

  void show_access(const Worker& worker, const WarpAccess& access, Span span, const char* verb,
                   const std::string& rest) {
    show_line(place_of(*access.op, *worker.path.frame));
    show("      " + (verb + element_at(*access.region, span)) + rest);
  }

  std::vector<s64> block_index_, thread_index_;
  std::map<const Kernel*, int> launches_;
  s64 block_ = 0;
  int thread_ = 0;
  int lines_left_ = 0;
  Line line_;
};

}  // namespace

Tool* new_follower(const std::string& choice) { return new Follower(choice); }

}  // namespace emulator
