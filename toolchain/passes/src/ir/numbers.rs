//! Floating-point numbers, wide integers, and the constants and instructions that make them.
