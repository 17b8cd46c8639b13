// Checks on the observable behaviour of a call besides its result: tiers, budgets and progress.
#pragma once

#include <cstdint>
#include <vector>

#include "oracle/harness/trial.hpp"

namespace verikern::oracle {

// In each of these, `job` takes a Context and returns a Result.

/// The job must succeed, and record all of `required_tiers` and none of `forbidden_tiers`.
template <class Job>
void require_tiers(std::string_view description, std::initializer_list<const char*> required_tiers,
                   std::initializer_list<const char*> forbidden_tiers, Job job) {
  Trial trial;
  require_success(job(trial.make_context()));
  for (const char* tier : required_tiers) {
    require(trial.get_tiers().contains(tier), "{} did not record the tier {}", description, tier);
  }
  for (const char* tier : forbidden_tiers) {
    require(!trial.get_tiers().contains(tier), "{} recorded the tier {}", description, tier);
  }
}

/// Returns the smallest integer value of `limit`, up to 2^24, with which the job succeeds.
template <class Job>
double find_min_budget(double Context::* limit, Job job) {
  std::uint32_t insufficient = 0, sufficient = 1 << 24;
  for (Context context; sufficient - insufficient > 1;) {
    const std::uint32_t middle = (insufficient + sufficient) / 2;
    context.*limit = middle;
    (job(context).ok() ? sufficient : insufficient) = middle;
  }
  return sufficient;
}

/// Progress must never increase by more than 0.25, and must reach 1 with the last report only.
template <class Job>
void require_smooth_progress(std::string_view description, Job job) {
  std::vector<double> fractions = {0};
  const auto record_fraction = [](void* user, double fraction) {
    static_cast<std::vector<double>*>(user)->push_back(fraction);
    return 0;
  };
  require_success(job(Context{.progress = record_fraction, .user = &fractions}));
  for (std::size_t i = 1; i < fractions.size(); ++i) {
    require(fractions[i - 1] < 1 && fractions[i] - fractions[i - 1] <= 0.25,
            "the progress of {} goes from {} to {}", description, fractions[i - 1], fractions[i]);
  }
  require(fractions.back() == 1, "the progress of {} ends at {}", description, fractions.back());
}

}  // namespace verikern::oracle
