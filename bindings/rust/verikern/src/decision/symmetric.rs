use verikern_sys as sys;

use crate::{Context, Error, Matrix, Result};

/// A borrowed symmetric matrix, of which one triangle is read.
///
/// Whatever converts into a [`Matrix`] converts into this. The lower triangle is then read, and the
/// upper one must be all zero or agree with it to single precision.
///
/// ```
/// use verikern::{Symmetric, inertia};
///
/// let a = [[1.0, 5.0], [0.0, 1.0]];
/// assert!(inertia(&a).is_err());
/// assert_eq!(inertia(Symmetric::from_lower(&a))?.negative, 0);
/// assert_eq!(inertia(Symmetric::from_upper(&a))?.negative, 1);
/// # Ok::<(), verikern::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Symmetric<'a> {
    lower: Matrix<'a>,
    needs_check: bool,
}

impl<'a> Symmetric<'a> {
    /// Reads the lower triangle, and ignores the upper one.
    pub fn from_lower(matrix: impl Into<Matrix<'a>>) -> Self {
        Self { lower: matrix.into(), needs_check: false }
    }

    /// Reads the upper triangle, and ignores the lower one.
    pub fn from_upper(matrix: impl Into<Matrix<'a>>) -> Self {
        Self::from_lower(matrix.into().transposed())
    }

    /// Returns the view whose lower triangle C reads. `name` is the argument's name.
    pub(super) fn validate(
        self,
        context: &Context<'_>,
        name: &str,
    ) -> Result<sys::verikern_matrix> {
        let matrix = self.lower.to_c();
        // The function that reads the matrix rejects another shape, under the right name.
        if !self.needs_check || matrix.rows != matrix.cols {
            return Ok(matrix);
        }
        let asymmetry = context.call(
            // SAFETY: see the parent module's comment.
            |context, out, error| unsafe {
                sys::verikern_find_asymmetry(context, matrix, out, error)
            },
            |out| (out.found != 0).then_some((out.row, out.col)),
        )?;
        match asymmetry {
            None => Ok(matrix),
            Some((row, col)) => Err(Error::invalid_argument(format!(
                "{name} is not symmetric: {name}[{row}][{col}] differs from {name}[{col}][{row}]; \
                 use Symmetric::from_lower or from_upper to read one triangle only"
            ))),
        }
    }
}

impl<'a, M: Into<Matrix<'a>>> From<M> for Symmetric<'a> {
    fn from(matrix: M) -> Self {
        Self { lower: matrix.into(), needs_check: true }
    }
}
