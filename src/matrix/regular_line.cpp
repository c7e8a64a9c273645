#include "matrix/fortran_format.hpp"

#include <cstdint>
#include <cstring>

#include "matrix/numbers.hpp"

namespace toy {
namespace {

// The commonest field, I8, as one word in which the first character is the lowest byte.
bool read_eight_digits(const char* at, double& number) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  std::uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  const std::uint64_t blanks = (~word >> 4 & ones) * 0xFF;  // digits have bit 4 set
  const std::uint64_t digits = word ^ (blanks & ' ' * ones) ^ (~blanks & '0' * ones);
  const bool blanks_lead = (blanks & (blanks + 1)) == 0 && (digits & blanks) == 0;
  const bool under_ten = ((digits | (digits + 6 * ones)) & 0xF0 * ones) == 0;
  const std::uint64_t pairs = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
  const std::uint64_t fours = (pairs * 100 + (pairs >> 16)) & 0x0000FFFF0000FFFF;
  number = static_cast<std::uint32_t>(fours * 10000 + (fours >> 32));
  return blanks_lead && under_ten;
}

bool read_digits(const char* at, const char* end, double& number) {
  if (end - at == 8 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
    return read_eight_digits(at, number);
  while (*at == ' ') ++at;
  if (end - at > 18) return false;
  std::uint64_t sum = 0;
  bool all_digits = true;
  for (; at != end; ++at) {
    const auto digit = static_cast<unsigned char>(*at - '0');
    all_digits &= digit < 10;
    sum = 10 * sum + digit;
  }
  number = static_cast<double>(static_cast<std::int64_t>(sum));
  return all_digits;
}

// Signs are as good as random, and a branch on them would be mispredicted half of the time.
bool read_real(const char* at, const char* end, int scale, double& number) {
  int minuses = 0;
  for (; *at < '.'; ++at) {
    minuses += *at == '-';
    if ((*at == ' ') == (*at == '-')) return false;
  }
  if (end - at < 5 || (at[0] != '.' && at[1] != '.') || (scale != 0 && end[-4] != 'E'))
    return false;
  if (minuses != (at[-1] == '-')) return false;
  const bool is_number = parse_plain_real(at, end, number);
  number *= 1 - 2 * minuses;
  return is_number;
}

}  // namespace

__attribute__((flatten)) bool read_regular_line(std::string_view line,
                                                const std::vector<Field>& fields, bool whole,
                                                bool may_touch, double* numbers) {
  if (line.size() != fields.back().offset + fields.back().width) return false;
  const char* end = line.data();
  for (const Field& field : fields) {
    const char* begin = line.data() + field.offset;
    if (begin != end || (*begin != ' ' && (!may_touch || !whole))) return false;
    end = begin + field.width;
    // A final digit also stops the loops above before they leave the field.
    if (end[-1] < '0' || end[-1] > '9') return false;
    if (!(whole || field.integer ? read_digits(begin, end, *numbers)
                                 : read_real(begin, end, field.scale, *numbers))) {
      return false;
    }
    ++numbers;
  }
  return true;
}

}  // namespace toy
