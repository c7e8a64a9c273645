// Tutorials include this header out of habit.
#pragma once

#include "cuda_runtime.h"
