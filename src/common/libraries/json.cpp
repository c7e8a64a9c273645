#include "common/json.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "common/files.hpp"
#include "common/strings.hpp"

namespace toy {
namespace {

using Value = nlohmann::ordered_json;

std::string dump(const Value& value, int indent) {
  return value.dump(indent, ' ', false, Value::error_handler_t::replace);
}

bool holds_only_utf8(const Value& value) {
  try {
    value.dump();
    return true;
  } catch (const Value::type_error&) {
    return false;
  }
}

std::string escape(const std::string& text) {
  const bool keeps_high_bytes = holds_only_utf8(text);
  std::string result;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < 0x80 || keeps_high_bytes) {
      result.append(letter == '\\' ? 2 : 1, letter);
    } else {
      std::array<char, 5> code{};
      std::snprintf(code.data(), code.size(), "\\x%02X", byte);
      result += code.data();
    }
  }
  return result;
}

std::string unescape(const std::string& text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.compare(at, 2, "\\x") == 0) {
      result += static_cast<char>(std::strtol(text.substr(at + 2, 2).c_str(), nullptr, 16));
      at += 3;
    } else {
      result += text[at];
      at += text.compare(at, 2, "\\\\") == 0;
    }
  }
  return result;
}

Value with_each_text(const Value& value, const Json::TextChange& change) {
  if (value.is_string()) return change(value.get_ref<const std::string&>());
  if (!value.is_structured()) return value;
  Value result(value.type());
  for (auto part = value.begin(); part != value.end(); ++part) {
    (value.is_array() ? result[result.size()] : result[change(part.key())]) =
        with_each_text(*part, change);
  }
  return result;
}

std::shared_ptr<const Value> held(Value value) { return std::make_shared<Value>(std::move(value)); }

std::string key_below(const std::string& parent, const std::string& key) {
  return parent.empty() ? key : parent + "." + key;
}

}  // namespace

Json::Json(std::nullptr_t) : value_(held(nullptr)) {}
Json::Json(bool value) : value_(held(value)) {}
Json::Json(std::int64_t value) : value_(held(value)) {}
Json::Json(double value) : value_(held(value)) {}
Json::Json(std::string_view text) : value_(held(std::string(text))) {}
Json::Json(std::shared_ptr<const Value> value, std::string file, std::string key)
    : value_(std::move(value)), file_(std::move(file)), key_(std::move(key)) {}

Json Json::part(const Value& value, std::string key) const {
  return {std::shared_ptr<const Value>(value_, &value), file_, std::move(key)};
}

Json Json::replaced_by(Value value) const { return {held(std::move(value)), file_, key_}; }

Json Json::object(const Members& members) {
  return Json().replaced_by(Value::value_t::object).with(members);
}

Json Json::array(const Items& items) {
  Value array(Value::value_t::array);
  for (const Json& item : items) array.push_back(*item.value_);
  return Json().replaced_by(std::move(array));
}

Json Json::parse(const std::string& text, const std::string& file) {
  try {
    return {held(Value::parse(text, nullptr, true, true)), file, ""};
  } catch (const Value::exception& error) {
    const std::string message = error.what();  // "[json.exception.parse_error.101] parse error..."
    throw JsonError(file + " is not JSON, or is damaged:" + message.substr(message.find(']') + 1));
  }
}

Json Json::parse_strictly(const std::string& text, const std::string& file) {
  Json json = parse(text, file);
  struct Level {
    std::set<std::string> keys;
    std::string path;
  };
  std::vector<Level> open(1);
  const auto watch = [&](int /*depth*/, Value::parse_event_t event, const Value& value) {
    if (event == Value::parse_event_t::object_start) open.emplace_back();
    if (event == Value::parse_event_t::object_end) open.pop_back();
    if (event != Value::parse_event_t::key) return true;
    const auto& key = value.get_ref<const std::string&>();
    open.back().path = key_below(open[open.size() - 2].path, key);
    if (!open.back().keys.insert(key).second)
      json.part(*json.value_, open.back().path).refuse("is given twice");
    return true;
  };
  return json.replaced_by(Value::parse(text, watch, true, true));
}

