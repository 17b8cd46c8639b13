use std::ffi::CStr;
use std::fmt;
use std::mem::MaybeUninit;

use verikern_sys as sys;

/// The result of a function of this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument has an invalid shape or value.
    InvalidArgument,
    /// The forbidden pairs leave no assignment.
    Infeasible,
    /// The matrix is not positive definite.
    NotPositiveDefinite,
    /// A requested verification failed.
    NotConverged,
    /// The input is valid, but beyond a limit of the library.
    Unsupported,
    /// The call needs more than [`max_bytes`](crate::Context::max_bytes) or
    /// [`max_work`](crate::Context::max_work).
    OverBudget,
    /// An allocation inside the library failed.
    OutOfMemory,
    /// The [progress callback](crate::Context::on_progress) cancelled the call.
    Cancelled,
    /// The matrix is singular.
    Singular,
}

/// A violation of Hall's condition: `rows` must be matched and allow only `cols`, which are fewer.
/// If the columns are more, the roles are swapped.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Witness {
    /// Ascending row indices.
    pub rows: Vec<usize>,
    /// Ascending column indices.
    pub cols: Vec<usize>,
}

/// A failure. Its message names the cause and the location, with indices that count from 0.
///
/// ```
/// let error = verikern::exact_dot(&[1.0, 2.0], &[3.0]).unwrap_err();
/// assert_eq!(error.kind(), verikern::ErrorKind::InvalidArgument);
/// ```
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    pub(crate) witness: Option<Box<Witness>>,
}

impl Error {
    /// Returns the class of the failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Returns the proof of infeasibility, if a single assignment or bottleneck problem failed with
    /// [`ErrorKind::Infeasible`].
    pub fn witness(&self) -> Option<&Witness> {
        self.witness.as_deref()
    }

    pub(crate) fn invalid_argument(message: String) -> Self {
        Self { kind: ErrorKind::InvalidArgument, message, witness: None }
    }

    #[cold]
    fn from_status(status: sys::verikern_status, message: &CStr) -> Self {
        let kind = match status {
            sys::VERIKERN_INVALID_ARGUMENT => ErrorKind::InvalidArgument,
            sys::VERIKERN_INFEASIBLE => ErrorKind::Infeasible,
            sys::VERIKERN_NOT_POSITIVE_DEFINITE => ErrorKind::NotPositiveDefinite,
            sys::VERIKERN_NOT_CONVERGED => ErrorKind::NotConverged,
            sys::VERIKERN_OVER_BUDGET => ErrorKind::OverBudget,
            sys::VERIKERN_OUT_OF_MEMORY => ErrorKind::OutOfMemory,
            sys::VERIKERN_CANCELLED => ErrorKind::Cancelled,
            sys::VERIKERN_SINGULAR => ErrorKind::Singular,
            _ => ErrorKind::Unsupported,
        };
        Self { kind, message: message.to_string_lossy().into_owned(), witness: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Converts the status of a C function. `function` must pass its argument to it as `error`.
#[inline]
pub(crate) fn check_status(
    function: impl FnOnce(*mut sys::verikern_error) -> sys::verikern_status,
) -> Result<()> {
    // Zeroing it would take longer than adding a term to a sum.
    let mut error = MaybeUninit::uninit();
    match function(error.as_mut_ptr()) {
        sys::VERIKERN_OK => Ok(()),
        // SAFETY: a C function that fails writes a NUL-terminated message, the struct's only field.
        status => Err(Error::from_status(status, unsafe { CStr::from_ptr(error.as_ptr().cast()) })),
    }
}
