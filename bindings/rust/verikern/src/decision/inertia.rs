//! The inertia of a symmetric matrix, and the Newton decrement.

use std::ptr;

use verikern_sys as sys;

use crate::error::check_status;
use crate::ffi::take_array;
use crate::{Context, Enclosure, Result, Symmetric, Vector};

/// The number of eigenvalues of each sign.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Inertia {
    /// The number above zero, or above the tolerance.
    pub positive: usize,
    /// The number at zero, or within the tolerance of it.
    pub zero: usize,
    /// The number below zero, or below minus the tolerance.
    pub negative: usize,
}

/// The result of [`newton_step`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NewtonStep {
    /// Encloses gᵀH⁻¹g.
    pub decrement: Enclosure,
    /// H⁻¹g, refined to about working precision but not enclosed.
    pub step: Vec<f64>,
}

/// Counts exactly how many eigenvalues of `a` have each sign.
///
/// ```
/// use verikern::{Inertia, inertia};
///
/// let a = [[1.0, 1.0], [1.0, 1.0 - f64::EPSILON]];
/// assert_eq!(inertia(&a)?, Inertia { positive: 1, zero: 0, negative: 1 });
/// # Ok::<(), verikern::Error>(())
/// ```
pub fn inertia<'a>(a: impl Into<Symmetric<'a>>) -> Result<Inertia> {
    Context::new().inertia(a)
}

/// As [`inertia`], where an eigenvalue from `-tol` to `tol` inclusive counts as zero.
pub fn inertia_with_tolerance<'a>(a: impl Into<Symmetric<'a>>, tol: f64) -> Result<Inertia> {
    Context::new().inertia_with_tolerance(a, tol)
}

/// Encloses the squared Newton decrement gᵀH⁻¹g. `z` is an optional guess at H⁻¹g, and is not
/// trusted. [`NotPositiveDefinite`](crate::ErrorKind::NotPositiveDefinite) is reported exactly when
/// it is true.
///
/// ```
/// let bounds = verikern::newton_decrement(&[[2.0, 0.0], [0.0, 8.0]], &[2.0, 4.0], None)?;
/// assert!(bounds.lower <= 4.0 && 4.0 <= bounds.upper);
/// # Ok::<(), verikern::Error>(())
/// ```
pub fn newton_decrement<'a>(
    h: impl Into<Symmetric<'a>>,
    g: impl Into<Vector<'a>>,
    z: Option<Vector<'_>>,
) -> Result<Enclosure> {
    Context::new().newton_decrement(h, g, z)
}

/// As [`newton_decrement`], and also returns H⁻¹g, which Newton's method subtracts from its iterate.
pub fn newton_step<'a>(
    h: impl Into<Symmetric<'a>>,
    g: impl Into<Vector<'a>>,
    z: Option<Vector<'_>>,
) -> Result<NewtonStep> {
    Context::new().newton_step(h, g, z)
}

/// Encloses gᵀH⁻¹g from any z, its residual r = g − Hz and a positive lower bound on the eigenvalues
/// of H. The arguments are taken as exact.
pub fn newton_decrement_enclosure(
    g_dot_z: f64,
    r_dot_z: f64,
    r_norm_sq: f64,
    lambda_min_lower: f64,
) -> Result<Enclosure> {
    Context::new().call(
        // SAFETY: see the parent module's comment.
        |context, out, error| unsafe {
            sys::verikern_newton_decrement_enclosure(
                context,
                g_dot_z,
                r_dot_z,
                r_norm_sq,
                lambda_min_lower,
                out,
                error,
            )
        },
        Enclosure::from_c,
    )
}

impl Context<'_> {
    /// Runs [`inertia`] in this context.
    pub fn inertia<'a>(&self, a: impl Into<Symmetric<'a>>) -> Result<Inertia> {
        self.inertia_with_tolerance(a, 0.0)
    }

    /// Runs [`inertia_with_tolerance`] in this context.
    pub fn inertia_with_tolerance<'a>(
        &self,
        a: impl Into<Symmetric<'a>>,
        tol: f64,
    ) -> Result<Inertia> {
        let a = a.into().validate(self, "a")?;
        self.call(
            // SAFETY: see the parent module's comment.
            |context, out, error| unsafe {
                sys::verikern_inertia_with_tolerance(context, a, tol, out, error)
            },
            |sys::verikern_signs { positive, zero, negative }| Inertia { positive, zero, negative },
        )
    }

    /// Runs [`newton_decrement`] in this context.
    pub fn newton_decrement<'a>(
        &self,
        h: impl Into<Symmetric<'a>>,
        g: impl Into<Vector<'a>>,
        z: Option<Vector<'_>>,
    ) -> Result<Enclosure> {
        let (h, g, z) = (h.into().validate(self, "h")?, g.into().to_c(), z.map(Vector::to_c));
        let z = z.as_ref().map_or(ptr::null(), ptr::from_ref);
        self.call(
            // SAFETY: see the parent module's comment.
            |context, out, error| unsafe {
                sys::verikern_newton_decrement(context, h, g, z, out, error)
            },
            Enclosure::from_c,
        )
    }

    /// Runs [`newton_step`] in this context.
    pub fn newton_step<'a>(
        &self,
        h: impl Into<Symmetric<'a>>,
        g: impl Into<Vector<'a>>,
        z: Option<Vector<'_>>,
    ) -> Result<NewtonStep> {
        let (h, g, z) = (h.into().validate(self, "h")?, g.into().to_c(), z.map(Vector::to_c));
        let z = z.as_ref().map_or(ptr::null(), ptr::from_ref);
        self.run(|context| {
            let (mut decrement, mut step) = Default::default();
            // SAFETY: see the parent module's comment.
            unsafe {
                check_status(|error| {
                    sys::verikern_newton_step(
                        context,
                        h,
                        g,
                        z,
                        &raw mut decrement,
                        &raw mut step,
                        error,
                    )
                })?;
                Ok(NewtonStep {
                    decrement: Enclosure::from_c(decrement),
                    step: take_array(step, h.rows),
                })
            }
        })
    }
}
