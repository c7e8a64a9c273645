// Kernels made from a seed, whose races are known from a model that shares nothing with the
// emulator. A kernel is a row of phases with a barrier between each two, and can leave one out.
#include <array>
#include <sstream>

#include "common/random.hpp"
#include "support/programs.hpp"

namespace toy::test {
namespace {

constexpr int generated_kernel_count = 30;
constexpr int generated_array_size = 384;  // the widest span times the widest stride
constexpr int none_left_out = -1;

// Each thread that takes part reads or writes one element. No two write the same one.
struct GeneratedPhase {
  int array;
  bool writes;
  int first, end, every;         // which threads take part
  int span, multiplier, offset;  // how each run of `span` threads is permuted
  int stride;

  bool includes(int t) const { return t >= first && t < end && (t - first) % every == 0; }
  int element(int t) const { return stride * (t / span * span + (t * multiplier + offset) % span); }
};

enum class GeneratedBarrier : std::uint8_t { warp, block };

struct GeneratedKernel {
  int blocks = 0;
  int threads = 0;
  std::array<std::string, 2> types;
  std::array<bool, 2> shared{};
  std::vector<GeneratedPhase> phases;
  std::vector<GeneratedBarrier> barriers;  // number k follows phase k
};

// Whether two threads touch one element, one of them writing. With `warps_ordered`, only threads of
// different warps count.
bool phases_collide(const GeneratedPhase& early, const GeneratedPhase& late, bool warps_ordered) {
  if (early.array != late.array || (!early.writes && !late.writes)) return false;
  for (int a = early.first; a < early.end; ++a) {
    for (int b = late.first; b < late.end; ++b) {
      const bool ordered = a == b || (warps_ordered && a / 32 == b / 32);
      if (!ordered && early.includes(a) && late.includes(b) && early.element(a) == late.element(b))
        return true;
    }
  }
  return false;
}

bool model_finds_race(const GeneratedKernel& kernel, int left_out) {
  const int barriers = static_cast<int>(kernel.barriers.size());
  for (int early = 0; early < barriers; ++early) {
    bool warps_ordered = false;
    for (int k = early; k < barriers; ++k) {
      if (k != left_out && kernel.barriers[k] == GeneratedBarrier::block) break;
      warps_ordered = warps_ordered || k != left_out;
      if (phases_collide(kernel.phases[early], kernel.phases[k + 1], warps_ordered)) return true;
    }
  }
  return false;
}

GeneratedPhase generate_phase(Random& random, int threads, bool within_warps) {
  const auto below = [&random](int limit) { return static_cast<int>(random.below(limit)); };
  GeneratedPhase phase{};
  phase.array = below(4) == 0 ? 1 : 0;
  phase.writes = below(5) < 3;
  phase.first = below(3) == 0 ? below(threads) : 0;
  phase.end = below(3) == 0 ? phase.first + 1 + below(threads - phase.first) : threads;
  phase.every = below(3) == 0 ? 2 + below(6) : 1;
  phase.span = within_warps ? 32 : 128;
  // An odd multiplier permutes. An even one sends several readers to one element.
  phase.multiplier = below(phase.span) | (phase.writes ? 1 : 0);
  phase.offset = below(phase.span);
  phase.stride = within_warps ? 1 : 1 + below(3);
  return phase;
}

GeneratedKernel generate_kernel(Random& random) {
  constexpr std::array block_sizes{20, 32, 33, 48, 64, 70, 96, 100, 128};
  constexpr std::array types{"std::uint8_t", "std::uint32_t", "std::uint64_t"};
  GeneratedKernel kernel;
  kernel.blocks = 1 + static_cast<int>(random.below(3));
  kernel.threads = block_sizes[random.below(block_sizes.size())];
  for (std::string& type : kernel.types) type = types[random.below(types.size())];
  for (bool& shared : kernel.shared) shared = random.below(2) == 0;
  const double share_within_warps = random.fraction();
  for (auto left = 5 + random.below(4); left > 0; --left) {
    const bool within_warps = random.fraction() < share_within_warps;
    kernel.phases.push_back(generate_phase(random, kernel.threads, within_warps));
    if (kernel.phases.size() == 1) continue;
    kernel.barriers.push_back(GeneratedBarrier::warp);
    if (!within_warps || model_finds_race(kernel, none_left_out))
      kernel.barriers.back() = GeneratedBarrier::block;
  }
  return kernel;
}

// The arrays start as zeros, and phase k stores k + 1 in each byte. So every store differs from
// all that its element held before, and none is excused as equal.
void write_generated_phase(std::ostream& out, const GeneratedKernel& kernel, std::size_t k) {
  const GeneratedPhase& phase = kernel.phases[k];
  out << "  if (t >= " << phase.first << " && t < " << phase.end << " && (t - " << phase.first
      << ") % " << phase.every << " == 0) " << (phase.writes ? "" : "sum += ") << 'a' << phase.array
      << '[' << phase.stride << " * (t / " << phase.span << " * " << phase.span << " + (t * "
      << phase.multiplier << " + " << phase.offset << ") % " << phase.span << ")]";
  if (phase.writes) out << " = " << kernel.types[phase.array] << "(each_byte * " << k + 1 << ')';
  out << ";\n";
  if (k == kernel.barriers.size()) return;
  out << "  if (left_out != " << k << ") "
      << (kernel.barriers[k] == GeneratedBarrier::warp ? "__syncwarp();\n" : "__syncthreads();\n");
}

// It ends by reading both arrays, so that a compiler can drop no access.
std::string generated_kernel_text(const GeneratedKernel& kernel, std::size_t number) {
  std::ostringstream out;
  out << "__global__ void kernel" << number << "(void* g0, void* g1, Sum* sums, int left_out) {\n"
      << "  const int t = threadIdx.x;\n  Sum sum = 0;\n";
  for (int a = 0; a < 2; ++a) {
    if (kernel.shared[a]) {
      out << "  __shared__ " << kernel.types[a] << " a" << a << "[size];\n";
    } else {
      out << "  auto* a" << a << " = static_cast<" << kernel.types[a] << "*>(g" << a
          << ") + blockIdx.x * size;\n";
    }
  }
  out << "  for (int i = t; i < size; i += blockDim.x) a0[i] = 0, a1[i] = 0;\n  __syncthreads();\n";
  for (std::size_t k = 0; k < kernel.phases.size(); ++k) write_generated_phase(out, kernel, k);
  out << "  __syncthreads();\n  for (int i = t; i < size; i += blockDim.x) sum += a0[i] + a1[i];\n"
      << "  sums[blockIdx.x * blockDim.x + t] = sum;\n}\n";
  return out.str();
}

// The program is run as: PROGRAM KERNEL BARRIER_TO_LEAVE_OUT
std::string generated_program_text(const std::vector<GeneratedKernel>& kernels) {
  std::ostringstream out;
  out << "#include <cstdint>\n#include <cstdlib>\nusing Sum = std::uint64_t;\n"
      << "constexpr Sum each_byte = 0x0101010101010101;\n"
      << "constexpr int size = " << generated_array_size << ";\n";
  for (std::size_t k = 0; k < kernels.size(); ++k) out << generated_kernel_text(kernels[k], k);
  out << R"(void run(void (*kernel)(void*, void*, Sum*, int), int blocks, int threads, int left_out) {
  Sum* arrays[3];
  for (Sum*& array : arrays) cudaMalloc(&array, blocks * size * sizeof(Sum));
  kernel<<<blocks, threads>>>(arrays[0], arrays[1], arrays[2], left_out);
  std::exit(cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess);
}
int main(int, char** argv) {
  const int number = std::atoi(argv[1]), left_out = std::atoi(argv[2]);
)";
  for (std::size_t k = 0; k < kernels.size(); ++k) {
    out << "  if (number == " << k << ") run(kernel" << k << ", " << kernels[k].blocks << ", "
        << kernels[k].threads << ", left_out);\n";
  }
  out << "  return 2;\n}\n";
  return out.str();
}

std::vector<GeneratedKernel> generate_kernels() {
  Random random(2014);
  std::vector<GeneratedKernel> kernels(generated_kernel_count);
  for (GeneratedKernel& kernel : kernels) kernel = generate_kernel(random);
  return kernels;
}

// One test, so that the program is built once however the tests are sharded.
TEST(Generated, KernelsRaiseAnAlarmExactlyWhenANeededBarrierIsLeftOut) {
  const std::vector<GeneratedKernel> kernels = generate_kernels();
  const ScratchFolder scratch;
  const std::string program =
      build_program(save(scratch / "generated.cu", generated_program_text(kernels)), scratch);
  std::array<int, 2> needed{}, needless{};  // for each kind of barrier
  for (std::size_t number = 0; number < kernels.size(); ++number) {
    const GeneratedKernel& kernel = kernels[number];
    SCOPED_TRACE(generated_kernel_text(kernel, number));
    ASSERT_FALSE(model_finds_race(kernel, none_left_out));
    for (int k = none_left_out; k < static_cast<int>(kernel.barriers.size()); ++k) {
      SCOPED_TRACE(testing::Message() << kernel.threads << " threads, left_out = " << k);
      const Finished result = run_process({{program, std::to_string(number), std::to_string(k)}});
      const bool races = model_finds_race(kernel, k);
      if (races) {
        EXPECT_TRUE(contains(result.err, "race on"));
      } else {
        EXPECT_EQ(result.status, 0);
        EXPECT_EQ(result.err, "");
      }
      if (k != none_left_out) ++(races ? needed : needless)[static_cast<int>(kernel.barriers[k])];
    }
  }
  for (const int count : needed) EXPECT_GE(count, 15);
  for (const int count : needless) EXPECT_GE(count, 15);
}

}  // namespace
}  // namespace toy::test
