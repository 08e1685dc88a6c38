fn main() {
    // The dispatch table must hold our own functions, not those of a loader with the same names.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-Bsymbolic");
    // The exit hook must still be there after a `dlclose`.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
}
