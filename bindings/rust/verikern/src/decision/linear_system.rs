//! Verified solutions of linear systems, and verified determinants.

use verikern_sys as sys;

use crate::{Context, Enclosure, Matrix, Result};

/// The result of [`enclose_log_determinant`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogDeterminant {
    /// The exact sign of the determinant: -1, 0 or 1.
    pub sign: i32,
    /// Encloses the natural logarithm of its magnitude. Both bounds are −∞ if the sign is 0.
    pub logarithm: Enclosure,
}

/// Encloses each entry of the solution of `a x = b`, in row-major order. Each column of `b` is a
/// right-hand side, and a [`Vector`](crate::Vector) is one column. No interval is wider than 10⁻¹⁴
/// of its column's largest entry, except by underflow or overflow.
/// [`Singular`](crate::ErrorKind::Singular) is reported exactly when `a` is singular.
///
/// ```
/// use verikern::{Vector, enclose_solution};
///
/// let x = enclose_solution(&[[2.0, 1.0], [1.0, 3.0]], Vector::from(&[4.0, 7.0]))?;
/// assert!(x[1].lower <= 2.0 && 2.0 <= x[1].upper);
/// # Ok::<(), verikern::Error>(())
/// ```
pub fn enclose_solution<'a>(
    a: impl Into<Matrix<'a>>,
    b: impl Into<Matrix<'a>>,
) -> Result<Vec<Enclosure>> {
    Context::new().enclose_solution(a, b)
}

/// Returns the exact sign of det `a`, and encloses log |det `a`| to a width of at most
/// 10⁻¹⁰ max(1, |log |det `a`||).
///
/// ```
/// assert_eq!(verikern::enclose_log_determinant(&[[0.1, 0.2], [0.2, 0.4]])?.sign, 0);
/// # Ok::<(), verikern::Error>(())
/// ```
pub fn enclose_log_determinant<'a>(a: impl Into<Matrix<'a>>) -> Result<LogDeterminant> {
    Context::new().enclose_log_determinant(a)
}

impl Context<'_> {
    /// Runs [`enclose_solution`] in this context.
    pub fn enclose_solution<'a>(
        &self,
        a: impl Into<Matrix<'a>>,
        b: impl Into<Matrix<'a>>,
    ) -> Result<Vec<Enclosure>> {
        let (a, b) = (a.into().to_c(), b.into().to_c());
        self.call(
            // SAFETY: see the parent module's comment.
            |context, out, error| unsafe {
                sys::verikern_enclose_solution(context, a, b, out, error)
            },
            // SAFETY: as above.
            |out| unsafe { Enclosure::take_arrays(out.lower, out.upper, out.rows * out.cols) },
        )
    }

    /// Runs [`enclose_log_determinant`] in this context.
    pub fn enclose_log_determinant<'a>(&self, a: impl Into<Matrix<'a>>) -> Result<LogDeterminant> {
        let a = a.into().to_c();
        self.call(
            // SAFETY: see the parent module's comment.
            |context, out, error| unsafe {
                sys::verikern_enclose_log_determinant(context, a, out, error)
            },
            |sys::verikern_log_determinant { sign, lower, upper }| LogDeterminant {
                sign,
                logarithm: Enclosure { lower, upper },
            },
        )
    }
}
