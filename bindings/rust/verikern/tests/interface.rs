//! What the crate adds to the C interface: bounds checks, conversions, ownership and callbacks.
#![cfg(feature = "decision")]

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::thread;

use verikern::*;

const INF: f64 = f64::INFINITY;

#[track_caller]
fn assert_invalid<T: std::fmt::Debug>(result: Result<T>, cause: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidArgument);
    assert!(error.to_string().contains(cause), "{error}");
}

#[test]
fn a_view_is_accepted_exactly_if_every_entry_is_in_bounds() -> Result<()> {
    let data = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0];
    for choice in 0..8 * 4 * 4 * 7 * 7 {
        let (offset, rows, cols) = (choice % 8, choice / 8 % 4, choice / 32 % 4);
        let strides = [choice / 128 % 7, choice / 896].map(|stride| stride as isize - 3);
        let get_entry = |row: usize, col: usize| {
            let index = offset as isize + row as isize * strides[0] + col as isize * strides[1];
            data.get(index as usize)
        };
        let expected: Option<Vec<f64>> =
            (0..rows).map(|row| (0..cols).map(|col| get_entry(row, col)).sum()).collect();
        let view = Matrix::with_strides(&data, offset, [rows, cols], strides).ok();
        assert_eq!(view.map(exact_row_sums).transpose()?, expected);
    }
    Ok(())
}

#[test]
fn sizes_that_overflow_are_rejected() {
    let (data, max) = ([1.0; 4], usize::MAX);
    for stride in [isize::MIN, isize::MAX, 1 << 62, -1] {
        for size in [max, 1 << 63, 5] {
            assert_invalid(Matrix::with_strides(&data, 0, [size; 2], [stride; 2]), "length 4");
        }
    }
    assert_invalid(Vector::with_stride(&data, max, 2, 1), "length 4");
    assert_invalid(Matrix::from_row_major(&data, [(1 << 63) + 2, 2]), "length 4");
    assert_invalid(Matrix::from_col_major(&data, [3, 1]), "not 3 x 1");
    assert_invalid(exact_sum(Vector::with_stride(&data, 0, max, 0).unwrap()), "address space");
    let empty = Matrix::from_row_major(&data[..0], [max, 0]).unwrap();
    assert_eq!(exact_row_sums(empty).unwrap_err().kind(), ErrorKind::OverBudget);
}

#[test]
fn each_element_type_and_order_is_read_correctly() -> Result<()> {
    fn check<T: Element>(data: [T; 6]) -> Result<()> {
        let matrix = Matrix::from_col_major(&data, [2, 3])?;
        assert_eq!(exact_row_sums(matrix)?, [14.0, 16.0]);
        assert_eq!(solve_assignment(matrix, &AssignmentOptions::new())?.cols(), [2, 0]);
        let mut total = ShadowSum::new();
        total.push(Vector::with_stride(&data, 1, 3, 2)?)?;
        total.merge(&total.clone())?;
        total.add(-2.0)?;
        assert_eq!(
            (total.sum(), total.abs_sum(), total.count(), total.depth()),
            (30.0, 34.0, 7, 4)
        );
        assert_eq!(total.rounding_floor(), summation_floor(34.0, 4, f64::EPSILON / 2.0)?);
        Ok(())
    }
    let data = [5_u8, 1, 7, 9, 2, 6];
    check(data.map(f64::from)).and(check(data.map(f32::from))).and(check(data.map(i64::from)))
}

