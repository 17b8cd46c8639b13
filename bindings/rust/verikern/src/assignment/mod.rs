//! Exact linear assignment.
//!
//! In each C call the costs and the options are valid by construction and borrowed for the call, a
//! certificate is one that the library wrote, and the other pointers are to locals.

mod costs;
mod exact_number;
mod options;
mod result;

pub use costs::Costs;
pub use exact_number::ExactNumber;
pub use options::{AssignmentOptions, NanPolicy, Ties};
pub use result::{Assignment, AssignmentVerdict, BottleneckAssignment};

use verikern_sys as sys;

use crate::error::check_status;
use crate::{Context, Error, Result, Vector};
use result::{Storage, copy_witness};

/// Returns the exact optimum. By default it matches the whole shorter side at the least total.
///
/// ```
/// use verikern::{AssignmentOptions, solve_assignment};
///
/// let cost = [[4, 1, 3], [2, 0, 5], [3, 2, 2]];
/// let best = solve_assignment(&cost, &AssignmentOptions::new())?;
/// assert_eq!((best.cols(), best.total()), (&[1, 0, 2][..], 5.0));
/// # Ok::<(), verikern::Error>(())
/// ```
///
/// If the forbidden pairs leave no assignment, the error has a [witness](Error::witness).
pub fn solve_assignment<'a>(
    cost: impl Into<Costs<'a>>,
    options: &AssignmentOptions<'_>,
) -> Result<Assignment> {
    Context::new().solve_assignment(cost, options)
}

/// Solves each problem with its own options, on the context's threads. An error names the first
/// problem that failed.
///
/// ```
/// use verikern::{AssignmentOptions, Context};
///
/// let frames = [[[1.0, 9.0], [9.0, 1.0]], [[9.0, 2.0], [2.0, 9.0]]];
/// let options = AssignmentOptions::new();
/// let problems = frames.iter().map(|cost| (cost, options));
/// let results = Context::new().threads(2).solve_assignments(problems)?;
/// assert_eq!([results[0].total(), results[1].total()], [2.0, 4.0]);
/// # Ok::<(), verikern::Error>(())
/// ```
pub fn solve_assignments<'a, C: Into<Costs<'a>>>(
    problems: impl IntoIterator<Item = (C, AssignmentOptions<'a>)>,
) -> Result<Vec<Assignment>> {
    Context::new().solve_assignments(problems)
}

/// Returns the `k` best distinct assignments, best first, or all of them if there are fewer. The
/// options cannot have `max_cardinality` or capacities.
///
/// ```
/// use verikern::{AssignmentOptions, best_assignments};
///
/// let cost = [[4, 1, 3], [2, 0, 5], [3, 2, 2]];
/// let ranking = best_assignments(&cost, 10, &AssignmentOptions::new().max_total(6.0))?;
/// assert!(ranking.iter().map(|assignment| assignment.total()).eq([5.0, 6.0, 6.0]));
/// # Ok::<(), verikern::Error>(())
/// ```
pub fn best_assignments<'a>(
    cost: impl Into<Costs<'a>>,
    k: usize,
    options: &AssignmentOptions<'_>,
) -> Result<Vec<Assignment>> {
    Context::new().best_assignments(cost, k, options)
}

/// Returns the assignment with the least largest cost, and among those the least total. The options
/// cannot have unmatched costs or `max_cardinality`.
///
/// ```
/// use verikern::{AssignmentOptions, solve_bottleneck_assignment};
///
/// let best = solve_bottleneck_assignment(&[[0, 6], [6, 9]], &AssignmentOptions::new())?;
/// assert_eq!(best.assignment().cols(), [1, 0]);
/// assert_eq!(best.bottleneck().map(|cost| cost.to_f64()), Some(6.0));
/// # Ok::<(), verikern::Error>(())
/// ```
pub fn solve_bottleneck_assignment<'a>(
    cost: impl Into<Costs<'a>>,
    options: &AssignmentOptions<'_>,
) -> Result<BottleneckAssignment> {
    Context::new().solve_bottleneck_assignment(cost, options)
}

