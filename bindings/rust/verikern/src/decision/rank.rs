//! The rank of a matrix, and its singular values.

use std::convert::identity;

use verikern_sys as sys;

use crate::ffi::{copy_message, take_array};
use crate::{Context, Enclosure, Matrix, Result, Symmetric, Vector};

/// When a rank decision estimates [`RankDecision::dependencies`].
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub enum DependencyPolicy {
    /// Never.
    #[default]
    Never,
    /// For at most max(2 rows, 256) columns. Beyond that, they take longer than the decision.
    UnlessWide,
    /// Whenever the budget allows.
    Always,
}

/// The options of [`matrix_rank`] and [`gram_rank`].
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct RankOptions<'a> {
    tol: Option<f64>,
    gap: Option<f64>,
    n_rows: usize,
    input_epsilon: f64,
    column_scales: Option<Vector<'a>>,
    find_negligible_columns: bool,
    dependency_policy: DependencyPolicy,
}

impl<'a> RankOptions<'a> {
    /// Returns the defaults: a tolerance that suits `f64` data, and a gap of 1.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the centre of the band that separates the kept singular values from the dropped ones.
    pub fn tol(self, tol: f64) -> Self {
        Self { tol: Some(tol), ..self }
    }

    /// The band is from `tol / (1 + gap)` to `tol * (1 + gap)`.
    pub fn gap(self, gap: f64) -> Self {
        Self { gap: Some(gap), ..self }
    }

    /// Gives [`gram_rank`] the number of rows that were summed, which its default tolerance needs.
    pub fn n_rows(self, n_rows: usize) -> Self {
        Self { n_rows, ..self }
    }

    /// Sets the precision that the data were stored in, such as `f32::EPSILON.into()`. The default
    /// tolerance follows it.
    pub fn input_epsilon(self, input_epsilon: f64) -> Self {
        Self { input_epsilon, ..self }
    }

    /// Divides each column by its scale instead of its norm.
    pub fn column_scales(self, scales: impl Into<Vector<'a>>) -> Self {
        Self { column_scales: Some(scales.into()), ..self }
    }

    /// Fills [`RankDecision::negligible_columns`].
    pub fn find_negligible_columns(self, find_negligible_columns: bool) -> Self {
        Self { find_negligible_columns, ..self }
    }

    /// Sets when [`RankDecision::dependencies`] is filled.
    pub fn dependency_policy(self, dependency_policy: DependencyPolicy) -> Self {
        Self { dependency_policy, ..self }
    }

    pub(super) fn to_c(self, col_count: usize) -> Result<sys::verikern_rank_options> {
        let scales =
            self.column_scales.map(|scales| scales.require_length(col_count, "column_scales"));
        let defaults = sys::verikern_rank_defaults();
        Ok(sys::verikern_rank_options {
            has_tol: self.tol.is_some().into(),
            tol: self.tol.unwrap_or(defaults.tol),
            gap: self.gap.unwrap_or(defaults.gap),
            n_rows: self.n_rows.try_into().unwrap_or(i64::MAX),
            input_epsilon: self.input_epsilon,
            column_scales: scales.transpose()?.map(Vector::to_c).unwrap_or_default(),
            find_negligible_columns: self.find_negligible_columns.into(),
            dependency_policy: match self.dependency_policy {
                DependencyPolicy::Never => sys::VERIKERN_DEPENDENCIES_NEVER,
                DependencyPolicy::UnlessWide => sys::VERIKERN_DEPENDENCIES_UNLESS_WIDE,
                DependencyPolicy::Always => sys::VERIKERN_DEPENDENCIES_ALWAYS,
            },
        })
    }
}

