// Times reading and writing a Harwell-Boeing file, beside SuiteSparse's RBio and Fortran's READ
// where they are installed.
//
// usage: io_bench NONZEROS MYLAB [FORTRAN_READ]
#include <sys/resource.h>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/format.hpp"
#include "common/process.hpp"
#include "common/resources.hpp"
#include "common/statistics.hpp"
#include "common/stopwatch.hpp"
#include "common/text.hpp"
#include "matrix/read.hpp"
#include "matrix/write.hpp"

#ifdef WITH_RBIO
#include <RBio.h>
#endif

namespace toy::bench {
namespace {

template <typename Work>
double median_of_three_ms(const Work& work) {
  return median({time_ms(work), time_ms(work), time_ms(work)});
}

#ifdef WITH_RBIO
// RBio reads our file, and writes what it read. That must be the matrix, bit for bit.
void race_rbio(const Matrix& matrix, const ScratchFolder& scratch, double read_ms,
               double write_ms) {
  using Long = SuiteSparse_long;
  std::string ours = scratch / "matrix.rua";
  std::string theirs = scratch / "rbio.rua";
  std::array<char, 73> title{};
  std::array<char, 9> key{};
  std::array<char, 4> type{};
  Long rows = 0, columns = 0, kind = 0, symmetry = 0, size = 0, zeros = 0, status = 0;
  Long *start = nullptr, *row_of = nullptr;
  double* values = nullptr;
  const double their_read_ms = time_ms([&] {
    status =
        RBread(ours.data(), 0, 0, title.data(), key.data(), type.data(), &rows, &columns, &kind,
               &symmetry, &size, &zeros, &start, &row_of, &values, nullptr, nullptr, nullptr);
  });
  if (status != 0 || !std::equal(matrix.values(), matrix.values() + matrix.nonzeros(), values) ||
      !std::equal(matrix.row_of(), matrix.row_of() + matrix.nonzeros(), row_of) ||
      !std::equal(start, start + columns + 1, matrix.column_start())) {
    throw Error(exit_check_failed, "RBio did not read the same matrix back");
  }
  const double their_write_ms = time_ms([&] {
    status = RBwrite(theirs.data(), title.data(), key.data(), rows, columns, start, row_of, values,
                     nullptr, nullptr, nullptr, kind, type.data());
  });
  if (status != 0) throw InputError("RBio could not write " + theirs);
  print(
      "RBio      read {} ({:.1f} times as long), write {} ({:.1f} times); it read the same bits\n",
      format_ms(their_read_ms), their_read_ms / read_ms, format_ms(their_write_ms),
      their_write_ms / write_ms);
}
#endif

// Whole commands, as a user waits for them. They take turns, so that drift hits both alike.
void race_fortran(const std::string& mylab, const std::string& fortran, const std::string& path) {
  const auto command_ms = [](const Command& command) {
    return time_ms([&] {
      if (!run_process(command).ok()) throw InputError(command.words[0] + " failed");
    });
  };
  std::vector<double> ours_ms;
  std::vector<double> theirs_ms;
  for (int round = 0; round < 5; ++round) {
    ours_ms.push_back(command_ms({{mylab, "info", path}}));
    theirs_ms.push_back(command_ms({{fortran, path}}));
  }
  print("commands  mylab info {}, Fortran READ {} ({:.1f} times as long)\n",
        format_ms(median(ours_ms)), format_ms(median(theirs_ms)),
        median(theirs_ms) / median(ours_ms));
}

int run(const std::vector<std::string>& arguments) {
  if (arguments.size() < 2) throw InputError("run it through make bench-io");
  const ScratchFolder scratch;
  const std::string path = scratch / "matrix.rua";
  const std::string recipe = "uniform:columns=500k,nonzeros=" + arguments[0];
  double write_ms = 0;
  {
    const Matrix matrix = load_matrix(recipe);
    write_ms = median_of_three_ms([&] {
      std::filesystem::remove(path);
      OutputFile file(path);
      write_matrix(file, matrix, matrix.values(), matrix.title);
    });
  }
  const double read_ms = median_of_three_ms([&] { read_matrix(path); });
  const Matrix matrix = read_matrix(path);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  print("{}, on {}\n", recipe, counted(usable_cores(), "core"));
  print("sizes     text {}, matrix {}, peak memory {}\n",
        format_bytes(std::filesystem::file_size(path)),
        format_bytes(matrix_bytes(matrix.columns(), matrix.nonzeros())),
        format_bytes(1024.0 * usage.ru_maxrss));
  print("mytoy     read {}, write {}\n", format_ms(read_ms), format_ms(write_ms));
#ifdef WITH_RBIO
  race_rbio(matrix, scratch, read_ms, write_ms);
#else
  print("RBio      is not installed (libsuitesparse-dev)\n");
#endif
  if (arguments.size() > 2) {
    race_fortran(arguments[1], arguments[2], path);
  } else {
    print("Fortran   is not installed (gfortran)\n");
  }
  return exit_fine;
}

}  // namespace
}  // namespace toy::bench

int main(int argc, char** argv) {
  return toy::exit_status_of("io_bench", [&] { return toy::bench::run({argv + 1, argv + argc}); });
}
