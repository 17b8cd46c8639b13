use verikern_sys as sys;

use crate::ffi::make_slice;

/// An integer of any width, times a power of two.
///
/// ```
/// use verikern::{AssignmentOptions, solve_assignment};
///
/// let best = solve_assignment(&[[i64::MAX; 3]; 3], &AssignmentOptions::new())?;
/// assert_eq!(best.exact_total().unwrap().to_i128(), Some(3 * i128::from(i64::MAX)));
/// # Ok::<(), verikern::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ExactNumber<'a> {
    words: &'a [u64],
    exponent: i32,
}

impl<'a> ExactNumber<'a> {
    /// # Safety
    /// The words of `array` must stay valid and unchanged during `'a`.
    pub(super) unsafe fn list_numbers(
        array: &sys::verikern_exact_array,
    ) -> impl ExactSizeIterator<Item = Self> + use<'a> {
        let exponent = array.exponent;
        // SAFETY: guaranteed by the caller.
        let words = unsafe { make_slice(array.words, array.size * array.limbs) };
        words.chunks_exact(array.limbs.max(1)).map(move |words| Self { words, exponent })
    }

    /// Returns the integer in two's complement, least significant word first.
    pub fn words(&self) -> &'a [u64] {
        self.words
    }

    /// Returns the power of two that multiplies the integer.
    pub fn exponent(&self) -> i32 {
        self.exponent
    }

    /// Rounds once to the nearest `f64`.
    pub fn to_f64(self) -> f64 {
        let (words, limbs, exponent) = (self.words.as_ptr(), self.words.len(), self.exponent);
        let array = sys::verikern_exact_array { words, size: 1, limbs, exponent };
        // SAFETY: the array is `self.words`.
        unsafe { sys::verikern_exact_to_double(array, 0) }
    }

    /// Returns the value, if it is an integer in the range of `i128`.
    pub fn to_i128(self) -> Option<i128> {
        let bit_count = 64 * self.words.len() as i64;
        let exponent = i64::from(self.exponent);
        // The bit of weight 2^position, with the sign extended.
        let get_bit = |position: i64| {
            let index = (position - exponent).min(bit_count - 1);
            index >= 0 && self.words[index as usize / 64] >> (index % 64) & 1 == 1
        };
        let is_integer = !(exponent..0).any(get_bit);
        let is_in_range = (128..exponent + bit_count).all(|index| get_bit(index) == get_bit(127));
        let value = (0..128).fold(0, |value, index| value | i128::from(get_bit(index)) << index);
        (is_integer && is_in_range).then_some(value)
    }
}
