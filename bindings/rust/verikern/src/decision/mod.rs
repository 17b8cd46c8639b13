//! Certified decisions about a matrix. NaN and infinity are rejected, with their index.
//!
//! In each C call of this module and its children, the views are valid by construction and the other
//! pointers are to locals. Each array of an output is new, and has the length that the header states.

mod certificate;
mod inertia;
mod linear_system;
mod rank;
mod symmetric;

pub use certificate::*;
pub use inertia::*;
pub use linear_system::*;
pub use rank::*;
pub use symmetric::Symmetric;

use verikern_sys as sys;

use crate::ffi::take_array;

/// A closed interval that contains the exact value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Enclosure {
    /// A lower bound.
    pub lower: f64,
    /// An upper bound.
    pub upper: f64,
}

impl Enclosure {
    fn from_c(sys::verikern_enclosure { lower, upper }: sys::verikern_enclosure) -> Self {
        Self { lower, upper }
    }

    /// Pairs two arrays of bounds, and releases them.
    ///
    /// # Safety
    /// As for `take_array`, for each array.
    unsafe fn take_arrays(lower: *mut f64, upper: *mut f64, len: usize) -> Vec<Self> {
        // SAFETY: guaranteed by the caller.
        let (lower, upper) = unsafe { (take_array(lower, len), take_array(upper, len)) };
        lower.into_iter().zip(upper).map(|(lower, upper)| Self { lower, upper }).collect()
    }
}
