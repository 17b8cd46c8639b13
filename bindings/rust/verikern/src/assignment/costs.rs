use std::marker::PhantomData;

use verikern_sys as sys;

use crate::view::sealed::ElementType;
use crate::{Element, Error, Matrix, Result, Vector};

/// Borrowed costs, dense or sparse. +∞ forbids a pair (−∞ when maximising). A [`Matrix`] of any
/// [`Element`] converts into dense costs, as does a reference to an array or a slice of rows.
#[derive(Clone, Copy, Debug)]
pub struct Costs<'a> {
    pub(super) raw: sys::verikern_costs,
    borrow: PhantomData<&'a ()>,
}

// SAFETY: the costs are shared borrows of numbers.
unsafe impl Send for Costs<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for Costs<'_> {}

impl<'a> Costs<'a> {
    /// Views a matrix in compressed sparse row form. Row i has the entries from `row_starts[i]` up
    /// to `row_starts[i + 1]`, in any order. An absent entry is forbidden; a stored zero is a cost.
    ///
    /// This checks the lengths. The solver checks the indices.
    ///
    /// ```
    /// use verikern::{AssignmentOptions, Costs, solve_assignment};
    ///
    /// let cost = Costs::from_csr([2, 1000], &[0, 2, 3], &[7, 999, 7], &[1.0, 5.0, 2.0])?;
    /// assert_eq!(solve_assignment(cost, &AssignmentOptions::new())?.cols(), [999, 7]);
    /// # Ok::<(), verikern::Error>(())
    /// ```
    pub fn from_csr<T: Element>(
        [rows, cols]: [usize; 2],
        row_starts: &'a [usize],
        columns: &'a [usize],
        values: &'a [T],
    ) -> Result<Self> {
        if row_starts.len().checked_sub(1) != Some(rows) {
            return Err(Error::invalid_argument(format!(
                "row_starts has {} values, but needs one more than the {rows} rows",
                row_starts.len()
            )));
        }
        let columns = Vector::from_indices(columns).require_length(values.len(), "columns")?;
        let raw = sys::verikern_costs {
            data: values.as_ptr().cast(),
            r#type: get_type_code::<T>(),
            rows,
            cols,
            row_starts: Vector::from_indices(row_starts).to_c_integers().data,
            columns: columns.to_c_integers().data,
            entries: values.len(),
            ..Default::default()
        };
        Ok(Self { raw, borrow: PhantomData })
    }

    /// Returns `[rows, cols]`.
    pub fn shape(&self) -> [usize; 2] {
        [self.raw.rows, self.raw.cols]
    }
}

fn get_type_code<T: Element>() -> i32 {
    match T::TYPE {
        ElementType::Float64 => sys::VERIKERN_FLOAT64,
        ElementType::Float32 => sys::VERIKERN_FLOAT32,
        ElementType::Int64 => sys::VERIKERN_INT64,
    }
}

impl<'a, T: Element> From<Matrix<'a, T>> for Costs<'a> {
    fn from(matrix: Matrix<'a, T>) -> Self {
        let Matrix { data, shape: [rows, cols], strides: [row_stride, col_stride], .. } = matrix;
        let raw = sys::verikern_costs {
            data: data.cast(),
            r#type: get_type_code::<T>(),
            rows,
            cols,
            row_stride,
            col_stride,
            ..Default::default()
        };
        Self { raw, borrow: PhantomData }
    }
}

impl<'a, T: Element, const COLS: usize> From<&'a [[T; COLS]]> for Costs<'a> {
    fn from(rows: &'a [[T; COLS]]) -> Self {
        Matrix::from(rows).into()
    }
}

impl<'a, T: Element, const ROWS: usize, const COLS: usize> From<&'a [[T; COLS]; ROWS]>
    for Costs<'a>
{
    fn from(rows: &'a [[T; COLS]; ROWS]) -> Self {
        Matrix::from(rows).into()
    }
}
