# `bench` and `test` need only Rust on Debian or Ubuntu: they say what else they install.

.PHONY: bench test lint board

bench:
	scripts/setup bench
	cargo bench

test:
	scripts/setup test
	cargo test --workspace --locked

lint:
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	cargo check --workspace --locked

# The binary for a 64-bit Arm board, built on any Linux machine.
board:
	scripts/build-release aarch64
