// A warp holds a small matrix for the tensor cores in its registers. Each lane's part is a
// fragment.
//
// The matrix is cut into tiles of 8 rows. Lanes 0 to 3 hold the first row of each tile, lanes 4 to
// 7 the second, and so on. The tiles are numbered downwards, and then across. The PTX ISA gives
// this layout for mma. It leaves that of wmma open, which gets the same one here. B is held
// transposed.
#pragma once

#include "decoder.hpp"

namespace emulator {

enum class Element : std::uint8_t { f16, bf16, tf32, s8, u8, f32, s32, f64 };

struct Fragment {
  Element element;
  int rows, columns;
  bool is_accumulator;

  int element_bytes() const {
    return std::array{2, 2, 4, 1, 1, 4, 4, 8}[static_cast<int>(element)];
  }
  int register_bytes() const { return std::max(element_bytes(), 4); }
  int elements_in_register() const { return register_bytes() / element_bytes(); }
  // So many neighbours in a row of a tile belong to one lane.
  int run() const { return is_accumulator ? 2 : elements_in_register(); }
  int registers() const { return rows * columns / warp_size / elements_in_register(); }

  // Of the first element that lane 0 has in this register.
  int row_of(int number) const { return tile_of(number) % (rows / 8) * 8; }
  int column_of(int number) const {
    return tile_of(number) / (rows / 8) * 4 * run() + number * elements_in_register() % run();
  }
  // The reverse, where a register has a lane's whole run.
  int register_at(int row, int column) const { return column / (4 * run()) * (rows / 8) + row / 8; }

 private:
  int tile_of(int number) const { return number * elements_in_register() / run(); }
};

// D = A * B + C, where A has m rows and k columns, and B has n columns.
struct MatrixShape {
  int m, n, k;
};
MatrixShape take_shape(Decoder& decoder);
std::optional<Element> take_element(Decoder& decoder);

// All 32 lanes must come here together. Like __syncwarp, this orders their accesses.
void emit_whole_warp(Decoder& decoder);

}  // namespace emulator
