//! `verikern/c/assignment.h`, `verikern/c/bottleneck.h`.

use core::ffi::c_void;

use crate::base::*;

pub const VERIKERN_FLOAT64: i32 = 0;
pub const VERIKERN_FLOAT32: i32 = 1;
pub const VERIKERN_INT64: i32 = 2;

pub const VERIKERN_TIES_SCIPY: i32 = 0;
pub const VERIKERN_TIES_ANY: i32 = 1;

pub const VERIKERN_NAN_RAISE: i32 = 0;
pub const VERIKERN_NAN_FORBID: i32 = 1;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_costs {
    pub data: *const c_void,
    pub r#type: i32,
    pub rows: usize,
    pub cols: usize,
    pub row_stride: isize,
    pub col_stride: isize,
    pub row_starts: *const i64,
    pub columns: *const i64,
    pub entries: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_assignment_options {
    pub maximize: i32,
    pub ties: i32,
    pub unmatched_row_cost: verikern_vector,
    pub unmatched_col_cost: verikern_vector,
    pub max_cardinality: i32,
    pub pairs_only: i32,
    pub verify: i32,
    pub nan_policy: i32,
    pub col_capacities: verikern_int_vector,
    pub has_max_total: i32,
    pub max_total: f64,
    pub omit_derived: i32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_exact_array {
    pub words: *const u64,
    pub size: usize,
    pub limbs: usize,
    pub exponent: i32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_assignment {
    pub pairs: usize,
    pub rows: *const i64,
    pub cols: *const i64,
    pub total: verikern_exact_array,
    pub row_duals: verikern_exact_array,
    pub col_duals: verikern_exact_array,
    pub penalty_exponent: i32,
    pub fixed: usize,
    pub barred_count: usize,
    pub barred: *const i64,
    pub storage: *mut c_void,
    pub row_count: usize,
    pub col_count: usize,
    pub col_of_row: *const i64,
    pub unmatched_row_count: usize,
    pub unmatched_col_count: usize,
    pub unmatched_rows: *const i64,
    pub unmatched_cols: *const i64,
    pub total_float: f64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_assignment_list {
    pub size: usize,
    pub items: *const verikern_assignment,
    pub storage: *mut c_void,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_assignment_witness {
    pub row_count: usize,
    pub col_count: usize,
    pub rows: *const i64,
    pub cols: *const i64,
    pub storage: *mut c_void,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_assignment_verdict {
    pub optimal: i32,
    pub feasible: i32,
    pub excess: verikern_exact_array,
    pub storage: *mut c_void,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct verikern_bottleneck_assignment {
    pub assignment: verikern_assignment,
    pub bottleneck: verikern_exact_array,
    pub witness: verikern_assignment_witness,
}

unsafe extern "C" {
    pub fn verikern_exact_to_double(numbers: verikern_exact_array, index: usize) -> f64;
    pub fn verikern_assignment_free(storage: *mut c_void);
    pub fn verikern_solve_assignment(
        context: *const verikern_context,
        cost: *const verikern_costs,
        options: *const verikern_assignment_options,
        result: *mut verikern_assignment,
        witness: *mut verikern_assignment_witness,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_solve_assignments(
        context: *const verikern_context,
        costs: *const verikern_costs,
        count: usize,
        options: *const verikern_assignment_options,
        results: *mut verikern_assignment_list,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_solve_assignments_with_options(
        context: *const verikern_context,
        costs: *const verikern_costs,
        count: usize,
        options: *const verikern_assignment_options,
        results: *mut verikern_assignment_list,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_best_assignments(
        context: *const verikern_context,
        cost: *const verikern_costs,
        k: usize,
        options: *const verikern_assignment_options,
        results: *mut verikern_assignment_list,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_check_assignment(
        context: *const verikern_context,
        cost: *const verikern_costs,
        rows: verikern_int_vector,
        cols: verikern_int_vector,
        options: *const verikern_assignment_options,
        verdict: *mut verikern_assignment_verdict,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_verify_assignment(
        context: *const verikern_context,
        cost: *const verikern_costs,
        certificate: *const verikern_assignment,
        options: *const verikern_assignment_options,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_solve_bottleneck_assignment(
        context: *const verikern_context,
        cost: *const verikern_costs,
        options: *const verikern_assignment_options,
        result: *mut verikern_bottleneck_assignment,
        witness: *mut verikern_assignment_witness,
        error: *mut verikern_error,
    ) -> verikern_status;
    pub fn verikern_verify_bottleneck_assignment(
        context: *const verikern_context,
        cost: *const verikern_costs,
        certificate: *const verikern_bottleneck_assignment,
        options: *const verikern_assignment_options,
        error: *mut verikern_error,
    ) -> verikern_status;
}
