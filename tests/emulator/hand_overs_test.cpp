// Kernels made from a seed, in which some threads count together, pass a value along a chain of
// flags, and then take a lock. A run can weaken one fence, scope or atomic. The verdict follows
// from CUDA's memory model alone.
#include <array>
#include <set>
#include <sstream>

#include "common/random.hpp"
#include "support/programs.hpp"

namespace toy::test {
namespace {

constexpr int hand_over_kernel_count = 16;

enum class Alarm : std::uint8_t { none, warning, race };

struct Member {
  int block, thread;
};

// Writes each part in its right form, and in its weakened forms. The kernel's parameter `weak`
// chooses among them.
class HandOverKernel {
 public:
  explicit HandOverKernel(Random& random) : random_(random) {
    const int blocks = 1 + below(3);
    std::set<std::pair<int, int>> taken;
    for (const std::size_t count = 3 + below(3); members_.size() < count;) {
      const Member member{below(blocks), 32 * below(2) + below(3)};
      if (taken.emplace(member.block, member.thread).second) members_.push_back(member);
    }
    out_ << "  const int place = blockIdx.x * 64 + threadIdx.x;\n  const int me = ";
    for (std::size_t i = 0; i < members_.size(); ++i)
      out_ << "place == " << members_[i].block * 64 + members_[i].thread << " ? " << i << " : ";
    out_ << "-1;\n  if (me < 0) return;\n";
    const bool spans_blocks = taken.begin()->first != taken.rbegin()->first;
    write_count(spans_blocks);
    write_chain();
    write_lock(spans_blocks);
  }

  std::string body() const { return out_.str(); }
  // The first is for the kernel as it is.
  const std::vector<Alarm>& verdicts() const { return verdicts_; }

 private:
  int below(int limit) { return static_cast<int>(random_.below(limit)); }

  // A test that is true if this weakening is chosen.
  std::string weakened(Alarm verdict) {
    verdicts_.push_back(verdict);
    return "weak == " + std::to_string(verdicts_.size() - 1);
  }

  // A fence for the block is enough within a block.
  std::string fence(bool spans_blocks, Alarm without_it) {
    const std::string is_left_out = weakened(without_it);
    const std::string is_narrow = weakened(spans_blocks ? without_it : Alarm::none);
    return "if (" + is_left_out + ") {} else if (" + is_narrow + ") __threadfence_block(); else " +
           (below(4) == 0 ? "__threadfence_system();\n" : "__threadfence();\n");
  }

  std::string atomic(const std::string& name, const std::string& arguments, bool spans_blocks) {
    const std::string is_narrow = weakened(spans_blocks ? Alarm::race : Alarm::none);
    return '(' + is_narrow + " ? " + name + "_block(" + arguments + ") : " + name + '(' +
           arguments + "))";
  }

  void write_count(bool spans_blocks) {
    out_ << "  if (" << weakened(Alarm::race) << ") *(volatile int*)counter += 1;\n";
    out_ << "  else " << atomic("atomicAdd", "counter, 1", spans_blocks) << ";\n";
  }

  // Each member also reads the value of an earlier one, which only the whole chain orders.
  void write_chain() {
    std::string wait;
    for (std::size_t i = 0; i < members_.size(); ++i) {
      out_ << "  if (me == " << i << ") {\n" << wait << "    values[" << i << "] = 1";
      if (i > 0)
        out_ << " + values[" << i - 1 << "] + values[" << below(static_cast<int>(i)) << ']';
      out_ << ";\n";
      if (i + 1 < members_.size()) wait = write_flag(i);
      out_ << "  }\n";
    }
  }

  // Raises the flag, and returns the next member's wait for it.
  std::string write_flag(std::size_t from) {
    const bool spans_blocks = members_[from].block != members_[from + 1].block;
    const std::string flag = "flags + " + std::to_string(from);
    const std::string as_volatile = "*(volatile int*)(" + flag + ')';
    out_ << "    " << fence(spans_blocks, Alarm::race) << "    ";
    out_ << (below(2) == 0 ? as_volatile + " = 1"
                           : atomic("atomicExch", flag + ", 1", spans_blocks))
         << ";\n";
    const std::string look =
        below(2) == 0 ? as_volatile : atomic("atomicAdd", flag + ", 0", spans_blocks);
    return "    while (" + look + " == 0) {}\n    " + fence(spans_blocks, Alarm::warning);
  }

  void write_lock(bool spans_blocks) {
    const std::string take = below(2) == 0 ? atomic("atomicCAS", "lock, 0, 1", spans_blocks)
                                           : atomic("atomicExch", "lock, 1", spans_blocks);
    out_ << "  while (" << take << " != 0) {}\n  ";
    out_ << fence(spans_blocks, Alarm::warning) << "  *total += 1;\n  ";
    out_ << fence(spans_blocks, Alarm::race) << "  ";
    out_ << (below(2) == 0 ? "*(volatile int*)lock = 0"
                           : atomic("atomicExch", "lock, 0", spans_blocks))
         << ";\n";
  }

  Random& random_;
  std::vector<Member> members_;
  std::vector<Alarm> verdicts_{Alarm::none};
  std::ostringstream out_;
};

// The program is run as: PROGRAM KERNEL WEAKENING
std::string hand_over_program(const std::vector<HandOverKernel>& kernels) {
  std::string text = "#include <cstdlib>\n";
  std::string names;
  for (std::size_t k = 0; k < kernels.size(); ++k) {
    const std::string name = "kernel" + std::to_string(k);
    text += "__global__ void " + name +
            "(int* counter, int* flags, int* values, int* lock, int* total, int weak) {\n" +
            kernels[k].body() + "}\n";
    names += name + ", ";
  }
  return text + "decltype(&kernel0) kernels[] = {" + names + R"(};
int main(int, char** argv) {
  int* cells;
  cudaMalloc(&cells, 40 * sizeof(int));
  cudaMemset(cells, 0, 40 * sizeof(int));
  kernels[std::atoi(argv[1])]<<<3, 64>>>(cells, cells + 8, cells + 16, cells + 24, cells + 32, std::atoi(argv[2]));
  return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
)";
}

TEST(Generated, HandOversRaiseAnAlarmExactlyWhenAFenceAScopeOrAnAtomicIsTooWeak) {
  Random random(2014);
  std::vector<HandOverKernel> kernels;
  kernels.reserve(hand_over_kernel_count);
  for (int k = 0; k < hand_over_kernel_count; ++k) kernels.emplace_back(random);
  const ScratchFolder scratch;
  const std::string program =
      build_program(save(scratch / "hand_overs.cu", hand_over_program(kernels)), scratch);
  std::array<int, 3> runs{};  // for each verdict
  for (std::size_t k = 0; k < kernels.size(); ++k) {
    SCOPED_TRACE(kernels[k].body());
    for (std::size_t weak = 0; weak < kernels[k].verdicts().size(); ++weak) {
      const Finished result =
          run_process({{program, std::to_string(k), std::to_string(weak)}, {}, {}, 60});
      const Alarm found = contains(result.err, "race on")             ? Alarm::race
                          : contains(result.err, "warning: no fence") ? Alarm::warning
                                                                      : Alarm::none;
      EXPECT_EQ(found, kernels[k].verdicts()[weak]) << "weak == " << weak << '\n' << result.err;
      EXPECT_EQ(result.err.empty(), found == Alarm::none) << result.err;
      EXPECT_EQ(result.status, found == Alarm::race ? 1 : 0);
      ++runs[static_cast<int>(found)];
    }
  }
  for (const int count : runs) EXPECT_GE(count, 50);
}

}  // namespace
}  // namespace toy::test
