//! Turns `verikern.pc`, in which CMake describes an installed library, into Cargo's instructions.

use std::path::Path;

fn find_value<'a>(description: &'a str, key: &str) -> &'a str {
    let value = description.lines().find_map(|line| line.strip_prefix(key));
    value.unwrap_or_default().trim()
}

/// The declarations of this crate are valid only for a library of the same minor version.
pub fn check_compatibility(
    description: &str,
    crate_version: &str,
    families: &[&str],
) -> Result<(), String> {
    let version = find_value(description, "Version:");
    if version.split('.').take(2).ne(crate_version.split('.').take(2)) {
        return Err(format!("is version {version}, but this crate is version {crate_version}"));
    }
    let built: Vec<&str> = find_value(description, "families=").split(' ').collect();
    match families.iter().find(|family| !built.contains(family)) {
        Some(family) => Err(format!(
            "lacks the family {family}: add it to VERIKERN_FAMILIES, or disable that feature"
        )),
        None => Ok(()),
    }
}

/// Returns the instructions without their prefix `cargo::`.
pub fn list_instructions(
    description: &str,
    directory: &Path,
    is_windows: bool,
    is_shared: bool,
) -> Vec<String> {
    let format_search = |path: &Path| format!("rustc-link-search=native={}", path.display());
    let mut instructions = vec![format_search(directory)];
    if is_shared && is_windows {
        // `cargo run` adds this to PATH, if it is inside the target directory.
        instructions.push(format_search(&directory.with_file_name("bin")));
        // Under the plain name, a linker could take the static archive.
        instructions.push("rustc-link-lib=dylib:+verbatim=libverikern.dll.a".into());
    } else if is_shared {
        instructions.push("rustc-link-lib=dylib=verikern".into());
    } else {
        instructions.push("rustc-link-lib=static=verikern".into());
        // These are the C++ run-time library, and Highway if it is not in the archive. Rust's
        // standard library already links the threads and the unwinder.
        let flags = find_value(description, "Libs.private:").replace("\\ ", "\0");
        for flag in flags.split(' ').map(|flag| flag.replace('\0', " ")) {
            if let Some(path) = flag.strip_prefix("-L") {
                instructions.push(format_search(Path::new(path)));
            } else if let Some(name) = flag.strip_prefix("-l").filter(|&name| name != "gcc_s") {
                instructions.push(format!("rustc-link-lib={name}"));
            }
        }
    }
    instructions
}
