//! Builds the library with CMake, and installs it in `OUT_DIR`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{read_cargo_variable, read_setting};

fn run_cmake(command: &mut Command) -> Result<(), String> {
    let output = command.output().map_err(|error| {
        format!("cannot run cmake: {error}. Install CMake 4.4, or set VERIKERN_LIB_DIR.")
    })?;
    if output.status.success() {
        return Ok(());
    }
    // Cargo shows only the errors of a build script that exits normally.
    for stream in [output.stdout, output.stderr] {
        for line in String::from_utf8_lossy(&stream).lines() {
            println!("cargo::error={line}");
        }
    }
    Err(format!("{command:?} failed"))
}

/// In the repository `name` is a symbolic link, which Git for Windows checks out as a text file that
/// holds its target. In the package it is a copy.
fn resolve_link(name: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let text = fs::read_to_string(root.join(name)).ok().filter(|text| text.starts_with("../"));
    root.join(text.as_deref().unwrap_or(name))
}

/// Returns the options that make CMake's target match Cargo's.
fn list_target_options() -> Vec<String> {
    let system = read_cargo_variable("CARGO_CFG_TARGET_OS");
    let architecture = read_cargo_variable("CARGO_CFG_TARGET_ARCH");
    let has_compiler = read_setting("CXX").is_some();
    let mut options = Vec::new();
    if system == "windows" && read_setting("CMAKE_GENERATOR").is_none() {
        // The default there is Visual Studio, with its own compiler.
        options.push("-GNinja".into());
    }
    if read_setting("CMAKE_TOOLCHAIN_FILE").is_some() {
        return options;
    }
    if system == "windows" && !has_compiler {
        options.push(format!("--toolchain={}", resolve_link("zig.cmake").display()));
        options.push(format!("-DZIG_TARGET={architecture}-windows-gnu"));
    } else if read_cargo_variable("TARGET") != read_cargo_variable("HOST") {
        let name = match system.as_str() {
            "windows" => "Windows",
            "macos" => "Darwin",
            _ => "Linux",
        };
        options.push(format!("-DCMAKE_SYSTEM_NAME={name}"));
        options.push(format!("-DCMAKE_SYSTEM_PROCESSOR={architecture}"));
    }
    if system == "macos" {
        let name = architecture.replace("aarch64", "arm64");
        options.push(format!("-DCMAKE_OSX_ARCHITECTURES={name}"));
    }
    options
}

/// Returns the installed library directory. Every Cargo profile gets an optimised library.
pub fn build_library(families: &[&str], is_shared: bool) -> Result<PathBuf, String> {
    let source = resolve_link("fast");
    println!("cargo::rerun-if-changed={}", source.display());
    let prefix = PathBuf::from(read_cargo_variable("OUT_DIR"));
    let build = prefix.join("build");
    for name in ["CC", "CXXFLAGS", "CMAKE_PREFIX_PATH"] {
        read_setting(name);
    }
    let user_options = read_setting("VERIKERN_CMAKE_OPTIONS").unwrap_or_default();
    // Without --fresh, the cache would keep a compiler or an option that is no longer set.
    run_cmake(
        Command::new("cmake")
            .args(["--fresh", "--log-level=WARNING", "-S"])
            .args([&source, Path::new("-B"), &build])
            .args(["-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_INSTALL_LIBDIR=lib"])
            .arg(format!("-DCMAKE_INSTALL_PREFIX={}", prefix.display()))
            .arg(format!("-DVERIKERN_FAMILIES={}", families.join(",")))
            .arg(format!("-DVERIKERN_SHARED={is_shared}"))
            .args(list_target_options())
            .args(user_options.split(';').filter(|option| !option.is_empty())),
    )?;
    run_cmake(
        Command::new("cmake")
            .args([Path::new("--build"), &build])
            .args(["--config", "Release", "--target", "install", "--parallel"])
            .arg(read_cargo_variable("NUM_JOBS"))
            .env_remove("DESTDIR"),
    )?;
    Ok(prefix.join("lib"))
}
