# `bench` and `test` need only Rust on Debian or Ubuntu: they say what else they install.

.PHONY: bench test lint board peers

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

# The binary for an Arm board, built on any Linux machine. FOR=armv7 is for a 32-bit driver, FOR=android for a phone.
FOR = aarch64
board:
	scripts/build-release $(FOR)

# Times clbandwidth against clpeak and a hand-written loop. PEERS holds its options: see `make peers PEERS=--help`.
peers:
	scripts/setup peers
	cargo build --release --locked --bins --example peers
	cc -O2 -pthread tools/peers/loop.c tools/peers/staged.c -lOpenCL -o target/loop
	cc -O2 tools/peers/paced.c -lOpenCL -o target/paced
	target/release/examples/peers $(PEERS)
