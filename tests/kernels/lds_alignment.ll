; Fourteen ways to mix sizes, alignments and orders of use in LDS.
;
; Each kernel fills its variables from consecutive bytes of %in, and only then copies them to the same bytes of
; %out, so variables that overlap give a wrong result. A %local argument needs 38 bytes.

target triple = "amdgcn-amd-amdhsa"

@a8 = internal addrspace(3) global [38 x i8] poison, align 8
@a16 = internal addrspace(3) global [38 x i8] poison, align 16
@b16 = internal addrspace(3) global [38 x i8] poison, align 16
@a32 = internal addrspace(3) global [38 x i8] poison, align 32
@i = internal addrspace(3) global [39 x i32] poison
@l = internal addrspace(3) global [7 x i64] poison

define amdgpu_kernel void @no_round_size_1(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a16, ptr addrspace(1) %in, i32 38, i1 true)
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out, ptr addrspace(3) @a16, i32 38, i1 true)
  ret void
}

define amdgpu_kernel void @round_size_2(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a16, ptr addrspace(1) %in, i32 38, i1 true)
  %in.38 = getelementptr i8, ptr addrspace(1) %in, i32 38
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @b16, ptr addrspace(1) %in.38, i32 38, i1 true)
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out, ptr addrspace(3) @a16, i32 38, i1 true)
  %out.38 = getelementptr i8, ptr addrspace(1) %out, i32 38
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out.38, ptr addrspace(3) @b16, i32 38, i1 true)
  ret void
}

define amdgpu_kernel void @round_size_2_align_8(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a16, ptr addrspace(1) %in, i32 38, i1 true)
  %in.38 = getelementptr i8, ptr addrspace(1) %in, i32 38
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a8, ptr addrspace(1) %in.38, i32 38, i1 true)
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out, ptr addrspace(3) @a16, i32 38, i1 true)
  %out.38 = getelementptr i8, ptr addrspace(1) %out, i32 38
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out.38, ptr addrspace(3) @a8, i32 38, i1 true)
  ret void
}

define amdgpu_kernel void @round_local_lds_and_arg(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr addrspace(3) %local) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a16, ptr addrspace(1) %in, i32 38, i1 true)
  %in.38 = getelementptr i8, ptr addrspace(1) %in, i32 38
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) %local, ptr addrspace(1) %in.38, i32 38, i1 true)
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out, ptr addrspace(3) @a16, i32 38, i1 true)
  %out.38 = getelementptr i8, ptr addrspace(1) %out, i32 38
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out.38, ptr addrspace(3) %local, i32 38, i1 true)
  ret void
}

define amdgpu_kernel void @round_lds_arg(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr addrspace(3) %local) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) %local, ptr addrspace(1) %in, i32 38, i1 true)
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out, ptr addrspace(3) %local, i32 38, i1 true)
  ret void
}

define amdgpu_kernel void @high_align_lds_arg(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr addrspace(3) align 64 %local) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) %local, ptr addrspace(1) %in, i32 38, i1 true)
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out, ptr addrspace(3) %local, i32 38, i1 true)
  ret void
}

define amdgpu_kernel void @missing_alignment_size_2_order0(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @i, ptr addrspace(1) %in, i32 156, i1 true)
  %in.156 = getelementptr i8, ptr addrspace(1) %in, i32 156
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @l, ptr addrspace(1) %in.156, i32 56, i1 true)
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out, ptr addrspace(3) @i, i32 156, i1 true)
  %out.156 = getelementptr i8, ptr addrspace(1) %out, i32 156
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out.156, ptr addrspace(3) @l, i32 56, i1 true)
  ret void
}

define amdgpu_kernel void @missing_alignment_size_2_order1(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @l, ptr addrspace(1) %in, i32 56, i1 true)
  %in.56 = getelementptr i8, ptr addrspace(1) %in, i32 56
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @i, ptr addrspace(1) %in.56, i32 156, i1 true)
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out, ptr addrspace(3) @l, i32 56, i1 true)
  %out.56 = getelementptr i8, ptr addrspace(1) %out, i32 56
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out.56, ptr addrspace(3) @i, i32 156, i1 true)
  ret void
}

define amdgpu_kernel void @round_size_3_order0(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a32, ptr addrspace(1) %in, i32 38, i1 true)
  %in.38 = getelementptr i8, ptr addrspace(1) %in, i32 38
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a16, ptr addrspace(1) %in.38, i32 38, i1 true)
  %in.76 = getelementptr i8, ptr addrspace(1) %in, i32 76
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a8, ptr addrspace(1) %in.76, i32 38, i1 true)
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out, ptr addrspace(3) @a32, i32 38, i1 true)
  %out.38 = getelementptr i8, ptr addrspace(1) %out, i32 38
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out.38, ptr addrspace(3) @a16, i32 38, i1 true)
  %out.76 = getelementptr i8, ptr addrspace(1) %out, i32 76
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out.76, ptr addrspace(3) @a8, i32 38, i1 true)
  ret void
}