Json Json::read(const std::string& path) { return parse(read_text(path), path); }

bool Json::is_null() const { return value_->is_null(); }
bool Json::is_text() const { return value_->is_string(); }
bool Json::is_number() const { return value_->is_number(); }
bool Json::is_integer() const { return value_->is_number_integer(); }
bool Json::is_array() const { return value_->is_array(); }

void Json::refuse(const std::string& fault) const {
  throw JsonError(file_ + (key_.empty() ? "" : ": the key \"" + key_ + '"') + ' ' + fault);
}

void Json::allow_only(const std::vector<std::string>& keys) const {
  for (const auto& [key, value] : members()) {
    if (std::find(keys.begin(), keys.end(), key) == keys.end())
      value.refuse("is unknown. The keys here are " + join(keys, ", "));
  }
}

void Json::require(bool holds, const char* kind) const {
  if (!holds) refuse(std::string("must hold ") + kind);
}

bool Json::has(const std::string& key) const {
  require(value_->is_object(), "an object");
  return value_->find(key) != value_->end();
}

Json Json::operator[](const std::string& key) const {
  if (!has(key)) part(*value_, key_below(key_, key)).refuse("is missing");
  return part(*value_->find(key), key_below(key_, key));
}

bool Json::boolean() const {
  require(value_->is_boolean(), "true or false");
  return value_->get<bool>();
}

double Json::number() const {
  require(is_number(), "a number");
  return value_->get<double>();
}

std::int64_t Json::count() const {
  require(is_number() && number() == std::floor(number()) && std::abs(number()) < 0x1p63,
          "a whole number");
  return value_->get<std::int64_t>();
}

int Json::integer() const {
  require(std::abs(count()) <= std::numeric_limits<int>::max(), "a smaller number");
  return static_cast<int>(count());
}

std::string Json::text() const {
  require(is_text(), "a text");
  return value_->get_ref<const std::string&>();
}

std::vector<std::string> Json::texts() const {
  std::vector<std::string> texts;
  for (const Json& item : items()) texts.push_back(item.text());
  return texts;
}

Json::Items Json::items() const {
  require(is_array(), "a list");
  Items items;
  for (const Value& item : *value_)
    items.push_back(part(item, key_ + '[' + std::to_string(items.size()) + ']'));
  return items;
}

Json::Members Json::members() const {
  require(value_->is_object(), "an object");
  Members members;
  for (auto member = value_->begin(); member != value_->end(); ++member)
    members.emplace_back(member.key(), part(*member, key_below(key_, member.key())));
  return members;
}

Json Json::with(const Members& changes) const {
  Value changed = *value_;
  // Growing would copy every member that is there already.
  changed.get_ref<Value::object_t&>().reserve(changed.size() + changes.size());
  for (const auto& [key, value] : changes) changed[key] = *value.value_;
  return replaced_by(std::move(changed));
}

Json Json::without(const std::string& key) const {
  Value changed = *value_;
  changed.erase(key);
  return replaced_by(std::move(changed));
}

Json Json::with_texts(const TextChange& change) const {
  return replaced_by(with_each_text(*value_, change));
}

bool Json::is_utf8() const { return holds_only_utf8(*value_); }
Json Json::escaped() const { return with_texts(escape); }
Json Json::unescaped() const { return with_texts(unescape); }

std::string Json::one_line() const { return dump(*value_, -1); }
std::string Json::indented() const { return dump(*value_, 1) + "\n"; }

bool Json::operator==(const Json& other) const { return *value_ == *other.value_; }

std::string as_utf8(const std::string& text) { return Json::parse(dump(text, -1), "").text(); }

}  // namespace toy