/// A singular value is kept if it is nonzero and at least `tol * (1 + gap)`, and otherwise dropped
/// if it is at most `tol / (1 + gap)`. The rank is certified if none is left between.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RankDecision {
    /// The rank, if it is certified.
    pub rank: Option<usize>,
    /// The number of kept values.
    pub rank_floor: usize,
    /// The number of values that are not dropped.
    pub rank_ceil: usize,
    /// A lower bound on every kept value.
    pub sigma_r: f64,
    /// An upper bound on every dropped value.
    pub sigma_next: f64,
    /// A lower bound on the ratio of the band's lower edge to `sigma_next`.
    pub margin_low: f64,
    /// A lower bound on the ratio of `sigma_r` to the band's upper edge.
    pub margin_high: f64,
    /// The largest value inside the band, estimated if it comes from a matrix.
    pub sigma_in_band: Option<f64>,
    /// The tolerance that was used.
    pub tol: f64,
    /// The gap that was used.
    pub gap: f64,
    /// Ascending indices of columns whose removal leaves `rank_ceil` independent ones.
    pub droppable: Vec<usize>,
    /// For each droppable column, an estimate of the kept columns that it depends on.
    pub dependencies: Option<Vec<Vec<usize>>>,
    /// If requested, the nonzero columns whose norm is below `tol` times the largest.
    pub negligible_columns: Vec<usize>,
    /// The cause, if the budget ran out. `rank_floor` and `rank_ceil` are then only bounds on those
    /// counts, and `droppable` is empty.
    pub unfinished: Option<String>,
}

impl RankDecision {
    /// # Safety
    /// The library must have written `raw`, and nothing else may own its arrays.
    unsafe fn from_c(raw: sys::verikern_rank) -> Self {
        // SAFETY: guaranteed by the caller. Indices are never negative, so they are `usize` too.
        let take = |indices: *mut i64, count| unsafe { take_array(indices.cast::<usize>(), count) };
        let starts = take(raw.dependency_starts, raw.droppable_count + 1);
        let columns = take(raw.dependency_columns, starts.last().copied().unwrap_or(0));
        let dependencies = starts.windows(2).map(|ends| columns[ends[0]..ends[1]].to_vec());
        Self {
            rank: (raw.certified != 0).then_some(raw.rank_floor),
            rank_floor: raw.rank_floor,
            rank_ceil: raw.rank_ceil,
            sigma_r: raw.sigma_r,
            sigma_next: raw.sigma_next,
            margin_low: raw.margin_low,
            margin_high: raw.margin_high,
            sigma_in_band: Some(raw.sigma_in_band).filter(|sigma| !sigma.is_nan()),
            tol: raw.tol,
            gap: raw.gap,
            droppable: take(raw.droppable, raw.droppable_count),
            dependencies: (!starts.is_empty()).then(|| dependencies.collect()),
            negligible_columns: take(raw.negligible_columns, raw.negligible_count),
            unfinished: Some(copy_message(&raw.unfinished.message)).filter(|text| !text.is_empty()),
        }
    }
}

/// The result of [`equilibrate_gram`].
#[derive(Clone, Debug, PartialEq)]
pub struct Equilibrated {
    /// The entries `g[i][j] / (s[i] * s[j])`, in row-major order.
    pub c: Vec<f64>,
    /// The scale of each row and column.
    pub s: Vec<f64>,
}

/// Decides the rank from the true singular values of `x`, with its nonzero columns scaled to unit
/// length.
///
/// ```
/// use verikern::{RankOptions, matrix_rank};
///
/// // The third column is the sum of the others, up to rounding.
/// let x = [[0.1, 0.2, 0.3], [0.5, 0.1, 0.6], [0.7, 0.1, 0.8], [0.2, 0.7, 0.9]];
/// let decision = matrix_rank(&x, &RankOptions::new())?;
/// assert_eq!((decision.rank, decision.droppable), (Some(2), vec![2]));
/// assert_eq!(verikern::exact_rank(&x)?, 3);
/// # Ok::<(), verikern::Error>(())
/// ```
pub fn matrix_rank<'a>(
    x: impl Into<Matrix<'a>>,
    options: &RankOptions<'_>,
) -> Result<RankDecision> {
    Context::new().matrix_rank(x, options)
}

/// Decides the rank from the true eigenvalues of the equilibrated Gram matrix `g`. The options need
/// `tol` or `n_rows`.
pub fn gram_rank<'a>(
    g: impl Into<Symmetric<'a>>,
    options: &RankOptions<'_>,
) -> Result<RankDecision> {
    Context::new().gram_rank(g, options)
}

/// Decides the rank from the magnitudes of the given singular values, in any order.
pub fn certified_rank<'a>(
    singular_values: impl Into<Vector<'a>>,
    tol: f64,
    gap: f64,
) -> Result<RankDecision> {
    Context::new().certified_rank(singular_values, tol, gap)
}

