// The contract between the harness and a student's file for an exercise such as reduce.
#pragma once

#include <functional>
#include <memory>

#include "gpu/job.hpp"

namespace toy {

// The harness owns all of this. The pointers stay the same for the whole run, and those on the
// device are aligned to 256 bytes. `values` and `x` change between repetitions; the pattern, which
// is `column_start` and `row`, does not.
template <typename T>
struct Task {
  int rows;
  int columns;
  int nonzeros;
  const T* values;    // on the device: the nonzeros, column after column
  T* output;          // on the device: for the results. It starts full of rubbish
  int* output_count;  // on the device, for compact: how many results there are. Rubbish too

  // Only for an exercise that uses the pattern, such as spmv.
  const int* column_start;  // on the device: column j is [column_start[j], column_start[j + 1])
  const int* row;           // on the device: the row of each nonzero, rising within a column
  const T* x;               // on the device: a value for each row
  const int* host_column_start;
  const int* host_row;
};

// A task as the harness sees it, which learns the type only at run time.
using AnyTask = Task<char>;

template <typename T>
Task<T> task_as(const AnyTask& any) {
  static_assert(std::is_same_v<T, double> || std::is_same_v<T, float> || std::is_same_v<T, int>,
                "the data type must be double, float or int");
  return {any.rows,
          any.columns,
          any.nonzeros,
          reinterpret_cast<const T*>(any.values),
          reinterpret_cast<T*>(any.output),
          any.output_count,
          any.column_start,
          any.row,
          reinterpret_cast<const T*>(any.x),
          any.host_column_start,
          any.host_row};
}

struct Solution {
  template <typename T>
  Solution(const char* exercise, int block_size, void (*launch)(const Task<T>&))
      : exercise(exercise), block_size(block_size), type(type_of<T>) {
    prepare = [=](const AnyTask& any) { return [=, task = task_as<T>(any)] { launch(task); }; };
  }

  // With a step that runs once, outside the clock, and makes a plan for the launches.
  template <typename T, typename Plan, typename Launch>
  Solution(const char* exercise, int block_size, Plan (*prepare_step)(const Task<T>&),
           Launch launch)
      : exercise(exercise), block_size(block_size), type(type_of<T>) {
    prepare = [=](const AnyTask& any) {
      const auto task = std::make_shared<const Task<T>>(task_as<T>(any));
      const std::shared_ptr<Plan> plan(new Plan(prepare_step(*task)));
      return [=] { launch(*task, *plan); };
    };
  }

  const char* exercise;
  int block_size;
  Type type;
  std::function<std::function<void()>(const AnyTask&)> prepare;  // returns the launch
};

}  // namespace toy

// Defined by the student's file.
toy::Solution solution();
