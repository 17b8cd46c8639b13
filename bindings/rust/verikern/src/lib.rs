//! Numerical kernels whose answers can be trusted: exact linear assignment, correctly rounded sums,
//! and certified decisions about a matrix.
//!
//! ```
//! use verikern::{AssignmentOptions, exact_sum, inertia, solve_assignment};
//!
//! // Both totals round to the same double, so a solver in floating point sees a tie.
//! let best = solve_assignment(&[[1e15, 0.37], [1e15, 0.36]], &AssignmentOptions::new())?;
//! assert_eq!(best.cols(), [0, 1]);
//!
//! assert_eq!(exact_sum(&[1e100, 5.0, -1e100])?, 5.0);
//! assert_eq!(inertia(&[[1.0, 2.0], [2.0, 4.0]])?.zero, 1);
//! # Ok::<(), verikern::Error>(())
//! ```
//!
//! Inputs are borrowed, as slices, arrays or the strided views [`Vector`] and [`Matrix`], and are
//! taken at their exact binary values. Each function that can take long is also a method of
//! [`Context`], which sets its threads, budget and callbacks.
//!
//! The features `sums`, `assignment` and `decision` select the kernel families. All are default.

#![warn(missing_docs, missing_debug_implementations)]
// Some shared helpers serve only one family.
#![cfg_attr(not(feature = "decision"), allow(dead_code))]

#[cfg(not(target_pointer_width = "64"))]
compile_error!("verikern needs a 64-bit target, where usize has the layout of the C indices");

mod build;
mod context;
mod error;
mod ffi;
mod view;
pub use build::*;
pub use context::Context;
pub use error::{Error, ErrorKind, Result, Witness};
pub use view::{Element, Matrix, Vector};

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

#[cfg(doctest)]
#[doc = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", env!("CARGO_PKG_README")))]
mod manual {}
