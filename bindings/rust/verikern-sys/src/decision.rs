//! `decision.h`, `linear_system.h`, `symmetry.h`, `certificate.h` of `verikern/c/`.

use core::ffi::c_char;

use crate::base::*;

pub const VERIKERN_DEPENDENCIES_NEVER: i32 = 0;
pub const VERIKERN_DEPENDENCIES_UNLESS_WIDE: i32 = 1;
pub const VERIKERN_DEPENDENCIES_ALWAYS: i32 = 2;

pub const VERIKERN_INERTIA_CERTIFICATE: i32 = 0;
pub const VERIKERN_EXACT_RANK_CERTIFICATE: i32 = 1;
pub const VERIKERN_MATRIX_RANK_CERTIFICATE: i32 = 2;
pub const VERIKERN_GRAM_RANK_CERTIFICATE: i32 = 3;
pub const VERIKERN_DECREMENT_CERTIFICATE: i32 = 4;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_equilibrated {
    pub c: *mut f64,
    pub s: *mut f64,
    pub size: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_rank {
    pub certified: i32,
    pub rank_floor: usize,
    pub rank_ceil: usize,
    pub sigma_r: f64,
    pub sigma_next: f64,
    pub margin_low: f64,
    pub margin_high: f64,
    pub sigma_in_band: f64,
    pub tol: f64,
    pub gap: f64,
    pub droppable: *mut i64,
    pub droppable_count: usize,
    pub unfinished: verikern_error,
    pub negligible_columns: *mut i64,
    pub negligible_count: usize,
    pub dependency_starts: *mut i64,
    pub dependency_columns: *mut i64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct verikern_rank_options {
    pub has_tol: i32,
    pub tol: f64,
    pub gap: f64,
    pub n_rows: i64,
    pub input_epsilon: f64,
    pub column_scales: verikern_vector,
    pub find_negligible_columns: i32,
    pub dependency_policy: i32,
}

impl Default for verikern_rank_options {
    /// Returns `verikern_rank_defaults()`, whose `gap` is 1.
    fn default() -> Self {
        verikern_rank_defaults()
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_spectrum {
    pub lower: *mut f64,
    pub upper: *mut f64,
    pub size: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_signs {
    pub positive: usize,
    pub zero: usize,
    pub negative: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_enclosure {
    pub lower: f64,
    pub upper: f64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_solution_enclosure {
    pub lower: *mut f64,
    pub upper: *mut f64,
    pub rows: usize,
    pub cols: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_log_determinant {
    pub sign: i32,
    pub lower: f64,
    pub upper: f64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_asymmetry {
    pub found: i32,
    pub row: usize,
    pub col: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_certificate {
    pub text: *mut c_char,
    pub size: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_matrix_statement {
    pub kind: i32,
    pub kind_name: *const c_char,
    pub rows: i64,
    pub cols: i64,
    pub tol: f64,
    pub gap: f64,
    pub positive: i64,
    pub zero: i64,
    pub negative: i64,
    pub rank_floor: i64,
    pub rank_ceil: i64,
    pub sigma_r: f64,
    pub sigma_next: f64,
    pub margin_low: f64,
    pub margin_high: f64,
    pub lower: f64,
    pub upper: f64,
    pub column_scales: *mut f64,
    pub column_scale_count: usize,
    pub droppable: *mut i64,
    pub droppable_count: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct verikern_certificate_verdict {
    pub valid: i32,
    pub reason: [c_char; 1024],
}

impl Default for verikern_certificate_verdict {
    fn default() -> Self {
        Self { valid: 0, reason: [0; 1024] }
    }
}

unsafe extern "C" {
    pub fn verikern_equilibrate_gram(
        context: *const verikern_context,
        g: verikern_matrix,
        exact: i32,
        equilibrated: *mut verikern_equilibrated,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub safe fn verikern_rank_defaults() -> verikern_rank_options;
    pub fn verikern_certified_rank(
        context: *const verikern_context,
        singular_values: verikern_vector,
        tol: f64,
        gap: f64,
        rank: *mut verikern_rank,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_matrix_rank(
        context: *const verikern_context,
        x: verikern_matrix,
        options: *const verikern_rank_options,
        rank: *mut verikern_rank,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_gram_rank(
        context: *const verikern_context,
        g: verikern_matrix,
        options: *const verikern_rank_options,
        rank: *mut verikern_rank,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_singular_value_bounds(
        context: *const verikern_context,
        x: verikern_matrix,
        bounds: *mut verikern_spectrum,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_exact_rank(
        context: *const verikern_context,
        x: verikern_matrix,
        rank: *mut usize,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_inertia(
        context: *const verikern_context,
        a: verikern_matrix,
        signs: *mut verikern_signs,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_inertia_with_tolerance(
        context: *const verikern_context,
        a: verikern_matrix,
        tol: f64,
        signs: *mut verikern_signs,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_newton_decrement_enclosure(
        context: *const verikern_context,
        g_dot_z: f64,
        r_dot_z: f64,
        r_norm_sq: f64,
        lambda_min_lower: f64,
        enclosure: *mut verikern_enclosure,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_newton_decrement(
        context: *const verikern_context,
        h: verikern_matrix,
        g: verikern_vector,
        z: *const verikern_vector,
        enclosure: *mut verikern_enclosure,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_newton_step(
        context: *const verikern_context,
        h: verikern_matrix,
        g: verikern_vector,
        z: *const verikern_vector,
        enclosure: *mut verikern_enclosure,
        step: *mut *mut f64,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_enclose_solution(
        context: *const verikern_context,
        a: verikern_matrix,
        b: verikern_matrix,
        solution: *mut verikern_solution_enclosure,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_enclose_log_determinant(
        context: *const verikern_context,
        a: verikern_matrix,
        determinant: *mut verikern_log_determinant,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_find_asymmetry(
        context: *const verikern_context,
        a: verikern_matrix,
        asymmetry: *mut verikern_asymmetry,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_make_inertia_certificate(
        context: *const verikern_context,
        a: verikern_matrix,
        signs: verikern_signs,
        tol: f64,
        certificate: *mut verikern_certificate,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_make_exact_rank_certificate(
        context: *const verikern_context,
        x: verikern_matrix,
        rank: usize,
        certificate: *mut verikern_certificate,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_make_matrix_rank_certificate(
        context: *const verikern_context,
        x: verikern_matrix,
        decision: *const verikern_rank,
        column_scales: verikern_vector,
        certificate: *mut verikern_certificate,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_make_gram_rank_certificate(
        context: *const verikern_context,
        g: verikern_matrix,
        decision: *const verikern_rank,
        column_scales: verikern_vector,
        certificate: *mut verikern_certificate,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_make_decrement_certificate(
        context: *const verikern_context,
        h: verikern_matrix,
        g: verikern_vector,
        enclosure: verikern_enclosure,
        certificate: *mut verikern_certificate,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_read_matrix_certificate(
        context: *const verikern_context,
        text: *const c_char,
        size: usize,
        statement: *mut verikern_matrix_statement,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_check_matrix_certificate(
        context: *const verikern_context,
        text: *const c_char,
        size: usize,
        x: verikern_matrix,
        g: *const verikern_vector,
        verdict: *mut verikern_certificate_verdict,
        error: *mut verikern_error,
    ) -> verikern_status;
}
