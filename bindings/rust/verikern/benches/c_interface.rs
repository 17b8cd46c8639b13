//! Times each safe function beside the C call that it wraps: the minimum of interleaved runs.

use std::hint::black_box;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use verikern::{AssignmentOptions, Matrix};
use verikern_sys as sys;

fn time_calls(count: u32, call: impl Fn()) -> Duration {
    let start = Instant::now();
    (0..count).for_each(|_| call());
    start.elapsed()
}

fn compare(name: &str, count: u32, call_rust: impl Fn(), call_c: impl Fn()) {
    let (mut rust, mut c) = (Duration::MAX, Duration::MAX);
    for _ in 0..300 {
        rust = rust.min(time_calls(count, &call_rust));
        c = c.min(time_calls(count, &call_c));
    }
    println!("{name:<32} Rust {:>9.1?}   C {:>9.1?}", rust / count, c / count);
}

/// Uniform on [0, 1), from a linear congruential generator.
fn generate_values(count: usize) -> Vec<f64> {
    let advance = |state: &u64| Some(state.wrapping_mul(6364136223846793005).wrapping_add(1));
    let states = std::iter::successors(Some(1), advance).skip(1).take(count);
    states.map(|state| (state >> 11) as f64 / 2_f64.powi(53)).collect()
}

fn main() {
    for (size, count) in [(10, 200), (1_000_000, 1)] {
        let x = generate_values(size);
        let call_c = || {
            let view = sys::verikern_vector { data: x.as_ptr(), size, stride: 1 };
            // SAFETY: the view is `x`.
            black_box(unsafe { sys::verikern_exact_sum(null(), view, &mut 0.0, null_mut()) });
        };
        let call_rust = || _ = black_box(verikern::exact_sum(black_box(&x)).unwrap());
        compare(&format!("exact_sum, {size} terms"), count, call_rust, call_c);
    }
    for (size, count) in [(5, 200), (500, 1)] {
        let data = generate_values(size * size);
        let call_c = || {
            let cost = sys::verikern_costs {
                data: data.as_ptr().cast(),
                rows: size,
                cols: size,
                row_stride: size.cast_signed(),
                col_stride: 1,
                ..Default::default()
            };
            let options =
                sys::verikern_assignment_options { omit_derived: 1, ..Default::default() };
            let mut best = sys::verikern_assignment::default();
            // SAFETY: the costs are `data`, and the storage is released once.
            unsafe {
                sys::verikern_solve_assignment(
                    null(),
                    &cost,
                    &options,
                    &mut best,
                    null_mut(),
                    null_mut(),
                );
                sys::verikern_assignment_free(best.storage);
            }
        };
        let call_rust = || {
            let cost = Matrix::from_row_major(black_box(&data), [size, size]).unwrap();
            black_box(verikern::solve_assignment(cost, &AssignmentOptions::new()).unwrap());
        };
        compare(&format!("solve_assignment, {size} x {size}"), count, call_rust, call_c);
    }
}
