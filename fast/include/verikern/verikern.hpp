// The whole C++ interface.
#pragma once

#include "verikern/assignment.hpp"
#include "verikern/bottleneck.hpp"
#include "verikern/certificate.hpp"
#include "verikern/cluster_comparison.hpp"
#include "verikern/core.hpp"
#include "verikern/decision.hpp"
#include "verikern/hdbscan.hpp"
#include "verikern/lcd.hpp"
#include "verikern/linear_system.hpp"
#include "verikern/random.hpp"
#include "verikern/stability.hpp"
#include "verikern/sums.hpp"
#include "verikern/symmetry.hpp"