#[test]
fn empty_inputs_give_empty_results() -> Result<()> {
    let (none, options) = (Matrix::<f64>::from_row_major(&[], [0, 0])?, AssignmentOptions::new());
    assert_eq!(solve_assignment(none, &options)?.total(), 0.0);
    assert!(solve_assignments::<Costs<'_>>([])?.is_empty());
    assert!(best_assignments(&[[1.0]], 0, &options)?.is_empty());
    assert!(solve_bottleneck_assignment(none, &options)?.bottleneck().is_none());
    assert!(exact_row_sums(none)?.is_empty() && singular_value_bounds(none)?.is_empty());
    assert!(enclose_solution(none, none)?.is_empty());
    assert_eq!(matrix_rank(none, &RankOptions::new())?.rank, Some(0));
    // With no column to take it, the row makes a problem with capacities infeasible.
    let result = solve_assignment(&[[0.0; 0]], &options.col_capacities(&[]));
    assert_eq!(result.unwrap_err().kind(), ErrorKind::Infeasible);
    Ok(())
}

#[test]
fn invalid_lengths_and_indices_are_named() {
    let options = AssignmentOptions::new();
    let solve_csr = |row_starts, columns| {
        solve_assignment(Costs::from_csr([2, 2], row_starts, columns, &[1, 2])?, &options)
    };
    assert_invalid(solve_csr(&[], &[0, 1]), "row_starts has 0 values");
    assert_invalid(solve_csr(&[0, 2], &[0, 1]), "row_starts has 2 values");
    assert_invalid(solve_csr(&[0, 1, 2], &[0]), "columns has 1 values, but needs 2");
    assert_invalid(solve_csr(&[0, 1, 3], &[0, 1]), "row_starts[2]");
    assert_invalid(solve_csr(&[0, 1, 2], &[0, usize::MAX]), "row 1 names column");
    let cost = [[1.0; 3]; 2];
    for (options, cause) in [
        (options.unmatched_row_costs(&[1.0]), "unmatched_row_costs has 1 values, but needs 2"),
        (options.unmatched_col_costs(&[]), "unmatched_col_costs has 0 values, but needs 3"),
        (options.col_capacities(&[1, 1]), "col_capacities has 2 values, but needs 3"),
        (options.col_capacity(usize::MAX), "col_capacities"),
    ] {
        assert_invalid(solve_assignment(&cost, &options), cause);
        assert_invalid(
            solve_assignments([(&cost, Default::default()), (&cost, options)]),
            "problem 1",
        );
    }
    assert_invalid(check_assignment(&cost, &[0, 1], &[0, usize::MAX], &options), "column");
    assert_invalid(matrix_rank(&cost, &RankOptions::new().column_scales(&[])), "column_scales");
    assert_invalid(inertia(&cost), "a must be square");
    assert_invalid(newton_step(&[[2.0, 1.0], [0.0, 2.0]], &[1.0; 2], None), "h[0][1] differs");
}

#[test]
fn each_assignment_option_takes_effect() -> Result<()> {
    let (cost, defaults) = ([[1.0, 5.0], [2.0, 9.0], [3.0, 4.0]], AssignmentOptions::new());
    for (options, cols, total) in [
        (defaults, [Some(0), None, Some(1)], 5.0),
        (defaults.ties(Ties::Any).verify(true), [Some(0), None, Some(1)], 5.0),
        (defaults.maximize(true), [None, Some(1), Some(0)], 12.0),
        (defaults.unmatched_col_cost(2.0), [Some(0), None, None], 3.0),
        (defaults.unmatched_row_costs(&[0.0, INF, 0.0]), [None, Some(0), None], 2.0),
        (defaults.col_capacity(2), [Some(0), Some(0), Some(1)], 7.0),
        (defaults.col_capacities(&[1, 2]), [Some(1), Some(0), Some(1)], 11.0),
    ] {
        let best = solve_assignment(&cost, &options)?;
        assert_eq!((best.col_of_row(), best.total()), (cols.to_vec(), total));
        verify_assignment(&cost, &best, &options)?;
    }
    let best = solve_assignment(&cost, &defaults.pairs_only(true))?;
    assert!(best.total().is_nan() && best.row_duals().len() == 0);

    let cost = [[f64::NAN, 1.0, INF], [INF, 0.0, INF]];
    assert_invalid(solve_assignment(&cost, &defaults), "row 0, column 0");
    let options = defaults.nan_policy(NanPolicy::Forbid);
    let error = solve_assignment(&cost, &options).unwrap_err();
    assert_eq!(error.witness(), Some(&Witness { rows: vec![0, 1], cols: vec![1] }));
    let best = solve_assignment(&cost, &options.max_cardinality(true))?;
    assert_eq!((best.unmatched_rows(), best.unmatched_cols()), (vec![0], vec![0, 2]));
    assert_eq!(best.row_duals().next().unwrap().to_i128(), Some(1 << best.penalty_exponent()));
    Ok(())
}

#[test]
fn certificates_hold_only_for_their_own_costs() -> Result<()> {
    let (cost, options) = ([[0, 6, 20], [6, 9, 20], [20, 20, 1]], AssignmentOptions::new());
    let best = solve_assignment(&cost, &options)?;
    for (row, u) in best.row_duals().enumerate() {
        for (col, v) in best.col_duals().enumerate() {
            let slack = i128::from(cost[row][col]) - u.to_i128().unwrap() - v.to_i128().unwrap();
            assert!(slack == 0 || slack > 0 && row != col);
        }
    }
    assert_invalid(verify_assignment(&[[1]], &best, &options), "verification failed");
    let second = best_assignments(&cost, 2, &options)?.pop().unwrap();
    assert!(second.barred().eq([Some(best.cols()[second.fixed()])]));
    let verdict = check_assignment(&cost, second.rows(), second.cols(), &options)?;
    assert_eq!(verdict.excess().unwrap().to_i128(), Some(3));
    let verdict = check_assignment(&[[INF, 1.0]], &[0], &[0], &options)?;
    assert!(!verdict.is_feasible() && verdict.excess().is_none());

    let best = solve_bottleneck_assignment(&cost, &options)?;
    assert_eq!(best.witness().rows.len(), best.witness().cols.len() + 1);
    verify_bottleneck_assignment(&cost, &best, &options)?;
    assert_invalid(verify_bottleneck_assignment(&[[1; 3]; 3], &best, &options), "verification");
    Ok(())
}

#[test]
fn an_exact_number_converts_to_i128_only_if_it_is_one() -> Result<()> {
    let limit = 2_f64.powi(127);
    for (terms, expected) in [
        ([0.0, 0.0], Some(0)),
        ([-0.5, -2.5], Some(-3)),
        ([0.5, 2.0], None),
        ([-1.0, 5e-324], None),
        ([limit, -1.0], Some(i128::MAX)),
        ([limit, 0.0], None),
        ([-limit, 0.0], Some(i128::MIN)),
        ([-limit, -1.0], None),
        ([-1e300, -1e300], None),
        ([1e300, -1e300], Some(0)),
    ] {
        let cost = [[terms[0], INF], [INF, terms[1]]];
        let best = solve_assignment(&cost, &AssignmentOptions::new())?;
        assert_eq!(best.exact_total().unwrap().to_i128(), expected, "{terms:?}");
        assert_eq!(best.total(), terms[0] + terms[1]);
    }
    Ok(())
}

#[test]
fn an_item_outlives_its_list_its_input_and_its_thread() {
    let solve = || {
        let cost = vec![[1.0, 2.0], [4.0, 8.0]];
        best_assignments(cost.as_slice(), 2, &AssignmentOptions::new()).unwrap().pop().unwrap()
    };
    let second = thread::spawn(solve).join().unwrap();
    assert!(second.pairs().eq([(0, 0), (1, 1)]) && second.total() == 9.0);
}

#[test]
fn decisions_carry_their_arrays_and_certificates() -> Result<()> {
    let x = [[1.0, 0.0, 2.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1e-30]];
    let options = RankOptions::new()
        .gap(3.0)
        .column_scales(&[1.0; 4])
        .find_negligible_columns(true)
        .dependency_policy(DependencyPolicy::Always);
    let decision = matrix_rank(&x, &options)?;
    assert_eq!((decision.rank, decision.gap, &decision.droppable[..]), (Some(2), 3.0, &[2, 3][..]));
    assert_eq!(decision.negligible_columns, [3]);
    assert_eq!(decision.dependencies.as_ref().unwrap()[0], [0]);
    assert_eq!(matrix_rank(&x, &RankOptions::new())?.dependencies, None);
    let undecided = certified_rank(&[4.0, 1.0], 1.0, 1.0)?;
    assert_eq!((undecided.rank, undecided.sigma_in_band), (None, Some(1.0)));

    let (h, g) = (Matrix::from(&[[4.0, 0.0], [0.0, 16.0]]), Vector::from(&[4.0, 32.0]));
    let contains = |bounds: Enclosure, value| bounds.lower <= value && value <= bounds.upper;
    let newton = newton_step(h, g, Some(g))?;
    assert!(contains(newton.decrement, 68.0) && newton.step == [1.0, 2.0]);
    assert!(contains(newton_decrement_enclosure(68.0, 0.0, 0.0, 4.0)?, 68.0));
    assert!(contains(singular_value_bounds(h)?[1], 4.0));
    assert!(contains(enclose_solution(h, &[[4.0, 8.0], [0.0, 0.0]])?[1], 2.0));
    assert!((enclose_log_determinant(h)?.logarithm.upper - 64_f64.ln()).abs() < 1e-9);
    let expected = Equilibrated { c: vec![1.0, 0.0, 0.0, 1.0], s: vec![2.0, 4.0] };
    assert_eq!(equilibrate_gram(h, true)?, expected);
    let signs = inertia_with_tolerance(h, 4.0)?;
    assert_eq!(signs, Inertia { positive: 1, zero: 1, negative: 0 });

    let gram_options = RankOptions::new().n_rows(10);
    let gram_decision = gram_rank(h, &gram_options)?;
    for (statement, input, gradient) in [
        (Statement::MatrixRank((&x).into(), &decision, options), (&x).into(), None),
        (Statement::GramRank(h.into(), &gram_decision, gram_options), h, None),
        (Statement::Inertia(h.into(), signs, 4.0), h, None),
        (Statement::Decrement(h.into(), g, newton.decrement), h, Some(g)),
    ] {
        let verdict =
            check_matrix_certificate(&make_matrix_certificate(statement)?, input, gradient)?;
        assert!(verdict.is_valid, "{}", verdict.reason);
    }
    assert!(make_matrix_certificate(Statement::ExactRank(h, 1)).is_err());
    assert!(check_matrix_certificate("", h, None).is_err());
    Ok(())
}

/// Long enough to report progress, with no memory behind it.
fn make_long_vector() -> Vector<'static> {
    Vector::with_stride(&[1.0], 0, 1 << 29, 0).unwrap()
}

