//! Borrowed strided arrays. Every element of a view is in bounds, which makes the C calls sound.

use std::marker::PhantomData;

use verikern_sys as sys;

use crate::{Error, Result};

pub(crate) mod sealed {
    #[derive(Debug)]
    pub enum ElementType {
        Float64,
        Float32,
        Int64,
    }

    pub trait Sealed {
        const TYPE: ElementType;
    }

    impl Sealed for f64 {
        const TYPE: ElementType = ElementType::Float64;
    }
    impl Sealed for f32 {
        const TYPE: ElementType = ElementType::Float32;
    }
    impl Sealed for i64 {
        const TYPE: ElementType = ElementType::Int64;
    }
}

/// A type that the library reads without a converted copy: `f64`, `f32` or `i64`.
pub trait Element: sealed::Sealed + Copy + Sync + 'static {}
impl Element for f64 {}
impl Element for f32 {}
impl Element for i64 {}

/// A borrowed matrix with any strides. A reference to an array or a slice of rows converts into it.
///
/// ```
/// use verikern::{Matrix, exact_row_sums};
///
/// let data = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
/// let matrix = Matrix::from_row_major(&data, [2, 3])?;
/// assert_eq!(exact_row_sums(matrix)?, [6.0, 15.0]);
/// assert_eq!(exact_row_sums(matrix.transposed())?, [5.0, 7.0, 9.0]);
///
/// // The first and last columns, with the rows reversed.
/// let corners = Matrix::with_strides(&data, 3, [2, 2], [-3, 2])?;
/// assert_eq!(exact_row_sums(corners)?, [10.0, 4.0]);
/// # Ok::<(), verikern::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Matrix<'a, T: Element = f64> {
    pub(crate) data: *const T,
    pub(crate) shape: [usize; 2],
    pub(crate) strides: [isize; 2],
    borrow: PhantomData<&'a [T]>,
}

// SAFETY: a view is a shared borrow of elements that are `Sync`.
unsafe impl<T: Element> Send for Matrix<'_, T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Element> Sync for Matrix<'_, T> {}

impl<'a, T: Element> Matrix<'a, T> {
    /// Views `data` as consecutive rows. `shape` is `[rows, cols]`, whose product is `data.len()`.
    pub fn from_row_major(data: &'a [T], shape: [usize; 2]) -> Result<Self> {
        check_length(data.len(), shape)?;
        Self::with_strides(data, 0, shape, [shape[1].cast_signed(), 1])
    }

    /// Views `data` as consecutive columns. `shape` is `[rows, cols]`, whose product is
    /// `data.len()`.
    pub fn from_col_major(data: &'a [T], shape: [usize; 2]) -> Result<Self> {
        check_length(data.len(), shape)?;
        Self::with_strides(data, 0, shape, [1, shape[0].cast_signed()])
    }

    /// Entry (i, j) is `data[offset + i * strides[0] + j * strides[1]]`. A stride may be negative or
    /// zero. Fails if an entry is outside `data`.
    pub fn with_strides(
        data: &'a [T],
        offset: usize,
        shape: [usize; 2],
        strides: [isize; 2],
    ) -> Result<Self> {
        if shape.contains(&0) {
            // SAFETY: there is no entry.
            return Ok(unsafe { Self::from_raw_parts(data.as_ptr(), shape, [0, 0]) });
        }
        // Each product is below 2^127 in magnitude.
        let extents = [0, 1].map(|axis| (shape[axis] - 1) as i128 * strides[axis] as i128);
        let find_extreme = |select: fn(i128, i128) -> i128| {
            let add = |index: i128, extent: &i128| index.saturating_add(select(*extent, 0));
            extents.iter().fold(offset as i128, add)
        };
        let (min_index, max_index) = (find_extreme(i128::min), find_extreme(i128::max));
        if min_index < 0 || max_index >= data.len() as i128 {
            return Err(Error::invalid_argument(format!(
                "the view reads the indices {min_index} to {max_index}, but data has length {}",
                data.len()
            )));
        }
        // SAFETY: every entry is in `data`, and so is `offset`. The pointer is derived from the
        // whole slice, because a negative stride reads the elements before it.
        Ok(unsafe { Self::from_raw_parts(data.as_ptr().add(offset), shape, strides) })
    }

    /// Views memory that is not one slice, such as a strided view of another crate. `data` points
    /// to entry (0, 0), and the strides count elements.
    ///
    /// # Safety
    /// Each entry must be an initialised element of one allocation, and must stay unchanged and
    /// valid for reads during `'a`.
    pub unsafe fn from_raw_parts(data: *const T, shape: [usize; 2], strides: [isize; 2]) -> Self {
        Self { data, shape, strides, borrow: PhantomData }
    }

    /// Returns `[rows, cols]`.
    pub fn shape(&self) -> [usize; 2] {
        self.shape
    }

