//! The build script's instructions for each platform, from what CMake writes there.

#[path = "../build/link.rs"]
mod link;

use std::path::Path;

fn list_instructions(private_flags: &str, is_windows: bool, is_shared: bool) -> Vec<String> {
    let description = format!("Libs: -lverikern\nLibs.private: {private_flags}\n");
    let instructions =
        link::list_instructions(&description, Path::new("p/lib"), is_windows, is_shared);
    let shorten = |line: &String| line.replace("rustc-link-", "").replace('\\', "/");
    instructions.iter().map(shorten).collect()
}

#[test]
fn an_archive_brings_its_dependencies() {
    assert_eq!(
        list_instructions("-lstdc++ -lm -lgcc_s -pthread", false, false),
        ["search=native=p/lib", "lib=static=verikern", "lib=stdc++", "lib=m"]
    );
    assert_eq!(
        list_instructions(r"-L/my\ brew/lib -lhwy -lc++ -pthread", false, false)[2..],
        ["search=native=/my brew/lib", "lib=hwy", "lib=c++"]
    );
}

#[test]
fn a_shared_library_is_linked_alone() {
    assert_eq!(list_instructions("-lhwy", false, true)[1..], ["lib=dylib=verikern"]);
    assert_eq!(
        list_instructions("-lhwy", true, true)[1..],
        ["search=native=p/bin", "lib=dylib:+verbatim=libverikern.dll.a"]
    );
}

#[test]
fn another_minor_version_or_a_missing_family_is_rejected() {
    let check = |version, families: &[&str]| {
        link::check_compatibility("families=sums\n\nVersion: 0.1.7\n", version, families)
    };
    assert_eq!(check("0.1.0", &["sums"]), Ok(()));
    assert!(check("0.10.0", &["sums"]).unwrap_err().contains("is version 0.1.7"));
    assert!(check("0.1.0", &["sums", "assignment"]).unwrap_err().contains("family assignment"));
}
