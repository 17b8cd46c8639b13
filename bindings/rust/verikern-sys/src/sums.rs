//! `verikern/c/sums.h`.

use crate::base::*;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_float_vector {
    pub data: *const f32,
    pub size: usize,
    pub stride: isize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_float_matrix {
    pub data: *const f32,
    pub rows: usize,
    pub cols: usize,
    pub row_stride: isize,
    pub col_stride: isize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_int_matrix {
    pub data: *const i64,
    pub rows: usize,
    pub cols: usize,
    pub row_stride: isize,
    pub col_stride: isize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct verikern_fixed_point {
    pub digits: [u64; 136],
    pub used: u64,
    pub pending: u64,
}

impl Default for verikern_fixed_point {
    fn default() -> Self {
        Self { digits: [0; 136], used: 0, pending: 0 }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_exact_accumulator {
    pub count: u64,
    pub term_flags: u64,
    pub finite: verikern_fixed_point,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_shadow_sum {
    pub sum: f64,
    pub abs_sum: f64,
    pub count: u64,
    pub depth: u64,
}

unsafe extern "C" {
    pub fn verikern_exact_sum(
        context: *const verikern_context,
        x: verikern_vector,
        sum: *mut f64,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_exact_row_sums(
        context: *const verikern_context,
        x: verikern_matrix,
        sums: *mut *mut f64,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_exact_float_row_sums(
        context: *const verikern_context,
        x: verikern_float_matrix,
        sums: *mut *mut f64,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_exact_int_row_sums(
        context: *const verikern_context,
        x: verikern_int_matrix,
        sums: *mut *mut f64,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_exact_dot(
        context: *const verikern_context,
        x: verikern_vector,
        y: verikern_vector,
        dot: *mut f64,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_exact_accumulator_push(
        context: *const verikern_context,
        x: verikern_vector,
        accumulator: *mut verikern_exact_accumulator,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_exact_accumulator_add(
        x: f64,
        accumulator: *mut verikern_exact_accumulator,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_exact_accumulator_merge(
        other: *const verikern_exact_accumulator,
        accumulator: *mut verikern_exact_accumulator,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_exact_accumulator_sum(
        accumulator: *const verikern_exact_accumulator,
        sum: *mut f64,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_shadow_sum_push(
        context: *const verikern_context,
        x: verikern_vector,
        accumulator: *mut verikern_shadow_sum,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_shadow_sum_push_floats(
        context: *const verikern_context,
        x: verikern_float_vector,
        accumulator: *mut verikern_shadow_sum,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_shadow_sum_push_ints(
        context: *const verikern_context,
        x: verikern_int_vector,
        accumulator: *mut verikern_shadow_sum,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_shadow_sum_add(
        x: f64,
        accumulator: *mut verikern_shadow_sum,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_shadow_sum_merge(
        other: *const verikern_shadow_sum,
        accumulator: *mut verikern_shadow_sum,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_shadow_sum_rounding_floor(
        accumulator: *const verikern_shadow_sum,
        floor: *mut f64,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_summation_floor(
        abs_sum: f64,
        depth: u64,
        unit_roundoff: f64,
        floor: *mut f64,
        error: *mut verikern_error,
    ) -> verikern_status;
}
