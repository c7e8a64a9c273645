// The part of the CUDA runtime that this lab uses, on a CPU. docs/cpu-backend.md says what it does.
#pragma once

#define MYTOY_EMULATOR 1

#include "emulator/api.hpp"
#include "emulator/language.hpp"
#include "emulator/launch.hpp"
