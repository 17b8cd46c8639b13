//! Exact sums, and sums with an error bound.
//!
//! In each `unsafe` block the views are valid by construction, and the other pointers are to locals
//! or to accumulators that only the library has changed.

use std::convert::identity;
use std::fmt;

use verikern_sys as sys;

use crate::error::check_status;
use crate::ffi::take_array;
use crate::view::sealed::ElementType;
use crate::{Context, Element, Matrix, Result, Vector};

/// Returns the exact sum, rounded once to nearest. No partial sum overflows. NaN and infinity follow
/// IEEE-754.
///
/// ```
/// assert_eq!(verikern::exact_sum(&[f64::MAX, f64::MAX, -f64::MAX])?, f64::MAX);
/// # Ok::<(), verikern::Error>(())
/// ```
pub fn exact_sum<'a>(x: impl Into<Vector<'a>>) -> Result<f64> {
    Context::new().exact_sum(x)
}

/// Returns the exact sum of the exact products `x[i] * y[i]`, rounded once.
///
/// ```
/// assert_eq!(verikern::exact_dot(&[1e200, 3.0, 1e200], &[1e200, 2.0, -1e200])?, 6.0);
/// # Ok::<(), verikern::Error>(())
/// ```
pub fn exact_dot<'a>(x: impl Into<Vector<'a>>, y: impl Into<Vector<'a>>) -> Result<f64> {
    Context::new().exact_dot(x, y)
}

/// Returns the exact sum of each row, rounded once. For the columns, pass [`Matrix::transposed`].
///
/// ```
/// assert_eq!(verikern::exact_row_sums(&[[i64::MAX, 1 - i64::MAX], [2, 3]])?, [1.0, 5.0]);
/// # Ok::<(), verikern::Error>(())
/// ```
pub fn exact_row_sums<'a, T: Element>(x: impl Into<Matrix<'a, T>>) -> Result<Vec<f64>> {
    Context::new().exact_row_sums(x)
}

/// Bounds the error of a floating-point sum in which no term went through more than `depth`
/// additions. `abs_sum` is the sum of the magnitudes; `unit_roundoff` is 2⁻⁵³ for `f64`.
pub fn summation_floor(abs_sum: f64, depth: u64, unit_roundoff: f64) -> Result<f64> {
    let mut floor = 0.0;
    // SAFETY: see the module's comment.
    check_status(|error| unsafe {
        sys::verikern_summation_floor(abs_sum, depth, unit_roundoff, &raw mut floor, error)
    })?;
    Ok(floor)
}

impl Context<'_> {
    /// Runs [`exact_sum`] in this context.
    pub fn exact_sum<'a>(&self, x: impl Into<Vector<'a>>) -> Result<f64> {
        let x = x.into().to_c();
        self.call(
            // SAFETY: see the module's comment.
            |context, sum, error| unsafe { sys::verikern_exact_sum(context, x, sum, error) },
            identity,
        )
    }

    /// Runs [`exact_dot`] in this context.
    pub fn exact_dot<'a>(&self, x: impl Into<Vector<'a>>, y: impl Into<Vector<'a>>) -> Result<f64> {
        let (x, y) = (x.into().to_c(), y.into().to_c());
        self.call(
            // SAFETY: see the module's comment.
            |context, dot, error| unsafe { sys::verikern_exact_dot(context, x, y, dot, error) },
            identity,
        )
    }

    /// Runs [`exact_row_sums`] in this context.
    pub fn exact_row_sums<'a, T: Element>(&self, x: impl Into<Matrix<'a, T>>) -> Result<Vec<f64>> {
        let Matrix { data, shape: [rows, cols], strides: [row_stride, col_stride], .. } = x.into();
        macro_rules! view {
            ($name:ident) => {
                sys::$name { data: data.cast(), rows, cols, row_stride, col_stride }
            };
        }
        self.call(
            // SAFETY: see the module's comment. Each cast is to `T` itself.
            |context, sums, error| unsafe {
                match T::TYPE {
                    ElementType::Float64 => {
                        sys::verikern_exact_row_sums(context, view!(verikern_matrix), sums, error)
                    }
                    ElementType::Float32 => {
                        let x = view!(verikern_float_matrix);
                        sys::verikern_exact_float_row_sums(context, x, sums, error)
                    }
                    ElementType::Int64 => {
                        let x = view!(verikern_int_matrix);
                        sys::verikern_exact_int_row_sums(context, x, sums, error)
                    }
                }
            },
            // SAFETY: the library allocated one sum for each row.
            |sums| unsafe { take_array(sums, rows) },
        )
    }
}

/// A running exact sum, whose value is independent of the order and the partition of its terms.
/// Adding fails beyond 2⁶⁴ − 1 terms, and then changes nothing.
///
/// ```
/// use verikern::ExactSum;
///
/// let mut total: ExactSum = std::iter::repeat_n(0.1, 10).collect();
/// let mut other = ExactSum::new();
/// other.push(&[1e300, 2.0])?;
/// other.add(-1e300)?;
/// total.merge(&other)?;
/// assert_eq!((total.sum(), total.count()), (3.0, 13));
/// # Ok::<(), verikern::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct ExactSum(sys::verikern_exact_accumulator);

impl ExactSum {
    /// Returns an empty sum.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one term.
    #[inline]
    pub fn add(&mut self, x: f64) -> Result<()> {
        // SAFETY: see the module's comment.
        check_status(|error| unsafe { sys::verikern_exact_accumulator_add(x, &mut self.0, error) })
    }

