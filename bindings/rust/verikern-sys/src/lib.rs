//! The C interface of verikern, for the families that the features select. The `verikern` crate is
//! the safe interface over it.
//!
//! Each item has the name that it has in `verikern/c/*.h`, where its contract is stated. Unless it
//! says otherwise, `Default` gives the all-zero value, which selects the C interface's defaults.

#![no_std]
#![allow(non_camel_case_types)]

mod base;
pub use base::*;

#[cfg(feature = "sums")]
mod sums;
#[cfg(feature = "sums")]
pub use sums::*;

#[cfg(feature = "assignment")]
mod assignment;
#[cfg(feature = "assignment")]
pub use assignment::*;

#[cfg(feature = "decision")]
mod decision;
#[cfg(feature = "decision")]
pub use decision::*;