/// Decides exactly how far the pairs `(rows[k], cols[k])`, in any order, are from optimal.
///
/// ```
/// use verikern::{AssignmentOptions, check_assignment};
///
/// let cost = [[1e15, 0.5], [1e15, 0.25]];
/// let verdict = check_assignment(&cost, &[0, 1], &[1, 0], &AssignmentOptions::new())?;
/// assert!(!verdict.is_optimal());
/// assert_eq!(verdict.excess().map(|excess| excess.to_f64()), Some(0.25));
/// # Ok::<(), verikern::Error>(())
/// ```
pub fn check_assignment<'a>(
    cost: impl Into<Costs<'a>>,
    rows: &[usize],
    cols: &[usize],
    options: &AssignmentOptions<'_>,
) -> Result<AssignmentVerdict> {
    Context::new().check_assignment(cost, rows, cols, options)
}

/// Checks, in one pass over the costs and with no code of the solver, that the duals of
/// `certificate` prove it optimal. Otherwise the error names the violation.
pub fn verify_assignment<'a>(
    cost: impl Into<Costs<'a>>,
    certificate: &Assignment,
    options: &AssignmentOptions<'_>,
) -> Result<()> {
    Context::new().verify_assignment(cost, certificate, options)
}

/// As [`verify_assignment`], for the assignment, the bottleneck and the witness.
pub fn verify_bottleneck_assignment<'a>(
    cost: impl Into<Costs<'a>>,
    certificate: &BottleneckAssignment,
    options: &AssignmentOptions<'_>,
) -> Result<()> {
    Context::new().verify_bottleneck_assignment(cost, certificate, options)
}

/// The signature of the C functions that solve one problem.
type Solver<Output> = unsafe extern "C" fn(
    *const sys::verikern_context,
    *const sys::verikern_costs,
    *const sys::verikern_assignment_options,
    *mut Output,
    *mut sys::verikern_assignment_witness,
    *mut sys::verikern_error,
) -> sys::verikern_status;

