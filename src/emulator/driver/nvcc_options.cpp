#include "nvcc_options.hpp"

#include <map>

namespace emulator::driver {
namespace {

struct Known {
  std::string name;
  bool takes_value;
};
using Spellings = std::map<std::string, Known>;

// From lines such as "--include-path <path>,...    (-I)". That of -MF does not show its value.
Spellings spellings_in(const std::string& help) {
  Spellings all;
  for (const std::string& line : split(help, '\n')) {
    const std::size_t brief = line.rfind("(-");
    if (!starts_with(line, "--") || brief == line.npos) continue;
    const Words words = split(line.substr(0, brief), ' ');
    const Known known{words[0].substr(2), words.size() > 1 || words[0] == "--dependency-output"};
    all[words[0]] = all[line.substr(brief + 1, line.find(')', brief) - brief - 1)] = known;
  }
  for (const std::string hidden : {"-Xcudafe", "-Xcicc", "-Xfatbin"}) all[hidden] = {hidden, true};
  return all;
}

// It takes one or two of the words, and moves `at` behind them.
NvccOption take_option(const Words& words, std::size_t& at, const Spellings& spellings) {
  const std::string& word = words[at++];
  if (word.size() < 2 || word[0] != '-') return {"", word, {word}};
  if (const auto whole = spellings.find(word); whole != spellings.end()) {
    if (!whole->second.takes_value) return {whole->second.name, "", {word}};
    if (at == words.size()) throw std::runtime_error("nvcc: " + word + " needs a value");
    const std::string& value = words[at++];
    return {whole->second.name, value, {word, value}};
  }
  const std::size_t equals = word.find('=');
  if (const auto named = spellings.find(word.substr(0, equals)); named != spellings.end())
    return {named->second.name, word.substr(equals + 1), {word}};
  // As in -Iinclude and -O3, and unlike -march=native and -export-dynamic.
  const auto letter = spellings.find(word.substr(0, 2));
  const bool has_number = word.find_first_not_of("0123456789", 2) == word.npos;
  if (letter != spellings.end() && letter->second.takes_value &&
      (has_number || holds("DUILlOox", word.substr(1, 1))))
    return {letter->second.name, word.substr(2), {word}};
  return {"unknown", word, {word}};
}

}  // namespace

std::vector<NvccOption> parse_nvcc_options(const Words& arguments, const std::string& help) {
  const Spellings spellings = spellings_in(help);
  std::vector<NvccOption> options;
  for (std::size_t at = 0; at < arguments.size();) {
    NvccOption option = take_option(arguments, at, spellings);
    if (option.name != "options-file") {
      if (!option.words[0].empty()) options.push_back(std::move(option));
      continue;
    }
    for (const std::string& file : split(option.value, ',')) {
      for (NvccOption& inner : parse_nvcc_options(split_quoted(read_file(file), " \t\r\n"), help))
        options.push_back(std::move(inner));
    }
  }
  return options;
}

}  // namespace emulator::driver
