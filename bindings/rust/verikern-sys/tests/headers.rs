//! Translates the declarations of `src/` into C++ assertions about the C headers, and compiles them.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

const DECLARATIONS: &str = concat!(
    include_str!("../src/base.rs"),
    include_str!("../src/sums.rs"),
    include_str!("../src/assignment.rs"),
    include_str!("../src/decision.rs"),
);
const HEADERS: &str =
    "core build_info sums assignment bottleneck decision linear_system symmetry certificate";
const INCLUDE_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fast/include");

const PRELUDE: &str = "
#include <verikern/verikern.h>
using f32 = float; using f64 = double;
using i32 = int32_t; using i64 = int64_t; using u64 = uint64_t;
using usize = size_t; using isize = ptrdiff_t;
using c_char = char; using c_int = int; using c_void = void;
template <class T, size_t size> using Array = T[size];
template <class Result, class... Parameters> using Function = Result (*)(Parameters...);
static_assert(sizeof(verikern_status) == sizeof(c_int));
";

/// Splits `name: type, name: type` at the commas outside parentheses.
fn split_fields(text: &str) -> Vec<(&str, &str)> {
    let mut depth = 0;
    let is_separator = |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    };
    let fields = text.split(is_separator).filter_map(|field| field.split_once(':'));
    fields.map(|(name, kind)| (name.rsplit([' ', '#']).next().unwrap(), kind)).collect()
}

/// `signature` is `(parameters)` or `(parameters) -> result`.
fn translate_signature(signature: &str) -> String {
    let (parameters, result) = signature[1..].rsplit_once(')').unwrap();
    let mut types = vec![translate_type(result.strip_prefix(" -> ").unwrap_or("c_void"))];
    types.extend(split_fields(parameters).iter().map(|(_, kind)| translate_type(kind)));
    format!("Function<{}>", types.join(", "))
}

fn translate_type(kind: &str) -> String {
    let kind = kind.trim();
    if let Some(pointee) = kind.strip_prefix("*const ") {
        format!("{} const*", translate_type(pointee))
    } else if let Some(pointee) = kind.strip_prefix("*mut ") {
        format!("{}*", translate_type(pointee))
    } else if let Some(array) = kind.strip_prefix('[') {
        format!("Array<{}>", array.trim_end_matches(']').replace(';', ","))
    } else if let Some(function) = kind.strip_prefix("Option<unsafe extern \"C\" fn") {
        translate_signature(function.strip_suffix('>').unwrap())
    } else {
        kind.into()
    }
}

/// A `repr(C)` struct has the layout of the C struct with the same fields in the same order.
fn translate_struct(name: &str, body: &str) -> String {
    let fields = split_fields(body);
    let (mut members, mut assertions) = (String::new(), String::new());
    for (field, kind) in &fields {
        let kind = translate_type(kind);
        members += &format!("{kind} {field}; ");
        assertions += &format!(
            "static_assert(__is_same(decltype({name}::{field}), {kind}));
             static_assert(offsetof({name}, {field}) == offsetof(rust_{name}, {field}));\n"
        );
    }
    // The structured binding finds a field that is missing from what would be padding.
    let names = fields.iter().map(|(field, _)| *field).collect::<Vec<_>>().join(", ");
    format!(
        "struct rust_{name} {{ {members}}};\n{assertions}
         static_assert(sizeof({name}) == sizeof(rust_{name}));
         static_assert(alignof({name}) == alignof(rust_{name}));
         void bind({name}& value_) {{ auto& [{names}] = value_; }}\n"
    )
}

/// Returns the assertions, and the names that they cover.
fn translate_declarations(declarations: &str) -> (String, BTreeSet<String>) {
    let text = declarations.split_whitespace().collect::<Vec<_>>().join(" ");
    let text = text.replace("pub safe fn ", "pub fn ");
    let list_items =
        |keyword, end| text.split(keyword).skip(1).map(move |rest| rest.split_once(end).unwrap().0);
    assert_eq!(text.matches("#[repr(C)]").count(), text.matches("pub struct").count());
    let (mut source, mut names) = (PRELUDE.to_string(), BTreeSet::new());
    for item in list_items("pub struct ", '}') {
        let (name, body) = item.split_once(" {").unwrap();
        source += &translate_struct(name, body);
        names.insert(name.into());
    }
    for item in list_items("pub fn ", ';') {
        let (name, signature) = item.split_at(item.find('(').unwrap());
        let kind = translate_signature(signature);
        source += &format!("static_assert(__is_same(decltype(&{name}), {kind}));\n");
        names.insert(name.into());
    }
    for item in list_items("pub const ", ';') {
        let (name, value) = (item.split_once(':').unwrap().0, item.split_once('=').unwrap().1);
        source += &format!("static_assert({name} == {value});\n");
        names.insert(name.into());
    }
    (source, names)
}

/// Returns the compiler's diagnostics if an assertion fails.
fn compile_assertions(declarations: &str) -> Result<(), String> {
    let mut compiler = Command::new(env::var("CXX").unwrap_or("c++".into()))
        .args(["-std=c++23", "-fsyntax-only", "-I", INCLUDE_DIRECTORY, "-xc++", "-"])
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (source, _) = translate_declarations(declarations);
    compiler.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let output = compiler.wait_with_output().unwrap();
    let diagnostics = String::from_utf8_lossy(&output.stderr).into_owned();
    output.status.success().then_some(()).ok_or(diagnostics)
}

#[test]
fn declarations_match_the_headers() {
    assert!(DECLARATIONS.contains("pub type verikern_status = c_int;"));
    if let Err(diagnostics) = compile_assertions(DECLARATIONS) {
        panic!("{diagnostics}");
    }
}

#[test]
fn mismatches_are_detected() {
    for (correct, wrong) in [
        ("pub threads: i32", "pub threads: i64"),
        ("pub omit_derived: i32,", ""),
        ("pub lower: f64,\n    pub upper: f64", "pub upper: f64,\n    pub lower: f64"),
        ("sum: *mut f64", "sum: *const f64"),
        ("fraction: f64", "fraction: f32"),
        ("VERIKERN_TIES_ANY: i32 = 1", "VERIKERN_TIES_ANY: i32 = 2"),
    ] {
        assert!(DECLARATIONS.contains(correct), "{correct}");
        assert!(compile_assertions(&DECLARATIONS.replacen(correct, wrong, 1)).is_err(), "{wrong}");
    }
}

#[test]
fn every_function_struct_and_enumerator_is_declared() {
    let (_, declared) = translate_declarations(DECLARATIONS);
    for header in HEADERS.split(' ') {
        let path = Path::new(INCLUDE_DIRECTORY).join(format!("verikern/c/{header}.h"));
        let text = fs::read_to_string(path).unwrap();
        for (start, _) in text.to_ascii_lowercase().match_indices("verikern_") {
            let length = text[start..].find(|c: char| !c.is_alphanumeric() && c != '_').unwrap();
            let (name, rest) = text[start..].split_at(length);
            let is_function = name.starts_with("verikern_") && rest.starts_with('(');
            if is_function || rest.starts_with(" = ") || text[..start].ends_with("struct ") {
                assert!(declared.contains(name), "{header}.h declares {name}");
            }
        }
    }
}
