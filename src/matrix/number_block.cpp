#include "matrix/number_block.hpp"

#include <algorithm>

#include "common/format.hpp"
#include "common/strings.hpp"
#include "common/text.hpp"
#include "matrix/fortran_format.hpp"
#include "matrix/numbers.hpp"

namespace toy {
namespace {

// Punched cards kept columns 73 to 80 for a label.
bool is_card_label(std::string_view line, std::string_view left_over) {
  return line.size() <= 80 && line.size() - trimmed(left_over).size() >= 72;
}

// Like take_word(), but "1.0D 00" is one number, and "1.5E+120-2.5E+130" is two.
std::string_view take_number(std::string_view& text) {
  const char* const end = text.data() + text.size();
  std::string_view word = take_word(text);
  if (!word.empty() && std::string_view("EeDd").find(word.back()) != word.npos) {
    take_word(text);
    word = std::string_view(word.data(), text.data() - word.data());
  }
  const std::size_t exponent = word.find_first_of("EeDd+-", 1);
  const std::size_t digits = word.find_first_of("0123456789", exponent);
  const std::size_t after = word.find_first_not_of("0123456789", digits);
  if (after != word.npos && (word[after] == '-' || word[after] == '+') &&
      word.find('.') < exponent) {
    word = word.substr(0, after);
    text = std::string_view(word.data() + after, end - word.data() - after);
  }
  return word;
}

bool holds_only_numbers(std::string_view text, bool whole) {
  for (std::string_view word = take_number(text); !word.empty(); word = take_number(text)) {
    if (whole ? !parse_integer(word) : !parse_real(word)) return false;
  }
  return true;
}

}  // namespace

NumberBlock::NumberBlock(Lines& lines, const FortranFormat& format, Index count, const char* what,
                         bool whole)
    : lines_(lines), format_(format), count_(count), what_(what), whole_(whole) {}

bool NumberBlock::next() {
  if (done_ == count_) return false;
  const Field& last = format_.later_lines.back();
  return lines_.pass_if(last.offset + last.width, [this](std::string_view line) {
    return accept_regular(line);
  }) || read_any_line();
}

bool NumberBlock::read_any_line() {
  if (!lines_.next()) {
    lines_.refuse(format("the file is cut short: it ends after {} of its {} {}", with_commas(done_),
                         with_commas(count_), what_));
  }
  if (accept_regular(lines_.line())) return true;
  const std::vector<Field>& fields = done_ == 0 ? format_.first_line : format_.later_lines;
  if (layout_ == Layout::blanks || !accept_columns(fields)) {
    const bool readable = read_by_blanks(numbers_, ends_);
    if (!readable || layout_ == Layout::columns) {
      lines_.refuse(
          format("{}cannot read the {} in the format {}, nor as numbers between blanks: {}",
                 lines_.stops_abruptly() ? "the file may be cut short: " : "", what_, format_.text,
                 readable ? "earlier lines keep to the format's columns, and this one does not"
                          : problem_));
    }
    layout_ = Layout::blanks;
  }
  refuse_if_cut(fields);
  done_ += static_cast<Index>(numbers_.size());
  return true;
}

// A line that was pasted twice shifts every later number, and shows only here, as a line too many.
void NumberBlock::refuse_further_lines(Index allowed) {
  const std::vector<Field>& fields = format_.later_lines;
  for (Index further = 1; count_ > 0 && lines_.next(); ++further) {
    const ColumnReading reading = read_by_columns(fields, fields.size());
    const bool fits_format = reading.valid && (reading.left_over.empty() ||
                                               is_card_label(lines_.line(), reading.left_over));
    if (!fits_format && !holds_only_numbers(lines_.line(), whole_)) return;
    if (further > allowed) {
      lines_.refuse(format("there are more {} than the {} declared{}. Is an earlier line doubled?",
                           what_, with_commas(count_),
                           allowed > 0 ? ", or more right-hand sides" : ""));
    }
  }
}

// A block's first lines go the long way, which learns its layout. A regular line then adds nothing
// to what is known.
inline bool NumberBlock::accept_regular(std::string_view line) {
  const std::vector<Field>& fields = format_.later_lines;
  const auto count = static_cast<Index>(fields.size());
  if (layout_ == Layout::blanks || done_ < 2 * count || count > count_ - done_ ||
      !ends_follow_format_)
    return false;
  numbers_.resize(fields.size());
  if (!read_regular_line(line, fields, whole_, layout_ == Layout::columns, numbers_.data()))
    return false;
  done_ += count;
  return true;
}

NumberBlock::ColumnReading NumberBlock::read_by_columns(const std::vector<Field>& fields,
                                                        std::size_t wanted) {
  const std::string_view line = lines_.line();
  ColumnReading reading;
  numbers_.clear();
  ends_.clear();
  std::size_t column = 0;
  for (std::size_t i = 0; i < wanted && fields[i].offset < line.size(); ++i) {
    const Field& field = fields[i];
    const std::string_view text = trimmed(line.substr(field.offset, field.width));
    const auto begin = static_cast<std::size_t>(text.data() - line.data());
    // Columns that the format skips must be blank, or a sign or a digit would be lost.
    if (field.offset > column && !trimmed(line.substr(column, field.offset - column)).empty()) {
      return ColumnReading{};
    }
    if (whole_ || field.integer) {
      const auto number = parse_integer(text);
      if (!number) return ColumnReading{};
      numbers_.push_back(static_cast<double>(*number));
    } else {
      const auto number = parse_real(text, field.decimals, field.scale);
      if (!number) return ColumnReading{};
      numbers_.push_back(number->value);
      reading.needs_format |= number->used_decimals || number->used_scale;
    }
    if (!whole_) reading.lacks_point |= text.find('.') == text.npos;
    column = field.offset + field.width;
    ends_.push_back(begin + text.size());
    reading.touching |= begin > 0 && !is_blank(line[begin - 1]);
    reading.right_aligned &= ends_.back() == column;
  }
  reading.valid = !numbers_.empty();
  reading.left_over = line.substr(std::min(column, line.size()));
  return reading;
}

bool NumberBlock::read_by_blanks(std::vector<double>& numbers, std::vector<std::size_t>& ends) {
  const Field& field = format_.first_line.front();
  const auto parse = [&](std::string_view word) -> std::optional<Real> {
    if (!whole_) return parse_real(word, 0, field.scale);
    const auto number = parse_integer(word);
    return number ? std::optional(Real{static_cast<double>(*number)}) : std::nullopt;
  };
  numbers.clear();
  ends.clear();
  std::string_view rest = lines_.line();
  for (std::string_view word = take_number(rest); !word.empty(); word = take_number(rest)) {
    const auto number = parse(word);
    if (!number || number->used_scale) {
      problem_ = excerpt(word) + (number ? " may or may not be meant to be scaled by the format's P"
                                  : whole_ ? " is not a whole number"
                                           : " is not a number");
      return false;
    }
    numbers.push_back(number->value);
    ends.push_back(lines_.line().size() - rest.size());
  }
  if (static_cast<Index>(numbers.size()) <= count_ - done_) return true;
  problem_ = format("there are more than the {} declared", with_commas(count_));
  return false;
}

bool NumberBlock::accept_columns(const std::vector<Field>& fields) {
  const auto remaining = static_cast<std::size_t>(count_ - done_);
  const std::size_t wanted = std::min(fields.size(), remaining);
  const ColumnReading reading = read_by_columns(fields, wanted);
  if (!reading.valid) return false;
  const bool full = numbers_.size() == wanted;
  // Fields that touch and are not as Fortran writes them need a point each, to be believed.
  const bool unusual = reading.touching && !reading.right_aligned;
  if (unusual && (whole_ || !full || reading.lacks_point)) return false;
  if (!full && layout_ == Layout::undecided && !reading.right_aligned) return false;

  // Old programs left stale text after a block's last field. After a short line, though, only
  // the exact count shows that no number is missing, and no stale value lies beyond the format.
  const std::string_view line = lines_.line();
  const bool has_left_over = !reading.left_over.empty();
  const bool value_added =
      !whole_ && wanted == fields.size() && holds_only_numbers(reading.left_over, false);
  const bool may_be_stale = numbers_.size() == remaining && !saw_short_line_ && !value_added;
  const bool has_label = has_left_over && is_card_label(line, reading.left_over);
  if (has_left_over && !may_be_stale && !has_label) return false;

  // On a line that is too long or too short, a word that spans fields may be one number.
  const bool runs_on = has_left_over && !is_blank(line[ends_.back()]);
  if (layout_ == Layout::undecided && (runs_on || (reading.touching && (!full || has_left_over)))) {
    std::vector<double> numbers;
    std::vector<std::size_t> ends;
    if (read_by_blanks(numbers, ends) && (!full || numbers.size() == wanted)) return false;
  }

  saw_short_line_ |= !full;
  if (reading.touching || reading.needs_format || has_label) layout_ = Layout::columns;
  return true;
}

void NumberBlock::refuse_if_cut(const std::vector<Field>& fields) {
  if (stride_ == 0) stride_ = ends_.front();
  for (std::size_t i = 0; i < ends_.size(); ++i) {
    const std::size_t format_end = i < fields.size() ? fields[i].offset + fields[i].width : 0;
    const std::size_t stride_end = (i + 1) * stride_;
    if (lines_.stops_abruptly() && ends_[i] == lines_.line().size()) {
      // A lone number at the line's start shows no alignment.
      const bool aligned = done_ > 0 || i > 0 || is_blank(lines_.line().front());
      if (aligned && ((ends_follow_format_ && ends_[i] < format_end) ||
                      (ends_follow_stride_ && ends_[i] < stride_end))) {
        lines_.refuse(format(
            "the file is cut short inside the last of its {}. If that number is complete, end the "
            "line with a newline",
            what_));
      }
    }
    ends_follow_format_ &= ends_[i] == format_end;
    ends_follow_stride_ &= ends_[i] == stride_end;
  }
}

}  // namespace toy
