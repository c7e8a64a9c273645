// cuRAND's host functions: uniform and normal numbers.
#include <cmath>

#include "routine.hpp"
#include "xorwow.hpp"

using namespace emulator;

namespace {

constexpr Statuses random_statuses{101, 105, 201};

// The numbers are drawn when the routine runs. A change of the seed or the offset starts a new
// Sequence.
struct Sequence {
  u64 seed = 0;
  u64 offset = 0;
  std::optional<XorwowStreams> streams = {};
};

struct Generator {
  bool is_for_host;
  cudaStream_t stream = nullptr;
  u64 turns = 0;  // that have been asked for, with the offset
  std::shared_ptr<Sequence> sequence = std::make_shared<Sequence>();
};

enum class Law { bits, uniform, normal, log_normal };

struct Draw {
  Law law;
  cudaDataType type;
  double mean = 0, deviation = 1;

  bool makes_pairs() const { return law >= Law::normal; }
  // A number takes an H100 as long as so many operations on floats would.
  double flops_of_each() const {
    return (makes_pairs() ? 1000 : 230) * (type == CUDA_R_64F ? 2.4 : 1);
  }

  // It is above 0, and at most 1.
  double uniform(Xorwow& stream) const {
    const u32 low = stream.next();
    if (type != CUDA_R_64F) return static_cast<float>(low) * 0x1p-32F + 0x1p-33F;
    return static_cast<double>(low ^ u64{stream.next()} << 21) * 0x1p-53 + 0x1p-54;
  }