define amdgpu_kernel void @round_size_3_order1(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a32, ptr addrspace(1) %in, i32 38, i1 true)
  %in.38 = getelementptr i8, ptr addrspace(1) %in, i32 38
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a8, ptr addrspace(1) %in.38, i32 38, i1 true)
  %in.76 = getelementptr i8, ptr addrspace(1) %in, i32 76
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a16, ptr addrspace(1) %in.76, i32 38, i1 true)
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out, ptr addrspace(3) @a32, i32 38, i1 true)
  %out.38 = getelementptr i8, ptr addrspace(1) %out, i32 38
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out.38, ptr addrspace(3) @a8, i32 38, i1 true)
  %out.76 = getelementptr i8, ptr addrspace(1) %out, i32 76
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out.76, ptr addrspace(3) @a16, i32 38, i1 true)
  ret void
}

define amdgpu_kernel void @round_size_3_order2(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a16, ptr addrspace(1) %in, i32 38, i1 true)
  %in.38 = getelementptr i8, ptr addrspace(1) %in, i32 38
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a32, ptr addrspace(1) %in.38, i32 38, i1 true)
  %in.76 = getelementptr i8, ptr addrspace(1) %in, i32 76
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a8, ptr addrspace(1) %in.76, i32 38, i1 true)
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out, ptr addrspace(3) @a16, i32 38, i1 true)
  %out.38 = getelementptr i8, ptr addrspace(1) %out, i32 38
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out.38, ptr addrspace(3) @a32, i32 38, i1 true)
  %out.76 = getelementptr i8, ptr addrspace(1) %out, i32 76
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out.76, ptr addrspace(3) @a8, i32 38, i1 true)
  ret void
}

define amdgpu_kernel void @round_size_3_order3(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a16, ptr addrspace(1) %in, i32 38, i1 true)
  %in.38 = getelementptr i8, ptr addrspace(1) %in, i32 38
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a8, ptr addrspace(1) %in.38, i32 38, i1 true)
  %in.76 = getelementptr i8, ptr addrspace(1) %in, i32 76
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a32, ptr addrspace(1) %in.76, i32 38, i1 true)
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out, ptr addrspace(3) @a16, i32 38, i1 true)
  %out.38 = getelementptr i8, ptr addrspace(1) %out, i32 38
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out.38, ptr addrspace(3) @a8, i32 38, i1 true)
  %out.76 = getelementptr i8, ptr addrspace(1) %out, i32 76
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out.76, ptr addrspace(3) @a32, i32 38, i1 true)
  ret void
}

define amdgpu_kernel void @round_size_3_order4(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a8, ptr addrspace(1) %in, i32 38, i1 true)
  %in.38 = getelementptr i8, ptr addrspace(1) %in, i32 38
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a32, ptr addrspace(1) %in.38, i32 38, i1 true)
  %in.76 = getelementptr i8, ptr addrspace(1) %in, i32 76
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a16, ptr addrspace(1) %in.76, i32 38, i1 true)
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out, ptr addrspace(3) @a8, i32 38, i1 true)
  %out.38 = getelementptr i8, ptr addrspace(1) %out, i32 38
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out.38, ptr addrspace(3) @a32, i32 38, i1 true)
  %out.76 = getelementptr i8, ptr addrspace(1) %out, i32 76
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out.76, ptr addrspace(3) @a16, i32 38, i1 true)
  ret void
}

define amdgpu_kernel void @round_size_3_order5(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a8, ptr addrspace(1) %in, i32 38, i1 true)
  %in.38 = getelementptr i8, ptr addrspace(1) %in, i32 38
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a16, ptr addrspace(1) %in.38, i32 38, i1 true)
  %in.76 = getelementptr i8, ptr addrspace(1) %in, i32 76
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @a32, ptr addrspace(1) %in.76, i32 38, i1 true)
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out, ptr addrspace(3) @a8, i32 38, i1 true)
  %out.38 = getelementptr i8, ptr addrspace(1) %out, i32 38
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out.38, ptr addrspace(3) @a16, i32 38, i1 true)
  %out.76 = getelementptr i8, ptr addrspace(1) %out, i32 76
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out.76, ptr addrspace(3) @a32, i32 38, i1 true)
  ret void
}
