//! Lets loops over lanes use the host's wider vector instructions, where it has them.

/// Runs `work`, which is compiled once more for such hosts as far as it is inlined.
#[inline(always)]
pub fn widest<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        #[target_feature(enable = "avx2,fma")]
        fn wide<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the host has both features.
        return unsafe { wide(work) };
    }
    work()
}
