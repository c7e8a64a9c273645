#include "fault_log.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "words.hpp"

namespace emulator {
namespace {

constexpr std::size_t most_printed = 10;
constexpr int most_with_one_title = 3;
constexpr std::size_t most_known = 200;
constexpr int exit_after_fault = 3;  // as for any CUDA error

std::string indented_and_wrapped(std::string_view text) {
  constexpr std::size_t width = 86;
  std::string lines;
  while (!text.empty()) {
    const std::size_t length =
        std::min(text.size() <= width ? text.size() : text.rfind(' ', width), text.size());
    lines.append("  ").append(text.substr(0, length)) += '\n';
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return lines;
}

}  // namespace

// One line can have several places in the code.
bool FaultLog::Entry::is_same_as(const Entry& other) const {
  const std::vector<Place>& first = fault.places;
  const std::vector<Place>& second = other.fault.places;
  if (key.topic != other.key.topic) return false;
  if (key.second == nullptr || other.key.second == nullptr) return first[0].line == second[0].line;
  return std::is_permutation(first.begin(), first.begin() + 2, second.begin(),
                             [](const Place& x, const Place& y) { return x.line == y.line; });
}

std::string FaultLog::Entry::text(bool with_count) const {
  const auto own = std::find_if(fault.places.begin(), fault.places.end(),
                                [](const Place& place) { return place.line.file != nullptr; });
  std::string text = (own == fault.places.end() ? "" : own->line.name() + ": ") +
                     (is_warning ? "warning: " : "") + fault.title + '\n';
  for (const Place& place : fault.places) {
    text += "  " + (place.line.file == nullptr ? "" : place.line.name() + ": ") + place.note + '\n';
    if (place.line.file != nullptr)
      text.append("      ").append(place.line.text().substr(0, 160)) += '\n';
  }
  const std::string alike = with_count && count > 1 ? with_commas(count) + " times in all; " : "";
  return text + indented_and_wrapped(fault.cure) + "  (" + alike + "docs/faults.md#" +
         std::string(key.topic) + ")\n";
}

// Counts one more if it is known.
bool FaultLog::is_new(const FaultKey& key) {
  has_doubts_ = true;
  if (is_only_for_doubts_) return false;
  const auto found = known_.find(key);
  if (found != known_.end()) ++found->second->count;
  return found == known_.end() && known_.size() < most_known;
}

bool FaultLog::has_cause_elsewhere(const Fault& fault) const {
  return std::any_of(known_.begin(), known_.end(), [&](const auto& other) {
    const std::vector<Place>& places = other.second->fault.places;
    return other.first.topic == fault.gives_way_to &&
           std::any_of(places.begin(), places.end(),
                       [&](const Place& place) { return place.line == fault.places[0].line; });
  });
}

void FaultLog::publish(const std::string& text) {
  if (is_holding_) {
    held_ += text;
  } else {
    print_note(text);
  }
  leave_outcome("fault");
}

void FaultLog::adopt(const FaultLog& other) {
  const auto has_topic = [&](const auto& known) {
    return known.first.topic == other.waiting_.front().key.topic;
  };
  if (other.waiting_.empty() || std::any_of(known_.begin(), known_.end(), has_topic)) return;
  for (const Entry& entry : other.waiting_) note(entry.key, [&] { return entry.fault; });
}

void FaultLog::print(bool with_counts) {
  while (!waiting_.empty()) {
    auto chosen = waiting_.begin();
    for (auto other = chosen; other != waiting_.end(); ++other) {
      if (other->key.rank > chosen->key.rank && chosen->is_same_as(*other)) chosen = other;
    }
    Entry& entry = *chosen;
    std::list<Entry>& shown = entry.is_warning ? warned_ : printed_;
    const auto same = [&](const Entry& other) { return entry.is_same_as(other); };
    const auto has_title = [&](const Entry& other) {
      return other.fault.title == entry.fault.title;
    };
    const bool repeats =
        std::count_if(shown.begin(), shown.end(), has_title) >= most_with_one_title ||
        std::any_of(shown.begin(), shown.end(), same) || has_cause_elsewhere(entry.fault);
    for (auto other = waiting_.begin(); other != waiting_.end();) {
      const auto next = std::next(other);
      if (other != chosen && same(*other)) {
        entry.count += other->count;
        left_out_.splice(left_out_.end(), waiting_, other);
      }
      other = next;
    }
    if (!repeats && shown.size() < most_printed)
      entry.is_warning ? print_note(entry.text(with_counts)) : publish(entry.text(with_counts));
    if (!repeats && shown.size() == most_printed && !entry.is_warning)
      publish("There are more faults, which are not shown. Fix the first fault first.\n");
    std::list<Entry>& done = repeats ? left_out_ : shown;
    done.splice(done.end(), waiting_, chosen);
  }
}

std::string FaultLog::take_held() {
  held_shown_ = 0;
  return std::exchange(held_, {});
}

void FaultLog::show_held() { print_note(held_.substr(std::exchange(held_shown_, held_.size()))); }

void FaultLog::print_even_if_held() {
  print();
  show_held();
  take_held();
}

void FaultLog::end_program() {
  print_even_if_held();
  leave_outcome("ended");
  _exit(exit_after_fault);
}

void leave_outcome(const char* name) {
  const char* folder = std::getenv("MYTOY_OUTCOMES");
  if (folder == nullptr) return;
  if (std::FILE* file = std::fopen((std::string(folder) + '/' + name).c_str(), "w"))
    std::fclose(file);
}

void print_note(const std::string& text) {
  std::fflush(stdout);
  std::fputs(text.c_str(), stderr);
}

}  // namespace emulator
