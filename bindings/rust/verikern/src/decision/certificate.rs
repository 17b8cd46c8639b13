//! Text from which a decision can be verified in integer arithmetic, without trusting the solver.

use std::ptr;

use verikern_sys as sys;

use crate::ffi::{copy_message, take_array};
use crate::{
    Context, Enclosure, Error, Inertia, Matrix, RankDecision, RankOptions, Result, Symmetric,
    Vector,
};

/// An input and the answer that was computed for it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Statement<'a> {
    /// A matrix, its [inertia](crate::inertia_with_tolerance), and the tolerance.
    Inertia(Symmetric<'a>, Inertia, f64),
    /// A matrix and its [exact rank](crate::exact_rank).
    ExactRank(Matrix<'a>, usize),
    /// A matrix, its [rank decision](crate::matrix_rank), and the options that gave it.
    MatrixRank(Matrix<'a>, &'a RankDecision, RankOptions<'a>),
    /// A Gram matrix, its [rank decision](crate::gram_rank), and the options that gave it.
    GramRank(Symmetric<'a>, &'a RankDecision, RankOptions<'a>),
    /// H, g and an enclosure of the [Newton decrement](crate::newton_decrement).
    Decrement(Symmetric<'a>, Vector<'a>, Enclosure),
}

/// The result of [`check_matrix_certificate`].
#[derive(Clone, Debug, Eq, PartialEq)]
#[must_use]
pub struct CertificateVerdict {
    /// Whether the certificate proves its statement about the input.
    pub is_valid: bool,
    /// The statement that was proved, or else the condition that failed.
    pub reason: String,
}

/// Returns a certificate of `statement`. Every true statement has one, and a false one is an error.
///
/// ```
/// use verikern::{Statement, check_matrix_certificate, make_matrix_certificate};
///
/// let x = [[1.0, 2.0], [2.0, 4.0]];
/// let text = make_matrix_certificate(Statement::ExactRank((&x).into(), 1))?;
/// assert!(check_matrix_certificate(&text, &x, None)?.is_valid);
/// assert!(!check_matrix_certificate(&text, &[[1.0, 2.0], [2.0, 5.0]], None)?.is_valid);
/// # Ok::<(), verikern::Error>(())
/// ```
pub fn make_matrix_certificate(statement: Statement<'_>) -> Result<String> {
    Context::new().make_matrix_certificate(statement)
}

/// Verifies a certificate against `x` in exact arithmetic. A symmetric matrix is read from its lower
/// triangle, and `g` is the gradient of a decrement. Malformed text is an error.
pub fn check_matrix_certificate<'a>(
    text: &str,
    x: impl Into<Matrix<'a>>,
    g: Option<Vector<'_>>,
) -> Result<CertificateVerdict> {
    Context::new().check_matrix_certificate(text, x, g)
}

/// Returns the fields that a certificate states. The result points into `decision`.
fn convert_decision(decision: &RankDecision) -> Result<sys::verikern_rank> {
    if let Some(cause) = &decision.unfinished {
        return Err(Error::invalid_argument(format!(
            "an unfinished decision has no certificate: {cause}"
        )));
    }
    Ok(sys::verikern_rank {
        rank_floor: decision.rank_floor,
        rank_ceil: decision.rank_ceil,
        sigma_r: decision.sigma_r,
        sigma_next: decision.sigma_next,
        margin_low: decision.margin_low,
        margin_high: decision.margin_high,
        tol: decision.tol,
        gap: decision.gap,
        droppable: Vector::from_indices(&decision.droppable).to_c_integers().data.cast_mut(),
        droppable_count: decision.droppable.len(),
        ..Default::default()
    })
}

impl Context<'_> {
    /// Runs [`make_matrix_certificate`] in this context.
    pub fn make_matrix_certificate(&self, statement: Statement<'_>) -> Result<String> {
        let take_text = |out: sys::verikern_certificate| {
            // SAFETY: see the parent module's comment.
            copy_message(&unsafe { take_array(out.text, out.size) })
        };
        // Calls a C function with these inputs between the context and the output.
        macro_rules! make {
            ($function:ident, $($input:expr),+) => {
                self.call(
                    // SAFETY: see the parent module's comment. C only reads a decision.
                    |context, out, error| unsafe { sys::$function(context, $($input),+, out, error) },
                    take_text,
                )
            };
        }
        match statement {
            Statement::Inertia(a, Inertia { positive, zero, negative }, tol) => {
                let (a, signs) =
                    (a.validate(self, "a")?, sys::verikern_signs { positive, zero, negative });
                make!(verikern_make_inertia_certificate, a, signs, tol)
            }
            Statement::ExactRank(x, rank) => {
                make!(verikern_make_exact_rank_certificate, x.to_c(), rank)
            }
            Statement::MatrixRank(x, decision, options) => {
                let (x, decision) = (x.to_c(), convert_decision(decision)?);
                let scales = options.to_c(x.cols)?.column_scales;
                make!(verikern_make_matrix_rank_certificate, x, &decision, scales)
            }
            Statement::GramRank(g, decision, options) => {
                let (g, decision) = (g.validate(self, "g")?, convert_decision(decision)?);
                let scales = options.to_c(g.cols)?.column_scales;
                make!(verikern_make_gram_rank_certificate, g, &decision, scales)
            }
            Statement::Decrement(h, g, Enclosure { lower, upper }) => {
                let (h, enclosure) =
                    (h.validate(self, "h")?, sys::verikern_enclosure { lower, upper });
                make!(verikern_make_decrement_certificate, h, g.to_c(), enclosure)
            }
        }
    }

    /// Runs [`check_matrix_certificate`] in this context.
    pub fn check_matrix_certificate<'a>(
        &self,
        text: &str,
        x: impl Into<Matrix<'a>>,
        g: Option<Vector<'_>>,
    ) -> Result<CertificateVerdict> {
        let (text, size) = (text.as_ptr().cast(), text.len());
        let (x, g) = (x.into().to_c(), g.map(Vector::to_c));
        let g = g.as_ref().map_or(ptr::null(), ptr::from_ref);
        self.call(
            // SAFETY: see the parent module's comment. `text` has `size` bytes.
            |context, out, error| unsafe {
                sys::verikern_check_matrix_certificate(context, text, size, x, g, out, error)
            },
            |out| CertificateVerdict {
                is_valid: out.valid != 0,
                reason: copy_message(&out.reason),
            },
        )
    }
}