    /// Adds every entry of `x`, faster than [`add`](Self::add) would.
    pub fn push<'a>(&mut self, x: impl Into<Vector<'a>>) -> Result<()> {
        self.push_with_context(x, &Context::new())
    }

    /// Runs [`push`](Self::push) in `context`.
    pub fn push_with_context<'a>(
        &mut self,
        x: impl Into<Vector<'a>>,
        context: &Context<'_>,
    ) -> Result<()> {
        let x = x.into().to_c();
        context.run(|context| {
            // SAFETY: see the module's comment.
            check_status(|error| unsafe {
                sys::verikern_exact_accumulator_push(context, x, &mut self.0, error)
            })
        })
    }

    /// Adds the terms of `other`.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        // SAFETY: see the module's comment.
        check_status(|error| unsafe {
            sys::verikern_exact_accumulator_merge(&other.0, &mut self.0, error)
        })
    }

    /// Returns [`exact_sum`] of all the terms.
    pub fn sum(&self) -> f64 {
        let mut sum = 0.0;
        // SAFETY: see the module's comment.
        check_status(|error| unsafe {
            sys::verikern_exact_accumulator_sum(&self.0, &raw mut sum, error)
        })
        .expect("only an accumulator that was not zeroed is rejected");
        sum
    }

    /// Returns the number of terms.
    pub fn count(&self) -> u64 {
        self.0.count
    }
}

impl FromIterator<f64> for ExactSum {
    fn from_iter<I: IntoIterator<Item = f64>>(terms: I) -> Self {
        let mut total = Self::new();
        terms.into_iter().try_for_each(|x| total.add(x)).expect("fewer than 2^64 terms");
        total
    }
}

impl fmt::Debug for ExactSum {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sum, count) = (self.sum(), self.count());
        formatter.debug_struct("ExactSum").field("sum", &sum).field("count", &count).finish()
    }
}

/// A floating-point sum with a rigorous bound on its error. Its bits are the same on every
/// processor.
///
/// ```
/// let mut total = verikern::ShadowSum::new();
/// total.push(&[0.1, 0.2, -0.3])?;
/// // The sum is within its rounding error of zero.
/// assert!(total.sum() != 0.0 && total.sum().abs() <= total.rounding_floor());
/// # Ok::<(), verikern::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct ShadowSum(sys::verikern_shadow_sum);

impl ShadowSum {
    /// Returns an empty sum.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one term.
    #[inline]
    pub fn add(&mut self, x: f64) -> Result<()> {
        // SAFETY: see the module's comment.
        check_status(|error| unsafe { sys::verikern_shadow_sum_add(x, &mut self.0, error) })
    }

    /// Adds the entries of `x` pairwise. An integer that `f64` cannot hold is
    /// [`Unsupported`](crate::ErrorKind::Unsupported).
    pub fn push<'a, T: Element>(&mut self, x: impl Into<Vector<'a, T>>) -> Result<()> {
        self.push_with_context(x, &Context::new())
    }

    /// Runs [`push`](Self::push) in `context`.
    pub fn push_with_context<'a, T: Element>(
        &mut self,
        x: impl Into<Vector<'a, T>>,
        context: &Context<'_>,
    ) -> Result<()> {
        let ((data, size, stride), total) = (x.into().to_raw_parts(), &raw mut self.0);
        context.run(|context| {
            // SAFETY: see the module's comment. Each cast is to `T` itself.
            check_status(|error| unsafe {
                match T::TYPE {
                    ElementType::Float64 => {
                        let x = sys::verikern_vector { data: data.cast(), size, stride };
                        sys::verikern_shadow_sum_push(context, x, total, error)
                    }
                    ElementType::Float32 => {
                        let x = sys::verikern_float_vector { data: data.cast(), size, stride };
                        sys::verikern_shadow_sum_push_floats(context, x, total, error)
                    }
                    ElementType::Int64 => {
                        let x = sys::verikern_int_vector { data: data.cast(), size, stride };
                        sys::verikern_shadow_sum_push_ints(context, x, total, error)
                    }
                }
            })
        })
    }

    /// Adds the sum `other`.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        // SAFETY: see the module's comment.
        check_status(|error| unsafe {
            sys::verikern_shadow_sum_merge(&other.0, &mut self.0, error)
        })
    }

    /// Returns the floating-point sum.
    pub fn sum(&self) -> f64 {
        self.0.sum
    }

    /// Returns the sum of the magnitudes, added in the same order.
    pub fn abs_sum(&self) -> f64 {
        self.0.abs_sum
    }

    /// Returns the number of terms.
    pub fn count(&self) -> u64 {
        self.0.count
    }

    /// Returns the maximum number of additions that a term went through.
    pub fn depth(&self) -> u64 {
        self.0.depth
    }

    /// Returns a bound on the difference between [`sum`](Self::sum) and the exact sum. It is never
    /// NaN, and is infinite if [`abs_sum`](Self::abs_sum) is not finite.
    pub fn rounding_floor(&self) -> f64 {
        let mut floor = 0.0;
        // SAFETY: see the module's comment.
        check_status(|error| unsafe {
            sys::verikern_shadow_sum_rounding_floor(&self.0, &raw mut floor, error)
        })
        .expect("only a negative abs_sum is rejected");
        floor
    }
}