  // Normal numbers come from the transform of Box and Muller.
  void take_turn(Xorwow& stream, double* values) const {
    *values = law == Law::bits ? stream.next() : uniform(stream);
    if (!makes_pairs()) return;
    const double radius = deviation * std::sqrt(-2 * std::log(*values));
    const double angle = 2 * M_PI * uniform(stream);
    values[0] = mean + radius * std::sin(angle);
    values[1] = mean + radius * std::cos(angle);
    for (int i = 0; i < 2 && law == Law::log_normal; ++i) values[i] = std::exp(values[i]);
  }
};

// It works in pieces, to need little memory.
void draw_numbers(Sequence& sequence, const Draw& draw, s64 count,
                  const std::function<void(s64 done, s64 length, const double*)>& deliver) {
  if (!sequence.streams) sequence.streams.emplace(sequence.seed, sequence.offset);
  std::vector<double> piece(1 << 16);
  for (s64 done = 0; done < count; done += static_cast<s64>(piece.size())) {
    const s64 length = std::min(count - done, static_cast<s64>(piece.size()));
    for (s64 i = 0; i < length; i += draw.makes_pairs() ? 2 : 1)
      draw.take_turn(sequence.streams->take_turn(), &piece[i]);
    deliver(done, length, piece.data());
  }
}

int generate(const char* name, Generator* generator, void* first, std::size_t size,
             const Draw& draw) {
  return call_routine(name, generator, random_statuses, [&](const Routine& call) {
    const auto count = static_cast<s64>(size);
    if (draw.makes_pairs() && count % 2 != 0)
      call.refuse("odd count", "asks for " + counted(count, "number"),
                  "cuRAND makes normal numbers in pairs. Ask for an even count.");
    generator->turns += draw.makes_pairs() ? count / 2 : count;
    const auto at = [=](s64 done) {
      return static_cast<char*>(first) + done * bytes_of(draw.type);
    };
    if (generator->is_for_host) {
      call.require_on_host("the output", first);
      draw_numbers(*generator->sequence, draw, count,
                   [&](s64 done, s64 length, const double* values) {
                     convert_to(at(done), draw.type, length, values);
                   });
      return true;
    }
    const Operand whole = list_of("the output", first, draw.type, count);
    const Work work{Work::random_numbers, whole.bytes(),
                    draw.flops_of_each() * static_cast<double>(count)};
    return call.submit(
        generator->stream, work, [=, sequence = generator->sequence](const Routine& routine) {
          if (count > 0) routine.region_for(whole, AccessKind::copy_to);
          draw_numbers(*sequence, draw, count, [&](s64 done, s64 length, const double* values) {
            routine.write(list_of(whole.name, at(done), draw.type, length), values);
          });
        });
  });
}

int create_generator(const char* name, void** generator, int kind, bool is_for_host) {
  MYTOY_LOCK();
  constexpr int last_of_xorwow = 101, first_quasirandom = 200;
  if (kind >= first_quasirandom) Routine(device, name).needs_gpu("for quasirandom numbers");
  if (kind > last_of_xorwow)
    print_note_once(
        device,
        "the CPU back end has only cuRAND's default generator, XORWOW. So this program gets "
        "other random numbers than on a GPU, with the same distribution.");
  *generator = remember(std::make_shared<Generator>(Generator{is_for_host}));
  return 0;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define MYTOY_DRAWS(Double, Real, type)                                                     \
  int curandGenerateUniform##Double(Generator* generator, void* first, std::size_t count) { \
    return generate("curandGenerateUniform" #Double, generator, first, count,               \
                    {Law::uniform, type});                                                  \
  }                                                                                         \
  int curandGenerateNormal##Double(Generator* generator, void* first, std::size_t count,    \
                                   Real mean, Real deviation) {                             \
    return generate("curandGenerateNormal" #Double, generator, first, count,                \
                    {Law::normal, type, mean, deviation});                                  \
  }                                                                                         \
  int curandGenerateLogNormal##Double(Generator* generator, void* first, std::size_t count, \
                                      Real mean, Real deviation) {                          \
    return generate("curandGenerateLogNormal" #Double, generator, first, count,             \
                    {Law::log_normal, type, mean, deviation});                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {
MYTOY_DRAWS(, float, CUDA_R_32F)
MYTOY_DRAWS(Double, double, CUDA_R_64F)

int curandGenerate(Generator* generator, void* first, std::size_t count) {
  return generate("curandGenerate", generator, first, count, {Law::bits, CUDA_R_32U});
}

int curandCreateGenerator(void** generator, int kind) {
  return create_generator("curandCreateGenerator", generator, kind, false);
}
int curandCreateGeneratorHost(void** generator, int kind) {
  return create_generator("curandCreateGeneratorHost", generator, kind, true);
}
int curandDestroyGenerator(void* generator) {
  return forget(generator) ? 0 : random_statuses.not_initialised;
}

// As with NVIDIA's library, a new seed goes on at the offset that the generator has reached.
int curandSetPseudoRandomGeneratorSeed(Generator* generator, unsigned long long seed) {
  return use_setting("curandSetPseudoRandomGeneratorSeed", generator, random_statuses, [&] {
    generator->sequence = std::make_shared<Sequence>(Sequence{seed, generator->turns});
  });
}

int curandSetGeneratorOffset(Generator* generator, unsigned long long offset) {
  return use_setting("curandSetGeneratorOffset", generator, random_statuses, [&] {
    generator->sequence =
        std::make_shared<Sequence>(Sequence{generator->sequence->seed, generator->turns = offset});
  });
}

int curandSetStream(Generator* generator, cudaStream_t stream) {
  return use_setting("curandSetStream", generator, random_statuses,
                     [&] { generator->stream = stream; });
}

int curandSetGeneratorOrdering(Generator* generator, int ordering) {
  return use_setting("curandSetGeneratorOrdering", generator, random_statuses, [&] {
    constexpr int best = 100, usual = 101, legacy = 103;
    if (ordering != best && ordering != usual && ordering != legacy)
      print_note_once(the_device(),
                      "the CPU back end has only cuRAND's default ordering. So this program gets "
                      "other random numbers than on a GPU, with the same distribution.");
  });
}

int curandGenerateSeeds(Generator* generator) {
  return use_setting("curandGenerateSeeds", generator, random_statuses, [] {});
}
}
