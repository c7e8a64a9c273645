// Finds files that may be copies, by winnowing (Schleimer, Wilkerson and Aiken, 2003): a file is
// reduced to the hashes of some runs of its tokens, which are its fingerprints. Here no run crosses
// the end of a statement. So neither the order of the statements nor added ones change anything.
#pragma once

#include <utility>

#include "mylab/build/builder.hpp"

namespace toy::mylab {

// The pairs of places in `files`, each pair once. What stands in a `given` text does not count.
std::vector<std::pair<std::size_t, std::size_t>> likely_copies(
    const std::vector<Source>& files, const std::vector<std::string>& given);

// The starter, and the code that the handouts show.
std::vector<std::string> texts_given_with(const std::string& starter);

}  // namespace toy::mylab
