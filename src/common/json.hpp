// A JSON value that knows where it came from, so that a missing key or a wrong type is an
// error with the file and the key. Only libraries/json.cpp compiles nlohmann's library.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/error.hpp"

namespace toy {

struct JsonError : InputError {
  using InputError::InputError;
};

// It never changes, and is cheap to copy.
class Json {
 public:
  using Items = std::vector<Json>;
  using Members = std::vector<std::pair<std::string, Json>>;

  Json(std::nullptr_t = nullptr);
  Json(bool value);
  Json(int value) : Json(std::int64_t{value}) {}
  Json(std::int64_t value);
  Json(double value);
  Json(std::string_view text);
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(const std::string& text) : Json(std::string_view(text)) {}
  template <typename T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}

  static Json object(const Members& members);
  static Json array(const Items& items);
  template <typename List>
  static Json array_of(const List& list) {
    return array(Items(list.begin(), list.end()));
  }

  // `file` names the text in errors. Comments are allowed.
  static Json parse(const std::string& text, const std::string& file);
  static Json read(const std::string& path);
  // For a file that people edit: it also refuses a key that an object has twice.
  static Json parse_strictly(const std::string& text, const std::string& file);

  bool is_null() const;
  bool is_text() const;
  bool is_number() const;
  bool is_integer() const;  // a number that was written without a point
  bool is_array() const;

  Json operator[](const std::string& key) const;
  bool has(const std::string& key) const;

  bool boolean() const;
  int integer() const;
  std::int64_t count() const;  // a whole number of any size
  double number() const;
  std::string text() const;
  std::vector<std::string> texts() const;
  Items items() const;
  Members members() const;
  void read_into(bool& value) const { value = boolean(); }
  void read_into(int& value) const { value = integer(); }
  void read_into(std::int64_t& value) const { value = count(); }
  void read_into(double& value) const { value = number(); }
  void read_into(std::string& value) const { value = text(); }

  // Throws JsonError with this value's place, and then `fault`, as in "must be positive".
  [[noreturn]] void refuse(const std::string& fault) const;

  // Throws JsonError if this object has any other key.
  void allow_only(const std::vector<std::string>& keys) const;

  // A copy with these members set, or with one removed.
  Json with(const Members& changes) const;
  Json without(const std::string& key) const;
  // A copy in which `change` has been applied to every text and every key.
  using TextChange = std::function<std::string(const std::string&)>;
  Json with_texts(const TextChange& change) const;

  // JSON holds only UTF-8, but a file's name may be any bytes. escaped() writes the high bytes of
  // such a text as \xF1, and doubles every backslash, so that unescaped() can restore it.
  bool is_utf8() const;
  Json escaped() const;
  Json unescaped() const;

  // Both replace bytes that are not UTF-8. The second ends with a newline.
  std::string one_line() const;
  std::string indented() const;

  bool operator==(const Json& other) const;

 private:
  using Value = nlohmann::ordered_json;
  Json(std::shared_ptr<const Value> value, std::string file, std::string key);
  Json part(const Value& value, std::string key) const;
  Json replaced_by(Value value) const;
  void require(bool holds, const char* kind) const;

  std::shared_ptr<const Value> value_;
  std::string file_;
  std::string key_;  // such as runs[2].setup
};

// What one_line() and indented() make of a text: U+FFFD for bytes that are not UTF-8.
std::string as_utf8(const std::string& text);

}  // namespace toy
