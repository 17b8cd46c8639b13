//! The results. Each keeps the C struct, whose arrays live as long as its `Storage`.

use std::ffi::c_void;
use std::fmt;
use std::sync::Arc;

use verikern_sys as sys;

use crate::ffi::{make_index_slice, make_slice};
use crate::{ExactNumber, Witness};

/// Owns the arrays of a C result, which never change.
pub(super) struct Storage(*mut c_void);

impl Storage {
    /// # Safety
    /// `storage` must be null, or be the field of a C result that nothing else owns.
    pub unsafe fn new(storage: *mut c_void) -> Self {
        Self(storage)
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        // SAFETY: guaranteed by the caller of `new`.
        unsafe { sys::verikern_assignment_free(self.0) }
    }
}

// SAFETY: the arrays never change, and any thread may release them.
unsafe impl Send for Storage {}
// SAFETY: as for `Send`.
unsafe impl Sync for Storage {}

/// # Safety
/// The arrays of `witness` must be valid.
pub(super) unsafe fn copy_witness(witness: &sys::verikern_assignment_witness) -> Witness {
    // SAFETY: guaranteed by the caller.
    unsafe {
        Witness {
            rows: make_index_slice(witness.rows, witness.row_count).to_vec(),
            cols: make_index_slice(witness.cols, witness.col_count).to_vec(),
        }
    }
}

/// An optimum and its certificate. Clones, and the items of one list, share their memory.
///
/// When minimising, `row_dual[i] + col_dual[j] <= cost[i][j]`, with equality on the pairs.
#[derive(Clone)]
pub struct Assignment {
    raw: sys::verikern_assignment,
    _storage: Arc<Storage>,
}

// SAFETY: `raw` points only into the storage.
unsafe impl Send for Assignment {}
// SAFETY: as for `Send`.
unsafe impl Sync for Assignment {}

impl Assignment {
    /// # Safety
    /// The library must have written `raw`, and nothing else may own it.
    #[inline]
    pub(super) unsafe fn from_c(raw: sys::verikern_assignment) -> Self {
        // SAFETY: guaranteed by the caller.
        Self { raw, _storage: Arc::new(unsafe { Storage::new(raw.storage) }) }
    }

    /// # Safety
    /// As for `from_c`.
    pub(super) unsafe fn from_c_list(list: sys::verikern_assignment_list) -> Vec<Self> {
        // SAFETY: guaranteed by the caller.
        let (storage, items) =
            unsafe { (Arc::new(Storage::new(list.storage)), make_slice(list.items, list.size)) };
        items.iter().map(|&raw| Self { raw, _storage: storage.clone() }).collect()
    }

    pub(super) fn as_c(&self) -> &sys::verikern_assignment {
        &self.raw
    }

    /// Returns the matched rows, ascending.
    #[inline]
    pub fn rows(&self) -> &[usize] {
        // SAFETY: the array is in the storage.
        unsafe { make_index_slice(self.raw.rows, self.raw.pairs) }
    }

    /// Returns the column of each of [`rows`](Self::rows).
    #[inline]
    pub fn cols(&self) -> &[usize] {
        // SAFETY: the array is in the storage.
        unsafe { make_index_slice(self.raw.cols, self.raw.pairs) }
    }

    /// Returns the pairs `(row, col)`, by ascending row.
    pub fn pairs(&self) -> impl ExactSizeIterator<Item = (usize, usize)> {
        self.rows().iter().copied().zip(self.cols().iter().copied())
    }

    /// Returns the column of each row of the costs, or `None` for an unmatched row.
    pub fn col_of_row(&self) -> Vec<Option<usize>> {
        let mut cols = vec![None; self.raw.row_count];
        self.pairs().for_each(|(row, col)| cols[row] = Some(col));
        cols
    }

    /// Returns the rows that are in no pair, ascending.
    pub fn unmatched_rows(&self) -> Vec<usize> {
        list_unmatched(self.rows(), self.raw.row_count)
    }

    /// Returns the columns that are in no pair, ascending.
    pub fn unmatched_cols(&self) -> Vec<usize> {
        list_unmatched(self.cols(), self.raw.col_count)
    }

    /// Returns the total, unmatched costs included, rounded once. It is NaN with `pairs_only`.
    pub fn total(&self) -> f64 {
        self.exact_total().map_or(f64::NAN, ExactNumber::to_f64)
    }

