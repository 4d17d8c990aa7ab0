//! One implementation of `sin`, `pow` and the like, so that a replay gives the same result on every system.
//!
//! Rust's `f32::sin`, Luau's `math.sin` and `^`, and all C code call the system's C library, and each of those rounds
//! in its own way. This module defines the same symbols from the pure-Rust `libm` crate. The linker takes them in place
//! of the system's, so the engine, its libraries and a game's own code are all covered. Functions whose results
//! IEEE 754 fixes, such as `sqrt` and `floor`, are left alone.
//!
//! The compiler may evaluate a call with constant arguments in one build and not in another. It does so in double
//! precision, so the `f32` functions work in double precision too, and give the same bits.

#![expect(unsafe_code, reason = "a symbol can be replaced only by exporting its name")]

macro_rules! replace {
    ($($double:ident, $single:ident($($argument:ident),+);)+) => {$(
        // SAFETY: it has the signature and the meaning of the C function.
        #[unsafe(no_mangle)]
        extern "C" fn $double($($argument: f64),+) -> f64 {
            portable::$double($($argument),+)
        }

        // SAFETY: as above.
        #[unsafe(no_mangle)]
        extern "C" fn $single($($argument: f32),+) -> f32 {
            portable::$double($($argument.into()),+) as f32
        }
    )+};
}

replace! {
    acos, acosf(x);
    acosh, acoshf(x);
    asin, asinf(x);
    asinh, asinhf(x);
    atan, atanf(x);
    atan2, atan2f(y, x);
    atanh, atanhf(x);
    cbrt, cbrtf(x);
    cos, cosf(x);
    cosh, coshf(x);
    exp, expf(x);
    exp10, exp10f(x);
    exp2, exp2f(x);
    expm1, expm1f(x);
    hypot, hypotf(x, y);
    log, logf(x);
    log10, log10f(x);
    log1p, log1pf(x);
    log2, log2f(x);
    pow, powf(x, y);
    sin, sinf(x);
    sinh, sinhf(x);
    tan, tanf(x);
    tanh, tanhf(x);
}

/// Wraps `libm`. On some systems the compiler turns `pow(2, x)` into `exp2(x)` and `pow(10, x)` into `exp10(x)`, so
/// those must agree.
mod portable {
    pub use libm::*;

    pub fn pow(x: f64, y: f64) -> f64 {
        if x == 2.0 { exp2(y) } else { libm::pow(x, y) }
    }

    pub fn exp10(x: f64) -> f64 {
        pow(10.0, x)
    }
}

// The compiler joins a `sin` and a `cos` of one angle into one of these calls.

// SAFETY: it has the signature and the meaning of the C function.
#[unsafe(no_mangle)]
extern "C" fn sincos(x: f64, sin: &mut std::mem::MaybeUninit<f64>, cos: &mut std::mem::MaybeUninit<f64>) {
    let both = libm::sincos(x);
    sin.write(both.0);
    cos.write(both.1);
}

// SAFETY: as above.
#[unsafe(no_mangle)]
extern "C" fn sincosf(x: f32, sin: &mut std::mem::MaybeUninit<f32>, cos: &mut std::mem::MaybeUninit<f32>) {
    let both = libm::sincos(x.into());
    sin.write(both.0 as f32);
    cos.write(both.1 as f32);
}

/// MinGW's `fma` rounds twice, although IEEE 754 fixes its result.
#[cfg(all(windows, target_env = "gnu"))]
mod fused {
    // SAFETY: it has the signature and the meaning of the C function.
    #[unsafe(no_mangle)]
    extern "C" fn fma(x: f64, y: f64, z: f64) -> f64 {
        libm::fma(x, y, z)
    }

    // SAFETY: as above.
    #[unsafe(no_mangle)]
    extern "C" fn fmaf(x: f32, y: f32, z: f32) -> f32 {
        libm::fmaf(x, y, z)
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    /// A system's own library differs from `libm` in the last bit for many of these arguments.
    #[test]
    fn the_standard_librarys_functions_are_the_portable_ones() {
        for step in 1..4000 {
            let x = black_box(f64::from(step) * 0.0137);
            let ours = [x.sin(), x.cos(), x.tan(), x.exp(), x.ln(), x.powf(1.7), x.atan2(0.3), x.sinh(), x.hypot(0.7)];
            let [sin, cos, tan, exp, ln, sinh] =
                [libm::sin, libm::cos, libm::tan, libm::exp, libm::log, libm::sinh].map(|it| it(x));
            assert_eq!(
                ours,
                [sin, cos, tan, exp, ln, libm::pow(x, 1.7), libm::atan2(x, 0.3), sinh, libm::hypot(x, 0.7)]
            );
            assert_eq!([2_f64.powf(x), 10_f64.powf(x)], [black_box(2_f64).powf(x), black_box(10_f64).powf(x)]);
            assert_eq!((x as f32).atan2(0.25), libm::atan2((x as f32).into(), 0.25) as f32);
        }
    }
}
