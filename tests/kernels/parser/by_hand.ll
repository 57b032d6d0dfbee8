; What people write and clang does not: no triple, uses before definitions, names left out.
%pair = type { i8, %halves }
%halves = type { [2x i16] }
@"a b" = addrspace(1) global %pair { i8 -1, %halves { [2 x i16] [i16 u0x10, i16 65535] } }, section "data", align 8
@to_field = addrspace(4) constant ptr addrspace(1) getelementptr inbounds (%pair, ptr addrspace(1) @"a b", i32 0, i32 1)
@other_name = alias i32 (i32), ptr @helper

define amdgpu_kernel void @kernel(ptr addrspace(1) %out, i32, <2 x float> inreg) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x() nounwind readnone
  call i32 @other_name(i32 %0) [ "tag"(i32 1) ]
  switch i32 %3, label %loop [ i32 1, label %"the end"
                               i32 2, label %"the end" ]
"the end":
  %result = phi i32 [ 1, %2 ], [ 1, %2 ], [ %next, %loop ]
  store atomic volatile i32 %result, ptr addrspace(1) %out syncscope("agent-one-as") release, align 4, !nontemporal !{i32 1}
  fence syncscope("workgroup") acquire, !mmra !0
  ret void
loop: /* a comment with a } in it */
  %count = phi i32 [ %id, %2 ], [ %next, %loop ]
  %next = add nuw nsw i32 %count, 1
  %pair = cmpxchg weak ptr addrspace(1) %out, i32 %next, i32 0 seq_cst monotonic
  %done = extractvalue { i32, i1 } %pair, 1
  %swapped = shufflevector <2 x float> %1, <2 x float> splat (float 1.0), <3 x i32> <i32 3, i32 poison, i32 0>
  br i1 %done, label %"the end", label %loop
}

define internal i32 @helper(i32 %x) "key"="value" { %y = mul i32 %x, %x ret i32 %y }

attributes #0 = { nounwind memory(argmem: readwrite) "target-cpu"="gfx942" }
!0 = !{!"amdgpu-synchronize-as", !"local"}