    /// Returns the exact total, or `None` with `pairs_only`.
    pub fn exact_total(&self) -> Option<ExactNumber<'_>> {
        // SAFETY: the array is in the storage.
        unsafe { ExactNumber::list_numbers(&self.raw.total) }.next()
    }

    /// Returns the dual of each row, or none with `pairs_only`.
    pub fn row_duals(&self) -> impl ExactSizeIterator<Item = ExactNumber<'_>> {
        // SAFETY: the array is in the storage.
        unsafe { ExactNumber::list_numbers(&self.raw.row_duals) }
    }

    /// Returns the dual of each column, or none with `pairs_only`.
    pub fn col_duals(&self) -> impl ExactSizeIterator<Item = ExactNumber<'_>> {
        // SAFETY: the array is in the storage.
        unsafe { ExactNumber::list_numbers(&self.raw.col_duals) }
    }

    /// With `max_cardinality`, the duals are those of an unmatched cost of 2 to this power on the
    /// shorter side. The total excludes that cost.
    pub fn penalty_exponent(&self) -> i32 {
        self.raw.penalty_exponent
    }

    /// The duals of a result of [`best_assignments`](crate::best_assignments) prove it the best in
    /// which this many leading members of the shorter side keep their partners, and the next has no
    /// partner in [`barred`](Self::barred).
    pub fn fixed(&self) -> usize {
        self.raw.fixed
    }

    /// See [`fixed`](Self::fixed). `None` stands for staying unmatched.
    pub fn barred(&self) -> impl ExactSizeIterator<Item = Option<usize>> {
        // SAFETY: the array is in the storage.
        let partners = unsafe { make_slice(self.raw.barred, self.raw.barred_count) };
        partners.iter().map(|&partner| partner.try_into().ok())
    }
}

fn list_unmatched(matched: &[usize], count: usize) -> Vec<usize> {
    let mut is_matched = vec![false; count];
    matched.iter().for_each(|&index| is_matched[index] = true);
    (0..count).filter(|&index| !is_matched[index]).collect()
}

impl fmt::Debug for Assignment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Assignment")
            .field("rows", &self.rows())
            .field("cols", &self.cols())
            .field("total", &self.total())
            .finish_non_exhaustive()
    }
}

/// An optimum of the bottleneck problem, and its certificate.
#[derive(Clone)]
pub struct BottleneckAssignment {
    assignment: Assignment,
    bottleneck: sys::verikern_exact_array,
    witness: sys::verikern_assignment_witness,
}

// SAFETY: the arrays are in the assignment's storage.
unsafe impl Send for BottleneckAssignment {}
// SAFETY: as for `Send`.
unsafe impl Sync for BottleneckAssignment {}

impl BottleneckAssignment {
    /// # Safety
    /// As for `Assignment::from_c`.
    pub(super) unsafe fn from_c(raw: sys::verikern_bottleneck_assignment) -> Self {
        // SAFETY: guaranteed by the caller.
        let assignment = unsafe { Assignment::from_c(raw.assignment) };
        Self { assignment, bottleneck: raw.bottleneck, witness: raw.witness }
    }

    pub(super) fn to_c(&self) -> sys::verikern_bottleneck_assignment {
        let (bottleneck, witness) = (self.bottleneck, self.witness);
        sys::verikern_bottleneck_assignment { assignment: self.assignment.raw, bottleneck, witness }
    }

    /// Returns the pairs, whose duals prove them optimal among the costs within the bottleneck.
    pub fn assignment(&self) -> &Assignment {
        &self.assignment
    }

    /// Returns the largest cost of a pair (the smallest when maximising), or `None` without pairs.
    pub fn bottleneck(&self) -> Option<ExactNumber<'_>> {
        // SAFETY: the array is in the assignment's storage.
        unsafe { ExactNumber::list_numbers(&self.bottleneck) }.next()
    }

    /// Returns the proof that the costs that are better than the bottleneck allow no assignment.
    pub fn witness(&self) -> Witness {
        // SAFETY: the arrays are in the assignment's storage.
        unsafe { copy_witness(&self.witness) }
    }
}

impl fmt::Debug for BottleneckAssignment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("BottleneckAssignment")
            .field("assignment", &self.assignment)
            .field("bottleneck", &self.bottleneck().map(ExactNumber::to_f64))
            .finish_non_exhaustive()
    }
}

/// The result of [`check_assignment`](crate::check_assignment).
#[derive(Clone)]
pub struct AssignmentVerdict {
    raw: sys::verikern_assignment_verdict,
    _storage: Arc<Storage>,
}

// SAFETY: `raw` points only into the storage, or to constants.
unsafe impl Send for AssignmentVerdict {}
// SAFETY: as for `Send`.
unsafe impl Sync for AssignmentVerdict {}

impl AssignmentVerdict {
    /// # Safety
    /// As for `Assignment::from_c`.
    pub(super) unsafe fn from_c(raw: sys::verikern_assignment_verdict) -> Self {
        // SAFETY: guaranteed by the caller.
        Self { raw, _storage: Arc::new(unsafe { Storage::new(raw.storage) }) }
    }

    /// Returns whether the pairs are an exact optimum.
    pub fn is_optimal(&self) -> bool {
        self.raw.optimal != 0
    }

    /// Returns false if a pair is forbidden, or if there are too few for `max_cardinality`.
    pub fn is_feasible(&self) -> bool {
        self.raw.feasible != 0
    }

    /// Returns how much worse than the optimum the pairs are, if they are feasible.
    pub fn excess(&self) -> Option<ExactNumber<'_>> {
        // SAFETY: the array is in the storage, or is a constant.
        unsafe { ExactNumber::list_numbers(&self.raw.excess) }.next()
    }
}

impl fmt::Debug for AssignmentVerdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("AssignmentVerdict")
            .field("is_optimal", &self.is_optimal())
            .field("excess", &self.excess().map(ExactNumber::to_f64))
            .finish_non_exhaustive()
    }
}
