//! Turns the table of [operations](super::operations) into an opcode, an evaluator and SIMD loops.

use bytemuck::Pod;

use crate::kernel::Width;

/// A type that one lane of a register can hold.
pub trait Lane: Copy {
    /// What the register stores.
    type Bits: Pod + Into<u64>;
    /// The width of that.
    const WIDTH: Width;

    /// The value of stored bits.
    fn decode(bits: Self::Bits) -> Self;
    /// The bits to store.
    fn encode(self) -> Self::Bits;
    /// The value of the low bits of `bits`.
    fn truncated(bits: u64) -> Self;
}

macro_rules! lanes {
    ($($ty:ty: $bits:ty, $decode:expr, $encode:expr;)*) => {$(
        impl Lane for $ty {
            type Bits = $bits;
            const WIDTH: Width = Width::holding(<$bits>::BITS);

            #[inline(always)]
            fn decode(bits: $bits) -> Self {
                $decode(bits)
            }

            #[inline(always)]
            fn encode(self) -> $bits {
                $encode(self)
            }

            #[inline(always)]
            fn truncated(bits: u64) -> Self {
                Self::decode(bits as $bits)
            }
        }
    )*};
}

lanes! {
    bool: u32, (|bits| bits != 0), u32::from;
    u32: u32, u32::from, u32::from;
    i32: u32, u32::cast_signed, i32::cast_unsigned;
    f32: u32, f32::from_bits, f32::to_bits;
    u64: u64, u64::from, u64::from;
    i64: u64, u64::cast_signed, i64::cast_unsigned;
    f64: u64, f64::from_bits, f64::to_bits;
}

/// The widths of an operation's operands and result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature {
    /// One for each operand that it reads.
    pub operands: &'static [Width],
    /// The result's.
    pub result: Width,
}

/// Evaluates `$body` with `U`, `I` and `F` naming the unsigned, signed and float types of a width.
macro_rules! at_width {
    (both, $width:expr, $body:expr) => {
        match $width {
            Width::Word => at_width!(@types u32 i32 f32, $body),
            Width::Long => at_width!(@types u64 i64 f64, $body),
        }
    };
    (fixed, $width:expr, $body:expr) => {
        $body
    };
    (@types $unsigned:ident $signed:ident $float:ident, $body:expr) => {{
        #[allow(unused_imports, reason = "few operations need all three")]
        use core::primitive::{$float as F, $signed as I, $unsigned as U};
        $body
    }};
}

/// Runs one row over some lanes.
macro_rules! over_lanes {
    (simd, $lanes:ident, $dst:ident, $src:ident, ($($name:ident: $ty:ty),*) -> $result:ty = $body:expr) => {{
        let &[$($name),*, ..] = $src;
        $(let $name = ($name, $lanes.registers.source::<<$ty as Lane>::Bits>($name));)*
        over_lanes!(@fill $lanes, $dst, ($($name),*), #[inline(always)] |_, ($($name,)*)| {
            let mut results = [0; CHUNK_LANES];
            for (lane, result) in results.iter_mut().enumerate() {
                $(let $name = <$ty as Lane>::decode($name[lane]);)*
                *result = <$result as Lane>::encode($body);
            }
            results
        })
    }};
    (@fill $lanes:ident, $dst:ident, ($a:ident), $($compute:tt)*) => {
        $lanes.fill($dst, ($a.1,), $($compute)*)
    };
    // The second operand is so often a scalar that reading it only once earns a loop of its own.
    (@fill $lanes:ident, $dst:ident, ($a:ident, $b:ident $(, $c:ident)?), $($compute:tt)*) => {
        if HAS_VECTORS && !$b.0.is_vector() {
            $lanes.fill($dst, ($a.1, Fixed($b.1.chunk(0)) $(, $c.1)?), $($compute)*)
        } else {
            $lanes.fill($dst, ($a.1, $b.1 $(, $c.1)?), $($compute)*)
        }
    };
    (serial, $lanes:ident, $dst:ident, $src:ident, ($($name:ident: $ty:ty),*) -> $result:ty = $body:expr) => {{
        let &[$($name),*, ..] = $src;
        $(let $name = $lanes.registers.source::<<$ty as Lane>::Bits>($name);)*
        $lanes.fill_active($dst, #[inline(always)] |at, lane| {
            $(let $name = <$ty as Lane>::decode($name.lane_at(at, lane));)*
            <$result as Lane>::encode($body)
        })
    }};
}

/// Each group of rows starts with how it runs (`simd` on whole chunks, or `serial` on each active lane)
/// and whether it exists at `both` widths or has `fixed` types.
macro_rules! operations {
    ($($style:ident $widths:ident {
        $($(#[$doc:meta])* $op:ident($($name:ident: $ty:ty),*) -> $result:ty = $body:expr;)*
    })*) => {
        /// An operation of the vector and scalar ALUs.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, bytemuck::CheckedBitPattern)]
        #[repr(u8)]
        pub enum AluOp {$($(
            $(#[$doc])*
            #[doc = concat!("\n\n`|", stringify!($($name: $ty),*), "| ", stringify!($body), "`")]
            $op,
        )*)*}

        #[allow(clippy::unnecessary_cast, reason = "a cast that one width does not need, the other does")]
        impl AluOp {
            /// Every operation.
            pub const ALL: &[Self] = &[$($(Self::$op,)*)*];

            /// The widths of the operands and the result at `width`.
            pub const fn signature(self, width: Width) -> Signature {
                match self {$($(
                    Self::$op => at_width!($widths, width, Signature {
                        operands: &[$(<$ty as Lane>::WIDTH),*],
                        result: <$result as Lane>::WIDTH,
                    }),
                )*)*}
            }

            /// Whether it takes the active lanes one at a time, which makes it many times slower than the rest.
            pub const fn is_serial(self) -> bool {
                match self {$(
                    $(Self::$op)|* => matches!(stringify!($style).as_bytes(), b"serial"),
                )*}
            }

            /// The result for one lane.
            pub fn evaluate(self, width: Width, operands: [u64; 3]) -> u64 {
                match self {$($(
                    Self::$op => at_width!($widths, width, {
                        let [$($name),*, ..] = operands;
                        $(let $name = <$ty as Lane>::truncated($name);)*
                        <$result as Lane>::encode($body).into()
                    }),
                )*)*}
            }

            /// Computes at least the active `lanes` of `dst`.
            #[inline(always)]
            pub(crate) fn execute(self, width: Width, lanes: &Lanes<'_>, dst: Reg, src: &[Reg; 3]) {
                match self {$($(
                    Self::$op => at_width!(
                        $widths,
                        width,
                        over_lanes!($style, lanes, dst, src, ($($name: $ty),*) -> $result = $body)
                    ),
                )*)*}
            }
        }
    };
}

pub(super) use {at_width, operations, over_lanes};
