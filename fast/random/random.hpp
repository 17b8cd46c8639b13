// The facade of the random family: the only header of it that another family may include.
#pragma once

#include "random/affine_map.hpp"
#include "random/covariance.hpp"
#include "random/generator.hpp"
