//! The properties of the linked library.

use verikern_sys as sys;

use crate::Result;
use crate::error::check_status;
use crate::ffi::borrow_string;

/// How the linked library was built.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct BuildInfo {
    /// The library's version.
    pub version: &'static str,
    /// The compiler's name and version.
    pub compiler: &'static str,
    /// The compiler's flags, in order.
    pub flags: &'static str,
    /// The operating system and the processor architecture.
    pub platform: &'static str,
    /// The versions of Highway and Boost.
    pub dependencies: &'static str,
    /// The kernel families, separated by spaces.
    pub families: &'static str,
}

/// Describes the linked library.
///
/// ```
/// assert_eq!(verikern::build_info().version, env!("CARGO_PKG_VERSION"));
/// ```
pub fn build_info() -> BuildInfo {
    let build = sys::verikern_build_info();
    // SAFETY: the strings are static.
    unsafe {
        BuildInfo {
            version: borrow_string(build.version),
            compiler: borrow_string(build.compiler),
            flags: borrow_string(build.flags),
            platform: borrow_string(build.platform),
            dependencies: borrow_string(build.dependencies),
            families: borrow_string(sys::verikern_build_families()),
        }
    }
}

/// Checks, in microseconds, that the library was compiled to do IEEE-754 arithmetic as written.
pub fn self_test() -> Result<()> {
    // SAFETY: `error` is valid for writes.
    check_status(|error| unsafe { sys::verikern_self_test(error) })
}

/// An instruction set that both the library and this processor have.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct SimdTarget(pub(crate) i64);

impl SimdTarget {
    /// Returns the targets, best first.
    pub fn list_available() -> impl Iterator<Item = Self> {
        let targets = sys::verikern_simd_targets();
        (0..i64::BITS).map(|bit| Self(1 << bit)).filter(move |target| targets & target.0 != 0)
    }

    /// Returns a name such as `"AVX2"`.
    pub fn name(self) -> &'static str {
        // SAFETY: the function returns a static string for any argument.
        unsafe { borrow_string(sys::verikern_simd_target_name(self.0)) }
    }
}
