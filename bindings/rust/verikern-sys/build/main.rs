//! Links the library that `VERIKERN_LIB_DIR` names, or else builds one from source.

mod cmake;
mod link;

use std::path::PathBuf;
use std::{env, fs};

const FAMILIES: [&str; 3] = ["sums", "assignment", "decision"];

/// Reads an environment variable, and has Cargo run this script again if it changes.
fn read_setting(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn read_cargo_variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn link_library() -> Result<(), String> {
    let is_enabled =
        |family: &&str| env::var_os(format!("CARGO_FEATURE_{}", family.to_uppercase())).is_some();
    let families: Vec<&str> = FAMILIES.into_iter().filter(is_enabled).collect();
    if families.is_empty() {
        return Err(format!("enable at least one of the features {FAMILIES:?}"));
    }
    // On Windows the archive needs LLVM's C++ run-time library, which only the DLL contains.
    let is_windows = read_cargo_variable("CARGO_CFG_TARGET_OS") == "windows";
    let is_shared = read_setting("VERIKERN_SHARED").map_or(is_windows, |value| value != "0");
    let directory = match read_setting("VERIKERN_LIB_DIR") {
        Some(directory) => {
            let directory = PathBuf::from(directory);
            if directory.is_relative() {
                return Err(format!(
                    "VERIKERN_LIB_DIR must be an absolute path, not {directory:?}"
                ));
            }
            println!("cargo::rerun-if-changed={}", directory.display());
            directory
        }
        None => cmake::build_library(&families, is_shared)?,
    };
    let path = directory.join("pkgconfig").join("verikern.pc");
    let description = fs::read_to_string(&path).map_err(|error| {
        format!(
            "cannot read {}: {error}. VERIKERN_LIB_DIR must be the library directory that \
             `cmake --install` wrote.",
            path.display()
        )
    })?;
    link::check_compatibility(&description, env!("CARGO_PKG_VERSION"), &families)
        .map_err(|cause| format!("the library in {} {cause}", directory.display()))?;
    for instruction in link::list_instructions(&description, &directory, is_windows, is_shared) {
        println!("cargo::{instruction}");
    }
    Ok(())
}

fn main() {
    // docs.rs only documents the crate, and has no C++23 compiler.
    if read_setting("DOCS_RS").is_none()
        && let Err(message) = link_library()
    {
        println!("cargo::error={message}");
    }
}