/// Returns the rank over the real numbers.
pub fn exact_rank<'a>(x: impl Into<Matrix<'a>>) -> Result<usize> {
    Context::new().exact_rank(x)
}

/// Encloses each singular value of `x`, without scaling, in descending order.
pub fn singular_value_bounds<'a>(x: impl Into<Matrix<'a>>) -> Result<Vec<Enclosure>> {
    Context::new().singular_value_bounds(x)
}

/// Scales `g` to a unit diagonal. With `exact`, each scale is the power of two that puts the
/// diagonal entry in [1, 4), and no entry is rounded.
pub fn equilibrate_gram<'a>(g: impl Into<Symmetric<'a>>, exact: bool) -> Result<Equilibrated> {
    Context::new().equilibrate_gram(g, exact)
}

impl Context<'_> {
    /// Runs [`matrix_rank`] in this context.
    pub fn matrix_rank<'a>(
        &self,
        x: impl Into<Matrix<'a>>,
        options: &RankOptions<'_>,
    ) -> Result<RankDecision> {
        let x = x.into().to_c();
        let options = options.to_c(x.cols)?;
        self.call(
            // SAFETY: see the parent module's comment.
            |context, out, error| unsafe {
                sys::verikern_matrix_rank(context, x, &options, out, error)
            },
            // SAFETY: as above.
            |out| unsafe { RankDecision::from_c(out) },
        )
    }

    /// Runs [`gram_rank`] in this context.
    pub fn gram_rank<'a>(
        &self,
        g: impl Into<Symmetric<'a>>,
        options: &RankOptions<'_>,
    ) -> Result<RankDecision> {
        let g = g.into().validate(self, "g")?;
        let options = options.to_c(g.cols)?;
        self.call(
            // SAFETY: see the parent module's comment.
            |context, out, error| unsafe {
                sys::verikern_gram_rank(context, g, &options, out, error)
            },
            // SAFETY: as above.
            |out| unsafe { RankDecision::from_c(out) },
        )
    }

    /// Runs [`certified_rank`] in this context.
    pub fn certified_rank<'a>(
        &self,
        singular_values: impl Into<Vector<'a>>,
        tol: f64,
        gap: f64,
    ) -> Result<RankDecision> {
        let values = singular_values.into().to_c();
        self.call(
            // SAFETY: see the parent module's comment.
            |context, out, error| unsafe {
                sys::verikern_certified_rank(context, values, tol, gap, out, error)
            },
            // SAFETY: as above.
            |out| unsafe { RankDecision::from_c(out) },
        )
    }

    /// Runs [`exact_rank`] in this context.
    pub fn exact_rank<'a>(&self, x: impl Into<Matrix<'a>>) -> Result<usize> {
        let x = x.into().to_c();
        self.call(
            // SAFETY: see the parent module's comment.
            |context, out, error| unsafe { sys::verikern_exact_rank(context, x, out, error) },
            identity,
        )
    }

    /// Runs [`singular_value_bounds`] in this context.
    pub fn singular_value_bounds<'a>(&self, x: impl Into<Matrix<'a>>) -> Result<Vec<Enclosure>> {
        let x = x.into().to_c();
        self.call(
            // SAFETY: see the parent module's comment.
            |context, out, error| unsafe {
                sys::verikern_singular_value_bounds(context, x, out, error)
            },
            // SAFETY: as above.
            |out| unsafe { Enclosure::take_arrays(out.lower, out.upper, out.size) },
        )
    }

    /// Runs [`equilibrate_gram`] in this context.
    pub fn equilibrate_gram<'a>(
        &self,
        g: impl Into<Symmetric<'a>>,
        exact: bool,
    ) -> Result<Equilibrated> {
        let g = g.into().validate(self, "g")?;
        self.call(
            // SAFETY: see the parent module's comment.
            |context, out, error| unsafe {
                sys::verikern_equilibrate_gram(context, g, exact.into(), out, error)
            },
            // SAFETY: as above.
            |out| unsafe {
                Equilibrated {
                    c: take_array(out.c, out.size * out.size),
                    s: take_array(out.s, out.size),
                }
            },
        )
    }
}
