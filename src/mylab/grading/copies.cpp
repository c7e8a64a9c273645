#include "mylab/grading/copies.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "common/random.hpp"
#include "common/strings.hpp"
#include "mylab/build/code_text.hpp"

namespace toy::mylab {
namespace {

using Fingerprints = std::set<std::uint64_t>;
using Words = std::vector<Word>;

constexpr std::size_t words_in_run = 8;
constexpr std::size_t words_in_shortest_statement = 4;
constexpr std::size_t runs_in_window = 2;

// A copy has this share of the shorter file's fingerprints.
constexpr double least_shared = 0.9;
// A short task has few good answers. So a few shared fingerprints tell something only if they are
// rare in the class, and if they are a fair part of the longer file too.
constexpr std::size_t many_fingerprints = 25;
constexpr std::size_t fewest_rare_fingerprints = 4;
constexpr double least_share_of_longer = 0.15;

// The head of an if or of a loop is a statement too, so that braces make no difference.
std::vector<Words> statements_of(const std::string& text) {
  std::vector<Words> statements(1);
  int open_in_head = -1;  // parentheses; -1 outside a head
  for (const Word& word : words_of(text)) {
    const std::string& token = word.text;
    if (token == "const" || token == "constexpr") continue;
    if (token == "if" || token == "for" || token == "while") open_in_head = 0;
    if (open_in_head >= 0 && token == "(") ++open_in_head;
    const bool ends_head = open_in_head > 0 && token == ")" && --open_in_head == 0;
    if (ends_head) open_in_head = -1;
    if (ends_head || token == ";" || token == "{" || token == "}" || token == "else") {
      statements.emplace_back();
    } else {
      statements.back().push_back(word);
    }
  }
  return statements;
}

// Winnowing keeps the least hash in each window of runs.
void add_fingerprints(const std::string& text, std::size_t window, Fingerprints& found) {
  for (const Words& statement : statements_of(text)) {
    if (statement.size() < words_in_shortest_statement) continue;
    const auto length = static_cast<std::ptrdiff_t>(std::min(words_in_run, statement.size()));
    std::vector<std::uint64_t> hashes;
    for (auto first = statement.begin(); statement.end() - first >= length; ++first)
      hashes.push_back(hash_of(with_numbered_names({first, first + length})));
    const auto width = static_cast<std::ptrdiff_t>(std::min(window, hashes.size()));
    for (auto first = hashes.begin(); hashes.end() - first >= width; ++first)
      found.insert(*std::min_element(first, first + width));
  }
}

Fingerprints own_fingerprints(const Source& file, const Fingerprints& given) {
  Fingerprints own;
  add_fingerprints(file.text, runs_in_window, own);
  for (const auto& [path, header] : file.headers) add_fingerprints(header, runs_in_window, own);
  for (const std::uint64_t one : given) own.erase(one);
  return own;
}

bool are_alike(const Fingerprints& a, const Fingerprints& b, const Fingerprints& common) {
  std::size_t shared = 0, rare = 0;
  for (const std::uint64_t one : a) {
    if (b.count(one) == 0) continue;
    ++shared;
    rare += 1 - common.count(one);
  }
  if (shared < least_shared * std::min(a.size(), b.size())) return false;
  return shared >= many_fingerprints ||
         (rare >= fewest_rare_fingerprints &&
          shared >= least_share_of_longer * std::max(a.size(), b.size()));
}

}  // namespace

std::vector<std::pair<std::size_t, std::size_t>> likely_copies(
    const std::vector<Source>& files, const std::vector<std::string>& given) {
  Fingerprints of_given;
  for (const std::string& text : given) add_fingerprints(text, 1, of_given);
  std::vector<Fingerprints> own;
  std::map<std::uint64_t, std::size_t> holders;
  Fingerprints common;
  const std::size_t most_holders = std::max<std::size_t>(8, files.size() / 10);
  for (const Source& file : files) {
    for (const std::uint64_t one : own.emplace_back(own_fingerprints(file, of_given))) {
      if (++holders[one] > most_holders) common.insert(one);
    }
  }
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (std::size_t i = 0; i < own.size(); ++i) {
    for (std::size_t j = i + 1; j < own.size(); ++j) {
      if (are_alike(own[i], own[j], common)) pairs.emplace_back(i, j);
    }
  }
  return pairs;
}

// Code stands between backticks. The prose between two pieces of code matches no file.
std::vector<std::string> texts_given_with(const std::string& starter) {
  std::vector<std::string> texts{starter};
  for (const fs::path& path : fs::directory_iterator(project_root() / "handouts")) {
    if (path.extension() != ".md") continue;
    for (const std::string& piece : split(replaced(read_text(path), "```cpp", "`"), '`'))
      texts.push_back(piece);
  }
  return texts;
}

}  // namespace toy::mylab
