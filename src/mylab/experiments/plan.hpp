// What an experiment is to measure. A record keeps its plan, so that it can be replayed.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "common/arithmetic.hpp"
#include "emulator/hardware/card.hpp"
#include "mylab/build/builder.hpp"
#include "report/step.hpp"

namespace toy::mylab {

struct Plan {
  std::string experiment;          // sweep, compare...
  std::vector<std::string> words;  // inputs and settings, as typed: "matrix.rua", "MU3=32,64".
                                   // For two programs, they are the programs' arguments
  std::string a;                   // compare's two sides
  std::string b;
  Step boundary = Step::kernels;
  int device = 0;
  int repeat = 0;  // 0: mytoy decides
  int rounds = 8;  // pairs of runs in a comparison
  std::string question;
  std::string hypothesis;
  emulator::Card card = emulator::known_cards()[0];  // for estimates
};

// One configuration.
struct Setup {
  std::string toy = "mytoy.cu";
  std::string input;
  int operations = 4;
  Switches switches;

  // By a setting's name, with the value as it is typed. A switch that is not given is empty.
  std::string get(const std::string& name) const;
  void set(const std::string& name, const std::string& value);
};

// TOY, INPUT, OPERATIONS and the switches.
const std::vector<std::string>& setting_names();

// Settings in the order typed, each with its values.
using Axes = std::vector<std::pair<std::string, std::vector<std::string>>>;

// An experiment holds all of its runs in memory, and in one file.
constexpr Index max_runs = 10'000;
// Throws InputError beyond that.
void check_run_count(double runs);

// A word is NAME=VALUE,VALUE..., or a .cu file, or an input. Throws InputError.
Axes parse_axes(const std::vector<std::string>& words);
// Adds the axis unless the user gave it. Returns its values.
std::vector<std::string>& suggest(Axes& axes, const std::string& name,
                                  const std::vector<std::string>& values);
double count_combinations(const Axes& axes);
// Every combination; the last axis changes fastest.
std::vector<Setup> combinations(const Axes& axes);
// The same, where only one is allowed.
Setup single_setup(const Axes& axes, const std::string& experiment);

// `exercise` is that of the setup's file, and empty for the game.
// Throws InputError if the setup asks for what only the game has.
void check_exercise(const std::string& exercise, const Setup& setup, Step step);
// The program's arguments, for a run without an output file.
std::vector<std::string> arguments_for(const std::string& exercise, const Setup& setup, int device);
// What a student would type to run it.
std::string command_for(const std::string& exercise, const Setup& setup, const Plan& plan);

}  // namespace toy::mylab
