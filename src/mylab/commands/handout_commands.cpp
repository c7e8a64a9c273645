#include <memory>

#include "common/strings.hpp"
#include "mylab/archives/archive.hpp"
#include "mylab/commands/commands.hpp"
#include "mylab/handouts/handout.hpp"

namespace toy::mylab {

void add_handout_commands(CommandLine& line) {
  struct Options {
    std::string handout;
    std::vector<std::string> student;
  };
  const auto options = std::make_shared<Options>();
  CommandLine begin = line.command("begin", "Make a handout's answer sheet, and its file to edit",
                                   [options] { begin_handout(find_handout(options->handout)); });
  begin.footer("As in: ./mylab begin 2\nIt never replaces a file.");
  begin.text("HANDOUT", options->handout, "Its number").required();

  CommandLine hand_in = line.command("hand-in", "Pack a handout's answers and code", [options] {
    pack_hand_in(find_handout(options->handout), join(options->student, " "));
  });
  hand_in.footer("As in: ./mylab hand-in 2 aruiz");
  hand_in.text("HANDOUT", options->handout, "Its number").required();
  hand_in.words("NAME", options->student, "Your login, student number or name").required();

  // What make dist and make autograder pack with.
  const auto names = std::make_shared<std::pair<std::string, std::string>>();
  CommandLine packer = line.command("pack", "", [names] { pack(names->first, names->second); });
  packer.text("FOLDER", names->first, "").required();
  packer.text("ARCHIVE", names->second, "").required();
}

}  // namespace toy::mylab
