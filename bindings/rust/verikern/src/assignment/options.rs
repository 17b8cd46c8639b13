use std::slice;

use verikern_sys as sys;

use crate::{Costs, Element, Result, Vector};

/// Which of several equal optima of a plain dense problem is returned.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub enum Ties {
    /// The one that SciPy's algorithm finds in exact arithmetic.
    #[default]
    Scipy,
    /// Any, which can be faster.
    Any,
}

/// What a NaN cost means.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub enum NanPolicy {
    /// The call fails, and names the entry.
    #[default]
    Raise,
    /// The pair is forbidden.
    Forbid,
}

/// An option with a value for each row or for each column.
#[derive(Clone, Copy, Debug, Default)]
enum Values<'a, T: Element> {
    #[default]
    Unset,
    Uniform(T),
    Each(Vector<'a, T>),
}

impl<T: Element> Values<'_, T> {
    /// C reads no entry as `Unset` and one as `Uniform`, so `placeholder` replaces an empty list.
    #[inline]
    fn as_vector<'a>(
        &'a self,
        count: usize,
        placeholder: &'static [T; 1],
        name: &str,
    ) -> Result<Vector<'a, T>> {
        match self {
            Self::Unset => Ok(Vector::from(&placeholder[..0])),
            Self::Uniform(value) => Ok(Vector::from(slice::from_ref(value))),
            Self::Each(values) if values.is_empty() && count == 0 => Ok(placeholder.into()),
            Self::Each(values) => values.require_length(count, name),
        }
    }
}

/// The variant of an assignment problem. The default matches the whole shorter side at the least
/// total.
///
/// ```
/// use verikern::{AssignmentOptions, solve_assignment};
///
/// // A track stays unmatched at a cost of 3.
/// let options = AssignmentOptions::new().unmatched_row_cost(3.0);
/// let best = solve_assignment(&[[1.0, 8.0], [2.0, 7.0]], &options)?;
/// assert_eq!(best.col_of_row(), [Some(0), None]);
/// assert_eq!(best.total(), 4.0);
/// # Ok::<(), verikern::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct AssignmentOptions<'a> {
    maximize: bool,
    max_cardinality: bool,
    pairs_only: bool,
    verify: bool,
    ties: Ties,
    nan_policy: NanPolicy,
    max_total: Option<f64>,
    unmatched_row_costs: Values<'a, f64>,
    unmatched_col_costs: Values<'a, f64>,
    col_capacities: Values<'a, i64>,
}

impl<'a> AssignmentOptions<'a> {
    /// Returns the defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Finds the greatest total instead of the least.
    pub fn maximize(self, maximize: bool) -> Self {
        Self { maximize, ..self }
    }

    /// Matches as many pairs as possible, and then optimises. It excludes the unmatched costs.
    pub fn max_cardinality(self, max_cardinality: bool) -> Self {
        Self { max_cardinality, ..self }
    }

    /// Omits the total and the duals, which is faster.
    pub fn pairs_only(self, pairs_only: bool) -> Self {
        Self { pairs_only, ..self }
    }

    /// Checks each result as [`verify_assignment`](crate::verify_assignment) does, and each witness
    /// of infeasibility.
    pub fn verify(self, verify: bool) -> Self {
        Self { verify, ..self }
    }

    /// Chooses among equal optima.
    pub fn ties(self, ties: Ties) -> Self {
        Self { ties, ..self }
    }

    /// Sets what a NaN cost means.
    pub fn nan_policy(self, nan_policy: NanPolicy) -> Self {
        Self { nan_policy, ..self }
    }

    /// Makes [`best_assignments`](crate::best_assignments) omit each assignment whose exact total
    /// is above `total`, or below it when maximising.
    pub fn max_total(self, total: f64) -> Self {
        Self { max_total: Some(total), ..self }
    }

    /// Lets each row stay unmatched, adding `cost` to the total. A column then may too, at a cost
    /// of 0 unless that is set. Among equal optima the result has the most pairs.
    pub fn unmatched_row_cost(self, cost: f64) -> Self {
        Self { unmatched_row_costs: Values::Uniform(cost), ..self }
    }

    /// Sets an [unmatched cost](Self::unmatched_row_cost) for each row. +∞ (−∞ when maximising)
    /// means that the row must be matched.
    pub fn unmatched_row_costs(self, costs: impl Into<Vector<'a>>) -> Self {
        Self { unmatched_row_costs: Values::Each(costs.into()), ..self }
    }

    /// As [`unmatched_row_cost`](Self::unmatched_row_cost), for the columns.
    pub fn unmatched_col_cost(self, cost: f64) -> Self {
        Self { unmatched_col_costs: Values::Uniform(cost), ..self }
    }

    /// As [`unmatched_row_costs`](Self::unmatched_row_costs), for the columns.
    pub fn unmatched_col_costs(self, costs: impl Into<Vector<'a>>) -> Self {
        Self { unmatched_col_costs: Values::Each(costs.into()), ..self }
    }

    /// Lets each column take up to `capacity` rows. Every row must then be matched, unless the
    /// unmatched costs or `max_cardinality` say otherwise. A column's unmatched cost is charged for
    /// each unused unit of capacity.
    pub fn col_capacity(self, capacity: usize) -> Self {
        Self { col_capacities: Values::Uniform(capacity as i64), ..self }
    }

    /// Sets a [capacity](Self::col_capacity) for each column.
    pub fn col_capacities(self, capacities: &'a [usize]) -> Self {
        Self { col_capacities: Values::Each(Vector::from_indices(capacities)), ..self }
    }

    /// The result points into `self`.
    #[inline]
    pub(super) fn as_c(&self, cost: &Costs<'_>) -> Result<sys::verikern_assignment_options> {
        let [rows, cols] = cost.shape();
        let row_costs = self.unmatched_row_costs.as_vector(rows, &[0.0], "unmatched_row_costs")?;
        let col_costs = self.unmatched_col_costs.as_vector(cols, &[0.0], "unmatched_col_costs")?;
        let capacities = self.col_capacities.as_vector(cols, &[1], "col_capacities")?;
        Ok(sys::verikern_assignment_options {
            maximize: self.maximize.into(),
            ties: match self.ties {
                Ties::Scipy => sys::VERIKERN_TIES_SCIPY,
                Ties::Any => sys::VERIKERN_TIES_ANY,
            },
            unmatched_row_cost: row_costs.to_c(),
            unmatched_col_cost: col_costs.to_c(),
            max_cardinality: self.max_cardinality.into(),
            pairs_only: self.pairs_only.into(),
            verify: self.verify.into(),
            nan_policy: match self.nan_policy {
                NanPolicy::Raise => sys::VERIKERN_NAN_RAISE,
                NanPolicy::Forbid => sys::VERIKERN_NAN_FORBID,
            },
            col_capacities: capacities.to_c_integers(),
            has_max_total: self.max_total.is_some().into(),
            max_total: self.max_total.unwrap_or_default(),
            // `Assignment` derives these fields on demand.
            omit_derived: 1,
        })
    }
}
