// The contract between the harness and a student's file for an exercise such as reduce.
#pragma once

#include <any>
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

// For matmul: c = a b. The three matrices are on the device, row after row. `a` and `b` change
// between repetitions.
template <typename T>
struct ProductTask {
  int rows;     // of a, and of c
  int inner;    // the columns of a, and the rows of b
  int columns;  // of b, and of c
  const T* a;
  const T* b;
  T* c;  // It starts full of rubbish
};

// For blur. A picture is stored channel after channel, and a channel row after row. `input`
// changes between repetitions, and the weights do not.
template <typename T>
struct PictureTask {
  int width;
  int height;
  int channels;           // 1 for grey, 3 for red, green and blue, and one more for alpha
  const T* input;         // on the device: whole numbers from 0 to 255
  T* output;              // on the device. It starts full of rubbish
  const T* weights;       // on the device: the filter's 5 x 5 weights, row after row
  const T* host_weights;  // the same, in host memory
};

// `Kind` is one of the three tasks above.
struct Solution {
  template <template <typename> class Kind, typename T>
  Solution(const char* exercise, int block_size, void (*launch)(const Kind<T>&))
      : exercise(exercise), block_size(block_size), type(checked_type<T>()) {
    prepare = [=](const std::any& any) -> std::function<void()> {
      const auto* given = std::any_cast<Kind<T>>(&any);
      if (given == nullptr) return nullptr;
      return [=, task = *given] { launch(task); };
    };
  }

  // With a prepare(), which runs once, outside the clock, and makes a plan for the launches.
  template <template <typename> class Kind, typename T, typename Plan, typename Launch>
  Solution(const char* exercise, int block_size, Plan (*prepare_step)(const Kind<T>&),
           Launch launch)
      : exercise(exercise), block_size(block_size), type(checked_type<T>()) {
    prepare = [=](const std::any& any) -> std::function<void()> {
      const auto* given = std::any_cast<Kind<T>>(&any);
      if (given == nullptr) return nullptr;
      const auto task = std::make_shared<const Kind<T>>(*given);
      const std::shared_ptr<Plan> plan(new Plan(prepare_step(*task)));
      return [=] { launch(*task, *plan); };
    };
  }

  const char* exercise;
  int block_size;
  Type type;
  // Takes a task, and returns its launch. Returns null if the file is for another kind of task.
  std::function<std::function<void()>(const std::any&)> prepare;

 private:
  template <typename T>
  static constexpr Type checked_type() {
    static_assert(std::is_same_v<T, double> || std::is_same_v<T, float> || std::is_same_v<T, int>,
                  "the data type must be double, float or int");
    return type_of<T>;
  }
};

}  // namespace toy

// Defined by the student's file.
toy::Solution solution();
