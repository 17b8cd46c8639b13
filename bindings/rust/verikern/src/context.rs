use std::any::Any;
use std::ffi::{c_char, c_int, c_void};
use std::fmt;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, PoisonError};

use verikern_sys as sys;

use crate::error::check_status;
use crate::ffi::borrow_string;
use crate::{Result, SimdTarget};

type ProgressCallback<'a> = &'a (dyn Fn(f64) -> ControlFlow<()> + Sync);
type TierCallback<'a> = &'a (dyn Fn(&str) + Sync);

/// How a call may run: its threads, budget and callbacks. No answer depends on the thread count.
///
/// ```
/// use verikern::{Context, ErrorKind, Matrix};
///
/// let ones = Matrix::with_strides(&[1.0], 0, [100_000, 100_000], [0, 0])?;
/// let context = Context::new().threads(4).max_bytes(1 << 20);
/// assert_eq!(context.exact_rank(ones).unwrap_err().kind(), ErrorKind::OverBudget);
/// # Ok::<(), verikern::Error>(())
/// ```
///
/// A panic in a callback cancels the call, and continues on the caller's thread.
#[derive(Clone, Copy, Default)]
#[must_use]
pub struct Context<'a> {
    max_bytes: f64,
    max_work: f64,
    threads: i32,
    simd_target: i64,
    on_progress: Option<ProgressCallback<'a>>,
    on_tier: Option<TierCallback<'a>>,
}

/// In C, a budget of zero selects the default.
fn convert_budget(limit: f64) -> f64 {
    if limit == 0.0 { f64::MIN_POSITIVE } else { limit }
}

impl<'a> Context<'a> {
    /// Returns the default: one thread, 4 GiB and 10¹⁴ operations.
    pub fn new() -> Self {
        Self::default()
    }

    /// Limits a call's working memory, outputs included.
    pub fn max_bytes(self, bytes: usize) -> Self {
        Self { max_bytes: convert_budget(bytes as f64), ..self }
    }

    /// Limits a call's elementary operations.
    pub fn max_work(self, operations: f64) -> Self {
        Self { max_work: convert_budget(operations), ..self }
    }

    /// Sets the maximum number of threads, up to 1,024; 0 means 1. They last for one call.
    pub fn threads(self, count: usize) -> Self {
        Self { threads: count.try_into().unwrap_or(i32::MAX), ..self }
    }

    /// Selects an instruction set other than the best.
    pub fn simd_target(self, target: SimdTarget) -> Self {
        Self { simd_target: target.0, ..self }
    }

    /// Sets a function that a long call invokes on the caller's thread, with the completed fraction.
    /// `Break` cancels the call.
    pub fn on_progress(self, callback: ProgressCallback<'a>) -> Self {
        Self { on_progress: Some(callback), ..self }
    }

    /// Sets a function that receives the name of each method that runs, on any thread of the call.
    pub fn on_tier(self, callback: TierCallback<'a>) -> Self {
        Self { on_tier: Some(callback), ..self }
    }

    /// Runs `body`, which calls C with this context and takes ownership of the outputs. Only then
    /// does a callback's panic continue, so that it leaks nothing.
    #[inline]
    pub(crate) fn run<T>(&self, body: impl FnOnce(*const sys::verikern_context) -> T) -> T {
        let state = CallState { context: self, panic: Mutex::new(None) };
        let has_callback = self.on_progress.is_some() || self.on_tier.is_some();
        let output = body(&sys::verikern_context {
            max_bytes: self.max_bytes,
            max_work: self.max_work,
            threads: self.threads,
            simd_target: self.simd_target,
            progress: has_callback.then_some(report_progress),
            on_tier: self.on_tier.and(Some(report_tier)),
            user: (&raw const state).cast_mut().cast(),
        });
        match state.panic.into_inner().unwrap_or_else(PoisonError::into_inner) {
            Some(payload) => resume_unwind(payload),
            None => output,
        }
    }

    /// Calls a C function with one output, and converts that output if the call succeeds.
    #[inline]
    pub(crate) fn call<Output: Default, T>(
        &self,
        function: impl FnOnce(
            *const sys::verikern_context,
            *mut Output,
            *mut sys::verikern_error,
        ) -> sys::verikern_status,
        convert: impl FnOnce(Output) -> T,
    ) -> Result<T> {
        self.run(|context| {
            let mut output = Output::default();
            check_status(|error| function(context, &raw mut output, error))?;
            Ok(convert(output))
        })
    }
}

impl fmt::Debug for Context<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Context")
            .field("max_bytes", &self.max_bytes)
            .field("max_work", &self.max_work)
            .field("threads", &self.threads)
            .field("simd_target", &self.simd_target)
            .finish_non_exhaustive()
    }
}

/// What the threads of one call share.
struct CallState<'a> {
    context: &'a Context<'a>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl CallState<'_> {
    /// A panic must not unwind through C++. Returns `None` if this or an earlier callback panicked.
    fn invoke<T>(&self, callback: impl FnOnce() -> T) -> Option<T> {
        let lock_panic = || self.panic.lock().unwrap_or_else(PoisonError::into_inner);
        if lock_panic().is_some() {
            return None;
        }
        let result = catch_unwind(AssertUnwindSafe(callback));
        result.map_err(|payload| *lock_panic() = Some(payload)).ok()
    }
}

unsafe extern "C" fn report_progress(user: *mut c_void, fraction: f64) -> c_int {
    // SAFETY: `user` is the state in `Context::run`, which outlives the call and is `Sync`.
    let state = unsafe { &*user.cast::<CallState<'_>>() };
    let callback = state.context.on_progress.unwrap_or(&|_| ControlFlow::Continue(()));
    state.invoke(|| callback(fraction)).is_none_or(|flow| flow.is_break()).into()
}

unsafe extern "C" fn report_tier(user: *mut c_void, tier: *const c_char) {
    // SAFETY: as in `report_progress`. `tier` is a string that outlives this function.
    let (state, tier) = unsafe { (&*user.cast::<CallState<'_>>(), borrow_string(tier)) };
    state.invoke(|| state.context.on_tier.map(|callback| callback(tier)));
}
