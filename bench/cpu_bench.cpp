// Times the CPU back end, in whole commands, as a user waits for them.
//
// usage: cpu_bench CXX NVCC [CHECKOUT]
//
// CHECKOUT is another version of the project. Its CPU back end then runs four of the kernels too.
#include <sys/resource.h>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/resources.hpp"
#include "common/statistics.hpp"
#include "common/stopwatch.hpp"
#include "common/text.hpp"
#include "mylab/build/builder.hpp"
#include "profile/profile.hpp"

namespace toy::bench {
namespace {

std::string run_or_throw(const Command& command) {
  const Finished result = run_process(command);
  if (!result.ok() || result.err.find("docs/faults.md") != std::string::npos)
    throw Error(exit_check_failed, shell_text(command.words) + " failed\n" + result.err);
  return result.out;
}

double median_of_five_ms(const std::function<void()>& work) {
  return median({time_ms(work), time_ms(work), time_ms(work), time_ms(work), time_ms(work)});
}

double command_ms(const Command& command) {
  return median_of_five_ms([&] { run_or_throw(command); });
}

std::string built(const mylab::Variant& variant) {
  if (variant.program.empty()) throw InputError(variant.log);
  return variant.program;
}

double cpu_ms_of(const Command& command) {
  const auto so_far = [] {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return 1e3 * (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-3 * (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
  };
  const double before = so_far();
  run_or_throw(command);
  return so_far() - before;
}

// The programs take turns, so that a busy machine slows them alike.
void print_cpu_times(const std::vector<std::string>& programs, const Command& profile) {
  print("\nCPU time on one core{}\n", programs.size() > 1 ? ": this version, then the other" : "");
  for (const auto& [kind, size] :
       {std::pair{"add", "8388608"}, {"sum", "8388608"}, {"product", "512"}, {"heat", "1024"}}) {
    for (const bool is_checked : {true, false}) {
      std::vector<std::vector<double>> samples(programs.size());
      for (std::size_t i = 0; i < 5 * programs.size(); ++i) {
        Command command{{programs[i % programs.size()], kind, size}, {}, {"MYTOY_CORES=1"}};
        if (!is_checked) command.environment.emplace_back("MYTOY_NO_CHECK=1");
        samples[i % programs.size()].push_back(cpu_ms_of(command));
      }
      print("{:<8}{:>8}  {:<10}", kind, size, is_checked ? "checked" : "unchecked");
      for (const std::vector<double>& of_one : samples) print("{:>12}", format_ms(median(of_one)));
      print("\n");
    }
    Command command = profile;
    command.words.insert(command.words.end(), {kind, size});
    command.environment.emplace_back("MYTOY_CORES=1");
    std::vector<double> samples(5);
    for (double& sample : samples) sample = cpu_ms_of(command);
    print("{:<8}{:>8}  {:<10}{:>12}\n", kind, size, "profiled", format_ms(median(samples)));
  }
}

// The host's own code has one core anyway, so only its wait for the kernels counts.
void print_gain_of_second_core(const std::string& program, const Command& profile) {
  print("\nWall time in kernels, on one core and on two, in turns\n");
  for (const auto& [kind, size] :
       {std::pair{"add", "33554432"}, {"sum", "16777216"}, {"product", "512"}, {"heat", "1536"}}) {
    for (const std::string mode : {"checked", "timed", "profiled"}) {
      std::vector<double> one, two;
      for (int i = 0; i < 10; ++i) {
        Command command = mode == "profiled" ? profile : Command{{program}};
        command.words.insert(command.words.end(), {kind, size});
        if (mode == "timed") command.words.push_back(mode);
        command.environment.push_back(format("MYTOY_CORES={}", i % 2 + 1));
        (i % 2 == 0 ? one : two).push_back(std::stod(run_or_throw(command)));
      }
      print("{:<8}{:>8}  {:<10}{:>12}{:>12}{:>8.2f} times\n", kind, size, mode,
            format_ms(median(one)), format_ms(median(two)), median(one) / median(two));
    }
  }
}

int run(const std::string& compiler, const std::string& nvcc, const char* other_checkout) {
  const mylab::BuildConfig config{false, "", compiler, nvcc};
  const mylab::VariantBuilder builder(fs::current_path(), config);
  const mylab::Source source{"bench/cpu_kernels.cu", read_text("bench/cpu_kernels.cu")};
  const ScratchFolder scratch = builder.scratch_folder();
  const std::string kernels = built(builder.build_program(scratch.path(), {{source}}));
  const auto row = [](const char* what, const std::string& result) {
    print("{:<52}{}\n", what, result);
  };
  print("The CPU back end, with {} on {}; medians of 5\n", compiler,
        counted(usable_cores(), "core"));

  const std::string starter = built(builder.build({"mytoy.cu", read_text("mytoy.cu")}, {}));
  row("the class command",
      format_ms(
          command_ms({{starter, "0", "4", "sparsematrices/samplematrix.rua", scratch / "out.txt"},
                      {},
                      {"CUDA_VISIBLE_DEVICES="}})));
  // The steps of mylab run, which itself would use the back end of the last make.
  row("from an edit to its output", format_ms(median_of_five_ms([&] {
        const mylab::VariantBuilder fresh(fs::current_path(), config);
        const ScratchFolder folder = fresh.scratch_folder();
        run_or_throw({{built(fresh.build_program(folder.path(), {{source}})), "sum", "256"}});
      })));
  row("the profile of the class command, checked",
      format_ms(command_ms(
          {{built(builder.build({"mytoy.cu", read_text("mytoy.cu")}, mylab::profiled({}))), "0",
            "4", "sparsematrices/samplematrix.rua", "/dev/null"},
           {},
           asking_for_profile(scratch / "profile", Step::complete)})));
  const double barriers_ms =
      command_ms({{kernels, "barriers", "100000"}, {}, {"MYTOY_NO_CHECK=1"}});
  row("a thread's barrier, unchecked, in a block of 256",
      format("{:.1f} ns", barriers_ms * 1e6 / (100'000 * 256)));
  for (const char* kind : {"launches", "streams", "allocations", "forks"}) {
    const double few_ms = command_ms({{kernels, kind, "3000"}});
    const double many_ms = command_ms({{kernels, kind, "30000"}});
    row(format("3,000 and 30,000 {}", kind).c_str(),
        format("{} and {} ({:.1f} times)", format_ms(few_ms), format_ms(many_ms),
               many_ms / few_ms));
  }

  std::vector<std::string> programs{kernels};
  const ScratchFolder third = builder.scratch_folder();
  if (other_checkout != nullptr) {
    const mylab::VariantBuilder other(fs::absolute(other_checkout), config);
    programs.push_back(built(other.build_program(third.path(), {{source}})));
  }
  const ScratchFolder second = builder.scratch_folder();
  const Command profile{
      {built(builder.build_program(second.path(), {{source}}, mylab::profiled({})))},
      {},
      asking_for_profile(scratch / "profile")};
  print_cpu_times(programs, profile);
  print_gain_of_second_core(kernels, profile);
  return exit_fine;
}

}  // namespace
}  // namespace toy::bench

int main(int argc, char** argv) {
  return toy::exit_status_of("cpu_bench", [&] {
    if (argc < 3) throw toy::InputError("usage: cpu_bench CXX NVCC [CHECKOUT]");
    return toy::bench::run(argv[1], argv[2], argv[3]);
  });
}
