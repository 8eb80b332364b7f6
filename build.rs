fn main() {
    // These directories are compiled in, and cargo does not otherwise notice a new file.
    println!("cargo::rerun-if-changed=migrations");
    println!("cargo::rerun-if-changed=web");
}
