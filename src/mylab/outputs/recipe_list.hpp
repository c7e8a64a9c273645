// The CSV file of mylab recipes, and the list of names that it is made from.
#pragma once

#include "matrix/recipe.hpp"
#include "mylab/course_sites/roster.hpp"

namespace toy::mylab {

struct PersonalRecipe {
  Enrolled owner;
  Recipe recipe;
  Arithmetic arithmetic;
};

// A gradebook's export, or a name on each line.
std::vector<Enrolled> read_names(const std::string& path);

std::vector<PersonalRecipe> read_recipe_list(const std::string& path);
void write_recipe_list(const std::string& path, const std::vector<PersonalRecipe>& recipes);

}  // namespace toy::mylab
