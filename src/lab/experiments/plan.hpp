// What an experiment is to measure. A record keeps its plan, so that it can be replayed.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "lab/workshop.hpp"
#include "report/json.hpp"

namespace toy::lab {

struct Plan {
  std::string experiment;          // sweep, compare...
  std::vector<std::string> words;  // inputs and settings, as typed: "matrix.rua", "MU3=32,64"
  std::string a;                   // compare's two sides
  std::string b;
  std::string boundary = "kernels";
  int device = 0;
  int repeat = 0;  // 0: mytoy decides
  int rounds = 8;  // pairs of runs in a comparison
  std::string question;
  std::string hypothesis;
};

Json to_json(const Plan& plan);
Plan plan_from(const Json& json);

// One configuration: TOY, INPUT, OPERATIONS and any switches.
using Setup = std::map<std::string, std::string>;
// Settings in the order typed, each with its values.
using Axes = std::vector<std::pair<std::string, std::vector<std::string>>>;

// A word is NAME=VALUE,VALUE..., or a .cu file, or an input. Throws InputError.
Axes parse_axes(const std::vector<std::string>& words);
// Adds the axis unless the user gave it.
void suggest(Axes& axes, const std::string& name, const std::vector<std::string>& values);
// Every combination; the last axis changes fastest. TOY is mytoy.cu and OPERATIONS 4 by default.
std::vector<Setup> combinations(Axes axes);
// The same, where only one is allowed.
Setup single_setup(const Axes& axes, const std::string& experiment);

Switches switches_of(const Setup& setup);
// What a student would type to run it.
std::string command_for(const Setup& setup, const Plan& plan);

}  // namespace toy::lab
