//! Conversions from the C interface's strings and arrays.

use std::ffi::{CStr, c_char};
use std::slice;

use verikern_sys as sys;

/// As `slice::from_raw_parts`, but an empty array may be null.
///
/// # Safety
/// Unless `len` is 0, `data` must point to `len` values that do not change during `'a`.
pub unsafe fn make_slice<'a, T>(data: *const T, len: usize) -> &'a [T] {
    // SAFETY: guaranteed by the caller.
    if len == 0 { &[] } else { unsafe { slice::from_raw_parts(data, len) } }
}

/// Views C indices, which are never negative, as `usize`.
///
/// # Safety
/// As for `make_slice`.
pub unsafe fn make_index_slice<'a>(data: *const i64, len: usize) -> &'a [usize] {
    // SAFETY: the two types have one layout on a 64-bit target.
    unsafe { make_slice(data.cast(), len) }
}

/// # Safety
/// `text` must be a NUL-terminated string that does not change during `'a`.
pub unsafe fn borrow_string<'a>(text: *const c_char) -> &'a str {
    // SAFETY: guaranteed by the caller.
    let bytes = unsafe { CStr::from_ptr(text) }.to_bytes();
    // Compiler flags may name a path that is not UTF-8.
    bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid())
}

/// Copies a character array up to its first NUL.
pub fn copy_message(characters: &[c_char]) -> String {
    let bytes = characters.iter().map(|character| character.to_ne_bytes()[0]);
    String::from_utf8_lossy(&bytes.take_while(|&byte| byte != 0).collect::<Vec<_>>()).into_owned()
}

/// Copies an array that the library allocated, and releases it. Null gives an empty vector.
///
/// # Safety
/// `data` must be null, or be such an array of `len` values that nothing else owns.
pub unsafe fn take_array<T: Copy>(data: *mut T, len: usize) -> Vec<T> {
    if data.is_null() {
        return Vec::new();
    }
    // SAFETY: guaranteed by the caller.
    unsafe {
        let copy = make_slice(data, len).to_vec();
        sys::verikern_free(data.cast());
        copy
    }
}