impl Context<'_> {
    /// Runs [`solve_assignment`] in this context.
    pub fn solve_assignment<'a>(
        &self,
        cost: impl Into<Costs<'a>>,
        options: &AssignmentOptions<'_>,
    ) -> Result<Assignment> {
        self.solve(sys::verikern_solve_assignment, cost.into(), options, Assignment::from_c)
    }

    /// Runs [`solve_bottleneck_assignment`] in this context.
    pub fn solve_bottleneck_assignment<'a>(
        &self,
        cost: impl Into<Costs<'a>>,
        options: &AssignmentOptions<'_>,
    ) -> Result<BottleneckAssignment> {
        let solver = sys::verikern_solve_bottleneck_assignment;
        self.solve(solver, cost.into(), options, BottleneckAssignment::from_c)
    }

    #[inline]
    fn solve<Output: Default, T>(
        &self,
        solver: Solver<Output>,
        cost: Costs<'_>,
        options: &AssignmentOptions<'_>,
        take_output: unsafe fn(Output) -> T,
    ) -> Result<T> {
        let options = options.as_c(&cost)?;
        self.run(|context| {
            let mut output = Output::default();
            let mut witness = sys::verikern_assignment_witness::default();
            // SAFETY: see the module's comment.
            let result = check_status(|error| unsafe {
                solver(context, &cost.raw, &options, &raw mut output, &raw mut witness, error)
            });
            match result {
                // SAFETY: the library wrote the output, and nothing else owns it.
                Ok(()) => Ok(unsafe { take_output(output) }),
                // SAFETY: the witness is all zeros, or else as the output above.
                Err(mut error) => unsafe {
                    let _storage = Storage::new(witness.storage);
                    if !witness.storage.is_null() {
                        error.witness = Some(Box::new(copy_witness(&witness)));
                    }
                    Err(error)
                },
            }
        })
    }

    /// Runs [`solve_assignments`] in this context.
    pub fn solve_assignments<'a, C: Into<Costs<'a>>>(
        &self,
        problems: impl IntoIterator<Item = (C, AssignmentOptions<'a>)>,
    ) -> Result<Vec<Assignment>> {
        // The C options point into these.
        let problems: Vec<(Costs<'a>, _)> =
            problems.into_iter().map(|(cost, options)| (cost.into(), options)).collect();
        let costs: Vec<_> = problems.iter().map(|(cost, _)| cost.raw).collect();
        let mut c_options = Vec::with_capacity(problems.len());
        for (index, (cost, options)) in problems.iter().enumerate() {
            let add_index = |error| Error::invalid_argument(format!("problem {index}: {error}"));
            c_options.push(options.as_c(cost).map_err(add_index)?);
        }
        let (count, costs, options) = (costs.len(), costs.as_ptr(), c_options.as_ptr());
        self.call(
            // SAFETY: see the module's comment. Both arrays have `count` elements.
            |context, list, error| unsafe {
                sys::verikern_solve_assignments_with_options(
                    context, costs, count, options, list, error,
                )
            },
            // SAFETY: the library wrote the list, and nothing else owns it.
            |list| unsafe { Assignment::from_c_list(list) },
        )
    }

    /// Runs [`best_assignments`] in this context.
    pub fn best_assignments<'a>(
        &self,
        cost: impl Into<Costs<'a>>,
        k: usize,
        options: &AssignmentOptions<'_>,
    ) -> Result<Vec<Assignment>> {
        let cost = cost.into();
        let options = options.as_c(&cost)?;
        self.call(
            // SAFETY: see the module's comment.
            |context, list, error| unsafe {
                sys::verikern_best_assignments(context, &cost.raw, k, &options, list, error)
            },
            // SAFETY: the library wrote the list, and nothing else owns it.
            |list| unsafe { Assignment::from_c_list(list) },
        )
    }

    /// Runs [`check_assignment`] in this context.
    pub fn check_assignment<'a>(
        &self,
        cost: impl Into<Costs<'a>>,
        rows: &[usize],
        cols: &[usize],
        options: &AssignmentOptions<'_>,
    ) -> Result<AssignmentVerdict> {
        let cost = cost.into();
        let options = options.as_c(&cost)?;
        let [rows, cols] = [rows, cols].map(|list| Vector::from_indices(list).to_c_integers());
        self.call(
            // SAFETY: see the module's comment.
            |context, out, error| unsafe {
                sys::verikern_check_assignment(context, &cost.raw, rows, cols, &options, out, error)
            },
            // SAFETY: the library wrote the verdict, and nothing else owns it.
            |verdict| unsafe { AssignmentVerdict::from_c(verdict) },
        )
    }

    /// Runs [`verify_assignment`] in this context.
    pub fn verify_assignment<'a>(
        &self,
        cost: impl Into<Costs<'a>>,
        certificate: &Assignment,
        options: &AssignmentOptions<'_>,
    ) -> Result<()> {
        let cost = cost.into();
        let options = options.as_c(&cost)?;
        self.run(|context| {
            // SAFETY: see the module's comment.
            check_status(|error| unsafe {
                sys::verikern_verify_assignment(
                    context,
                    &cost.raw,
                    certificate.as_c(),
                    &options,
                    error,
                )
            })
        })
    }

    /// Runs [`verify_bottleneck_assignment`] in this context.
    pub fn verify_bottleneck_assignment<'a>(
        &self,
        cost: impl Into<Costs<'a>>,
        certificate: &BottleneckAssignment,
        options: &AssignmentOptions<'_>,
    ) -> Result<()> {
        let (cost, certificate) = (cost.into(), certificate.to_c());
        let options = options.as_c(&cost)?;
        self.run(|context| {
            // SAFETY: see the module's comment.
            check_status(|error| unsafe {
                sys::verikern_verify_bottleneck_assignment(
                    context,
                    &cost.raw,
                    &certificate,
                    &options,
                    error,
                )
            })
        })
    }
}