    /// Returns the transpose, without copying.
    #[must_use]
    pub fn transposed(mut self) -> Self {
        self.shape.reverse();
        self.strides.reverse();
        self
    }
}

fn check_length(length: usize, [rows, cols]: [usize; 2]) -> Result<()> {
    if rows.checked_mul(cols) == Some(length) {
        return Ok(());
    }
    Err(Error::invalid_argument(format!("data has length {length}, not {rows} x {cols}")))
}

impl Matrix<'_> {
    pub(crate) fn to_c(self) -> sys::verikern_matrix {
        let ([rows, cols], [row_stride, col_stride]) = (self.shape, self.strides);
        sys::verikern_matrix { data: self.data, rows, cols, row_stride, col_stride }
    }
}

impl<'a, T: Element, const COLS: usize> From<&'a [[T; COLS]]> for Matrix<'a, T> {
    fn from(rows: &'a [[T; COLS]]) -> Self {
        let (shape, strides) = ([rows.len(), COLS], [COLS.cast_signed(), 1]);
        // SAFETY: the rows are consecutive, and borrowed for `'a`.
        unsafe { Self::from_raw_parts(rows.as_ptr().cast(), shape, strides) }
    }
}

impl<'a, T: Element, const ROWS: usize, const COLS: usize> From<&'a [[T; COLS]; ROWS]>
    for Matrix<'a, T>
{
    fn from(rows: &'a [[T; COLS]; ROWS]) -> Self {
        rows.as_slice().into()
    }
}

/// Gives a matrix of one column.
impl<'a, T: Element> From<Vector<'a, T>> for Matrix<'a, T> {
    fn from(vector: Vector<'a, T>) -> Self {
        vector.0
    }
}

/// A borrowed vector with any stride. A reference to a slice, an array or a `Vec` converts into it.
///
/// ```
/// use verikern::{Vector, exact_dot};
///
/// let x = [1.0, 2.0, 3.0];
/// let reversed = Vector::with_stride(&x, 2, 3, -1)?;
/// assert_eq!(exact_dot(&x, reversed)?, 10.0);
/// # Ok::<(), verikern::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Vector<'a, T: Element = f64>(Matrix<'a, T>);

impl<'a, T: Element> Vector<'a, T> {
    /// Entry i is `data[offset + i * stride]`. The stride may be negative or zero. Fails if an
    /// entry is outside `data`.
    pub fn with_stride(data: &'a [T], offset: usize, len: usize, stride: isize) -> Result<Self> {
        Matrix::with_strides(data, offset, [len, 1], [stride, 1]).map(Self)
    }

    /// Views memory that is not one slice. `data` points to entry 0.
    ///
    /// # Safety
    /// As for [`Matrix::from_raw_parts`].
    pub unsafe fn from_raw_parts(data: *const T, len: usize, stride: isize) -> Self {
        // SAFETY: guaranteed by the caller.
        Self(unsafe { Matrix::from_raw_parts(data, [len, 1], [stride, 1]) })
    }

    /// Returns the number of entries.
    pub fn len(&self) -> usize {
        self.0.shape[0]
    }

    /// Returns whether there is no entry.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(crate) fn to_raw_parts(self) -> (*const T, usize, isize) {
        (self.0.data, self.len(), self.0.strides[0])
    }

    /// C would take an empty vector for an absent option, and one entry for all.
    pub(crate) fn require_length(self, expected: usize, name: &str) -> Result<Self> {
        let length = self.len();
        if length == expected {
            return Ok(self);
        }
        Err(Error::invalid_argument(format!("{name} has {length} values, but needs {expected}")))
    }
}

impl Vector<'_> {
    pub(crate) fn to_c(self) -> sys::verikern_vector {
        let (data, size, stride) = self.to_raw_parts();
        sys::verikern_vector { data, size, stride }
    }
}

impl<'a> Vector<'a, i64> {
    /// An index above `i64::MAX` becomes negative, which the library rejects.
    pub(crate) fn from_indices(indices: &'a [usize]) -> Self {
        // SAFETY: the two types have one layout on a 64-bit target.
        unsafe { Self::from_raw_parts(indices.as_ptr().cast(), indices.len(), 1) }
    }

    pub(crate) fn to_c_integers(self) -> sys::verikern_int_vector {
        let (data, size, stride) = self.to_raw_parts();
        sys::verikern_int_vector { data, size, stride }
    }
}

impl<'a, T: Element, S: AsRef<[T]> + ?Sized> From<&'a S> for Vector<'a, T> {
    fn from(data: &'a S) -> Self {
        let data = data.as_ref();
        // SAFETY: the entries are those of the slice, which is borrowed for `'a`.
        unsafe { Self::from_raw_parts(data.as_ptr(), data.len(), 1) }
    }
}
