/* The whole C interface. verikern/c/core.h states the rules that every function follows. */
#ifndef VERIKERN_VERIKERN_H
#define VERIKERN_VERIKERN_H

#include "verikern/c/assignment.h"
#include "verikern/c/bottleneck.h"
#include "verikern/c/build_info.h"
#include "verikern/c/certificate.h"
#include "verikern/c/cluster_comparison.h"
#include "verikern/c/core.h"
#include "verikern/c/decision.h"
#include "verikern/c/hdbscan.h"
#include "verikern/c/lcd.h"
#include "verikern/c/linear_system.h"
#include "verikern/c/random.h"
#include "verikern/c/stability.h"
#include "verikern/c/sums.h"
#include "verikern/c/symmetry.h"

#endif
