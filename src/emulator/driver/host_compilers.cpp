// Stands in for g++, gcc and their like. A file that includes one of CUDA's headers gets the
// checks, and a link gets the CPU back end's runtime. All else is left to the real compiler.
#include "compilation.hpp"
#include "toolkit.hpp"

namespace emulator::driver {
namespace {

// A command, taken apart.
struct HostCommand {
  Words all;                         // without -o
  std::vector<std::size_t> sources;  // their places in `all`
  Words options;                     // for a compile
  Words rule_options;                // -MD and its like
  std::string output;
  bool has_inputs = false;
  bool links = true;
  bool makes_objects = true;
};

bool takes_next_word(const std::string& option) {
  return is_among(option, {"-o",          "-x",
                           "-I",          "-L",
                           "-D",          "-U",
                           "-l",          "-u",
                           "-z",          "-T",
                           "-MF",         "-MT",
                           "-MQ",         "-include",
                           "-imacros",    "-isystem",
                           "-iquote",     "-idirafter",
                           "-isysroot",   "-target",
                           "--param",     "-mllvm",
                           "-Xlinker",    "-Xclang",
                           "-Xassembler", "-Xpreprocessor"});
}

HostCommand take_apart(const Words& words) {
  HostCommand command;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const Words own =
        takes_next_word(word) && i + 1 < words.size() ? Words{word, words[++i]} : Words{word};
    if (starts_with(word, "-o")) {
      command.output = own.size() == 2 ? own[1] : word.substr(2);
      continue;
    }
    if (is_host_source(word)) command.sources.push_back(command.all.size());
    command.all += own;
    command.has_inputs |= word[0] != '-';
    command.links &= word != "-c";
    command.makes_objects &=
        !is_among(word, {"-E", "-S", "-M", "-MM", "-r", "-###", "-fsyntax-only"}) &&
        !starts_with(word, "-x");
    const bool is_for_linker = starts_with(word, "-l") || starts_with(word, "-L") ||
                               starts_with(word, "-Wl,") ||
                               is_among(word, {"-Xlinker", "-z", "-u"});
    if (starts_with(word, "-M")) {
      command.rule_options += own;
    } else if ((word[0] == '-' || word[0] == '@') && word != "-c" && !is_for_linker) {
      command.options += own;
    }
  }
  return command;
}

// The compiler names a rule and its file after the output, which here is only a draft.
Words rule_options_for(const HostCommand& command, const std::string& object) {
  Words options = command.rule_options;
  if (options.empty() || command.links) return {};
  if (!is_among("-MF", options)) options += {"-MF", fs::path(object).replace_extension("d")};
  if (!is_among("-MT", options) && !is_among("-MQ", options)) options += {"-MQ", object};
  return options;
}

}  // namespace

void act_as_host_compiler(const Toolkit& toolkit, const std::string& name, const Words& arguments) {
  const Words compiler = toolkit.compiler_named(name);
  HostCommand command = take_apart(arguments);
  if (!command.has_inputs) become(compiler + arguments);
  if (!command.makes_objects) become(compiler + arguments + toolkit.toolkit_headers());

  const WorkFolder work;
  bool has_sources_left = false;
  for (const std::size_t place : command.sources) {
    const std::string source = command.all[place];
    const std::string object = command.links             ? work / std::to_string(place) + ".o"
                               : !command.output.empty() ? command.output
                                                         : fs::path(source).stem().string() + ".o";
    const Words plain = compiler + command.options;
    Compilation job{source, object, source,
                    plain + toolkit.toolkit_headers() + rule_options_for(command, object),
                    plain + toolkit.checks_for(compiler, command.options)};
    job.cuda_12_header = toolkit.cuda_12_header();
    const bool is_c = fs::path(source).extension() == ".c" && !holds(name, "++");
    toolkit.with_headers([&] {
      if (compile_host_code(job, is_c, true)) command.all[place] = command.links ? object : "";
    });
    has_sources_left |= command.all[place] == source;
  }

  Words rest = compiler + (command.output.empty() ? Words() : Words{"-o", command.output});
  for (const std::string& word : command.all) {
    if (!word.empty()) rest.push_back(word);
  }
  if (has_sources_left) rest += toolkit.toolkit_headers();
  if (command.links) return toolkit.link(rest);
  if (has_sources_left || command.sources.empty()) execute_openly(rest);
}

}  // namespace emulator::driver
