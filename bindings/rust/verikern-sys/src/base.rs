//! `verikern/c/core.h`, `verikern/c/build_info.h`.

use core::ffi::{c_char, c_int, c_void};

pub type verikern_status = c_int;
pub const VERIKERN_OK: verikern_status = 0;
pub const VERIKERN_INVALID_ARGUMENT: verikern_status = 1;
pub const VERIKERN_INFEASIBLE: verikern_status = 2;
pub const VERIKERN_NOT_POSITIVE_DEFINITE: verikern_status = 3;
pub const VERIKERN_NOT_CONVERGED: verikern_status = 4;
pub const VERIKERN_UNSUPPORTED: verikern_status = 5;
pub const VERIKERN_OVER_BUDGET: verikern_status = 6;
pub const VERIKERN_OUT_OF_MEMORY: verikern_status = 7;
pub const VERIKERN_CANCELLED: verikern_status = 8;
pub const VERIKERN_SINGULAR: verikern_status = 9;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct verikern_error {
    pub message: [c_char; 256],
}

impl Default for verikern_error {
    fn default() -> Self {
        Self { message: [0; 256] }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_context {
    pub max_bytes: f64,
    pub max_work: f64,
    pub threads: i32,
    pub simd_target: i64,
    pub progress: Option<unsafe extern "C" fn(user: *mut c_void, fraction: f64) -> c_int>,
    pub on_tier: Option<unsafe extern "C" fn(user: *mut c_void, tier: *const c_char)>,
    pub user: *mut c_void,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_vector {
    pub data: *const f64,
    pub size: usize,
    pub stride: isize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_int_vector {
    pub data: *const i64,
    pub size: usize,
    pub stride: isize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_matrix {
    pub data: *const f64,
    pub rows: usize,
    pub cols: usize,
    pub row_stride: isize,
    pub col_stride: isize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_build {
    pub version: *const c_char,
    pub compiler: *const c_char,
    pub flags: *const c_char,
    pub platform: *const c_char,
    pub dependencies: *const c_char,
}

unsafe extern "C" {
    pub fn verikern_free(array: *mut c_void);
    pub fn verikern_status_name(status: c_int) -> *const c_char;
    pub safe fn verikern_version() -> *const c_char;
    pub safe fn verikern_simd_targets() -> i64;
    pub fn verikern_simd_target_name(target: i64) -> *const c_char;
    pub fn verikern_self_test(error: *mut verikern_error) -> verikern_status;
    pub safe fn verikern_build_info() -> verikern_build;
    pub safe fn verikern_build_families() -> *const c_char;
}
