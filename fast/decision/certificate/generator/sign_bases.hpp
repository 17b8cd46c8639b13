// Untrusted, like all of this directory: the checker verifies each certificate.
#pragma once

#include "core/call.hpp"
#include "decision/certificate/integer_matrix.hpp"

namespace verikern::fast::decision::certificate::generator {

/// Their widths are the inertia of the form.
struct CandidateBases {
  IntegerMatrix positive, kernel, negative;
};

enum class Scope { kernel, all };

/// `form` is symmetric. With Scope::kernel, the other two bases stay empty.
CandidateBases find_sign_bases(Call& call, IntegerMatrix form, Scope scope = Scope::all);

}  // namespace verikern::fast::decision::certificate::generator