#[test]
fn callbacks_observe_and_cancel_a_call() {
    let tiers = Mutex::new(Vec::new());
    let record = |tier: &str| tiers.lock().unwrap().push(tier.to_string());
    assert_eq!(Context::new().on_tier(&record).exact_sum(&[1.0, 2.0]), Ok(3.0));
    assert!(!tiers.lock().unwrap()[0].is_empty());

    let context = Context::new().threads(2).on_progress(&|_| ControlFlow::Break(()));
    let mut total = ExactSum::new();
    let error = total.push_with_context(make_long_vector(), &context).unwrap_err();
    assert_eq!((error.kind(), total.count()), (ErrorKind::Cancelled, 0));
}

#[test]
fn a_panic_in_a_callback_reaches_the_caller() {
    for (context, x) in [
        (Context::new().on_progress(&|_| panic!("from the callback")), make_long_vector()),
        (Context::new().on_tier(&|_| panic!("from the callback")), Vector::from(&[1.0, 2.0])),
    ] {
        let result = catch_unwind(AssertUnwindSafe(|| context.exact_sum(x)));
        assert_eq!(result.unwrap_err().downcast_ref(), Some(&"from the callback"));
    }
}

#[test]
fn limits_of_zero_are_not_the_defaults() {
    for context in [Context::new().max_bytes(0), Context::new().max_work(0.0)] {
        assert_eq!(context.exact_rank(&[[1.0]]).unwrap_err().kind(), ErrorKind::OverBudget);
    }
    assert_invalid(Context::new().threads((1 << 32) + 1).exact_sum(&[1.0]), "threads");
}

#[test]
fn the_library_passes_its_self_test() {
    assert_eq!(self_test(), Ok(()));
    assert!(build_info().families.starts_with("sums assignment decision"));
}
